"""Variability that changes what must be solved, written as a mixture of models without it.

Parts are arrays of values with axes row, part, condition and column, at unit noise. Their weights
have the first three of these axes.
"""

import math

import numpy as np

from ddmlab.model.engine.layout import ETA, LEAK, SB, SHIFT, SZ, ZR, A, V
from ddmlab.model.engine.problems import ProblemBuilder
from ddmlab.model.engine.shapes import GAUSS_SIZES, Rules, uniform_table
from ddmlab.model.engine.variability import Shapes

Mixture = tuple[np.ndarray, np.ndarray | None]
_WIDE_ENOUGH_TO_RACE = 1.1  # SDs between drift nodes, which leaves about ten of them
_TAUS = np.geomspace(1e-4, 100, 400)  # times, in units of the square of a bound's initial height


def split(builder: ProblemBuilder, values: np.ndarray, effort: float) -> Mixture:
    layout, parts, weights = builder.layout, values[:, None], None
    leaky = layout.has["leak"]
    if layout.has["sb"] and values[..., SB].any():
        truncated = layout.has["sz"] and not layout.shapes["start"].bounded(values)
        gap = values[..., A] * (0.5 - np.abs(values[..., ZR] - 0.5))
        gap -= values[..., SZ] * np.maximum(*layout.reaches(values)[:2])
        nearness = np.clip(values[..., SB] / 2 / np.maximum(gap, 1e-9), 1e-6, 0.95).max()
        nodes = effort * 12 / math.acosh(nearness**-2)
        # Where bounds come close, a small shift changes a great deal.
        closeness = 1 / _after(builder, values, 4)[1] - 2 / values[..., A]
        closing = effort * 1.8 * (values[..., SB] * closeness).max()
        parts, weights = _shift_bounds(parts, 1.2 + math.hypot(0.55 * nodes, closing))
        if leaky or truncated:
            parts, weights = _move_midpoint(parts, weights, 0.4 + nodes)
    if leaky and layout.has["eta"]:
        # What counts is how far apart the bounds are by the time that trials end.
        apart = np.minimum(2 * np.sqrt(_after(builder, values, 1)[0]), values[..., A])
        barrier = np.clip(values[..., LEAK] * apart**2 / 12, 0, 1)
        spread = (apart * values[..., ETA] * (1 + barrier)).max(axis=1)
        spacing = np.maximum(1.5 / (spread * effort), 0 if effort >= 1 else _WIDE_ENOUGH_TO_RACE)
        rules = _drift_rules(layout.shapes["drift"], values, spacing)
        parts, weights = _vary_drift(parts, weights, *rules, 1e-7 if effort >= 1 else 1e-4)
    return parts, weights


def _after(
    builder: ProblemBuilder, values: np.ndarray, tau: float
) -> tuple[np.ndarray, np.ndarray]:
    """The time at which τ = ∫dt/b² reaches `tau`, and the lowest that the bound has been by then.

    Without drift or leak, a third of trials last to τ = 1, and a hundredth to τ = 4.
    """
    initial = values[..., A] / 2
    if builder.layout.model.bound.plugin.cls.is_fixed:
        return tau * initial**2, initial
    cells = values.reshape(-1, values.shape[-1])
    scale = initial.reshape(-1, 1)
    fractions = np.maximum(builder.fraction(cells, scale**2 * _TAUS), 1e-3)
    before = np.cumsum(np.diff(_TAUS) / (fractions[:, 1:] * fractions[:, :-1]), axis=1) < tau
    lowest = np.where(before, fractions[:, 1:], fractions[:, :1]).min(axis=1)
    reached = _TAUS[before.sum(axis=1)]
    return initial**2 * reached.reshape(initial.shape), initial * lowest.reshape(initial.shape)


def _shift_bounds(parts: np.ndarray, nodes: float) -> Mixture:
    """Two independent shifts are a triangular shift of the height, and a uniform move of the
    midpoint over the range that this leaves, which stays in the column SB."""
    moves, shares = _uniform_rule(nodes)
    outwards = np.concatenate([moves + 0.5, -moves - 0.5])
    parts, weights = _crossed(parts, None, (np.tile(shares, 2) * (1 - np.abs(outwards)))[:, None])
    parts[..., SHIFT] = parts[..., SB] / 2 * outwards[:, None]
    parts[..., SB] *= 1 - np.abs(outwards[:, None])
    return _flattened(parts, weights)


def _move_midpoint(parts: np.ndarray, weights: np.ndarray | None, nodes: float) -> Mixture:
    """A move is more than a change of start where the bounds truncate the starts, and with a leak,
    which pulls towards the old midpoint."""
    moves, shares = _uniform_rule(nodes)
    parts, weights = _crossed(parts, weights, shares[:, None])
    move = parts[..., SB] * moves[:, None]
    parts[..., ZR] -= move / parts[..., A]
    parts[..., V] -= move * parts[..., LEAK]
    parts[..., SB] = 0
    return _flattened(parts, weights)


def _drift_rules(shapes: Shapes, values: np.ndarray, spacing: np.ndarray) -> Rules:
    """Nodes and weights, with the axes row, node, and condition if their shapes can differ."""
    own = values if shapes.columns else values[:, :1]
    spacing = spacing.repeat(own.shape[1])
    rules = shapes.rules(own.reshape(len(spacing), -1), lambda shape, i: shape.rules(spacing[i]))
    nodes, weights = (each.reshape(*own.shape[:2], -1).swapaxes(1, 2) for each in rules)
    return nodes, weights


def _vary_drift(
    parts: np.ndarray,
    weights: np.ndarray | None,
    nodes: np.ndarray,
    shares: np.ndarray,
    least: float,
) -> Mixture:
    """With a leak, each drift needs its own solve."""
    # Rows need rules of unlike sizes. Their padding is all one drift, and so costs one solve.
    shares[shares < least] = 0
    nodes[shares == 0] = 0
    used = shares.any(axis=(0, 2))
    shares = shares[:, used] / shares.sum(axis=1, keepdims=True)
    parts, weights = _crossed(parts, weights, shares[:, None])
    parts[..., V] += parts[..., ETA] * nodes[:, None, used]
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
    """A copy of each part for each share, along a new third axis. `shares` end in condition."""
    old = np.ones(parts.shape[:3]) if weights is None else weights
    copies = np.repeat(parts[:, :, None], shares.shape[-2], axis=2)
    return copies, old[:, :, None] * shares


def _flattened(parts: np.ndarray, weights: np.ndarray) -> Mixture:
    rows, _, _, conditions, columns = parts.shape
    return parts.reshape(rows, -1, conditions, columns), weights.reshape(rows, -1, conditions)
