"""Where the search begins: a guess from the data's moments, and variations on it."""

import numpy as np

from ddmlab.data.bins import Bins
from ddmlab.fitting._descent import Descent
from ddmlab.fitting.space import Space
from ddmlab.model.layout import ETA, LAPSE, LEAK, SB, ST, SZ, TER, ZR, A, Layout, V

# Optima differ mainly in how they explain slow and fast errors, and the leading edge.
# Each row: a·eta, the start's share of its room, st's share of its room, leak.
_VARIATIONS = np.array(
    [
        [1.5, 0.25, 0.25, 2.0],
        [4.0, 0.80, 0.25, 6.0],
        [0.3, 0.10, 0.50, 0.3],
        [8.0, 0.50, 0.15, 12.0],
    ]
)


def guess(layout: Layout, bins: Bins, fastest: float) -> np.ndarray:
    """Values from each condition's accuracy and RTs, by the moments of the simplest model.

    `fastest` is an RT that the non-decision time must stay under.
    """
    counts = bins.responses
    weights = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    overall = np.nansum(bins.mean_rt * counts) / counts.sum()
    mean_rt = np.where(counts.any(axis=1), np.nansum(bins.mean_rt * weights, axis=1), overall)
    known = ~np.isnan(bins.quantile_rts[..., 0])
    if known.any():
        edge = (bins.quantile_rts[known, 0] * counts[known]).sum() / counts[known].sum()
        earliest = bins.quantile_rts[known, 0].min()
    else:
        edge = earliest = (overall + bins.rt_extent[0]) / 2
    ter = np.clip(edge - 0.4 * (overall - edge), 0.3 * earliest, 0.85 * earliest)
    ter = min(ter, fastest)

    # With x = a·v/2: P(upper) = 1/(1 + exp(-2x)), and the mean decision time is a²·tanh(x)/4x.
    x = np.log((counts[:, 0] + 0.5) / (counts[:, 1] + 0.5)) / 2 + 1e-9
    a = 2 * np.sqrt(np.maximum(mean_rt - ter, 0.02) * x / np.tanh(x))
    values = np.zeros((len(a), len(layout.column)))
    values[:, A], values[:, V], values[:, ZR], values[:, TER] = a, 2 * x / a, 0.5, ter
    values[:, LAPSE] = 0.02
    return values


def varied(layout: Layout, guessed: np.ndarray, count: int) -> np.ndarray:
    """The guess under each of the first `count` variations, in the model's units."""
    values = np.repeat(guessed[None], count, axis=0)
    spread, start, delay, leak = _VARIATIONS[:count].T[..., None]
    spread = spread * layout.has["eta"]
    values[..., A] *= 1 + 0.04 * spread
    values[..., V] *= 1 + 0.15 * spread
    values[..., ETA] = spread / values[..., A].mean(axis=1, keepdims=True)
    values[..., SZ] = start * values[..., A].min(axis=1, keepdims=True)
    values[..., SB] = values[..., SZ] / 2
    values[..., ST], values[..., LEAK] = delay * 2 * values[..., TER], leak
    return values / layout.to_unit_noise


def spread_evenly(count: int, size: int) -> np.ndarray:
    """Points of the unit box that keep apart, the first of them its centre (Roberts' sequence)."""
    root = 2.0
    for _ in range(20):
        root = (1 + root) ** (1 / (size + 1))
    return (0.5 + np.outer(np.arange(count), root ** -np.arange(1.0, size + 1))) % 1


def nearest_points(
    space: Space, targets: np.ndarray, columns: list[int], rest: np.ndarray
) -> np.ndarray:
    """For each row of target values, the point whose own are nearest in these columns.

    Coordinates that the columns leave open are taken from the points `rest`.
    """
    layout = space.layout
    aimed = np.array([layout.column[slot.name] in columns for slot in layout.free])
    points = np.where(aimed, space.encode(layout.read(targets, layout.free)), rest)
    derived = [layout.column[name] for name in layout.expressions if layout.column[name] in columns]
    if not derived:
        return points

    units = np.abs(targets[..., derived]).mean(axis=(0, 1)) + 1e-3
    shared = space.ordinary_moves(), np.arange(len(aimed)), np.arange(len(aimed))[None]
    for point, target in zip(points, targets, strict=True):
        anchor, hold = point.copy(), np.where(aimed, 10, 0.1)
        offsets = np.array([0, target[:, derived].size + len(aimed)])
        descent = Descent(point[None], *shared, offsets, True, 1e-3, 0, 0.01)
        while descent.running and descent.rounds < 20:
            tried = descent.points()
            misses = (space.decode(tried)[1][..., derived] - target[:, derived]) / units
            misses = misses.reshape(len(tried), -1) / np.sqrt(len(target))
            descent.update(np.hstack([misses, hold * (tried - anchor)]))
        point[:] = descent.points_reached[0]
    return points
