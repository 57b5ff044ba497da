"""Chebyshev interpolation across a parameter. See "Interpolation" in docs/numerics.md."""

from functools import cache, cached_property

import attrs
import numpy as np
from numpy.polynomial.chebyshev import chebvander

# What the last three coefficients count for in the error. Any one of them may be 0 by chance.
_OF_LAST_COEFFICIENTS = np.array([[0.07], [0.3], [1]])


class Chebyshev:
    """The polynomial through `count` nodes from -1 to 1."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.nodes = -np.cos(np.pi * np.arange(count) / (count - 1))
        self.scales = 1 / (self.nodes[:, None] - self.nodes + np.eye(count)).prod(axis=1)
        """The factors in Lagrange's formula."""
        self.to_coefficients = np.linalg.inv(chebvander(self.nodes, count - 1))
        # Those up to the curvature are no sign of error, however few the nodes.
        self.to_errors = (self.to_coefficients[-3:] * _OF_LAST_COEFFICIENTS)[max(6 - count, 0) :]
        """The largest of what these rows give is the estimate of the error."""

    def between(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The nodes of each range, along a new last axis."""
        return low[..., None] + (high - low)[..., None] * (self.nodes + 1) / 2


chebyshev = cache(Chebyshev)


@attrs.frozen
class Panels:
    """A range cut into equal panels, each with its own polynomial. Neighbours share a node."""

    polynomial: Chebyshev
    count: int

    @property
    def nodes(self) -> int:
        return self._own_nodes[-1, -1] + 1

    def between(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The nodes of each range, along a new last axis."""
        edges = np.linspace(low, high, self.count + 1, axis=-1)
        nodes = np.empty((*low.shape, self.nodes))
        nodes[..., self._own_nodes] = self.polynomial.between(edges[..., :-1], edges[..., 1:])
        return nodes

    def shares(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each place's panel and, along a new last axis, its nodes and what each counts for."""
        across = (places + 1) / 2 * self.count
        panel = across.astype(np.intp).clip(0, self.count - 1)
        terms = chebvander(2 * (across - panel) - 1, self.polynomial.count - 1)
        return panel, self._own_nodes[panel], terms @ self.polynomial.to_coefficients

    def errors(self, readings: np.ndarray) -> np.ndarray:
        """The estimated errors. Panels take the place of nodes, as the last axis but one.

        They are pooled over many times, so the last two coefficients cannot both hide by chance.
        """
        coefficients = self.polynomial.to_errors[-2:] @ readings[..., self._own_nodes, :]
        return np.abs(coefficients).max(axis=-2)

    @cached_property
    def _own_nodes(self) -> np.ndarray:
        each = self.polynomial.count
        return (each - 1) * np.arange(self.count)[:, None] + np.arange(each)


def place(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Where values lie in their ranges, from -1 to 1."""
    return 2 * (values - low) / np.maximum(high - low, 1e-300) - 1
