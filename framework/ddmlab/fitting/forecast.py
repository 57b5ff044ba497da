"""How long a fit will take, from timing one of its steps."""

import time
from collections.abc import Iterable

import numpy as np

from ddmlab.fitting.estimates import on_reduced_sample
from ddmlab.fitting.objectives import Dataset, make_objective
from ddmlab.fitting.search.nesting import flattened
from ddmlab.fitting.search.race import DESCEND, RACE, Pace, Search
from ddmlab.fitting.search.rugged import wide_starts_needed
from ddmlab.fitting.search.starts import blind_starts
from ddmlab.fitting.settings import FitSettings
from ddmlab.model.spec.model import Model

# The usual numbers of steps: of each start in the race, and of the winner at full accuracy.
_RACING_STEPS, _FINISHING_STEPS = 11, 6
_NEARBY_STEPS = 10  # of a search that begins near its optimum
_TIMED_STARTS = 3
_BESIDE_THE_SEARCH = 0.0012  # seconds of each fit: its data, its starts and its rows
_TRIES, _LONG_STEP = 3, 1.0  # seconds; one try may also load a library, or wait for the processor


def typical(datasets: Iterable[Dataset]) -> Dataset:
    """The one with the median number of trials."""
    ordered = sorted(datasets, key=lambda each: each.bins.n_trials)
    return ordered[len(ordered) // 2]


def seconds_to_fit(
    model: Model, dataset: Dataset, settings: FitSettings, from_nearby: bool = False
) -> float:
    """On one core of this machine."""
    if not model.free:
        return 0.0
    with np.errstate(all="ignore"):
        search = Search(make_objective(model, dataset, settings))
        racing = on_reduced_sample(search, dataset, settings)
        starts = blind_starts(racing.objective, racing.space)
        finishing = _seconds_a_step(search, starts[:1], DESCEND)
        if from_nearby:
            return _BESIDE_THE_SEARCH + _NEARBY_STEPS * finishing
        count = len(starts) + wide_starts_needed(racing.objective)
        race = count * _RACING_STEPS * _seconds_a_step(racing, starts[:_TIMED_STARTS], RACE)
    flat = flattened(model)
    nested = seconds_to_fit(flat, dataset, settings) if flat else _BESIDE_THE_SEARCH
    return nested + race + _FINISHING_STEPS * finishing


def _seconds_a_step(search: Search, starts: np.ndarray, pace: Pace) -> float:
    """For each start."""
    least = np.inf
    for _ in range(_TRIES):
        began = time.perf_counter()
        search.descend(starts, pace, most_rounds=1)
        if (least := min(least, time.perf_counter() - began)) > _LONG_STEP:
            break
    return least / len(starts)
