"""A fitted model, read back from the tables: each subject's estimates, and the data's design."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ddmlab import registry
from ddmlab.data import DataSettings, load_trials
from ddmlab.data.bins import Binning, Extent
from ddmlab.data.sample import Conditions, Window
from ddmlab.errors import UserError, located, suggestion
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.replicates import SubjectDesign
from ddmlab.language.labels import BASE, name_key
from ddmlab.language.structuring import structure
from ddmlab.model.engine.contaminants import contaminants
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.prediction import as_conditions
from ddmlab.model.spec.model import Model
from ddmlab.model.spec.parameters import Parameter
from ddmlab.results.columns import OWN_COLUMN, name_in_data

if TYPE_CHECKING:
    import pandas as pd

    from ddmlab.results.results import Results

_ROUNDING = 5e-9  # of a file's numbers, which must not carry `st` past the room that it just fills


@attrs.frozen(eq=False)
class FittedSubject:
    model: Model
    """With every estimate as a fixed value."""
    design: SubjectDesign


@attrs.frozen(eq=False, slots=False)
class FittedModel:
    """One model of one scenario. `name` may be None where only one was fitted."""

    _results: Results
    _name: str | None
    _scenario: str = BASE

    def one(self, subject: Any) -> FittedSubject:
        with self._plugins():
            return self._fitted(chosen("subject", subject, self._subjects))

    def each(self, subject: Any = None) -> dict[str, FittedSubject]:
        """Every subject who was fitted, or the one who is named."""
        with self._plugins():
            known = self._subjects
            names = known if subject is None else [chosen("subject", subject, known)]
            return {name: self._fitted(name) for name in names}

    def _fitted(self, subject: str) -> FittedSubject:
        design = self._design(subject)
        layout = Layout(self._model, design.conditions)
        spans: dict[str, Any] = {
            f"{list(layout.column)[each.column]}_range": (each.low, each.high)
            for each in contaminants(layout, design.window, design.rt_extent)
        }
        values = as_parameters(layout, self._estimates(subject))
        model = Model(name=self._model.name, extends=self._model, parameters=values, **spans)
        return FittedSubject(model, design)

    def _estimates(self, subject: str) -> dict[str, list[float]]:
        """Those of each free parameter, in the order of its slots."""
        rows = self._rows("parameters", model=self._model.name, subject=subject).query("free")
        at_edge = rows["at_limit"] & (rows["parameter"] == "st")
        estimates = rows["estimate"] * (1 - _ROUNDING * at_edge)
        return {name: own.tolist() for name, own in estimates.groupby(rows["parameter"])}

    def _design(self, subject: str) -> SubjectDesign:
        rows = self._rows("observed", subject=subject)
        own = [x for x in rows if not OWN_COLUMN.fullmatch(x) and not _is_blank(rows[x])]
        conditions = as_conditions(rows[own].iloc[::2].rename(columns=name_in_data))
        responses, shares = (rows[x].to_numpy().reshape(-1, 2).sum(1) for x in ("n", "probability"))
        record = self._run.get("data_sets", {}).get(subject)
        if record is None:
            counts = np.divide(responses, shares, where=shares > 0, out=np.zeros(len(shares)))
            return self._unrecorded_design(subject, conditions, counts)
        counts, window = responses + record["timeouts"], _window(record["window"])
        return SubjectDesign(
            conditions, counts, window, record["tick"], Extent(*record["rt_extent"])
        )

    def _unrecorded_design(
        self, subject: str, conditions: Conditions, counts: np.ndarray
    ) -> SubjectDesign:
        """Results of format 1 lack the span of the times, so lapses need the trials themselves."""
        data = structure(DataSettings, self._study.get("data") or {})
        if self._model.parameters["lapse"].value == 0 or self._model.lapse_range:
            return SubjectDesign(conditions, counts, data.window)
        assert self._results.folder
        with located("data"):
            source = self._rows("trials") if self._run["simulated"] else None
            trials = load_trials(data, source, self._results.folder)
        averaged = self._study["fit"]["level"] == "average"
        samples = [
            sample
            for name, sample in trials.samples(list(conditions.columns)).items()
            if subject == ((sample.group or "all") if averaged else name)
            and name not in self._run["skipped"]
        ]
        bins = Dataset.of(samples, Binning(), averaged).bins if samples else None
        if bins is None or abs(bins.n_trials - counts.sum()) > 0.5:
            raise UserError("The data have changed since these fits. Run the study again.")
        return SubjectDesign(conditions, counts, bins.window, samples[0].tick, bins.rt_extent)

    @cached_property
    def _model(self) -> Model:
        name = self._chosen_name
        if setup := getattr(self._results, "setup", None):  # whose plugins may be unnamed classes
            return Model(name=name, extends=setup.models[name])
        with located("models", name):
            return Model(name=name, **self._study["models"][name])

    @cached_property
    def _chosen_name(self) -> str:
        if not (self._results.has_table("observed") and len(self._rows("observed"))):
            raise UserError(
                "These results have no fits to single subjects or averages. Give those of `fit`. "
                "Those of `hierarchical` have `.posterior_subjects` and `.posterior_predictions`."
            )
        return chosen("model", self._name, self._rows("parameters")["model"].unique().tolist())

    @cached_property
    def _subjects(self) -> list[str]:
        name = self._chosen_name
        return self._rows("parameters", model=name)["subject"].unique().tolist()

    @cached_property
    def _study(self) -> Mapping[str, Any]:
        scenarios = self._results.scenario_names
        return self._results.study_under(chosen("scenario", self._scenario, scenarios))

    @cached_property
    def _run(self) -> Mapping[str, Any]:
        return self._results.run_under(self._scenario)

    @contextmanager
    def _plugins(self) -> Iterator[None]:
        files, folder = self._study.get("plugins", ()), self._results.folder
        with registry.registered([folder / each for each in files] if folder else []):
            yield

    def _rows(self, name: str, **wanted: str) -> pd.DataFrame:
        rows = self._results.table(name)
        for column, value in (wanted | {"scenario": self._scenario}).items():
            rows = rows[rows[column] == value] if column in rows else rows
        return rows


def record_of(dataset: Dataset) -> dict[str, Any]:
    """What run.json says of a data set, since the tables do not."""
    bins, window = dataset.bins, attrs.asdict(dataset.bins.window)
    if rt_range := window["rt_range"]:  # JSON has no infinity
        window["rt_range"] = [end if end < np.inf else None for end in rt_range]
    return {
        "window": window,
        "tick": dataset.samples[0].tick,
        "rt_extent": list(bins.rt_extent),
        "timeouts": bins.timeouts.tolist() if bins.timeouts.any() and not window["untimed"] else 0,
    }


def _window(keys: Mapping[str, Any]) -> Window:
    rt_range = keys["rt_range"] and [np.inf if end is None else end for end in keys["rt_range"]]
    return structure(Window, {**keys, "rt_range": rt_range})


def _is_blank(column: pd.Series) -> bool:
    """As a condition is that only another scenario uses."""
    return bool((column.isna() | (column == "")).all())


def chosen(what: str, wanted: Any, known: Collection[str]) -> str:
    if wanted is None and len(known) > 1:
        raise UserError(f"Say which {what} is meant. {suggestion('', known)}")
    alike = (each for each in known if wanted is None or name_key(each) == name_key(wanted))
    if (found := wanted if wanted in known else next(alike, None)) is None:
        raise UserError(f"No {what} `{wanted}` was fitted. {suggestion(wanted, known)}")
    return found


def as_parameters(layout: Layout, estimates: Mapping[str, list[float]]) -> dict[str, Any]:
    parameters = {}
    for name, values in estimates.items():
        levels = (layout.levels_held_by(slot) for slot in layout.free if slot.name == name)
        by, own = layout.model.parameters[name].by, dict(zip(levels, values, strict=True))
        parameters[name] = Parameter.by_level(by, own).written()
    return parameters
