"""Readings of conditions that differ in a continuous column, as when it is new on every trial.

Each time is interpolated from a `Grid`. Where that errs too much, the ranges are halved, and what
is left at last is solved directly. See "Interpolation" in docs/numerics.md.
"""

from weakref import WeakKeyDictionary

import attrs
import numpy as np

from ddmlab.model.engine import _cells, nondecision
from ddmlab.model.engine.continuous import continuous_columns
from ddmlab.model.engine.grid import FULL, ROUGH, Axes, Decide, Grid
from ddmlab.model.engine.grouping import Grouping
from ddmlab.model.engine.layout import ETA, ST, TER, Layout, V
from ddmlab.model.engine.times import Times

_MOST_HALVINGS = 5
_NEAR = 0.15  # in the log of a time
_MOST_CELLS = 5000  # that are solved at once
_MANY_CONDITIONS = 1000  # which are solved some at a time, even if nothing can be interpolated
_CHECKED = 12  # conditions across each value that moves, which stand for all

Plan = tuple[Grouping, np.ndarray]
"""The times to interpolate, and the places of those to solve directly."""


class Covariates:
    """Knows which values a layout's continuous columns move."""

    def __init__(self, layout: Layout) -> None:
        self._layout, continuous = layout, continuous_columns(layout)
        means = [TER, *([layout.column["ter_gap"]] if layout.has["ter_gap"] else [])]
        others = [ST, *range(ETA, layout.solved_width), *layout.shapes["nondecision"].columns]
        moved = {each for each in means + others if layout.columns_behind(each) & continuous}
        self._moved_means = [each for each in means if each in moved]
        self._axes = [each for each in others if each in moved]
        self._alike_in_group = np.array(sorted({*means, *others} - moved), np.intp)
        self._alike_in_family = np.setdiff1d(self._alike_in_group, [V, ETA])
        self.are_needed = bool(moved) or len(layout.conditions) > _MANY_CONDITIONS
        """Whether it is quicker or safer to read through them than to solve every condition."""
        self._last_plans: WeakKeyDictionary[Times, tuple[tuple, Plan]] = WeakKeyDictionary()

    def representatives(self, values: np.ndarray) -> np.ndarray:
        """Some conditions that span all, for checks that would take too long on each."""
        ranks = np.linspace(0, values.shape[1] - 1, _CHECKED).astype(np.intp)
        spanning = values[..., self._axes].argsort(axis=1)[:, ranks].ravel()
        group = _cells.alike(values, self._alike_in_group)
        return np.union1d(spanning, np.unique(group, return_index=True)[1])

    def read(
        self,
        decide: Decide,
        values: np.ndarray,
        block: int,
        times: Times,
        reading: int,
        rough: bool,
    ) -> np.ndarray:
        """The reading for each row of `values`. `decide` solves any blocks of rows."""
        shifted = bool(self._moved_means)
        truncated = shifted and nondecision.is_truncated(self._layout, values)
        columns = self._axes + self._moved_means if truncated else self._axes
        axes = Axes(self._layout, columns, shifted, ROUGH if rough else FULL)
        reader = _Reader(decide, axes, block, times, reading)
        result = np.empty((len(values), len(times)))
        reader.fill(result, values, self._first_plan(values, times, axes.nodes), _MOST_HALVINGS)
        return result

    def _first_plan(self, values: np.ndarray, times: Times, nodes: int) -> Plan:
        """It is slow to make, and seldom differs from the last for the same times."""
        group = _cells.alike(values, self._alike_in_group)
        family = _cells.alike(values, self._alike_in_family)
        key, last = (nodes, group.tobytes(), family.tobytes()), self._last_plans.get(times)
        if last is None or last[0] != key:
            own = times.condition
            every = Grouping.of(times, np.arange(len(times)), group[own], family[own])
            last = self._last_plans[times] = key, every.repaying(times, nodes)
        return last[1]


@attrs.frozen
class _Reader:
    """Its methods fill in some places of a `result`, which has a row for each row of `values`."""

    decide: Decide
    axes: Axes
    block: int
    times: Times
    reading: int

    def fill(self, result: np.ndarray, values: np.ndarray, plan: Plan, halvings: int) -> None:
        grouping, few = plan
        if len(few):
            self._fill_directly(result, values, np.sort(few))
        if not len(grouping.places):
            return
        grid = Grid(self.axes, values, self.block, grouping)
        result[:, grouping.places], errors = grid.read(self.decide, self.reading)
        unsure = errors.sum(axis=0) > 1
        if not unsure.any():
            return

        rows, failed = unsure.any(axis=1).repeat(self.block), np.flatnonzero(unsure.any(axis=0))
        failed = _with_neighbours(grouping.times, failed) if self.axes.accuracy is FULL else failed
        places, group, again = (
            grouping.places[failed],
            grouping.times.condition[failed],
            result[rows],
        )
        if halvings:
            halved = Grouping.of(self.times, places, group, grid.halves(errors, failed))
            self.fill(
                again, values[rows], halved.repaying(self.times, self.axes.nodes), halvings - 1
            )
        else:
            self._fill_directly(again, values[rows], np.sort(places))
        result[rows] = again

    def _fill_directly(self, result: np.ndarray, values: np.ndarray, places: np.ndarray) -> None:
        """By solving the conditions of these rising places, some at a time."""
        conditions, number = np.unique(self.times.condition[places], return_inverse=True)
        step = max(_MOST_CELLS // len(values), 1)
        for first in range(0, len(conditions), step):
            own = slice(*number.searchsorted([first, first + step]))
            order, some = self.times.regrouped(places[own], number[own] - first)
            decisions = self.decide(values.take(conditions[first : first + step], axis=1))
            result[:, places[own][order]] = decisions.read(some, self.reading)


def _with_neighbours(times: Times, failed: np.ndarray) -> np.ndarray:
    """These places, and those of the times near them, whose estimates may be small by chance."""
    keys = 100 * times.cell + np.log(times.rts.clip(1e-9, 1e9))  # which rise
    marks = keys[failed]
    return np.flatnonzero(marks.searchsorted(keys - _NEAR) < marks.searchsorted(keys + _NEAR))
