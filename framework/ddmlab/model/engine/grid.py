"""A grid of nodes across the values that covariates move, and the readings interpolated from it."""

from collections.abc import Callable
from functools import cache
from itertools import product

import attrs
import numpy as np

from ddmlab.model.engine import _grid, nondecision, validity
from ddmlab.model.engine.decisions import LOG_DENSITY, Decisions
from ddmlab.model.engine.grouping import Grouping
from ddmlab.model.engine.interpolation import chebyshev, place
from ddmlab.model.engine.layout import A, Layout
from ddmlab.model.engine.times import Times

_MOST_READINGS = 1_000_000  # that are held at once

Decide = Callable[[np.ndarray], Decisions]


@attrs.frozen
class Accuracy:
    count: int
    """The nodes on each axis."""
    log_error: float
    cdf_error: float
    """These two are what the estimates may reach."""
    faint: float
    """The log of a density × its time, below which more error is allowed."""


FULL, ROUGH = Accuracy(8, 1e-4, 2.5e-6, -14), Accuracy(4, 0.5, 0.1, -4)


@attrs.frozen
class GridAxes:
    layout: Layout
    columns: list[int]
    """The values across which readings are interpolated."""
    shifted: bool
    """Whether the conditions of a group differ in their mean non-decision time."""
    accuracy: Accuracy

    @property
    def nodes(self) -> int:
        return self.accuracy.count ** len(self.columns)


class Grid:
    """Its nodes span the values of each family, in each block of rows, so that a row which only
    nudges those values needs no readings of its own. `a` is spanned in logs."""

    def __init__(self, axes: GridAxes, values: np.ndarray, block: int, grouping: Grouping) -> None:
        self._axes, self._values, self._grouping = axes, values, grouping
        self._block, self._polynomial = block, chebyshev(axes.accuracy.count)
        family, examples = grouping.family, grouping.examples
        alike = values[:, None, grouping.members[examples]]
        self._nodes = alike.repeat(axes.nodes, axis=1)  # row, node, group, column
        self._places = np.empty((len(axes.columns), len(values), len(family)))
        for i, column in enumerate(axes.columns):
            own = values[..., column].take(grouping.members, axis=1)
            own = np.log(own) if column == A else own
            blocks, starts = own.reshape(-1, block, len(family)), grouping.family_starts
            low = np.minimum.reduceat(blocks.min(axis=1), starts, axis=1).repeat(block, axis=0)
            high = np.maximum.reduceat(blocks.max(axis=1), starts, axis=1).repeat(block, axis=0)
            self._places[i] = place(own, low.take(family, axis=1), high.take(family, axis=1))
            nodes = self._polynomial.between(low, high).swapaxes(1, 2)[..., family[examples]]
            nodes = np.exp(nodes) if column == A else nodes
            on_axis = _crossed(axes.accuracy.count, len(axes.columns))[:, i]
            self._nodes[..., column] = nodes[:, on_axis]
        # Values that some condition has each of need not be possible together.
        self._faults = validity.faults(axes.layout, self._nodes)
        if self._faults is not None:
            self._nodes = np.where(self._faults[..., None] >= 0, alike, self._nodes)

    def read(self, decide: Decide, reading: int) -> tuple[np.ndarray, np.ndarray]:
        """The reading for each row and time, and for each axis, block and time the estimated
        error, as a share of what is allowed."""
        decisions, times = decide(self._nodes), self._grouping.times
        step = max(_MOST_READINGS // (len(self._values) * self._axes.nodes), 1)
        if len(times) <= step:
            found, errors = self._interpolated(decisions, times, self._grouping.member, reading)
        else:
            parts = [
                self._interpolated(decisions, times.only(own), self._grouping.member[own], reading)
                for own in (slice(first, first + step) for first in range(0, len(times), step))
            ]
            found, errors = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
        if self._faults is not None:
            faults = self._faults.reshape(errors.shape[1], -1, times.conditions).max(axis=1)
            errors[:, faults[:, times.condition] >= 0] = np.inf
        return found, errors

    def halves(self, errors: np.ndarray, failed: np.ndarray) -> np.ndarray:
        """A new family for each failed time: its half of its own, along the axis that errs most."""
        blame = np.minimum(errors[..., failed], 1e3).sum(axis=2).repeat(self._block, axis=1)
        blame *= self._places.std(axis=2)
        axis, row = np.unravel_index(blame.argmax(), blame.shape)
        member = self._grouping.member[failed]
        return 2 * self._grouping.family[member] + (self._places[axis, row, member] > 0)

    def _interpolated(
        self, decisions: Decisions, times: Times, member: np.ndarray, reading: int
    ) -> tuple[np.ndarray, np.ndarray]:
        axes, polynomial = self._axes, self._polynomial
        if reading == LOG_DENSITY:
            allowed, faint = axes.accuracy.log_error, axes.accuracy.faint - np.log(times.rts)
        else:
            allowed, faint = axes.accuracy.cdf_error, np.full(len(times), -np.inf)
        readings = decisions.read(self._shifted(times, member) if axes.shifted else times, reading)
        readings = readings.reshape(len(self._values), axes.nodes, -1)
        arrays = polynomial.nodes, polynomial.scales, polynomial.to_errors
        return _grid.interpolate(
            readings, self._places, member, *arrays, allowed, faint, self._block
        )

    def _shifted(self, times: Times, member: np.ndarray) -> Times:
        """The times that are as far past each node's non-decision time as past their own."""
        layout, (rows, nodes) = self._axes.layout, self._nodes.shape[:2]
        at_nodes = nondecision.means(layout, self._nodes).reshape(rows * nodes, -1)
        own = nondecision.means(layout, self._values).reshape(rows, -1)
        past = times.rts - own.take(2 * self._grouping.members[member] + times.cell % 2, axis=1)
        shifted = past.repeat(nodes, axis=0) + at_nodes.take(times.cell, axis=1)
        return attrs.evolve(times, rts=shifted)


@cache
def _crossed(count: int, axes: int) -> np.ndarray:
    """Each node's number on each axis."""
    return np.array(list(product(range(count), repeat=axes)))
