"""How long sampling will take, from timing the likelihood of a few subjects."""

import timeit

import numpy as np

from ddmlab.analyses.hierarchical.cohort import CohortLikelihood
from ddmlab.analyses.hierarchical.settings import SamplingKeys
from ddmlab.analyses.hierarchical.target import Target
from ddmlab.fitting.search.space import SPREADS
from ddmlab.jobs import seeded

_TIMED_SUBJECTS = 10
_LIKELIHOODS_PER_ITERATION = 4  # with the sampler's own work
_ITERATIONS_PER_DRAW = 8  # that is effective, in a model with no variability across trials
_SLOWING_PER_SPREAD = 2.5


def seconds_to_sample(target: Target, keys: SamplingKeys) -> float:
    """On one core of this machine. How well chains mix is only a guess, from what is free."""
    slowing = _SLOWING_PER_SPREAD ** len(set(SPREADS) & set(target.cohort.model.free))
    iterations = _ITERATIONS_PER_DRAW * slowing * max(keys.ess, 400)
    iterations = min(iterations, keys.chains * keys.most_iterations)
    return seconds_a_likelihood(target) * _LIKELIHOODS_PER_ITERATION * iterations


@np.errstate(all="ignore")
def seconds_a_likelihood(target: Target) -> float:
    """For everybody's likelihood, from timing a few subjects near the centres of the priors."""
    everybody = len(target.cohort.samples)
    some = range(min(everybody, _TIMED_SUBJECTS))
    likelihood, centre = (
        CohortLikelihood(target.cohort.only(some)),
        [each.centre for each in target.priors],
    )
    points = seeded("forecast").normal(centre, 0.01, (1, len(some), len(centre)))
    seconds = min(timeit.repeat(lambda: likelihood(points, points), number=1, repeat=2))
    return seconds * everybody / len(some)
