"""Links between a parameter's own units and the unbounded scale on which subjects are normal."""

from enum import StrEnum
from typing import Any

import attrs
import numpy as np

from ddmlab.fitting.search.space import spans_large_ratio

_FAR = 6.0


class Scale(StrEnum):
    PLAIN = "plain"
    LOG = "log"
    LOGIT = "logit"


@attrs.frozen
class Link:
    """A logit is of the place between `low` and `high`, which on other scales are only limits."""

    scale: Scale
    low: float
    high: float

    def value(self, point: np.ndarray) -> np.ndarray:
        if self.scale is Scale.PLAIN:
            return point
        if self.scale is Scale.LOG:
            return np.exp(point)
        share = 1 / (1 + np.exp(-point))
        if self._is_geometric:
            return self.low * (self.high / self.low) ** share
        return self.low + share * (self.high - self.low)

    def point(self, value: Any) -> Any:
        if self.scale is Scale.PLAIN:
            return value
        if self.scale is Scale.LOG:
            return np.log(value)
        if self._is_geometric:
            return np.log(np.log(value / self.low) / np.log(self.high / value))
        return np.log((value - self.low) / (self.high - value))

    def inside(self, value: np.ndarray) -> np.ndarray:
        """The nearest value whose point is not far out, as it is at the end of a range."""
        if self.scale is Scale.LOGIT:
            return value.clip(*self.value(np.array([-_FAR, _FAR])))
        return value.clip(self.high * 1e-4) if self.scale is Scale.LOG else value

    def slope(self, point: float) -> float:
        """The change in the parameter for each unit of the scale."""
        before, after = self.value(point + np.array([-1e-4, 1e-4]))
        return (after - before) / 2e-4

    def reaches(self, value: float) -> bool:
        if self.scale is Scale.LOGIT:
            return self.low < value < self.high
        return self.scale is Scale.PLAIN or value > 0

    @property
    def _is_geometric(self) -> bool:
        return spans_large_ratio(self.low, self.high)
