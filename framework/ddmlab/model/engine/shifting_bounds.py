"""`sb`, as a mixture of models whose bounds do not vary from trial to trial.

Parts are arrays of values with the axes cell, part and column. Every cell has the same weights.
"""

import math
from functools import partial

import numpy as np

from ddmlab.interfaces.solver import Solution
from ddmlab.model.engine import solutions
from ddmlab.model.engine.batch import Batch, Solve
from ddmlab.model.engine.layout import LEAK, SB, SHIFT, SZ, ZR, A, Layout, V
from ddmlab.model.engine.problems import ProblemBuilder
from ddmlab.model.engine.shapes import GAUSS_SIZES, uniform_table

Mixture = tuple[np.ndarray, np.ndarray]
_MOST_PARTS = 5000  # that are held at once
# The share of the way to the starts past which a shift needs no more nodes. A range smooths it.
_NEAREST, _NEAREST_OF_MANY_STARTS = 0.95, 0.8
_MOST_ROUGH_SHIFTS = 3


def solve(builder: ProblemBuilder, solve_parts: Solve, batch: Batch) -> Solution:
    if not batch.cells[:, SB].any():
        return solve_parts(batch)
    counts, pieces = _node_counts(builder, batch)[batch.family[batch.follows]], []
    for shifts, moves in sorted(set(map(tuple, counts.tolist()))):
        own = np.flatnonzero((counts == (shifts, moves)).all(axis=1))
        mix = partial(_mixed, builder.layout, solve_parts, shifts, moves)
        some = batch if len(own) == len(counts) else batch.only(own)
        pieces.append((own, some.in_chunks(mix, _MOST_PARTS // (2 * shifts * max(moves, 1)))))
    return solutions.joined(pieces)


def _mixed(layout: Layout, solve_parts: Solve, shifts: int, moves: int, batch: Batch) -> Solution:
    parts, weights = _shift_bounds(batch.cells, shifts)
    if batch.effort < 1:
        parts = _widen_starts(layout, parts)
    elif moves:
        parts, weights = _move_midpoint(parts, weights, moves)
    solved = solve_parts(batch.split_into(parts))
    return solutions.mixed(solutions.on_common_meshes(solved, batch.family), weights)


def _node_counts(builder: ProblemBuilder, batch: Batch) -> np.ndarray:
    """For each family: the nodes of the shift on either side of 0, and those of any move that needs
    solves of its own."""
    layout, effort = builder.layout, batch.node_effort
    cells = batch.cells[batch.examples[batch.leaders]]
    # Where bounds come close, a small shift changes a great deal.
    closeness = 1 / builder.after(cells, tau=4)[1] - 2 / cells[:, A]
    closing = effort * 1.8 * cells[:, SB] * closeness
    gap = cells[:, A] * (0.5 - np.abs(cells[:, ZR] - 0.5))
    gap -= cells[:, SZ] * np.maximum(*layout.reaches(cells)[:2])
    nearest = np.where(cells[:, SZ] > cells[:, SB] / 3, _NEAREST_OF_MANY_STARTS, _NEAREST)
    nearness = np.clip(cells[:, SB] / 2 / np.maximum(gap, 1e-9), 1e-6, nearest)
    nodes = effort * 12 / np.arccosh(nearness**-2)
    needed = np.column_stack([1.2 + np.hypot(0.55 * nodes, closing), 0.4 + nodes])
    if batch.effort < 1:
        needed[:, 0] = np.fmin(1.2 + closing / 4, _MOST_ROUGH_SHIFTS)
    truncated = layout.has["sz"] and not layout.shapes["start"].bounded(cells)
    moves = batch.effort >= 1 and (layout.has["leak"] or truncated)
    return GAUSS_SIZES[GAUSS_SIZES[:-1].searchsorted(needed)] * [1, moves]


def _shift_bounds(cells: np.ndarray, nodes: int) -> Mixture:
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


def _move_midpoint(parts: np.ndarray, weights: np.ndarray, nodes: int) -> Mixture:
    """A move is more than a change of start where the bounds truncate the starts, and with a leak,
    which pulls towards the old midpoint."""
    moves, shares = _uniform_rule(nodes)
    parts = parts.repeat(len(moves), axis=1)
    move = parts[..., SB] * np.tile(moves, len(weights))
    parts[..., ZR] -= move / parts[..., A]
    parts[..., V] -= move * parts[..., LEAK]
    parts[..., SB] = 0
    return parts, np.outer(weights, shares).ravel()


def _uniform_rule(size: int) -> tuple[np.ndarray, np.ndarray]:
    """Gauss nodes from -0.5 to 0.5, and their weights."""
    nodes, weights = uniform_table()[:, GAUSS_SIZES.searchsorted(size), :size]
    return nodes / math.sqrt(12), weights
