"""Decisions in conditions that differ in a covariate, as when it is new on every trial.

Each time is interpolated from a `Grid`. Where that errs too much, the ranges are halved, and what
is left at last is solved directly. See "Interpolation" in docs/numerics.md.
"""

from functools import cached_property

import attrs
import numpy as np

from ddmlab.model.engine.covariates import Covariates
from ddmlab.model.engine.decisions import CDF, LOG_DENSITY, Decisions
from ddmlab.model.engine.grid import Grid, GridAxes
from ddmlab.model.engine.grouping import Division, Grouping
from ddmlab.model.engine.solving import Solving
from ddmlab.model.engine.times import Times

_MOST_HALVINGS = 5
_NEAR = 0.15  # in the log of a time
_MOST_CELLS = 5000  # that are solved at once


@attrs.define(eq=False)
class Interpolated:
    """It is read as `Decisions` are, and takes the same arguments after the first."""

    covariates: Covariates
    solving: Solving
    values: np.ndarray
    block: int
    latest: float
    effort: float
    _first_solved: tuple[np.ndarray, Decisions] | None = None

    def read(self, times: Times, reading: int) -> np.ndarray:
        if reading == LOG_DENSITY and (logs := self._pointwise(times)) is not None:
            return logs
        result = np.empty((len(self.values), len(times)))
        plan = self.covariates.plan(self._groups, times, self._axes.nodes)
        self._fill(result, self.values, times, reading, plan, _MOST_HALVINGS)
        return np.maximum(result, 0, out=result) if reading == CDF else result

    def direct(self, values: np.ndarray) -> Decisions:
        """The decisions at any values whose rows come in blocks as these do."""
        return Decisions(self.solving, values, self.block, self.latest, self.effort)

    @cached_property
    def _axes(self) -> GridAxes:
        return self.covariates.axes(self.values, rough=self.effort < 1)

    @cached_property
    def _groups(self) -> np.ndarray:
        return self.covariates.groups(self.values)

    def _pointwise(self, times: Times) -> np.ndarray | None:
        if not self.solving.is_pointwise or times.widths is not None:
            return None
        if not self.solving.has_log_densities(self.direct(self.values[: self.block, :1]).batch):
            return None
        return self.direct(self.values).pointwise(times)

    def _direct_once(self, values: np.ndarray) -> Decisions:
        """Every reading begins with the same grid, so its solution is kept."""
        if self._first_solved is None:
            self._first_solved = values, self.direct(values)
        first, decisions = self._first_solved
        return decisions if np.array_equal(values, first) else self.direct(values)

    def _fill(
        self,
        result: np.ndarray,
        values: np.ndarray,
        times: Times,
        reading: int,
        plan: Division,
        halvings: int,
    ) -> None:
        """Fill in the plan's places of `result`, which has a row for each row of `values`."""
        grouping, few = plan
        if len(few):
            result[:, few] = self._read_directly(values, times, reading, few)
        if not len(grouping.places):
            return
        grid = Grid(self._axes, values, self.block, grouping)
        result[:, grouping.places], errors = grid.read(self._direct_once, reading)
        unsure = errors.sum(axis=0) > 1
        if not unsure.any():
            return

        rows, failed = unsure.any(axis=1).repeat(self.block), np.flatnonzero(unsure.any(axis=0))
        if self.effort >= 1:
            failed = _with_neighbours(grouping.times, failed)
        places, again = grouping.places[failed], result[rows]
        if halvings:
            group, family = grouping.times.condition[failed], grid.halves(errors, failed)
            plan = Grouping.of(times, places, group, family).repaying(times, self._axes.nodes)
            self._fill(again, values[rows], times, reading, plan, halvings - 1)
        else:
            again[:, places] = self._read_directly(values[rows], times, reading, places)
        result[rows] = again

    def _read_directly(
        self, values: np.ndarray, times: Times, reading: int, places: np.ndarray
    ) -> np.ndarray:
        """The readings at these places, by solving their conditions some at a time."""
        conditions, number = np.unique(times.condition[places], return_inverse=True)
        result, step = np.empty((len(values), len(places))), max(_MOST_CELLS // len(values), 1)
        for first in range(0, len(conditions), step):
            own = np.flatnonzero((first <= number) & (number < first + step))
            order, some = times.regrouped(places[own], number[own] - first)
            decisions = self.direct(values.take(conditions[first : first + step], axis=1))
            result[:, own[order]] = decisions.read(some, reading)
        return result


def _with_neighbours(times: Times, failed: np.ndarray) -> np.ndarray:
    """These places, and those of the times near them, whose estimates may be small by chance."""
    keys = 100 * times.cell + np.log(times.rts.clip(1e-9, 1e9))  # which rise
    marks = keys[failed]
    return np.flatnonzero(marks.searchsorted(keys - _NEAR) < marks.searchsorted(keys + _NEAR))
