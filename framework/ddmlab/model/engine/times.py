"""Response times at which to read the distributions."""

from functools import cached_property

import attrs
import numpy as np


@attrs.frozen(eq=False)
class Times:
    """They stand by condition and then by response."""

    rts: np.ndarray
    """One row for all sets of parameters, or a row for each."""
    offsets: np.ndarray
    """Where the times of each response of each condition begin, and where the last end."""
    widths: np.ndarray | None = None
    """If given, a density is the mean across this much time, centred on each."""

    @classmethod
    def grid(cls, rts: np.ndarray) -> "Times":
        """From an array with axes condition, response and time."""
        conditions, _, each = rts.shape
        return cls(np.ascontiguousarray(rts, float).ravel(), np.arange(2 * conditions + 1) * each)

    def __len__(self) -> int:
        return self.rts.shape[-1]

    @property
    def conditions(self) -> int:
        return len(self.offsets) // 2

    @cached_property
    def cell(self) -> np.ndarray:
        """Twice the condition, plus the response, of each time."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    @cached_property
    def condition(self) -> np.ndarray:
        return self.cell // 2

    @cached_property
    def by_response(self) -> list[tuple[np.ndarray, "Times"]]:
        """Which of the times are each response's, and those alone."""
        places = [np.flatnonzero(self.cell % 2 == response) for response in (0, 1)]
        return [(own, self.only(own)) for own in places]

    @cached_property
    def ends(self) -> "Times":
        """Where each time's width begins, and then where it ends."""
        assert self.widths is not None
        ends = self.rts[..., None] + self.widths[:, None] * [-0.5, 0.5]
        return Times(ends.reshape(*self.rts.shape[:-1], -1), 2 * self.offsets)

    def only(self, places: np.ndarray | slice) -> "Times":
        """Some of them, which keep their conditions. They must stay in order of cell."""
        return self._at(places, self.cell[places], self.conditions)

    def regrouped(self, places: np.ndarray, condition: np.ndarray) -> tuple[np.ndarray, "Times"]:
        """Some of them, each given a new condition, and the order into which that puts them."""
        cell = 2 * condition + self.cell[places] % 2
        order = np.lexsort((self.rts[places], cell))
        return order, self._at(places[order], cell[order], condition.max(initial=-1) + 1)

    def _at(self, places: np.ndarray | slice, cell: np.ndarray, conditions: int) -> "Times":
        rts = np.ascontiguousarray(self.rts[..., places])
        widths = None if self.widths is None else self.widths[places]
        return Times(rts, cell.searchsorted(np.arange(2 * conditions + 1)), widths)
