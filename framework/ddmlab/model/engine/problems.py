"""From cells of parameter values, at unit noise, to the plain problems that solvers take."""

from collections.abc import Callable

import numpy as np

from ddmlab.interfaces.solver import OverTime, Problems, Processes, Selection
from ddmlab.model.engine import _cells
from ddmlab.model.engine.batch import Batch
from ddmlab.model.engine.drift import Drift
from ddmlab.model.engine.layout import ETA, FIRST_EXTRA, LEAK, SB, SHIFT, SZ, A, Layout, V
from ddmlab.model.engine.shapes import (
    GAUSS_SIZES,
    SD_OF_RANGE,
    Rules,
    Shape,
    condensed,
    rough_probit_rule,
    uniform_table,
)

_WORTH_CONDENSING = 3  # pairs of nodes, for each node that would be left
_TAUS = np.geomspace(1e-4, 100, 400)  # times, in units of the square of a bound's initial height


class ProblemBuilder:
    """Builds a model's problems. See "Drift and start" in docs/numerics.md for the node counts."""

    def __init__(self, layout: Layout) -> None:
        model = layout.model
        self.layout = layout
        self.drift_shapes, self.start_shapes = layout.shapes["drift"], layout.shapes["start"]
        self.bound_names = list(model.bound_parameters)
        self.has, self.drift = layout.has, Drift(layout)

    def build(self, batch: Batch) -> Problems:
        leaky, rough, node_effort = self.has["leak"], batch.effort < 1, batch.node_effort
        own = batch.cells.take(batch.examples, axis=0)
        extents = self._extents(own, rough)
        course, steps = self.drift.over_time(own, rough)
        processes = Processes(
            extents[:, 0],
            None if self.layout.model.bound.plugin.cls.is_fixed else self._height(own),
            course,
            own[:, LEAK],
            extents[:, 2:],
            self._starts(own, extents, node_effort, rough),
            batch.leaders,
            batch.leader,
            steps,
        )
        own = batch.cells
        drifts = np.zeros((len(own), 1)) if leaky else own[:, V, None].copy()
        weights, sd = np.ones((len(own), 1)), own[:, ETA]
        if self.has["eta"] and not (leaky or self.drift_shapes.is_normal):
            spacing = 1.35 / (own[:, A] * sd * node_effort)
            nodes, weights = self.drift_shapes.rules(own, lambda shape, i: shape.rules(spacing[i]))
            drifts, sd = drifts + sd[:, None] * nodes, np.zeros(len(own))
        return Problems(processes, batch.process, drifts, weights, sd, batch.latest, batch.effort)

    def fraction(self, cells: np.ndarray, t: np.ndarray) -> np.ndarray:
        """The bound's `fraction`, with a row for each cell."""
        choice, shape = self.layout.model.bound, (len(cells), t.shape[1])
        if written := self.layout.fraction:
            known = self.layout.known_in_time(cells, t)
            fraction = written.evaluate(known).astype(float, copy=False)
            return fraction if fraction.shape == shape else np.broadcast_to(fraction, shape)
        parameters = dict(zip(self.bound_names, cells.T[FIRST_EXTRA:, :, None], strict=False))
        try:
            fraction = choice.plugin.cls(**choice.options, **parameters).fraction(t)
            if np.shape(fraction) not in (shape, t.shape):
                raise ValueError("`fraction` must give one value for each time")
        except Exception as error:
            raise choice.plugin.fault(error) from error
        return fraction if fraction.shape == shape else np.broadcast_to(fraction, shape)

    def after(self, cells: np.ndarray, tau: float) -> tuple[np.ndarray, np.ndarray]:
        """The time at which τ = ∫dt/b² reaches `tau`, and the lowest that b has been by then.

        Without drift or leak, a third of trials last to τ = 1, and a hundredth to τ = 4.
        """
        initial = cells[:, A] / 2
        if self.layout.model.bound.plugin.cls.is_fixed:
            return tau * initial**2, initial
        fractions = np.maximum(self.fraction(cells, initial[:, None] ** 2 * _TAUS), 1e-3)
        before = np.cumsum(np.diff(_TAUS) / (fractions[:, 1:] * fractions[:, :-1]), axis=1) < tau
        lowest = np.where(before, fractions[:, 1:], fractions[:, :1]).min(axis=1)
        return initial**2 * _TAUS[before.sum(axis=1)], initial * lowest

    def _height(self, cells: np.ndarray) -> OverTime:
        def height(t: np.ndarray, rows: Selection) -> np.ndarray:
            own = cells[rows]
            heights = np.multiply(own[:, A, None] / 2, self.fraction(own, t), order="C")
            return heights + own[:, SHIFT, None] if self.has["sb"] else heights

        return height

    def _extents(self, cells: np.ndarray, rough: bool) -> np.ndarray:
        if not self.start_shapes.columns:
            shape = self.start_shapes.only
            return _cells.extents(cells, *(shape.rough_span if rough else shape.span))
        extents = _cells.extents(cells, 0, 0)
        for shape, own in self.start_shapes.groups(cells):
            extents[own] = _cells.extents(cells[own], *(shape.rough_span if rough else shape.span))
        return extents

    def _starts(
        self, cells: np.ndarray, extents: np.ndarray, effort: float, rough: bool
    ) -> Callable[[np.ndarray], Rules]:
        def starts(spacing: np.ndarray) -> Rules:
            def own_starts(shape: Shape, i: Selection) -> Rules:
                if shape.bounded:
                    return _bounded_starts(shape, cells[i], extents[i], spacing[i], effort)
                return _truncated_starts(shape, cells[i], extents[i], spacing[i] / effort, rough)

            nodes, weights = self.start_shapes.rules(cells, own_starts)
            # What is left of `sb` moves the midpoint, and so in effect the start.
            if self.has["sb"] and cells[:, SB].any():
                moved, shares = _cells.gauss_starts(
                    extents, cells[:, SB], spacing, effort, 3**0.5, uniform_table(), GAUSS_SIZES
                )
                nodes, weights = _added((nodes, weights), (moved - extents[:, 1:2], shares))
            return np.ascontiguousarray(nodes), np.ascontiguousarray(weights)

        return starts


def _added(one: Rules, other: Rules) -> Rules:
    """The rules for the sum of two independent amounts: every pair of nodes, or else a Gauss rule
    that is as good, where that is far smaller."""
    nodes = (one[0][:, :, None] + other[0][:, None]).reshape(len(one[0]), -1)
    weights = (one[1][:, :, None] * other[1][:, None]).reshape(nodes.shape)
    counts = np.count_nonzero(one[1], axis=1), np.count_nonzero(other[1], axis=1)
    sizes = np.ceil(np.hypot(*counts)).astype(int) + 1
    sizes[counts[0] * counts[1] < _WORTH_CONDENSING * sizes] = 0
    for size in set(sizes.tolist()) - {0}:
        own = sizes == size
        used = weights[own].any(axis=0)
        few = condensed(nodes[own][:, used], weights[own][:, used], size)
        weights[own] = 0
        nodes[own, :size], weights[own, :size] = few
    used = weights.any(axis=0)
    return nodes[:, used], weights[:, used]


def _bounded_starts(
    shape: Shape, cells: np.ndarray, extents: np.ndarray, spacing: np.ndarray, effort: float
) -> Rules:
    half_width = (shape.span[1] - shape.span[0]) / 2
    return _cells.gauss_starts(
        extents, cells[:, SZ], spacing, effort, half_width, shape.gauss_table, GAUSS_SIZES
    )


def _truncated_starts(
    shape: Shape, cells: np.ndarray, extents: np.ndarray, spacing: np.ndarray, rough: bool
) -> Rules:
    """Starts of an unbounded shape, kept between the bounds."""
    sd = np.maximum(cells[:, SZ, None] * SD_OF_RANGE, 1e-100)
    inside, start = extents[:, :1] * (1 - 1e-6), extents[:, 1:2]
    if rough:
        shares, weights = (np.tile(each, (len(cells), 1)) for each in rough_probit_rule())
    else:
        # The rule crowds its nodes towards a bound that cuts it, so a near bound needs little more.
        near_bound = np.maximum((inside - np.abs(start)) / sd / 12, 0.24 * shape.stretch)
        shares, weights = shape.probit_rules(np.minimum(spacing[:, None] / sd, near_bound)[:, 0])
    low, high = shape.cdf((-inside - start) / sd), shape.cdf((inside - start) / sd)
    nodes = start + sd * shape.ppf(low + (high - low) * shares)
    return np.clip(nodes, -inside, inside), weights
