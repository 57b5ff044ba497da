"""Response times at which to read the distributions."""

from functools import cached_property

import attrs
import numpy as np


@attrs.frozen(eq=False)
class Times:
    """They stand by condition and then by response."""

    rts: np.ndarray
    offsets: np.ndarray
    """Where the times of each response of each condition begin, and where the last end."""

    @classmethod
    def grid(cls, rts: np.ndarray) -> "Times":
        """From an array with axes condition, response and time."""
        conditions, _, each = rts.shape
        return cls(np.ascontiguousarray(rts, float).ravel(), np.arange(2 * conditions + 1) * each)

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
        cells = np.arange(len(self.offsets))
        places = [np.flatnonzero(self.cell % 2 == response) for response in (0, 1)]
        return [(own, Times(self.rts[own], self.cell[own].searchsorted(cells))) for own in places]
