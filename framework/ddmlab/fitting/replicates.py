"""Simulate and refit: the one routine behind sweeps, selectors and bootstrap intervals.

A replicate goes through what the real data went through: the same cell counts, window, clock,
binning, averaging and search.
"""

from collections.abc import Sequence
from typing import Any, Protocol

import attrs
import numpy as np

from ddmlab.data.sample import Conditions, Window
from ddmlab.fitting.estimates import Estimate, Fitter
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import seeded
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.response_times import Predictor
from ddmlab.model.engine.simulation import draw_sample, subject_values
from ddmlab.model.spec.model import Model


@attrs.frozen(eq=False)
class SubjectDesign:
    """All that a simulated subject takes from a real one."""

    conditions: Conditions
    counts: np.ndarray
    window: Window
    tick: float = 0.0
    rt_extent: tuple[float, float] | None = None


@attrs.frozen(eq=False)
class Experiment:
    """The sessions behind one data set: one, or several whose trials are averaged."""

    sessions: tuple[SubjectDesign, ...]
    averaged: bool = False

    @classmethod
    def like(cls, dataset: Dataset) -> "Experiment":
        extent = dataset.bins.rt_extent
        sessions = (
            SubjectDesign(s.conditions, s.counts, s.window, s.tick, extent) for s in dataset.samples
        )
        return cls(tuple(sessions), dataset.averaged)


class Source(Protocol):
    """Where a replicate's generating values come from."""

    @property
    def model(self) -> Model: ...

    def values(self, layouts: Sequence[Layout], rng: np.random.Generator) -> Sequence[np.ndarray]:
        """A row of values for each session, given the model laid over its conditions."""


@attrs.frozen(eq=False)
class Known:
    """A model at given values of its free slots, by label: one set, or one for each session."""

    model: Model
    free: tuple[dict[str, float], ...] = ({},)

    def values(self, layouts: Sequence[Layout], rng: np.random.Generator) -> list[np.ndarray]:
        sets = self.free * len(layouts) if len(self.free) == 1 else self.free
        return [
            subject_values(layout, np.array([free[slot.label] for slot in layout.free]), rng)
            for layout, free in zip(layouts, sets, strict=True)
        ]


@attrs.frozen(eq=False)
class Replicate:
    """`truth` holds the generating model's named values, averaged over the sessions."""

    truth: dict[str, float]
    estimates: tuple[Estimate, ...]


def simulate_dataset(
    source: Source, experiment: Experiment, settings: FitSettings, rng: np.random.Generator
) -> tuple[Dataset, list[Layout], Sequence[np.ndarray]]:
    """One simulated data set, with each session's layout and generating values."""
    predictors: dict[tuple[Conditions, Window], Predictor] = {}
    for session in experiment.sessions:
        if (key := (session.conditions, session.window)) not in predictors:
            layout = Layout(source.model, session.conditions)
            predictors[key] = Predictor(layout, session.window, session.rt_extent)
    own = [predictors[session.conditions, session.window] for session in experiment.sessions]
    layouts = [predictor.layout for predictor in own]
    values = source.values(layouts, rng)
    samples, solved = [], None
    for session, predictor, row in zip(experiment.sessions, own, values, strict=True):
        if not (solved and solved.predictor is predictor and np.array_equal(solved.values, row)):
            solved = predictor.solved(row)
        samples.append(draw_sample(solved, session.counts, rng, session.tick))
    return Dataset.of(samples, settings.binning, experiment.averaged), layouts, values


def simulate_and_refit(
    source: Source,
    experiment: Experiment,
    models: tuple[Model, ...],
    settings: FitSettings,
    key: tuple[Any, ...],
) -> Replicate:
    """The job of one replicate. `key` seeds it: the study's seed, then what the replicate is."""
    dataset, layouts, values = simulate_dataset(source, experiment, settings, seeded(*key))
    fitter = Fitter(dataset, settings)
    return Replicate(mean_slots(layouts, values), tuple(fitter.fit(m, models) for m in models))


def mean_slots(layouts: Sequence[Layout], values: Sequence[np.ndarray]) -> dict[str, float]:
    """The value of each slot, by label, averaged over the sessions that have it."""
    seen: dict[str, list[float]] = {}
    for layout, row in zip(layouts, values, strict=True):
        for slot, value in zip(layout.slots, layout.read(row, layout.slots)[0], strict=True):
            seen.setdefault(slot.label, []).append(value)
    return {label: float(sum(each) / len(each)) for label, each in seen.items()}
