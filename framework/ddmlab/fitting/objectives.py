"""How badly a batch of parameter values fits a data set, term by term."""

from abc import ABC, abstractmethod
from functools import cached_property

import attrs
import numpy as np

from ddmlab.data.bins import Binning, Bins, average_samples, bin_sample
from ddmlab.data.sample import TIMEOUT, Sample
from ddmlab.fitting import _residuals
from ddmlab.fitting.remembering import laid_out
from ddmlab.fitting.settings import FitSettings
from ddmlab.fitting.ticks import Ticks
from ddmlab.fitting.time_scales import time_scale
from ddmlab.model.engine import validity
from ddmlab.model.engine.layout import ST
from ddmlab.model.engine.response_times import Predictor, ResponseTimes, Times
from ddmlab.model.spec.model import Model

_MOST_CELLS = 30_000  # solved at once, which bounds the memory of a batch


@attrs.frozen(eq=False)
class Dataset:
    """What one fit is fitted to: one subject, the average of several, or exact predictions."""

    bins: Bins
    samples: tuple[Sample, ...] = ()
    averaged: bool = False

    @classmethod
    def of(cls, samples: list[Sample], binning: Binning, averaged: bool = False) -> "Dataset":
        bins = average_samples(samples, binning) if averaged else bin_sample(samples[0], binning)
        return cls(bins, tuple(samples), averaged)


class Objective(ABC):
    squared: bool
    """Whether the value is the sum of the terms' squares, or of the terms themselves."""
    offsets: np.ndarray
    """Where each group of terms begins."""
    group_conditions: np.ndarray
    """The condition of each group of terms."""
    latest = 0.0

    def __init__(self, model: Model, dataset: Dataset) -> None:
        self.bins = bins = dataset.bins
        self.layout, self.time_scale = laid_out(model, bins.conditions), time_scale(bins)
        self.predictor = Predictor(self.layout, bins.window, bins.rt_extent)

    @cached_property
    def knows_total(self) -> bool:
        """Whether each condition's total probability is cheap to read.

        Most of a coarse mesh's error is in that total, so it is then divided out.
        """
        return not self.bins.window.untimed

    def terms(self, values: np.ndarray, block: int = 1, effort: float = 1.0) -> np.ndarray:
        """A row for each row of `values`: NaN for any block that is impossible or unsolved."""
        most = max(_MOST_CELLS // (values.shape[1] * block), 1) * block
        if len(values) > most:
            starts = range(0, len(values), most)
            return np.concatenate([self.terms(values[i : i + most], block, effort) for i in starts])
        if not len(values):
            return np.empty((0, self.offsets[-1]))
        faults = validity.faults(self.layout, values)
        if faults is None:
            rescaled = effort < 1 and self.knows_total
            return self._terms(self.predictor(values, block, self.latest, effort), rescaled)
        terms = np.full((len(values), self.offsets[-1]), np.nan)
        valid = (faults < 0).reshape(len(values) // block, -1).all(axis=1).repeat(block)
        if valid.any():
            terms[valid] = self.terms(values[valid], block, effort)
        return terms

    def __call__(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self._total(self.terms(values))

    def checked_value(self, values: np.ndarray) -> float:
        """The value of one row, solved with all care, or an error that says why it has none."""
        return float(self._total(self._terms(self.predictor.solved(values, self.latest)))[0])

    def _total(self, terms: np.ndarray) -> np.ndarray:
        return np.fmin(np.vecdot(terms, terms) if self.squared else terms.sum(axis=1), np.inf)

    @abstractmethod
    def _terms(self, distributions: ResponseTimes, rescaled: bool = False) -> np.ndarray: ...


class Binned(Objective):
    """G² or χ², as a residual for each bin."""

    squared = True

    def __init__(self, model: Model, dataset: Dataset, pearson: bool) -> None:
        super().__init__(model, dataset)
        bins, count = self.bins, len(self.bins.conditions)
        edges = np.full((count, 2, bins.edges.shape[2] + 3), bins.window.earliest)
        edges[..., 1:-2], edges[..., -2] = bins.edges, np.inf
        edges = np.minimum(edges, self.predictor.ends[:, 1, None, None])
        edges[..., -1] = np.inf
        self._times = Times.grid(edges)
        self._observed = np.column_stack([bins.counts.reshape(count, -1), bins.timeouts])
        self._shape, self._pearson = (-1, *edges.shape), pearson
        self._kept = np.ascontiguousarray(bins.kept, np.uint8)
        self.group_conditions = np.arange(count)
        self.offsets = np.arange(count + 1) * self._observed.shape[1]

    def _terms(self, distributions: ResponseTimes, rescaled: bool = False) -> np.ndarray:
        cdfs = distributions.cdf(self._times).reshape(self._shape)
        if rescaled:
            _residuals.rescale(cdfs)
        seen, timeouts = distributions.seen(cdfs[..., 0], cdfs[..., -2])
        return _residuals.residuals(cdfs, timeouts, seen, self._observed, self._kept, self._pearson)


class Likelihood(Objective):
    """-2 ln L, with a term for each trial: the responses by condition, and then the timeouts."""

    squared = False

    def __init__(self, model: Model, dataset: Dataset) -> None:
        super().__init__(model, dataset)
        (sample,) = dataset.samples
        count = len(sample.conditions)
        answered = sample.outcome != TIMEOUT
        cell, rt = (2 * sample.condition + sample.outcome)[answered], sample.rt[answered]
        order = np.lexsort((rt, cell))
        self.responses = np.flatnonzero(answered)[order]
        """Which of the sample's trials each of the first terms is."""
        self._times = Times(rt[order], np.searchsorted(cell[order], np.arange(2 * count + 1)))
        self._timed_out = np.sort(sample.condition[~answered])
        ends = np.column_stack([self.predictor.ends, np.full(count, np.inf)])
        self._ends = Times.grid(ends[:, None].repeat(2, axis=1))
        self.latest = float(rt.max(initial=1e-3)) + sample.tick / 2
        condition = np.concatenate([self._times.condition, self._timed_out])
        self.offsets = np.flatnonzero(np.diff(condition, prepend=-1, append=-1))
        self.group_conditions = condition[self.offsets[:-1]]
        self._condition = condition
        self._ticks = Ticks(self._times, sample.tick, sample.window) if sample.tick else None

    def terms(self, values: np.ndarray, block: int = 1, effort: float = 1.0) -> np.ndarray:
        # A nudge from 0 must not change the method by which densities are read.
        if block > 1 and self.layout.has["st"] and not self._ticks:
            values[..., ST] = np.where(values[..., ST] == 0, 2e-6, values[..., ST])
        return super().terms(values, block, effort)

    def _terms(self, distributions: ResponseTimes, rescaled: bool = False) -> np.ndarray:
        if self._ticks:
            logs = self._ticks.log_density(distributions)
        else:
            logs = distributions.log_density(self._times)
        windowed = self.bins.window.rt_range or len(self._timed_out)
        if windowed or rescaled:
            ends = distributions.cdf(self._ends).reshape(len(logs), -1, 2, 3)
        if rescaled:
            logs -= np.log(_residuals.rescale(ends)).take(self._times.condition, axis=1)
        if windowed:
            seen, timeouts = distributions.seen(ends[..., 0], ends[..., 1])
            logs = np.hstack([logs, np.log(timeouts[:, self._timed_out] + 1e-12)])
            logs -= np.log(seen + 1e-12)[:, self._condition]
        logs *= -2
        return logs


def make_objective(model: Model, dataset: Dataset, settings: FitSettings) -> Objective:
    if settings.objective == "likelihood":
        return Likelihood(model, dataset)
    return Binned(model, dataset, pearson=settings.objective == "chi2")
