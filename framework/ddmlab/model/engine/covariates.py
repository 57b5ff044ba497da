"""Readings of conditions that differ in a continuous column, as when it is new on every trial.

Each time is interpolated from a `Grid`. Where that errs too much, the ranges are halved, and what
is left at last is solved directly. See "Interpolation" in docs/numerics.md.
"""

from weakref import WeakKeyDictionary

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
        self, decide: Decide, values: np.ndarray, times: Times, reading: int, rough: bool
    ) -> np.ndarray:
        """The reading for each row of `values`. `decide` solves any values with the same rows."""
        shifted = bool(self._moved_means)
        truncated = shifted and nondecision.is_truncated(self._layout, values)
        columns = self._axes + self._moved_means if truncated else self._axes
        axes = Axes(self._layout, columns, shifted, ROUGH if rough else FULL)
        result = np.empty((len(values), len(times)))
        grouping, direct = self._first_plan(values, times, axes.nodes)
        for _ in range(_MOST_HALVINGS + 1):
            if not len(grouping.places):
                break
            grid = Grid(axes, values, grouping)
            result[:, grouping.places], errors = grid.read(decide, reading)
            if not (unsure := errors.sum(axis=0) > 1).any():
                break
            failed = np.flatnonzero(unsure) if rough else _with_neighbours(grouping.times, unsure)
            places, group = grouping.places[failed], grouping.times.condition[failed]
            halved = Grouping.of(times, places, group, grid.halves(errors, failed))
            grouping, few = halved.repaying(times, axes.nodes)
            direct = np.concatenate([direct, few])
        else:
            direct = np.concatenate([direct, grouping.places])
        if len(direct):
            _read_directly(decide, values, times, np.sort(direct), reading, result)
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


def _with_neighbours(times: Times, unsure: np.ndarray) -> np.ndarray:
    """The places of these times, and of those near them, whose estimates may be small by chance."""
    keys = 100 * times.cell + np.log(times.rts.clip(1e-9, 1e9))  # which rise
    marks = keys[unsure]
    return np.flatnonzero(marks.searchsorted(keys - _NEAR) < marks.searchsorted(keys + _NEAR))


def _read_directly(
    decide: Decide,
    values: np.ndarray,
    times: Times,
    places: np.ndarray,
    reading: int,
    result: np.ndarray,
) -> None:
    """Fill in these places of `result`, by solving their conditions some at a time."""
    conditions, number = np.unique(times.condition[places], return_inverse=True)
    step = max(_MOST_CELLS // len(values), 1)
    for first in range(0, len(conditions), step):
        own = slice(*number.searchsorted([first, first + step]))
        order, some = times.regrouped(places[own], number[own] - first)
        decisions = decide(values.take(conditions[first : first + step], axis=1))
        result[:, places[own][order]] = decisions.read(some, reading)
