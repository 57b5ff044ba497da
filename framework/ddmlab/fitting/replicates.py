"""Simulate and refit: the one routine behind sweeps, selectors and bootstrap intervals.

A replicate goes through what the real data went through: the same cell counts, window, clock,
binning, averaging and search.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Protocol

import attrs
import numpy as np

from ddmlab.data.bins import Extent
from ddmlab.data.sample import Conditions, Window
from ddmlab.fitting.estimates import Fitter
from ddmlab.fitting.fit import Fit, FitTask
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.remembering import laid_out
from ddmlab.fitting.settings import FitSettings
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
    rt_extent: Extent | None = None


@attrs.frozen(eq=False)
class Experiment:
    """The subjects behind one data set: one, or several whose quantiles are averaged."""

    subjects: tuple[SubjectDesign, ...]
    averaged: bool = False

    @classmethod
    def like(cls, dataset: Dataset) -> "Experiment":
        extent = dataset.bins.rt_extent
        subjects = (
            SubjectDesign(s.conditions, s.counts, s.window, s.tick, extent) for s in dataset.samples
        )
        return cls(tuple(subjects), dataset.averaged)


class Truth(Protocol):
    """Where a replicate's generating values come from."""

    @property
    def model(self) -> Model: ...

    def values(self, layouts: Sequence[Layout], rng: np.random.Generator) -> Sequence[np.ndarray]:
        """A row of values for each subject, given the model laid over its conditions."""


@attrs.frozen(eq=False)
class Known:
    """A model at given values of its free slots, by label: one set, or one for each subject."""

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
    """A data set with a known truth: a layout and a row of values for each of its subjects."""

    dataset: Dataset
    settings: FitSettings
    layouts: Sequence[Layout]
    values: Sequence[np.ndarray]
    solvers: set[str]

    @classmethod
    def simulated(
        cls, source: Truth, experiment: Experiment, settings: FitSettings, rng: np.random.Generator
    ) -> "Replicate":
        predictors: dict[tuple[Conditions, Window], Predictor] = {}
        for subject in experiment.subjects:
            if (key := (subject.conditions, subject.window)) not in predictors:
                layout = laid_out(source.model, subject.conditions)
                predictors[key] = Predictor(layout, subject.window, subject.rt_extent)
        own = [predictors[subject.conditions, subject.window] for subject in experiment.subjects]
        layouts = [predictor.layout for predictor in own]
        values = source.values(layouts, rng)
        samples, solved = [], None
        for subject, predictor, row in zip(experiment.subjects, own, values, strict=True):
            if not (
                solved and solved.predictor is predictor and np.array_equal(solved.values, row)
            ):
                solved = predictor.solved(row)
            samples.append(draw_sample(solved, subject.counts, rng, subject.tick))
        dataset = Dataset.of(samples, settings.binning, experiment.averaged)
        return cls(dataset, settings, layouts, values, own[0].solvers_used)

    def refit(
        self, models: Mapping[str, Model], others: tuple[Model, ...], from_truth: bool = False
    ) -> list[Fit]:
        """Each model's fit: as real data get it, or else by a search from the true values alone."""
        fitter, fits = Fitter(self.dataset, self.settings), []
        for name, model in models.items():
            task = FitTask(name, "all", model, self.dataset, self.settings, others)
            if from_truth:
                fits.append(task.solved(fitter.fit_from(model, *self.mean_subject)))
            else:
                fits.append(task.solved(fitter.fit(model, others)))
        return fits

    @cached_property
    def truth(self) -> dict[str, float]:
        """The value of each slot, by label, averaged over the subjects who have it."""
        seen: dict[str, list[float]] = {}
        for layout, row in zip(self.layouts, self.values, strict=True):
            for slot, value in zip(layout.slots, layout.read(row, layout.slots)[0], strict=True):
                seen.setdefault(slot.label, []).append(value)
        return {label: float(sum(each) / len(each)) for label, each in seen.items()}

    @cached_property
    def mean_subject(self) -> tuple[Layout, np.ndarray]:
        """The layout and values of the one subject, or of the subjects' mean."""
        if len(self.layouts) == 1:
            return self.layouts[0], self.values[0]
        layout = Layout(self.layouts[0].model, self.dataset.bins.conditions)
        means = np.array([[self.truth[slot.label] for slot in layout.free + layout.fixed]])
        return layout, layout.values(*np.split(means, [len(layout.free)], axis=1))
