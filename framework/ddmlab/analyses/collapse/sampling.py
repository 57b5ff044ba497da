"""One variant's posterior, and the bounds that it gives to a population and to each subject."""

import numpy as np

from ddmlab.analyses.collapse.subjects import POINTS, Trace
from ddmlab.analyses.hierarchical.cohort import CohortLikelihood
from ddmlab.analyses.hierarchical.jobs import Draws
from ddmlab.analyses.hierarchical.posterior import Posterior
from ddmlab.analyses.hierarchical.quantities import CONTRAST, MEAN, Quantity
from ddmlab.analyses.hierarchical.sampling import Sampler
from ddmlab.language.parameters import SHARE_LOST

MOST_RHAT = 1.05


class ShareSampler(Sampler):
    """It waits only for the mean shares lost and their contrasts, on which a verdict rests.

    With few trials, the SDs of parameters such as `sz` would take many times as long.
    """

    most_rhat = MOST_RHAT

    def watched(self, quantities: list[Quantity], draws: Draws) -> np.ndarray:
        kept = [x.parameter == SHARE_LOST and x.statistic in (MEAN, CONTRAST) for x in quantities]
        return draws.population[..., kept]


@np.errstate(all="ignore")
def population_traces(posterior: Posterior, draws: int) -> dict[str, dict[str, Trace]]:
    """By group and level, the population's mean bound in each of so many draws."""
    outcomes = posterior.target.outcomes()
    traces: dict[str, dict[str, Trace]] = {}
    for group, members, decided in posterior.members(outcomes, draws):
        for i, level in enumerate(outcomes.bound_levels):
            times = np.linspace(decided[:, i, 0], decided[:, i, 2], POINTS, axis=1)
            pairs = zip(members.swapaxes(0, 1), times, strict=True)
            heights = np.array([outcomes.heights(own, level, t) for own, t in pairs])
            traces.setdefault(group, {})[level] = Trace(
                np.tile(times.mean(axis=0), (draws, 1)), (heights / heights[..., :1]).mean(axis=0)
            )
    return traces


@np.errstate(all="ignore")
def subject_values(posterior: Posterior) -> list[dict[str, float]]:
    """Each subject's free parameters, by label, at the mean of their draws."""
    cohort = posterior.target.cohort
    (free,) = CohortLikelihood(cohort).free(posterior.draws.points.mean(axis=(0, 1))[None])
    labels = [each.label for each in cohort.coordinates.each]
    return [dict(zip(labels, own, strict=True)) for own in free.tolist()]
