"""The interface of a solver, and the problems and solutions that pass through it.

All is at unit noise, with the midpoint at 0: dx = (drift + course(t) − leak·x) dt + dW runs from a
start until it reaches ±height(t).
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import ClassVar

import attrs
import numpy as np

from ddmlab.interfaces.description import Describable

Selection = np.ndarray | slice
OverTime = Callable[[np.ndarray, Selection], np.ndarray]
"""Takes times (one row for all, or one each) and which processes, and gives a row for each."""

FEWEST_TIMES = 8


@attrs.frozen(eq=False)
class Problem:
    """One problem on its own. Starts and constant drifts vary as nodes with weights."""

    height: Callable[[np.ndarray], np.ndarray]
    course: Callable[[np.ndarray], np.ndarray]
    leak: float
    starts: np.ndarray
    start_weights: np.ndarray
    drifts: np.ndarray
    drift_weights: np.ndarray

    @property
    def horizon(self) -> float:
        """A time, before the bounds meet, by which all but a millionth of trials have ended.

        With a leak or rising bounds, more may be left.
        """
        low, t = 0.0, np.geomspace(1e-7, 1e5, 2000)
        for _ in range(3):
            heights = np.maximum(self.height(t), 1e-100)
            elapsed = low + np.cumsum(np.diff(t) / (heights[1:] * heights[:-1]))
            last = min(int(elapsed.searchsorted(12)), len(t) - 2)
            low, t = elapsed[last - 1] if last else low, np.linspace(t[last], t[last + 1], 200)
        return float(t[0])


@attrs.frozen(eq=False)
class Steps:
    """The jumps of a drift: a row for each process, in order of time, padded with sizes of 0."""

    times: np.ndarray
    sizes: np.ndarray


@attrs.define(eq=False)
class Processes:
    """What problems share when they differ only in their constant drift. Arrays have a row each."""

    initial_height: np.ndarray
    height: OverTime | None
    """None where the bounds are fixed."""
    course: OverTime | None
    """The drift that changes in time or, with a leak, all of the drift. None if there is none."""
    leak: np.ndarray
    start_range: np.ndarray
    """The lowest and the highest start."""
    starts: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
    """Nodes and weights, spaced no wider than asked. Rows are padded with weights of 0."""
    leaders: np.ndarray
    leader: np.ndarray
    """Each process is within a finite-difference step of process `leaders[leader]`. A solver that
    adapts its grid must use the leader's, or the search's gradients will be noise."""
    steps: Steps | None = None
    """Where `course` jumps. None if it never does."""


@attrs.define(eq=False)
class Problems:
    """A batch of problems. Iterate over it to take them one at a time.

    A problem is a process with a constant drift added, which varies across trials as a mixture
    of normals: means `drifts`, in shares `drift_weights`, each with SD `drift_sd`.
    """

    processes: Processes
    process: np.ndarray
    drifts: np.ndarray
    drift_weights: np.ndarray
    drift_sd: np.ndarray
    latest: float = 0.0
    """Log densities will be read up to this time. If it is 0, only CDFs will be read."""
    effort: float = 1.0
    """Grids may be coarse or fine in proportion to it. It is under 1 while a search is still far
    from its optimum, and over 1 where a result is being checked."""

    @property
    def fixed_bounds(self) -> bool:
        return self.processes.height is None

    @property
    def constant_drift(self) -> bool:
        """Whether there is no leak, and no drift that changes within a trial."""
        return self.processes.course is None

    def __len__(self) -> int:
        return len(self.process)

    def __iter__(self) -> Iterator[Problem]:
        shared = self.processes
        starts, start_weights = shared.starts(np.full(len(shared.leak), np.inf))
        for i, row in enumerate(self.process):
            height, sd = shared.initial_height[row], self.drift_sd[i]
            step = min(0.7, 0.7 / (height * sd)) if sd else np.inf
            normal = np.arange(-(5 // step), 5 // step + 1) * step if sd else np.zeros(1)
            drifts = np.add.outer(self.drifts[i], sd * normal).ravel()
            weights = np.outer(self.drift_weights[i], np.exp(-(normal**2) / 2)).ravel()
            used = start_weights[row] > 0
            yield Problem(
                _one_row(shared.height, row, height),
                _one_row(shared.course, row, 0.0),
                float(shared.leak[row]),
                starts[row, used],
                start_weights[row, used],
                drifts[weights > 0],
                weights[weights > 0] / weights.sum(),
            )


def _one_row(function: OverTime | None, row: int, constant: float) -> Callable:
    def at(t: np.ndarray) -> np.ndarray:
        if function is None:
            return np.full(np.shape(t), constant)
        return function(np.reshape(t, (1, -1)), slice(row, row + 1)).reshape(np.shape(t))

    return at


@attrs.define(eq=False)
class Solution:
    """The densities of decision time at the two bounds, for each problem of a batch.

    Problem i is solved at the first `sizes[mesh[i]]` of `times[mesh[i]]`. These rise, span all of
    the probability, and are close enough for the log density to be a smooth curve over log time. A
    size of 0 says that the problem could not be solved accurately.
    """

    times: np.ndarray
    sizes: np.ndarray
    mesh: np.ndarray
    log_densities: np.ndarray
    """The axes are problem, bound (upper, lower) and time."""

    @classmethod
    def of(cls, solved: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> "Solution":
        """Gather the (times, upper density, lower density) of each problem."""
        solved = list(solved)
        sizes = np.array([np.count_nonzero(np.asarray(times) > 0) for times, _, _ in solved])
        if sizes.min() < FEWEST_TIMES:
            raise ValueError(f"a solution needs at least {FEWEST_TIMES} times after 0")
        table = np.ones((len(solved), 3, sizes.max()))
        for row, size, columns in zip(table, sizes, solved, strict=True):
            row[:, :size] = np.asarray(columns)[:, -size:]
        logs = np.log(np.maximum(table[:, 1:], 1e-300))
        return cls(table[:, 0].copy(), sizes, np.arange(len(solved)), logs)


class Solver(Describable, ABC):
    """Finds when, and at which bound, the process ends. Write it as a frozen attrs class.

    Non-decision time, lapses, truncation, quantiles and sampling are all added by the core.
    """

    priority: ClassVar[int] = 0
    """Unless a model names its solver, the highest above 0 that supports the problems is used."""

    @abstractmethod
    def supports(self, problems: Problems) -> bool:
        """Whether `solve` can take this batch."""

    @abstractmethod
    def solve(self, problems: Problems) -> Solution:
        """Solve each problem of the batch."""

    def log_densities(
        self, problems: Problems, problem: np.ndarray, bound: np.ndarray, t: np.ndarray
    ) -> np.ndarray | None:
        """The log density of `problem[i]` at `bound[i]` (0 is upper) and time `t[i]`, for each i.

        This is optional. It spares a whole solution for each trial where parameters change on
        every trial. Return None to have the densities read from `solve`.
        """
        return None
