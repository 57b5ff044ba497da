"""Objectives with many optima, which get more starts. See "The search" in docs/numerics.md."""

from collections.abc import Iterator

import numpy as np

from ddmlab.fitting.objectives import Objective
from ddmlab.fitting.search.space import SPREADS, Space, spread_evenly
from ddmlab.fitting.search.starts import aimed_at, decision_time, unknown_slots, varied_guess

FEW_TRIALS = 300
_FOR_FEW_TRIALS, _FOR_MANY_OPTIMA = 80, 48  # wide starts
_MOST_VARIED = np.array([12, 0.95, 0.5, 12, 0.4, 5])  # of each column of the usual variations
_SKEWS = np.array([2, 1, 2, 2, 2, 3])  # powers, which keep most of the wide starts near 0 in each
_STEP_MOVES = np.geomspace(0.65, 1.5, 41)
_LEADING_EDGE = "ter", "st", "lapse", "guess"  # which must change together, or a trial is lost
_CROSSED_SHARE = 0.35  # of the parameters
_DIPS = 4


def wide_starts_needed(objective: Objective) -> int:
    layout, bins = objective.layout, objective.bins
    free = {slot.name for slot in layout.free}
    of_bound = free & layout.model.bound_parameters.keys()
    of_course = free & layout.inputs("v") if layout.course else set()
    is_small = bins.n_trials < FEW_TRIALS and not bins.exact
    if is_small and (of_bound or of_course or free.intersection(SPREADS)):
        return _FOR_FEW_TRIALS
    return _FOR_MANY_OPTIMA if len(of_bound) > 2 or of_course or {"lapse", "st"} <= free else 0


def wide_starts(objective: Objective, space: Space, count: int) -> np.ndarray:
    """Points that agree with the data's moments, and are otherwise as unlike as can be."""
    layout, size = space.layout, len(space.names)
    shares = spread_evenly(count + 1, len(_MOST_VARIED) + 2 * size)[1:]
    variations, anywhere, powers = np.split(shares, [len(_MOST_VARIED), -size], axis=1)

    # What a drift is made from may have a far wider range than it needs.
    in_course = np.isin(space.names, layout.timed_parameters)
    shrunk = space.towards_zero(anywhere, 1.5 * powers)
    free = space.decode(np.where(in_course, shrunk, anywhere))[0]
    # A bound's times matter only if decisions fall near them.
    times = decision_time(objective) * 20 ** (anywhere - 0.6)
    for name, record in layout.model.bound_parameters.items():
        if record.time_power:
            free[:, space.names == name] = times[:, space.names == name] ** record.time_power

    rest = np.where(unknown_slots(layout), space.encode(free), 0.5)
    targets = varied_guess(objective, _MOST_VARIED * variations**_SKEWS)
    return aimed_at(objective, space, targets, rest)


def crossed(space: Space, winner: np.ndarray, donors: np.ndarray) -> np.ndarray:
    """The winner, and copies of it that each take some parameters from a donor."""
    names = np.where(np.isin(space.names, _LEADING_EDGE), _LEADING_EDGE[0], space.names)
    distinct, which = np.unique(names, return_inverse=True)
    chances = spread_evenly(len(donors) + 1, len(distinct))[1:]
    taken = chances <= np.maximum(chances.min(axis=1, keepdims=True), _CROSSED_SHARE)
    return np.vstack([winner, np.where(taken[:, which], donors, winner)])


def dips_along_steps(objective: Objective, space: Space, point: np.ndarray) -> np.ndarray:
    """The points of the deepest dips of a likelihood, as each step in the drift is moved."""
    lines = [] if objective.squared else list(_lines_along_steps(objective, space, point))
    if not lines:
        return np.empty((0, len(point)))
    points = np.concatenate(lines)
    values = objective(space.decode(points)[1]).reshape(len(lines), -1)
    padded = np.pad(values, [(0, 0), (1, 1)], constant_values=np.inf)
    is_dip = values <= np.minimum(padded[:, :-2], padded[:, 2:])
    return points[np.where(is_dip, values, np.inf).argsort(axis=None)[:_DIPS]]


def _lines_along_steps(
    objective: Objective, space: Space, point: np.ndarray
) -> Iterator[np.ndarray]:
    """A range of non-decision times smooths the cusps, so each line is also drawn without it."""
    layout, switches = objective.layout, objective.predictor.builder.drift.switches
    names = {name for each in switches for name in each.names} & layout.model.parameters.keys()
    if not (timing := set().union(*map(layout.inputs, names))):
        return
    (free,), is_st = space.decode(point[None])[0], space.names == "st"
    for centre in [free, np.where(is_st, 0, free)] if free[is_st].any() else [free]:
        for i in np.flatnonzero(np.isin(space.names, list(timing))):
            line = np.tile(centre, (len(_STEP_MOVES), 1))
            line[:, i] *= _STEP_MOVES
            yield space.encode(line)
