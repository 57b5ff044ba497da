"""The rule: from each variant's share lost and misfit to a verdict.

An array's first axis is the subject, and its last the variant. Any between them are kept.
"""

from enum import StrEnum

import attrs
import numpy as np

from ddmlab.fitting.intervals import TAIL

# A variant falls if its misfit exceeds the best one's by this much: for each subject of a
# population beyond doubt, or for one subject alone.
WORSE_IN_A_POPULATION, WORSE_IN_ONE = 4.0, 20.0

NOT_CONVERGED = "not_converged"
"""What stands in place of a verdict if a hierarchical fit has not converged."""


class CollapseVerdict(StrEnum):
    COLLAPSE = "collapse"
    FRAGILE = "fragile"
    NONE_FOUND = "none_found"


@attrs.frozen(eq=False)
class Interval:
    """Estimates with their standard errors, and 95% intervals by Student's t."""

    estimate: np.ndarray
    error: np.ndarray
    freedom: np.ndarray | float

    @classmethod
    def of_mean(cls, values: np.ndarray) -> "Interval":
        n = len(values)
        spread = values.std(axis=0, ddof=1) if n > 1 else np.full(values.shape[1:], np.nan)
        return cls(values.mean(axis=0), spread / np.sqrt(n), n - 1)

    @classmethod
    def of_bootstrap(cls, estimate: np.ndarray, replicates: np.ndarray) -> "Interval":
        return cls(estimate, replicates.std(axis=0, ddof=1), len(replicates) - 1)

    @classmethod
    def of_draws(cls, draws: np.ndarray, ess: np.ndarray) -> "Interval":
        """The axes begin with variant and draw. The fewer the effective draws, the wider it is."""
        mean = draws.mean(axis=1)
        return cls(mean, draws.std(axis=1, ddof=1), ess.reshape(-1, *[1] * (mean.ndim - 1)))

    def less(self, other: "Interval") -> "Interval":
        """The difference from an independent estimate, by Welch's rule."""
        variance = self.error**2 + other.error**2
        freedom = variance**2 / (self.error**4 / self.freedom + other.error**4 / other.freedom)
        return Interval(self.estimate - other.estimate, np.sqrt(variance), freedom)

    @property
    def margin(self) -> np.ndarray:
        from scipy.special import stdtrit

        return stdtrit(self.freedom, 1 - TAIL) * self.error

    @property
    def lower(self) -> np.ndarray:
        return self.estimate - self.margin

    @property
    def upper(self) -> np.ndarray:
        return self.estimate + self.margin

    def columns(self, name: str) -> dict[str, np.ndarray]:
        columns = {name: self.estimate, "lower": self.lower, "upper": self.upper}
        return {key: each.ravel() for key, each in columns.items()}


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
