"""A sweep's job: make one data set, fit it, and give the rows that it adds to the tables."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from ddmlab.analyses.compare import SelectorChoice, verdicts
from ddmlab.analyses.sweep.generating import Generating
from ddmlab.fitting.estimates import Fitter
from ddmlab.fitting.fitted import Fitted
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.replicates import Experiment, Known, SubjectDesign, mean_slots, simulate_dataset
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import Runner, seeded
from ddmlab.language.parameters import STANDARD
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

    def key(self, replicate: int) -> tuple[Any, ...]:
        point = sorted(self.numbers.items()), self.repeat
        return self.seed, "sweep", point, self.generating.name, replicate


@attrs.frozen(eq=False)
class Analysis:
    """What is done with each data set."""

    models: dict[str, Model]
    settings: FitSettings
    from_truth: bool
    selectors: tuple[SelectorChoice, ...]


@attrs.frozen(eq=False)
class Refit:
    """One fit's rows in three tables."""

    fit: Columns
    predictions: Columns
    recovery: Columns


@attrs.frozen(eq=False)
class Outcome:
    refits: list[Refit]
    winners: list[tuple[str, str, str, str]]
    """Each selector, the two models and its choice."""
    generated: Columns | None


def run_replicate(
    origin: Origin,
    analysis: Analysis,
    replicate: int,
    experiment: Experiment | None,
    overall: SubjectDesign | None,
) -> Outcome:
    """Fit trials from `experiment`, or with none, the exact predictions for `overall`.

    Where `overall` is given, the outcome has those predictions too.
    """
    model, settings = origin.generating.at(origin.numbers), analysis.settings
    generated = None
    if overall is not None:
        dataset, truth, values, generated = _exact(model, overall, settings)
    if experiment is not None:
        rng = seeded(*origin.key(replicate))
        dataset, truth, values = _simulated(model, experiment, settings, rng)

    fitter, fitted = Fitter(dataset, settings), []
    for name, each in analysis.models.items():
        if analysis.from_truth:
            estimate = fitter.fit_from(each, truth, values)
        else:
            estimate = fitter.fit(each, tuple(analysis.models.values()))
        fitted.append(Fitted(name, "all", each, dataset, settings, estimate))

    winners = []
    if analysis.selectors:
        with Runner(1) as runner:
            found = verdicts(analysis.selectors, fitted, runner, origin.key(replicate))
        winners = [(selector, a, b, verdict.winner) for selector, a, b, verdict in found]
    return Outcome([_refit(each, truth, values) for each in fitted], winners, generated)


def _exact(
    model: Model, session: SubjectDesign, settings: FitSettings
) -> tuple[Dataset, Layout, np.ndarray, Columns]:
    """The model's predictions as a data set, the values behind it, and its rows in a table."""
    layout = Layout(model, session.conditions)
    values = layout.known_values()
    prediction = Prediction(Predictor(layout, session.window, session.rt_extent), values)
    bins = prediction.bins(session.counts, settings.binning)
    summary = prediction.probability, bins.mean_rt, bins.quantile_rts, settings.quantiles
    rows = summary_columns(renamed_for_tables(session.conditions), *summary)
    return Dataset(bins), layout, values, _plain(rows)


def _simulated(
    model: Model, experiment: Experiment, settings: FitSettings, rng: np.random.Generator
) -> tuple[Dataset, Layout, np.ndarray]:
    """A data set, and the values behind it: its subject's, or the mean of its subjects'."""
    dataset, layouts, values = simulate_dataset(Known(model), experiment, settings, rng)
    if len(layouts) == 1:
        return dataset, layouts[0], values[0]
    layout, means = Layout(model, dataset.bins.conditions), mean_slots(layouts, values)
    fixed = np.array([means[slot.label] for slot in layout.fixed])
    return dataset, layout, layout.values(np.empty((1, 0)), fixed)


def _refit(fitted: Fitted, truth: Layout, values: np.ndarray) -> Refit:
    slots = fitted.layout.free
    recovery = {
        "model": fitted.name,
        "parameter": [slot.name for slot in slots],
        "level": [slot.level for slot in slots],
        "truth": _truths(fitted.layout, truth, values[0]),
        "estimate": fitted.estimate.free.tolist(),
        "at_limit": fitted.estimate.at_limit.tolist(),
    }
    return Refit(_plain(fitted.fit_columns()), _plain(fitted.prediction_columns()), recovery)


def _truths(layout: Layout, truth: Layout, values: np.ndarray) -> list[float]:
    """Each free slot's true value, in its model's units, or NaN where there is no one value."""
    scale = layout.model.noise / truth.model.noise
    truths = []
    for slot in layout.free:
        if slot.name in STANDARD:
            unit = scale if STANDARD[slot.name].in_evidence_units else 1
        else:  # the units of a new parameter are not known
            unit = 1 if scale == 1 or slot.name in layout.model.bound_parameters else np.nan
        if slot.name not in truth.model.parameters or (slot.name == "v" and truth.course):
            truths.append(np.nan)
            continue
        held = values[slot.conditions, truth.column[slot.name]].tolist()
        constant = max(held) - min(held) <= 1e-12 * abs(held[0])
        truths.append(held[0] * unit if constant else np.nan)
    return truths


def _plain(columns: Mapping[str, Any]) -> Columns:
    """Lists, which cost the process that gathers the tables less than small arrays do."""
    return {
        name: cells.tolist() if isinstance(cells, np.ndarray) else cells
        for name, cells in columns.items()
    }
