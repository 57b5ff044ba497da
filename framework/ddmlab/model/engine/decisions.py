"""The response times of trials that are decided, with every condition solved at its own values."""

import numpy as np

from ddmlab.interfaces.solver import Solution
from ddmlab.model.engine import _cells, failures, nondecision
from ddmlab.model.engine.batch import Batch
from ddmlab.model.engine.solving import Solving
from ddmlab.model.engine.times import Times

LOG_DENSITY, CDF, INTEGRATED_CDF = range(3)
_FAINT = 1e-6  # a difference of CDFs under this has lost too many digits
_FEW_READINGS = 8  # of each problem, which do not repay a whole solution


class Decisions:
    """The first axis of `values` is row, and the last two are condition and column. A reading has
    a row for each entry of the axes before these two, with NaN where it could not be solved.

    In each `block` of rows, all but the first differ from it by finite-difference steps.
    """

    __slots__ = "_solution", "batch", "cells", "problem", "solving"

    def __init__(
        self, solving: Solving, values: np.ndarray, block: int, latest: float, effort: float
    ) -> None:
        layout, self.solving = solving.layout, solving
        self.cells = cells = (values * layout.to_unit_noise).reshape(-1, values.shape[-1])
        row = len(cells) // len(values)
        self.problem, distinct, *shared = _cells.share(cells, layout.solved_width, row, row * block)
        self.batch = Batch(latest, effort, cells.take(distinct, axis=0), *shared)
        self._solution: Solution | None = None

    @property
    def solution(self) -> Solution:
        if self._solution is None:
            self._solution = self.solving.solve(self.batch)
            if 0 in self._solution.sizes.tolist() and len(unsolved := self.unsolved):
                self.solving.failures += 1
                cell = self.cells[unsolved[0]]
                failures.check_functions(self.solving.builder, cell, self.batch.latest)
        return self._solution

    @property
    def unsolved(self) -> np.ndarray:
        """The cells that could not be solved to the promised accuracy."""
        return np.flatnonzero(self.solution.sizes[self.solution.mesh[self.problem]] == 0)

    def read(self, times: Times, reading: int) -> np.ndarray:
        if reading == LOG_DENSITY:
            if times.widths is not None:
                return self._across_ticks(times)
            if self.solving.is_pointwise and (logs := self.pointwise(times)) is not None:
                return logs
        layout, rough = self.solving.layout, self.batch.effort < 1
        return nondecision.read(
            layout, self.solution, self.problem, self.cells, times, reading, rough
        )

    def pointwise(self, times: Times) -> np.ndarray | None:
        """Log densities straight from the solver, where a solution would serve too few trials."""
        layout = self.solving.layout
        rows = len(self.cells) // times.conditions
        if not 0 < rows * len(times) <= _FEW_READINGS * len(self.batch.cells):
            return None
        if layout.has["sz"] and not layout.shapes["start"].bounded(self.cells):
            return None  # only a mesh can tell how close such starts must lie
        ter = nondecision.means(layout, self.cells).reshape(rows, -1)[:, times.cell]
        t = (times.rts - ter).ravel()
        problem = self.problem.reshape(rows, -1)[:, times.condition].ravel()
        points = problem, np.tile(times.cell % 2, rows), np.maximum(t, 1e-100)
        logs = self.solving.log_densities(self.batch, *points)
        return None if logs is None else np.where(t > 0, logs, -np.inf).reshape(rows, -1)

    def _across_ticks(self, times: Times) -> np.ndarray:
        """The log of the mean density across each time's width."""
        cdfs = self.read(times.ends, CDF)
        shares = cdfs[:, 1::2] - cdfs[:, ::2]
        logs, faint = np.log(shares / times.widths), shares < _FAINT
        if (some := faint.any(axis=0)).any():
            # So far out in a tail, the log density is nearly straight across a tick.
            at_ends = self.read(times.only(some).ends, LOG_DENSITY)
            early, late = at_ends[:, ::2], at_ends[:, 1::2]
            fall = np.fmin(np.abs(late - early) + 1e-9, 50)  # the density may start from 0
            of_means = np.maximum(early, late) + np.log(-np.expm1(-fall) / fall)
            logs[faint] = of_means[faint[:, some]]
        return logs
