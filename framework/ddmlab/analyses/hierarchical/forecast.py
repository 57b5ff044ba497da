"""How long sampling will take, from timing the likelihood of a few subjects."""

import timeit

import numpy as np

from ddmlab.analyses.hierarchical.cohort import Batch
from ddmlab.analyses.hierarchical.problem import Problem
from ddmlab.analyses.hierarchical.settings import SamplingKeys
from ddmlab.fitting.loss import Loss
from ddmlab.fitting.search.space import SPREADS

_TIMED_SUBJECTS = 6
_SWEEPS_PER_ITERATION = 4  # with the sampler's own work
_ITERATIONS_PER_DRAW = 8  # that is effective, in a model with no variability across trials
_SLOWING_PER_SPREAD = 2.5


def seconds_to_sample(problem: Problem, keys: SamplingKeys) -> float:
    """On one core of this machine. How well chains mix is only a guess, from what is free."""
    cohort = problem.cohort
    timed = next(cohort.batches())[:_TIMED_SUBJECTS]
    with np.errstate(all="ignore"):
        objective = Batch(cohort.only(timed)).objective
        guess = Loss(objective).start
        # Subjects whose values were all alike would share their solves.
        rows = objective.layout.values(guess * np.linspace(0.99, 1, len(timed))[:, None])
        owners = np.arange(len(timed)).repeat([len(cohort.samples[i].conditions) for i in timed])
        values = rows[owners, np.arange(len(owners))][None]
        seconds = min(timeit.repeat(lambda: objective.terms(values), number=1, repeat=2))
    slowing = _SLOWING_PER_SPREAD ** len(set(SPREADS) & set(cohort.model.free))
    iterations = _ITERATIONS_PER_DRAW * slowing * max(keys.ess, 400)
    iterations = min(iterations, keys.chains * keys.most_iterations)
    return seconds * len(cohort.samples) / len(timed) * _SWEEPS_PER_ITERATION * iterations
