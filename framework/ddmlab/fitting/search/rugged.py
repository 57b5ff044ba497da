"""Objectives with many optima, which get more starts. See "The search" in docs/numerics.md."""

import numpy as np

from ddmlab.fitting.objectives import Objective
from ddmlab.fitting.search.space import SPREADS, Space, spread_evenly

FEW_TRIALS = 300
_LEADING_EDGE = "ter", "st", "lapse"  # which make a trial impossible unless they change together
_CROSSED_SHARE = 0.35


def is_rugged(objective: Objective) -> bool:
    layout = objective.layout
    free = {slot.name for slot in layout.free}
    of_bound = len(free & layout.model.bound_parameters.keys())
    is_loose = objective.bins.n_trials < FEW_TRIALS and not objective.bins.exact
    return bool(
        of_bound > 2
        or (layout.course and free & layout.inputs("v"))
        or {"lapse", "st"} <= free
        or (is_loose and (of_bound or free.intersection(SPREADS)))
    )


def crossed(space: Space, winner: np.ndarray, donors: np.ndarray) -> np.ndarray:
    """The winner, and copies of it that each take some parameters from a donor."""
    names = np.where(np.isin(space.names, _LEADING_EDGE), _LEADING_EDGE[0], space.names)
    distinct, which = np.unique(names, return_inverse=True)
    chances = spread_evenly(len(donors) + 1, len(distinct))[1:]
    taken = chances <= np.maximum(chances.min(axis=1, keepdims=True), _CROSSED_SHARE)
    return np.vstack([winner, np.where(taken[:, which], donors, winner)])
