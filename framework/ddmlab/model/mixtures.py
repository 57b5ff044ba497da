"""Variability that changes what must be solved, written as a mixture of models without it.

Parts are arrays of values with axes row, part, condition and column, at unit noise. Their weights
have the first three of these axes.
"""

import math

import numpy as np

from ddmlab.model.layout import ETA, LEAK, SB, SHIFT, SZ, ZR, A, V
from ddmlab.model.problems import Poser
from ddmlab.model.shapes import GAUSS_SIZES, Shape, uniform_table

Mixture = tuple[np.ndarray, np.ndarray | None]
_TIMES = np.geomspace(1e-4, 100, 400)


def split(poser: Poser, values: np.ndarray, effort: float) -> Mixture:
    layout, parts, weights = poser.layout, values[:, None], None
    leaky = layout.has["leak"]
    if layout.has["sb"] and values[..., SB].any():
        gap = values[..., A] * (0.5 - np.abs(values[..., ZR] - 0.5)) - values[..., SZ] / 2
        nearness = np.clip(values[..., SB] / 2 / np.maximum(gap, 1e-9), 1e-6, 0.95).max()
        nodes = effort * 12 / math.acosh(nearness**-2)
        closing = effort * _closing_nodes(poser, values.reshape(-1, values.shape[-1]))
        parts, weights = _shift_bounds(parts, 1.2 + math.hypot(0.55 * nodes, closing))
        if leaky:
            parts, weights = _move_midpoint(parts, weights, 0.4 + nodes)
    if leaky and layout.has["eta"]:
        parts, weights = _vary_drift(parts, weights, layout.model.shape("drift"), effort)
    return parts, weights


def _closing_nodes(poser: Poser, cells: np.ndarray) -> float:
    """The nodes needed where bounds come close, since a small shift then changes a great deal."""
    if poser.layout.model.bound.plugin.cls.is_fixed:
        return 0.0
    heights = np.maximum(cells[:, A, None] / 2 * poser.fraction(cells, _TIMES[None]), 1e-3)
    elapsed = np.cumsum(np.diff(_TIMES) / (heights[:, 1:] * heights[:, :-1]), axis=1)
    lowest = np.where(elapsed < 4, heights[:, 1:], heights[:, :1]).min(axis=1)
    return float((1.8 * cells[:, SB] * (1 / lowest - 1 / heights[:, 0])).max())


def _shift_bounds(parts: np.ndarray, nodes: float) -> Mixture:
    """Two independent shifts are a triangular shift of the height, and a uniform move of the
    midpoint over the range that this leaves, which stays in the column SB."""
    moves, shares = _uniform_rule(nodes)
    outwards = np.concatenate([moves + 0.5, -moves - 0.5])
    parts, weights = _crossed(parts, None, np.tile(shares, 2) * (1 - np.abs(outwards)))
    parts[..., SHIFT] = parts[..., SB] / 2 * outwards[:, None]
    parts[..., SB] *= 1 - np.abs(outwards[:, None])
    return _flattened(parts, weights)


def _move_midpoint(parts: np.ndarray, weights: np.ndarray | None, nodes: float) -> Mixture:
    """A leak pulls towards the old midpoint, so a move changes the drift as well as the start."""
    moves, shares = _uniform_rule(nodes)
    parts, weights = _crossed(parts, weights, shares)
    move = parts[..., SB] * moves[:, None]
    parts[..., ZR] -= move / parts[..., A]
    parts[..., V] -= move * parts[..., LEAK]
    parts[..., SB] = 0
    return _flattened(parts, weights)


def _vary_drift(
    parts: np.ndarray, weights: np.ndarray | None, shape: Shape, effort: float
) -> Mixture:
    """With a leak, each drift needs its own solve."""
    barrier = np.clip(parts[..., LEAK] * parts[..., A] ** 2 / 12, 0, 1)
    spread = (parts[..., A] * parts[..., ETA] * (1 + barrier)).max(axis=(1, 2))
    nodes, shares = shape.rules(1.5 / (spread * effort))
    # Rows need rules of unlike sizes. Their padding is all one drift, and so costs one solve.
    shares[shares < (1e-7 if effort >= 1 else 1e-4)] = 0
    nodes[shares == 0] = 0
    used = shares.any(axis=0)
    shares = shares[:, used] / shares.sum(axis=1, keepdims=True)
    parts, weights = _crossed(parts, weights, shares[:, None])
    parts[..., V] += parts[..., ETA] * nodes[:, None, used, None]
    parts[..., ETA] = 0
    return _flattened(parts, weights)


def _uniform_rule(needed: float) -> tuple[np.ndarray, np.ndarray]:
    """Gauss nodes from -0.5 to 0.5, and their weights."""
    rung = GAUSS_SIZES[:-1].searchsorted(needed)
    nodes, weights = uniform_table()[:, rung, : GAUSS_SIZES[rung]]
    return nodes / math.sqrt(12), weights


def _crossed(
    parts: np.ndarray, weights: np.ndarray | None, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A copy of each part for each share, along a new third axis."""
    old = np.ones(parts.shape[:3]) if weights is None else weights
    return np.repeat(parts[:, :, None], shares.shape[-1], axis=2), old[:, :, None] * shares[
        ..., None
    ]


def _flattened(parts: np.ndarray, weights: np.ndarray) -> Mixture:
    rows, _, _, conditions, columns = parts.shape
    return parts.reshape(rows, -1, conditions, columns), weights.reshape(rows, -1, conditions)
