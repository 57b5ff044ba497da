"""A sweep's job: make one data set, fit it, and give the rows that it adds to the tables."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from ddmlab.analyses.compare.judging import verdicts
from ddmlab.analyses.compare.settings import SelectorChoice
from ddmlab.analyses.fit.rows import fit_columns, prediction_columns
from ddmlab.analyses.sweep.generating import Generating
from ddmlab.fitting.determinacy import exact_trade_offs, idle_slots
from ddmlab.fitting.fit import Fit
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.replicates import Experiment, Known, Replicate, SubjectDesign
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import Runner, seeded
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.prediction import Prediction, summary_columns
from ddmlab.model.engine.response_times import Predictor
from ddmlab.model.spec.model import Model
from ddmlab.results.columns import Columns, renamed_for_tables


@attrs.frozen(eq=False)
class Origin:
    """One generating model at one point. It holds nothing of the other points, nor their order."""

    generating: Generating
    numbers: dict[str, float]
    repeat: int
    """How many earlier points have the same numbers."""
    seed: int

    @cached_property
    def model(self) -> Model:
        return self.generating.at(self.numbers)

    def key(self, replicate: int) -> tuple[Any, ...]:
        point = sorted(self.numbers.items()), self.repeat
        return self.seed, "sweep", point, self.generating.name, replicate


@attrs.frozen(eq=False)
class Treatment:
    """What is done with each data set."""

    models: dict[str, Model]
    settings: FitSettings
    from_truth: bool
    selectors: tuple[SelectorChoice, ...]

    def widened(self, time_scales: set[float]) -> "Treatment":
        models = {name: model.widened(time_scales) for name, model in self.models.items()}
        return attrs.evolve(self, models=models)


@attrs.frozen(eq=False)
class FitRows:
    """One fit's rows in three tables."""

    fit: Columns
    predictions: Columns
    recovery: Columns


@attrs.frozen(eq=False)
class ReplicateRows:
    refits: list[FitRows]
    winners: list[tuple[str, str, str, str]]
    """Each selector, the two models and its choice."""
    generated: Columns | None
    solvers: list[tuple[str, frozenset[str]]]
    """Each model, and what solved it."""


def run_replicate(
    origin: Origin,
    treatment: Treatment,
    replicate: int,
    experiment: Experiment | None,
    overall: SubjectDesign | None,
) -> ReplicateRows:
    data, generated = make_data(origin, treatment, replicate, experiment, overall)
    fits = data.refit(treatment.models, tuple(treatment.models.values()), treatment.from_truth)
    winners = []
    if treatment.selectors:
        with Runner(1) as runner:
            found = verdicts(treatment.selectors, fits, runner, origin.key(replicate))
        winners = [(selector, a, b, verdict.winner) for selector, a, b, verdict in found]
    solvers = [(origin.generating.name, frozenset(data.solvers))]
    solvers += [(each.name, each.estimate.solvers) for each in fits]
    rows = [_refit(each, *data.mean_subject) for each in fits]
    return ReplicateRows(rows, winners, generated, solvers)


def make_data(
    origin: Origin,
    treatment: Treatment,
    replicate: int,
    experiment: Experiment | None,
    overall: SubjectDesign | None,
) -> tuple[Replicate, Columns | None]:
    """Trials from `experiment`, or with none, the exact predictions for `overall`.

    Where `overall` is given, those predictions come as rows too.
    """
    generated = None
    if overall is not None:
        data, generated = _exact(origin.model, overall, treatment.settings)
    if experiment is not None:
        rng = seeded(*origin.key(replicate))
        data = Replicate.simulated(Known(origin.model), experiment, treatment.settings, rng)
    return data, generated


def _exact(model: Model, design: SubjectDesign, settings: FitSettings) -> tuple[Replicate, Columns]:
    """The model's predictions as a data set, and as rows of a table."""
    layout = Layout(model, design.conditions)
    values = layout.known_values()
    prediction = Prediction(Predictor(layout, design.window, design.rt_extent), values)
    bins = prediction.bins(design.counts, settings.binning)
    summary = prediction.probability, bins.mean_rt, bins.quantile_rts, settings.quantiles
    rows = summary_columns(renamed_for_tables(design.conditions), *summary)
    data = Replicate(Dataset(bins), settings, [layout], [values], prediction.solvers_used)
    return data, _plain(rows)


def _refit(fitted: Fit, truth: Layout, values: np.ndarray) -> FitRows:
    slots = fitted.layout.free
    recovery = {
        "model": fitted.name,
        "parameter": [slot.name for slot in slots],
        "level": [slot.level for slot in slots],
        "truth": _effective_truths(fitted, truth, values),
        "estimate": fitted.estimate.free.tolist(),
        "at_limit": fitted.estimate.at_limit.tolist(),
    }
    return FitRows(_plain(fit_columns(fitted)), _plain(prediction_columns(fitted)), recovery)


def _truths(layout: Layout, truth: Layout, values: np.ndarray) -> list[float]:
    """Each free slot's true value, in its model's units, or NaN where there is no one value."""
    scale = layout.model.noise / truth.model.noise
    truths = []
    for slot in layout.free:
        if standard := layout.model.standard.get(slot.name):
            unit = scale if standard.in_evidence_units else 1
        else:  # the units of a new parameter are not known
            unit = 1 if scale == 1 or slot.name in layout.model.bound_parameters else np.nan
        if standard and slot.name not in truth.model.parameters:  # it is optional, and so absent
            truths.append(0.0)
            continue
        if slot.name not in truth.model.parameters or (slot.name == "v" and truth.course):
            truths.append(np.nan)
            continue
        held = values[slot.conditions, truth.column[slot.name]].tolist()
        constant = max(held) - min(held) <= 1e-12 * abs(held[0])
        truths.append(held[0] * unit if constant else np.nan)
    return truths


def _effective_truths(fitted: Fit, truth: Layout, values: np.ndarray) -> list[float]:
    """Without the true values that have no effect, such as that of `t_half` where `kappa` is 0."""
    layout, truths = fitted.layout, _truths(fitted.layout, truth, values[0])
    idle = idle_slots(truth, values, layout.free)
    if 0 in truths:
        sets = exact_trade_offs(layout, np.array(truths), fitted.dataset.bins.rt_extent.slowest)
        idle += [slots[0] for slots in sets if len(slots) == 1]
    return [np.nan if slot in idle else x for slot, x in zip(layout.free, truths, strict=True)]


def _plain(columns: Mapping[str, Any]) -> Columns:
    """Lists, which cost the process that gathers the tables less than small arrays do."""
    return {
        name: cells.tolist() if isinstance(cells, np.ndarray) else cells
        for name, cells in columns.items()
    }
