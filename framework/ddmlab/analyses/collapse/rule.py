"""The rule: from each variant's share lost and misfit to a verdict.

An array's first axis is the subject, and its last the variant. Any between them are kept.
"""

from enum import StrEnum

import numpy as np

from ddmlab.fitting.student import Interval

# A variant falls if its misfit exceeds the best one's by this much: for each subject of a
# population beyond doubt, or for one subject alone.
WORSE_IN_A_POPULATION, WORSE_IN_ONE = 4.0, 20.0

NOT_CONVERGED = "not_converged"
"""What stands in place of a verdict if a hierarchical fit has not converged."""


class CollapseVerdict(StrEnum):
    COLLAPSE = "collapse"
    FRAGILE = "fragile"
    NONE_FOUND = "none_found"


def standing(scores: np.ndarray) -> np.ndarray:
    """Whether each variant is still a rival: it does not fit decisively worse than the best."""
    best = scores.mean(axis=0).argmin(axis=-1)
    excess = scores - np.take_along_axis(scores, best[None, ..., None], axis=-1)
    if len(scores) == 1:
        return excess[0] <= WORSE_IN_ONE
    return Interval.of_mean(excess).lower <= WORSE_IN_A_POPULATION


def verdicts(lost: Interval, stands: np.ndarray, smallest: float) -> np.ndarray:
    shows = stands & (lost.lower > smallest)
    by_some = np.where(shows.any(axis=-1), CollapseVerdict.FRAGILE, CollapseVerdict.NONE_FOUND)
    return np.where((shows == stands).all(axis=-1), CollapseVerdict.COLLAPSE, by_some)


def verdict_shares(
    lost: np.ndarray, scores: np.ndarray, subjects: int, smallest: float, rng: np.random.Generator
) -> dict[str, float]:
    """How often each verdict is given, in 2,000 studies of this many subjects from a pool."""
    drawn = rng.integers(len(lost), size=(subjects, 2000))
    given = verdicts(Interval.of_mean(lost[drawn]), standing(scores[drawn]), smallest)
    return {each.value: float((given == each).mean()) for each in CollapseVerdict}
