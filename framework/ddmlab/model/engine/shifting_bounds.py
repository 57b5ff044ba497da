"""`sb`, as a mixture of models whose bounds do not vary from trial to trial.

Parts are arrays of values with the axes cell, part and column. Every cell has the same weights.
"""

import math

import numpy as np

from ddmlab.interfaces.solver import Solution
from ddmlab.model.engine import solutions
from ddmlab.model.engine.batch import Batch, Solve
from ddmlab.model.engine.layout import LEAK, SB, SHIFT, SZ, ZR, A, Layout, V
from ddmlab.model.engine.problems import ProblemBuilder
from ddmlab.model.engine.shapes import GAUSS_SIZES, uniform_table

Mixture = tuple[np.ndarray, np.ndarray]
_MOST_PARTS = 5000  # that are held at once
_MOST_ROUGH_SHIFTS = 3


def solve(builder: ProblemBuilder, solve_parts: Solve, batch: Batch) -> Solution:
    if not batch.cells[:, SB].any():
        return solve_parts(batch)
    shifts, moves = _node_counts(builder, batch)

    def mixture(cells: np.ndarray) -> Mixture:
        parts, weights = _shift_bounds(cells, shifts)
        if batch.effort < 1:
            return _widen_starts(builder.layout, parts), weights
        return _move_midpoint(parts, weights, moves) if moves else (parts, weights)

    def solve_chunk(chunk: Batch) -> Solution:
        parts, weights = mixture(chunk.cells)
        solved = solve_parts(chunk.split_into(parts))
        return solutions.mixed(solutions.on_common_meshes(solved, chunk.family), weights)

    return batch.in_chunks(solve_chunk, _MOST_PARTS // math.ceil(2 * shifts * max(moves, 1)))


def _node_counts(builder: ProblemBuilder, batch: Batch) -> tuple[float, float]:
    """Those of the shift on either side of 0, and of any move that needs solves of its own."""
    layout, cells, effort = builder.layout, batch.cells[batch.examples], batch.node_effort
    # Where bounds come close, a small shift changes a great deal.
    closeness = 1 / builder.after(cells, tau=4)[1] - 2 / cells[:, A]
    closing = np.fmin(effort * 1.8 * (cells[:, SB] * closeness).max(), GAUSS_SIZES[-1])
    if batch.effort < 1:
        return min(1.2 + closing / 4, _MOST_ROUGH_SHIFTS), 0
    gap = cells[:, A] * (0.5 - np.abs(cells[:, ZR] - 0.5))
    gap -= cells[:, SZ] * np.maximum(*layout.reaches(cells)[:2])
    nearness = np.clip(cells[:, SB] / 2 / np.maximum(gap, 1e-9), 1e-6, 0.95).max()
    nodes = effort * 12 / math.acosh(nearness**-2)
    truncated = layout.has["sz"] and not layout.shapes["start"].bounded(cells)
    moves = 0.4 + nodes if layout.has["leak"] or truncated else 0
    return 1.2 + math.hypot(0.55 * nodes, closing), moves


def _shift_bounds(cells: np.ndarray, nodes: float) -> Mixture:
    """Two independent shifts are a triangular shift of the height, and a uniform move of the
    midpoint over the range that this leaves, which stays in the column SB."""
    moves, shares = _uniform_rule(nodes)
    outwards = np.concatenate([moves + 0.5, -moves - 0.5])
    parts = cells[:, None].repeat(len(outwards), axis=1)
    parts[..., SHIFT] = parts[..., SB] / 2 * outwards
    parts[..., SB] *= 1 - np.abs(outwards)
    return parts, np.tile(shares, 2) * (1 - np.abs(outwards))


def _widen_starts(layout: Layout, parts: np.ndarray) -> np.ndarray:
    """A rough stand-in for the move: starts with as much more variance, where they have room."""
    reach = np.maximum(np.maximum(*layout.shapes["start"].reach(parts)), 1e-9)
    sz, move = parts[..., SZ], parts[..., SB]
    parts[..., SZ] = np.minimum(np.hypot(sz, move), sz + move / 2 / reach)
    parts[..., SB] = 0
    return parts


def _move_midpoint(parts: np.ndarray, weights: np.ndarray, nodes: float) -> Mixture:
    """A move is more than a change of start where the bounds truncate the starts, and with a leak,
    which pulls towards the old midpoint."""
    moves, shares = _uniform_rule(nodes)
    parts = parts.repeat(len(moves), axis=1)
    move = parts[..., SB] * np.tile(moves, len(weights))
    parts[..., ZR] -= move / parts[..., A]
    parts[..., V] -= move * parts[..., LEAK]
    parts[..., SB] = 0
    return parts, np.outer(weights, shares).ravel()


def _uniform_rule(needed: float) -> tuple[np.ndarray, np.ndarray]:
    """Gauss nodes from -0.5 to 0.5, and their weights."""
    rung = GAUSS_SIZES[:-1].searchsorted(needed)
    nodes, weights = uniform_table()[:, rung, : GAUSS_SIZES[rung]]
    return nodes / math.sqrt(12), weights
