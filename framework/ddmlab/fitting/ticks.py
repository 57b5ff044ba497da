"""The likelihood of times on a coarse clock, where each reading stands for a whole tick."""

import numpy as np

from ddmlab.data.sample import Window
from ddmlab.model.engine.response_times import ResponseTimes, Times

_FAINT = 1e-6  # a difference of CDFs under this has lost too many digits


class Ticks:
    def __init__(self, readings: Times, tick: float, window: Window) -> None:
        pairs = np.column_stack([readings.cell, readings.rts])
        distinct, which = np.unique(pairs, axis=0, return_inverse=True)
        self._which, (self._cell, rts) = which.ravel(), distinct.T
        self._cells = np.arange(len(readings.offsets))
        ends = rts[:, None] + [-tick / 2, tick / 2]
        self._ends = ends.clip(window.earliest, window.latest)
        self._log_widths = np.log(np.diff(self._ends)[:, 0])
        self._all_ends = self._times(self._ends, self._cell)

    def log_density(self, distributions: ResponseTimes) -> np.ndarray:
        """The log of the mean density across each reading's tick."""
        cdfs = distributions.cdf(self._all_ends)
        shares = cdfs[:, 1::2] - cdfs[:, ::2]
        logs, faint = np.log(shares) - self._log_widths, shares < _FAINT
        if (some := faint.any(axis=0)).any():
            logs[faint] = self._from_densities(distributions, some)[faint[:, some]]
        return logs.take(self._which, axis=1)

    def _from_densities(self, distributions: ResponseTimes, some: np.ndarray) -> np.ndarray:
        """So far out in a tail, the log density is nearly straight across a tick."""
        logs = distributions.log_density(self._times(self._ends[some], self._cell[some]))
        early, late = logs[:, ::2], logs[:, 1::2]
        fall = np.fmin(np.abs(late - early) + 1e-9, 50)  # the density may start from 0
        return np.maximum(early, late) + np.log(-np.expm1(-fall) / fall)

    def _times(self, ends: np.ndarray, cell: np.ndarray) -> Times:
        return Times(ends.ravel(), 2 * cell.searchsorted(self._cells))
