"""Chebyshev interpolation across a parameter. See "Interpolation" in docs/numerics.md."""

from functools import cache

import numpy as np
from numpy.polynomial.chebyshev import chebvander

# What the last three coefficients count for in the error. Any one of them may be 0 by chance.
_OF_LAST_COEFFICIENTS = np.array([[0.07], [0.3], [1]])


class Chebyshev:
    """The polynomial through `count` nodes from -1 to 1."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.nodes = -np.cos(np.pi * np.arange(count) / (count - 1))
        self.to_coefficients = np.linalg.inv(chebvander(self.nodes, count - 1))
        # Those up to the curvature are no sign of error, however few the nodes.
        self.to_errors = (self.to_coefficients[-3:] * _OF_LAST_COEFFICIENTS)[max(6 - count, 0) :]
        """The largest of what these rows give is the estimate of the error."""

    def between(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The nodes of each range, along a new last axis."""
        return low[..., None] + (high - low)[..., None] * (self.nodes + 1) / 2

    def weights(self, places: np.ndarray) -> np.ndarray:
        """What each node's reading counts for at each place, along a new last axis."""
        return chebvander(places, self.count - 1) @ self.to_coefficients

    def error(self, readings: np.ndarray) -> np.ndarray:
        """An estimate of the largest error between the nodes, which are the last axis but one."""
        return np.abs(self.to_errors @ readings).max(axis=-2)


chebyshev = cache(Chebyshev)


def place(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Where values lie in their ranges, from -1 to 1."""
    return 2 * (values - low) / np.maximum(high - low, 1e-300) - 1
