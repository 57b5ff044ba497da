"""Which values a model's covariates move, and which conditions are otherwise alike."""

from weakref import WeakKeyDictionary

import numpy as np

from ddmlab.model.engine import _cells, nondecision
from ddmlab.model.engine.grid import FULL, ROUGH, GridAxes
from ddmlab.model.engine.grouping import Division, Grouping
from ddmlab.model.engine.interpolable import interpolable_columns
from ddmlab.model.engine.layout import ETA, ST, TER, Layout, V
from ddmlab.model.engine.times import Times

_MANY_CONDITIONS = 1000  # which are solved some at a time, even if nothing can be interpolated
_CHECKED = 12  # conditions across each value that moves, which stand for all
_DRIFT = np.array([V, ETA], np.intp)


class Covariates:
    def __init__(self, layout: Layout) -> None:
        self._layout, interpolable = layout, interpolable_columns(layout)
        means = [TER, *([layout.column["ter_gap"]] if layout.has["ter_gap"] else [])]
        others = [ST, *range(ETA, layout.solved_width), *layout.shapes["nondecision"].columns]
        moved = {each for each in means + others if layout.columns_behind(each) & interpolable}
        self._moved_means = [each for each in means if each in moved]
        self._axes = [each for each in others if each in moved]
        still = np.array(sorted({*means, *others} - moved), np.intp)
        self._of_family, self._of_group = np.setdiff1d(still, _DRIFT), np.intersect1d(still, _DRIFT)
        self.are_needed = bool(moved) or len(layout.conditions) > _MANY_CONDITIONS
        """Whether it is quicker or safer to be `Interpolated` than to solve every condition."""
        self._last_plans: WeakKeyDictionary[Times, tuple[tuple, Division]] = WeakKeyDictionary()

    def representatives(self, values: np.ndarray) -> np.ndarray:
        """Some conditions that span all, for checks that would take too long on each."""
        ranks = np.linspace(0, values.shape[1] - 1, _CHECKED).astype(np.intp)
        spanning = values[..., self._axes].argsort(axis=1)[:, ranks].ravel()
        return np.union1d(spanning, np.unique(self.groups(values)[0], return_index=True)[1])

    def axes(self, values: np.ndarray, rough: bool) -> GridAxes:
        shifted = bool(self._moved_means)
        truncated = shifted and nondecision.is_truncated(self._layout, values)
        columns = self._axes + self._moved_means if truncated else self._axes
        return GridAxes(self._layout, columns, shifted, ROUGH if rough else FULL)

    def groups(self, values: np.ndarray) -> np.ndarray:
        """Each condition's group, and then its family: see `Grouping`.

        They follow from the values alone, which may differ by more than the layout knows of.
        """
        family = _cells.alike(values, self._of_family)
        return np.array([family * len(family) + _cells.alike(values, self._of_group), family])

    def plan(self, groups: np.ndarray, times: Times, nodes: int) -> Division:
        """It is slow to make, and seldom differs from the last for the same times."""
        key, last = (nodes, groups.tobytes()), self._last_plans.get(times)
        if last is None or last[0] != key:
            every = Grouping.of(times, np.arange(len(times)), *groups[:, times.condition])
            last = self._last_plans[times] = key, every.repaying(times, nodes)
        return last[1]
