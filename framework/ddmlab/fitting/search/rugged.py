"""Objectives with many optima, which get more starts. See "The search" in docs/numerics.md."""

import numpy as np

from ddmlab.fitting.objectives import Objective
from ddmlab.fitting.search.space import SPREADS, Space, spread_evenly

FEW_TRIALS = 300
_FOR_FEW_TRIALS, _FOR_MANY_OPTIMA = 64, 48  # wide starts
_STEP_MOVES = np.geomspace(0.65, 1.5, 41)
_LEADING_EDGE = "ter", "st", "lapse"  # which make a trial impossible unless they change together
_CROSSED_SHARE = 0.35


def wide_starts_needed(objective: Objective) -> int:
    layout, bins = objective.layout, objective.bins
    free = {slot.name for slot in layout.free}
    of_bound = free & layout.model.bound_parameters.keys()
    of_course = free & layout.inputs("v") if layout.course else set()
    if (
        bins.n_trials < FEW_TRIALS
        and not bins.exact
        and (of_bound or of_course or free & {*SPREADS})
    ):
        return _FOR_FEW_TRIALS
    return _FOR_MANY_OPTIMA if len(of_bound) > 2 or of_course or {"lapse", "st"} <= free else 0


def crossed(space: Space, winner: np.ndarray, donors: np.ndarray) -> np.ndarray:
    """The winner, and copies of it that each take some parameters from a donor."""
    names = np.where(np.isin(space.names, _LEADING_EDGE), _LEADING_EDGE[0], space.names)
    distinct, which = np.unique(names, return_inverse=True)
    chances = spread_evenly(len(donors) + 1, len(distinct))[1:]
    taken = chances <= np.maximum(chances.min(axis=1, keepdims=True), _CROSSED_SHARE)
    return np.vstack([winner, np.where(taken[:, which], donors, winner)])


def moved_steps(objective: Objective, space: Space, point: np.ndarray) -> np.ndarray:
    """Lines of points through this one, along each parameter that times a step in a likelihood.

    A range of non-decision times smooths the cusps, so the lines are also drawn without it.
    """
    layout = objective.layout
    names = {name for each in objective.predictor.builder.drift.switches for name in each.names}
    timing = set().union(*map(layout.inputs, names & layout.model.parameters.keys()))
    if objective.squared or not timing:
        return np.empty(0)
    (free,), lines = space.decode(point[None])[0], []
    sharp = [np.where(space.names == "st", 0, free)] if free[space.names == "st"].any() else []
    for centre in (free, *sharp):
        for i in np.flatnonzero(np.isin(space.names, list(timing))):
            line = np.tile(centre, (len(_STEP_MOVES), 1))
            line[:, i] *= _STEP_MOVES
            lines.append(space.encode(line))
    return np.array(lines)
