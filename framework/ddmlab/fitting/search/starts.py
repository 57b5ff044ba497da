"""Where the search begins: a guess from the data's moments, and variations on it."""

import numpy as np

from ddmlab.fitting.objectives import Objective
from ddmlab.fitting.search._descent import Descent, Status
from ddmlab.fitting.search.space import Space, spread_evenly
from ddmlab.fitting.time_scales import mean_decision_time
from ddmlab.model.engine.layout import ETA, LEAK, SB, ST, SZ, TER, ZR, A, Layout, V

_STARTS = 7, 10, 21, 28, 35, 42  # for one unknown slot, for two, and so on

# Optima differ mainly in how they explain slow and fast errors, and the leading edge. Each row:
# a·eta, the start's share of its room, st's share of its room, leak, lapse, and the e-folds by
# which the decision time is cut, in favour of a longer and wider non-decision time.
_VARIATIONS = np.array(
    [
        [1.5, 0.25, 0.25, 2.0, 0.02, 0],
        [4.0, 0.80, 0.25, 6.0, 0.02, 0],
        [0.3, 0.10, 0.50, 0.3, 0.02, 0],
        [10.0, 0.40, 0.15, 12.0, 0.02, 0],
        [0.3, 0.92, 0.10, 1.0, 0.02, 0],
        [12.0, 0.90, 0.40, 4.0, 0.02, 0],
    ]
)
_SLOWING_BY_LEAK = 1 / 8  # per unit of leak·a²
_WIDEST_LEAKY_SPREAD = 5  # of a·eta; with a leak, wider starts cost more than all the others


def blind_starts(objective: Objective, space: Space, flat: np.ndarray | None = None) -> np.ndarray:
    """Points from the data alone and, if they are given, the values of the fixed-bound fit."""
    layout, unknown = space.layout, unknown_slots(space.layout)
    targets = varied_guess(objective, _VARIATIONS)
    if flat is not None:
        targets = np.concatenate([flat, targets])
    points = np.full((len(targets), len(unknown)), 0.5)
    if unknown.any():
        count = _STARTS[min(unknown.sum(), len(_STARTS)) - 1]
        targets, points = (each[np.arange(count) % len(each)] for each in (targets, points))
        low, high = space.usual_box[:, unknown]
        points[:, unknown] = low + (high - low) * (0.1 + 0.8 * spread_evenly(count, unknown.sum()))
    points = aimed_at(objective, space, targets, points)

    given = [i for i, slot in enumerate(layout.free) if slot.parameter.start is not None]
    if given:
        free = space.decode(points[:1])[0]
        free[0, given] = [layout.free[i].parameter.start for i in given]
        points = np.concatenate([space.encode(free), points])
    return points


def unknown_slots(layout: Layout) -> np.ndarray:
    """Those of which the data's moments say nothing: a bound's, or a changing drift's."""
    informed = set().union(*map(layout.inputs, _told(layout)))
    return np.array([slot.name not in informed for slot in layout.free])


def _told(layout: Layout) -> list[str]:
    return [name for name in layout.model.standard if not (name == "v" and layout.course)]


def aimed_at(
    objective: Objective, space: Space, targets: np.ndarray, rest: np.ndarray
) -> np.ndarray:
    """The points nearest to these values, with the unknown coordinates of `rest`."""
    layout = space.layout
    columns = [layout.column[name] for name in _told(layout)]
    points = nearest_points(space, targets, columns, rest)
    if layout.model.bound.plugin.cls.is_fixed:
        return points
    # Moving bounds must begin wider, to stand at the fixed ones' height in mid-decision.
    cells = space.decode(points)[1].reshape(-1, len(layout.column))
    middle = np.full((1, 1), decision_time(objective))
    fraction = objective.predictor.builder.fraction(cells, middle).reshape(targets.shape[:2])
    targets[..., A] /= np.clip(np.nan_to_num(fraction, nan=1), 0.3, 2)
    return nearest_points(space, targets, columns, points)


def decision_time(objective: Objective) -> float:
    """Roughly the middle of a decision."""
    return float(np.mean(_guess(objective)[:, A] ** 2) / 8)


def _guess(objective: Objective) -> np.ndarray:
    """Values at unit noise: the simplest model's, for each condition's accuracy and RTs."""
    layout, bins = objective.layout, objective.bins
    counts = bins.responses
    weights = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    overall = np.nansum(bins.mean_rt * counts) / counts.sum()
    mean_rt = np.where(counts.any(axis=1), np.nansum(bins.mean_rt * weights, axis=1), overall)
    known = ~np.isnan(bins.quantile_rts[..., 0])
    if known.any():
        edge = (bins.quantile_rts[known, 0] * counts[known]).sum() / counts[known].sum()
        earliest = bins.quantile_rts[known, 0].min()
    else:
        edge = earliest = (overall + bins.rt_extent.fastest) / 2
    ter = np.clip(edge - 0.4 * (overall - edge), 0.3 * earliest, 0.85 * earliest)
    if not (objective.squared or objective.predictor.contaminants):
        ter = min(ter, 0.9 * bins.rt_extent.fastest)

    # With x = a·v/2: P(upper) = 1/(1 + exp(-2x)), and the mean decision time is a²·tanh(x)/4x.
    upper, lower = bins.choices.T
    x = np.log((upper + 0.5) / (lower + 0.5)) / 2 + 1e-9
    a = 2 * np.sqrt(np.maximum(mean_rt - ter, 0.02 * objective.time_scale) * x / np.tanh(x))
    values = np.zeros((len(a), len(layout.column)))
    values[:, A], values[:, V], values[:, ZR], values[:, TER] = a, 2 * x / a, 0.5, ter
    for slot in layout.fixed:
        if slot.name == "st" and slot.value:  # which needs room under the mean
            before = np.max(layout.reaches(values)[2])
            values[slot.conditions, TER] = max(ter, slot.value * before + 0.1 * ter)
    return values


def varied_guess(objective: Objective, variations: np.ndarray) -> np.ndarray:
    """The guess under each variation, in the model's units."""
    layout = objective.layout
    values = np.repeat(_guess(objective)[None], len(variations), axis=0)
    spread, start, delay, leak, lapse, cut = variations.T[..., None]
    spread, shifted = spread * layout.has["eta"], -np.expm1(-cut) * layout.has["st"]
    spread = np.minimum(spread, _WIDEST_LEAKY_SPREAD if layout.has["leak"] else np.inf)
    values[..., ST] = delay * 2 * values[..., TER]
    moved = shifted * np.mean(mean_decision_time(values))
    values[..., TER] += moved
    values[..., ST] += 2 * moved
    values[..., A] *= (1 + 0.04 * spread) * np.sqrt(1 - shifted)
    values[..., V] *= (1 + 0.15 * spread) / np.sqrt(1 - shifted)
    values[..., ETA] = spread / values[..., A].mean(axis=1, keepdims=True)
    values[..., LEAK] = leak / objective.time_scale
    if any(slot.name == "leak" for slot in layout.free):  # lower bounds keep decisions as quick
        slowing = _SLOWING_BY_LEAK * values[..., LEAK] * values[..., A] ** 2 + 1e-9
        values[..., A] *= np.sqrt(np.log1p(slowing) / slowing)
    values[..., SZ] = start * values[..., A].min(axis=1, keepdims=True)
    values[..., SB] = values[..., SZ] / 2
    for each in objective.predictor.contaminants:
        values[..., each.column] = lapse
    return values / layout.to_unit_noise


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

    def misses(tried: np.ndarray, target: np.ndarray) -> np.ndarray:
        scaled = (space.decode(tried)[1][..., derived] - target[..., derived]) / units
        return scaled.reshape(len(tried), -1) / np.sqrt(targets.shape[1])

    names = [name for name in layout.expressions if layout.column[name] in derived]
    inputs = set().union(*map(layout.inputs, names))
    sought = ~aimed & [slot.name in inputs for slot in layout.free]
    if sought.any():  # an expression may be flat or huge over most of its parameters' ranges
        tried = np.where(sought, _candidates(space), points[0])
        closest = np.nan_to_num((misses(tried, targets[0]) ** 2).sum(axis=1), nan=np.inf).argmin()
        points[:, sought] = tried[closest, sought]

    each_alone = np.arange(len(aimed)), np.arange(len(aimed))[None]
    offsets = np.array([0, targets.shape[1] * len(derived) + len(aimed)])
    moves, hold = space.moves_near(points[0]), np.where(aimed, 10, 0.1)
    descent = Descent(points, moves, *each_alone, offsets, True, 1e-3, np.inf, 0.01)
    while descent.running and descent.rounds < 20:
        tried = descent.points()
        own = np.flatnonzero(descent.states_reached == Status.RUNNING).repeat(descent.block)
        descent.update(np.hstack([misses(tried, targets[own]), hold * (tried - points[own])]))
    return descent.points_reached


def _candidates(space: Space) -> np.ndarray:
    """Points all over the box, and as many again drawn towards 0 by up to five powers of ten."""
    count = max(min(512, 20_000 // len(space.layout.conditions)), 32)
    anywhere, powers = np.split(spread_evenly(count, 2 * len(space.low)), 2, axis=1)
    return np.concatenate([anywhere, space.towards_zero(anywhere, 5 * powers)])
