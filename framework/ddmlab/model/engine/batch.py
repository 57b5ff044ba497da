"""Cells that are to be solved together, and what they have in common.

A cell is a row of values, at unit noise, for one condition under one set of parameters.
"""

from collections.abc import Callable

import attrs
import numpy as np

from ddmlab.interfaces.solver import Solution
from ddmlab.model.engine import solutions


@attrs.define(eq=False)
class Batch:
    """Each cell is one problem. `Problems` and `Processes` explain the other fields."""

    latest: float
    effort: float
    cells: np.ndarray
    follows: np.ndarray
    """The cell from which each differs by a finite-difference step, which may be itself."""
    process: np.ndarray
    examples: np.ndarray
    """A cell of each process."""
    leader: np.ndarray
    leaders: np.ndarray

    @property
    def node_effort(self) -> float:
        """That of the rules for variability. Log densities need more nodes than CDFs."""
        return min(self.effort, 1) * (1.7 if self.latest else 1)

    @property
    def family(self) -> np.ndarray:
        """Each cell's leader. The cells of one family must share a mesh."""
        return self.leader[self.process]

    def of(self, cells: np.ndarray, follows: np.ndarray, process: np.ndarray) -> "Batch":
        """Other cells, to be solved as accurately. Their processes may have any numbers."""
        _, examples, process = np.unique(process, return_index=True, return_inverse=True)
        leaders, leader = np.unique(process[follows[examples]], return_inverse=True)
        return Batch(self.latest, self.effort, cells, follows, process, examples, leader, leaders)

    def apart(self) -> "Batch":
        """With a process for each cell, as a leak needs."""
        if len(self.examples) == len(self.cells):
            return self
        return self.of(self.cells, self.follows, np.arange(len(self.cells)))

    def one_of_each_process(self) -> "Batch":
        return self.of(self.cells[self.examples], self.leaders[self.leader], self.examples)

    def split_into(self, parts: np.ndarray) -> "Batch":
        """With several parts in place of each cell. Their axes are cell, part and column."""
        count = parts.shape[1]

        def each(numbers: np.ndarray) -> np.ndarray:
            return (count * numbers[:, None] + np.arange(count)).ravel()

        numbers = self.follows, self.process, self.examples, self.leader, self.leaders
        cells = parts.reshape(-1, parts.shape[-1])
        return Batch(self.latest, self.effort, cells, *map(each, numbers))

    def only(self, kept: np.ndarray) -> "Batch":
        """The cells of these rising numbers, among which must be those that they follow."""
        return self.of(self.cells[kept], kept.searchsorted(self.follows[kept]), self.process[kept])

    def in_chunks(self, solve: "Solve", most: int) -> Solution:
        """Solve about `most` cells at a time, which bounds the memory that it takes."""
        if len(self.cells) <= most:
            return solve(self)
        chunk = (np.bincount(self.follows).cumsum() // max(most, 1))[self.follows]
        chunks = [np.flatnonzero(chunk == each) for each in np.unique(chunk)]
        return solutions.joined([(own, solve(self.only(own))) for own in chunks])


Solve = Callable[[Batch], Solution]
