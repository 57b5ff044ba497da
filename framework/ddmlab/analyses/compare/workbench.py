"""What selectors work with: the data behind two fits, and jobs that simulate and refit."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ddmlab.analyses.compare.sources import Resampled, Uninformed
from ddmlab.data.sample import Sample
from ddmlab.errors import UserError
from ddmlab.fitting.curves import curves
from ddmlab.fitting.estimates import Estimate, Fitter
from ddmlab.fitting.fitted import Fitted, labelled
from ddmlab.fitting.objectives import Dataset, make_objective
from ddmlab.fitting.replicates import (
    Experiment,
    Known,
    Source,
    SubjectDesign,
    simulate_and_refit,
    simulate_dataset,
)
from ddmlab.fitting.settings import FitSettings
from ddmlab.interfaces.selector import Method, Refits, Subjects
from ddmlab.jobs import Failure, Job, Runner, seeded
from ddmlab.language.structuring import structure
from ddmlab.model.engine.layout import Layout
from ddmlab.model.spec.model import Model

if TYPE_CHECKING:
    import pandas as pd


class PairWorkbench:
    """The `Workbench` of two fits to one data set. `key` seeds all that it draws."""

    def __init__(self, a: Fitted, b: Fitted, runner: Runner, key: tuple[Any, ...]) -> None:
        self._models, self._subject = (a.model, b.model), a.subject
        self._dataset, self._settings = a.dataset, a.settings
        self._runner, self._key = runner, key
        self.degrees_of_freedom = a.dataset.bins.degrees_of_freedom

    @cached_property
    def rng(self) -> np.random.Generator:
        return seeded(*self._key, "selector")

    @cached_property
    def trials(self) -> "pd.DataFrame":
        import pandas as pd

        parts = []
        for subject, sample in enumerate(self._dataset.samples):
            levels = {name: x[sample.condition] for name, x in sample.conditions.columns.items()}
            outcome = {"response": np.array([1, 0, np.nan])[sample.outcome], "rt": sample.rt}
            parts.append(pd.DataFrame({"subject": subject} | levels | outcome))
        return pd.concat(parts, ignore_index=True)

    def collapse(self, fitted: Fitted) -> float:
        return max((float(each.collapse["share_lost"][0]) for each in curves(fitted)), key=abs)

    def fit(self, fitted: Fitted, rows: ArrayLike) -> Fitted:
        part = self._part(rows)
        (estimate,) = self._fit_each(fitted, [part], "a part of the trials")
        return attrs.evolve(fitted, dataset=part, estimate=estimate)

    def score(self, fitted: Fitted, rows: ArrayLike) -> float:
        return _score(fitted.model, fitted.free, self._part(rows), self._settings)

    def simulate_and_score(
        self, generating: Fitted, replicates: int, subjects: Subjects = "individual"
    ) -> np.ndarray:
        scores = self._replicate(
            _simulate_and_score, generating.free, generating, replicates, subjects, "parametric"
        )
        return _finite_or_nan([np.nan if score is None else score for score in scores])

    def simulate_and_refit(
        self,
        generating: Fitted,
        replicates: int,
        subjects: Subjects = "individual",
        method: Method = "parametric",
    ) -> Refits:
        done = self._replicate(
            simulate_and_refit, self._models, generating, replicates, subjects, method
        )
        differences = [x.estimates[0].value - x.estimates[1].value if x else np.nan for x in done]
        return Refits(generating.name, _finite_or_nan(differences), tuple(done))

    def _replicate(
        self,
        function: Callable[..., Any],
        target: Any,
        generating: Fitted,
        count: int,
        subjects: Subjects,
        method: Method,
    ) -> list[Any]:
        """Each result of `function(source, experiment, target, settings, key)`, or None."""
        structure(tuple[Subjects, Method], (subjects, method))  # refuses a misspelt one
        source, experiment = (
            self._source(generating, subjects, method),
            self._experiment(generating, subjects),
        )
        key = *self._key, generating.name, function.__name__, method
        what = f"{generating.name} for subject {self._subject}"
        jobs = (
            Job(
                function,
                *(source, experiment, target, self._settings, (*key, i)),
                label=f"Replicate {i + 1} of {what}",
            )
            for i in range(count)
        )
        outcomes = self._runner.map(jobs, count, f"Simulating {what}")
        return [None if isinstance(outcome, Failure) else outcome for outcome in outcomes]

    def _source(self, generating: Fitted, subjects: Subjects, method: Method) -> Source:
        model = generating.model
        if method == "uninformed":
            return Uninformed(model)
        individual = self._dataset.averaged and subjects == "individual"
        datasets = self._members if individual else (self._dataset,)
        if method == "resampled":
            return Resampled(model, datasets, self._settings)
        if not individual:
            return Known(model, (generating.free,))
        estimates = self._fit_each(generating, datasets, "each subject of the average")
        layouts = (Layout(model, each.bins.conditions) for each in datasets)
        return Known(model, tuple(map(labelled, layouts, estimates)))

    def _experiment(self, generating: Fitted, subjects: Subjects) -> Experiment:
        experiment = Experiment.like(self._dataset)
        if not (self._dataset.averaged and subjects == "single"):
            return experiment
        bins, first = self._dataset.bins, experiment.sessions[0]
        counts = np.maximum(generating.counts, 1).round().astype(np.intp)
        return Experiment(
            (SubjectDesign(bins.conditions, counts, bins.window, first.tick, first.rt_extent),)
        )

    @cached_property
    def _members(self) -> tuple[Dataset, ...]:
        return tuple(Dataset.of([each], self._settings.binning) for each in self._dataset.samples)

    def _fit_each(self, fitted: Fitted, datasets: Sequence[Dataset], what: str) -> list[Estimate]:
        label = f"The fit of {fitted.name} to {what}"
        jobs = (
            Job(_fit, fitted.model, self._models, dataset, self._settings, label=label)
            for dataset in datasets
        )
        estimates = list(self._runner.map(jobs, len(datasets), f"Fitting {what}"))
        for estimate in estimates:
            if isinstance(estimate, Failure):
                raise UserError(f"{label} failed: {estimate.message}")
        return estimates

    def _part(self, rows: ArrayLike) -> Dataset:
        samples = self._dataset.samples
        ends = np.cumsum([len(sample.rt) for sample in samples])
        chosen = np.sort(np.arange(ends[-1])[np.asarray(rows)])
        if not len(chosen):
            raise UserError("A selector chose none of the trials. Give `rows` at least one.")
        by_subject = np.split(chosen, np.searchsorted(chosen, ends[:-1]))
        parts = [
            _rows_of(sample, own - (end - len(sample.rt)))
            for sample, own, end in zip(samples, by_subject, ends, strict=True)
            if len(own)
        ]
        part = Dataset.of(parts, self._settings.binning, self._dataset.averaged)
        # Lapses span the times that were seen, and must mean the same in every part.
        extent = self._dataset.bins.rt_extent
        return attrs.evolve(part, bins=attrs.evolve(part.bins, rt_extent=extent))


def _rows_of(sample: Sample, rows: np.ndarray) -> Sample:
    condition, outcome, rt = sample.condition[rows], sample.outcome[rows], sample.rt[rows]
    return attrs.evolve(sample, condition=condition, outcome=outcome, rt=rt, rows=None)


def _finite_or_nan(values: list[float]) -> np.ndarray:
    return np.where(np.isfinite(values), values, np.nan)


def _fit(
    model: Model, others: tuple[Model, ...], dataset: Dataset, settings: FitSettings
) -> Estimate:
    return Fitter(dataset, settings).fit(model, others)


def _score(model: Model, free: dict[str, float], dataset: Dataset, settings: FitSettings) -> float:
    objective = make_objective(model, dataset, settings)
    row = [free[slot.label] for slot in objective.layout.free]
    return float(objective(objective.layout.values(np.array([row])))[0])


def _simulate_and_score(
    source: Source,
    experiment: Experiment,
    free: dict[str, float],
    settings: FitSettings,
    key: tuple[Any, ...],
) -> float:
    dataset, _, _ = simulate_dataset(source, experiment, settings, seeded(*key))
    return _score(source.model, free, dataset, settings)
