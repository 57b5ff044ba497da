"""The likelihood of times on a coarse clock, where each reading stands for a whole tick."""

import numpy as np

from ddmlab.data.sample import Window
from ddmlab.model.engine.response_times import ResponseTimes, Times


class Ticks:
    def __init__(self, readings: Times, tick: float, window: Window) -> None:
        pairs = np.column_stack([readings.cell, readings.rts])
        distinct, which = np.unique(pairs, axis=0, return_inverse=True)
        self._which, (cell, rts) = which.ravel(), distinct.T
        ends = (rts[:, None] + [-tick / 2, tick / 2]).clip(window.earliest, window.latest)
        offsets = cell.searchsorted(np.arange(len(readings.offsets)))
        self._ticks = Times(ends.mean(axis=1), offsets, widths=np.diff(ends)[:, 0])

    def log_density(self, distributions: ResponseTimes) -> np.ndarray:
        """The log of the mean density across each reading's tick."""
        return distributions.log_density(self._ticks).take(self._which, axis=1)
