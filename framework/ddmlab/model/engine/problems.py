"""From cells of parameter values, at unit noise, to the plain problems that solvers take."""

from collections.abc import Callable

import numpy as np

from ddmlab.interfaces.solver import OverTime, Problems, Processes, Rows
from ddmlab.model.engine import _cells
from ddmlab.model.engine.drift import Drift
from ddmlab.model.engine.layout import ETA, FIRST_EXTRA, LEAK, SB, SHIFT, SZ, A, Layout, V
from ddmlab.model.engine.shapes import GAUSS_SIZES, SD_OF_RANGE, Rules, Shape, uniform_table


class ProblemBuilder:
    """Builds a model's problems. See "Drift and start" in docs/numerics.md for the node counts."""

    def __init__(self, layout: Layout) -> None:
        model = layout.model
        self.layout = layout
        self.drift_shapes, self.start_shapes = layout.shapes["drift"], layout.shapes["start"]
        self.bound_names = list(model.bound_parameters)
        self.has, self.drift = layout.has, Drift(layout)

    def build(
        self,
        cells: np.ndarray,
        row: int,
        block: int,
        latest: float,
        effort: float,
        node_effort: float,
    ) -> tuple[Problems, np.ndarray]:
        """The distinct problems of the cells, and which is each cell's."""
        leaky = self.has["leak"]
        problem_of_cell, problem_cells, process, process_cells, leader, leaders = _cells.share(
            cells, V if leaky else A, self.layout.solved_width, row, block
        )
        own = cells.take(process_cells, axis=0)
        extents = self._extents(own)
        course, steps = self.drift.over_time(own, rough=effort < 1)
        processes = Processes(
            extents[:, 0],
            None if self.layout.model.bound.plugin.cls.is_fixed else self._height(own),
            course,
            own[:, LEAK],
            extents[:, 2:],
            self._starts(own, extents, node_effort),
            leaders,
            leader,
            steps,
        )
        own = cells.take(problem_cells, axis=0)
        drifts = np.zeros((len(own), 1)) if leaky else own[:, V, None].copy()
        weights, sd = np.ones((len(own), 1)), own[:, ETA]
        if self.has["eta"] and not (leaky or self.drift_shapes.is_normal):
            spacing = 1.35 / (own[:, A] * sd * node_effort)
            nodes, weights = self.drift_shapes.rules(own, lambda shape, i: shape.rules(spacing[i]))
            drifts, sd = drifts + sd[:, None] * nodes, np.zeros(len(own))
        return Problems(processes, process, drifts, weights, sd, latest, effort), problem_of_cell

    def fraction(self, cells: np.ndarray, t: np.ndarray) -> np.ndarray:
        """The bound's `fraction`, with a row for each cell."""
        choice, shape = self.layout.model.bound, (len(cells), t.shape[1])
        if written := self.layout.fraction:
            fraction = written.evaluate(self.layout.known_in_time(cells, t)).astype(
                float, copy=False
            )
            return fraction if fraction.shape == shape else np.broadcast_to(fraction, shape)
        parameters = dict(zip(self.bound_names, cells.T[FIRST_EXTRA:, :, None], strict=False))
        try:
            fraction = choice.plugin.cls(**choice.options, **parameters).fraction(t)
            if np.shape(fraction) not in (shape, t.shape):
                raise ValueError("`fraction` must give one value for each time")
        except Exception as error:
            raise choice.plugin.fault(error) from error
        return fraction if fraction.shape == shape else np.broadcast_to(fraction, shape)

    def _height(self, cells: np.ndarray) -> OverTime:
        def height(t: np.ndarray, rows: Rows) -> np.ndarray:
            own = cells[rows]
            heights = np.multiply(own[:, A, None] / 2, self.fraction(own, t), order="C")
            return heights + own[:, SHIFT, None] if self.has["sb"] else heights

        return height

    def _extents(self, cells: np.ndarray) -> np.ndarray:
        if not self.start_shapes.columns:
            return _cells.extents(cells, *self.start_shapes.only.span)
        extents = _cells.extents(cells, 0, 0)
        for shape, own in self.start_shapes.groups(cells):
            extents[own] = _cells.extents(cells[own], *shape.span)
        return extents

    def _starts(
        self, cells: np.ndarray, extents: np.ndarray, effort: float
    ) -> Callable[[np.ndarray], Rules]:
        def starts(spacing: np.ndarray) -> Rules:
            nodes, weights = self.start_shapes.rules(
                cells, lambda shape, i: _own_starts(shape, cells[i], extents[i], spacing[i], effort)
            )
            # What is left of `sb` moves the midpoint, and so in effect the start.
            if self.has["sb"] and cells[:, SB].any():
                moved, shares = _cells.gauss_starts(
                    extents, cells[:, SB], spacing, effort, 3**0.5, uniform_table(), GAUSS_SIZES
                )
                moves = moved - extents[:, 1:2]
                nodes = (nodes[:, :, None] + moves[:, None]).reshape(len(cells), -1)
                weights = (weights[:, :, None] * shares[:, None]).reshape(len(cells), -1)
            return np.ascontiguousarray(nodes), np.ascontiguousarray(weights)

        return starts


def _own_starts(
    shape: Shape, cells: np.ndarray, extents: np.ndarray, spacing: np.ndarray, effort: float
) -> Rules:
    if not shape.bounded:
        return _truncated_starts(shape, cells, extents, spacing / effort)
    half_width = (shape.span[1] - shape.span[0]) / 2
    return _cells.gauss_starts(
        extents, cells[:, SZ], spacing, effort, half_width, shape.gauss_table, GAUSS_SIZES
    )


def _truncated_starts(
    shape: Shape, cells: np.ndarray, extents: np.ndarray, spacing: np.ndarray
) -> Rules:
    """Starts of an unbounded shape, kept between the bounds."""
    sd = np.maximum(cells[:, SZ, None] * SD_OF_RANGE, 1e-100)
    inside, start = extents[:, :1] * (1 - 1e-6), extents[:, 1:2]
    # The rule crowds its own nodes towards a bound that cuts it, so a near bound needs little more.
    near_bound = np.maximum((inside - np.abs(start)) / sd / 12, 0.24 * shape.stretch)
    shares, weights = shape.probit_rules(np.minimum(spacing[:, None] / sd, near_bound)[:, 0])
    low, high = shape.cdf((-inside - start) / sd), shape.cdf((inside - start) / sd)
    nodes = start + sd * shape.ppf(low + (high - low) * shares)
    return np.clip(nodes, -inside, inside), weights
