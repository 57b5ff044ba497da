"""How well a model predicts each trial from the others, by Pareto-smoothed importance sampling."""

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.cohort import Cohort, SubjectBatch
from ddmlab.analyses.hierarchical.posterior import Posterior
from ddmlab.analyses.hierarchical.sampling import results_of
from ddmlab.jobs import Job, Runner

BAD_K = 0.7
_DRAWS, _DRAWS_AT_A_TIME = 1000, 50
_MOST_TRIALS = 4000  # of a job, which so holds 32 MB of log likelihoods
_TAME = 1.5  # a range of log weights within which they have no tail to smooth


@attrs.frozen(eq=False)
class Loo:
    """Each array has an entry for each subject."""

    elpd: np.ndarray
    """The sum of the log densities of their trials, each predicted without it."""
    bad_k: np.ndarray
    """The number of trials for which that estimate is unreliable."""

    def less(self, other: "Loo") -> tuple[float, float]:
        """The difference in elpd, and its standard error across subjects."""
        gaps = self.elpd - other.elpd
        return float(gaps.sum()), float(gaps.std(ddof=1) * np.sqrt(len(gaps)))


def loo_of(name: str, posterior: Posterior, runner: Runner) -> Loo:
    cohort, points = posterior.target.cohort, posterior.some_points(_DRAWS)
    owners, jobs = [], []
    for subject, sample in enumerate(cohort.samples):
        parts = 1 + len(sample.rt) // _MOST_TRIALS
        for part in range(parts):
            trials = sample.only(np.arange(part, len(sample.rt), parts))
            own = attrs.evolve(cohort, samples=(trials,))
            owners.append(subject)
            jobs.append(Job(_left_out, own, points[:, [subject]], label=f"The LOO of {name}"))
    found = np.array(results_of(runner, jobs, f"Cross-validating {name}"))
    return Loo(*(np.bincount(owners, column) for column in found.T))


@np.errstate(all="ignore")
def _left_out(cohort: Cohort, points: np.ndarray) -> tuple[float, int]:
    from arviz_stats.base import array_stats
    from scipy.special import logsumexp

    batch = SubjectBatch(cohort)
    parts = np.array_split(points, 1 + len(points) // _DRAWS_AT_A_TIME)
    logs = np.vstack([batch.pointwise(each, each) for each in parts])
    logs = logs[np.isfinite(logs).all(axis=1)].T
    weights, k = -logs, np.zeros(len(logs))
    if (is_wild := np.ptp(logs, axis=1) > _TAME).any():
        weights[is_wild], k[is_wild] = array_stats.psislw(logs[is_wild])  # which negates them
    elpd = logsumexp(weights + logs, axis=1) - logsumexp(weights, axis=1)
    return float(elpd.sum()), int(np.count_nonzero(~(k <= BAD_K)))
