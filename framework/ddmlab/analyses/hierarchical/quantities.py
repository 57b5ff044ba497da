"""Every reported quantity, as a function of the sampler's state."""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import combinations
from statistics import NormalDist

import attrs
import numpy as np

from ddmlab.analyses.fit.population import level_pairs
from ddmlab.analyses.hierarchical.outcomes import Outcomes
from ddmlab.analyses.hierarchical.sampler.population import Population
from ddmlab.analyses.hierarchical.target import Target
from ddmlab.jobs import seeded
from ddmlab.language.labels import natural_order

MEAN, MEDIAN, SD, CONTRAST = "mean", "median", "sd", "contrast"
SLOPE, CORRELATION = "slope", "correlation"
_MEMBERS = 128


@attrs.frozen
class Quantity:
    """Something that is said of the population: a row of posterior.csv."""

    statistic: str
    group: str
    parameter: str
    level: str
    versus: str = ""
    """A slope's predictor, or the other parameter of a correlation."""
    source: str = ""
    """The label of the outcome that it is about, or of the first of two."""


@cache
def member_scores(size: int) -> np.ndarray:
    """Standard normal points that stand for a population: their mean and covariance are exact."""
    half = max(_MEMBERS // 2, 3 * size)
    upper = [NormalDist().inv_cdf(0.5 + (i + 0.5) / (2 * half)) for i in range(half)]
    rng = seeded("members", size)
    scores = rng.permuted(np.tile(upper, (size, 1)), axis=1) * rng.choice([-1, 1], (size, half))
    variances, axes = np.linalg.eigh(scores @ scores.T / half)
    scores = axes / np.sqrt(variances) @ axes.T @ scores
    return np.hstack([scores, -scores]).T


class Populations:
    """Draws of the population, each seen through members who stand for all of its subjects."""

    def __init__(self, target: Target, outcomes: Outcomes, draws: Population) -> None:
        self._target, self._outcomes, self._regression = target, outcomes, target.regression
        self._coefficients = draws.coefficients
        roots = np.linalg.cholesky(np.linalg.inv(draws.precision))
        own = member_scores(roots.shape[1]) @ roots.mT
        shared = len(target.priors) - roots.shape[1]
        self._offsets = np.pad(own, ((0, 0), (0, 0), (0, shared)))

    def free(self, factors: np.ndarray, is_middle: bool = False) -> np.ndarray:
        """The members' free parameters, draw after draw, at these factors of the coefficients."""
        means = (self._coefficients * factors) @ self._regression.hierarchy.to_coordinates
        points = means if is_middle else means[:, None] + self._offsets
        return self._outcomes.free_at(points.reshape(-1, means.shape[1]))

    def decision_times(self) -> np.ndarray:
        """Those of each member of each group, at their mean over the draws.

        Decision times are well known, so these serve for every draw.
        """
        shape = *self._offsets.shape[:2], -1
        each = (self.free(x).reshape(shape).mean(axis=0) for x in self._regression.groups.values())
        return np.array([self._outcomes.decision_times(free) for free in each])

    def quantities(self, times: np.ndarray) -> Iterator[tuple[Quantity, np.ndarray]]:
        """Each quantity, with its value in each draw. It is NaN if it rests on a level unseen."""
        means = {}
        for (group, factors), own in zip(self._regression.groups.items(), times, strict=True):
            unseen, middle = self._target.unseen[group], self.free(factors, is_middle=True)
            members = self._members(factors, own, unseen)
            means[group], middle[:, unseen] = self._means(members), np.nan
            middle = self._outcomes(middle, np.median(own, axis=0)[None])
            yield from self._centres(group, means[group], middle)
            yield from self._level_contrasts(group, means[group])
            yield from self._spreads(group, members - means[group][:, None])
        for a, b in combinations(means, 2):
            for i in self._varying:
                yield self._of(i, CONTRAST, f"{a} - {b}"), means[a][:, i] - means[b][:, i]
        yield from self._slopes(times)

    def _members(self, factors: np.ndarray, times: np.ndarray, unseen: list[int]) -> np.ndarray:
        """With the axes draw, member and outcome."""
        free = self.free(factors)
        free[:, unseen] = np.nan
        return self._outcomes(free, times).reshape(*self._offsets.shape[:2], -1)

    def _means(self, members: np.ndarray) -> np.ndarray:
        """A written contrast is one of means, since a log or a ratio may fail for some member."""
        return self._outcomes.with_contrasts(members.mean(axis=1))

    def _of(self, outcome: int, statistic: str, group: str, versus: str = "") -> Quantity:
        each = self._outcomes.each[outcome]
        return Quantity(statistic, group, each.name, each.level, versus, each.label)

    @cached_property
    def _varying(self) -> list[int]:
        """The outcomes that differ between subjects."""
        own = {each.name for each in self._target.cohort.coordinates.each if not each.is_shared}
        return [i for i, each in enumerate(self._outcomes.each) if each.inputs & own]

    def _centres(
        self, group: str, means: np.ndarray, middle: np.ndarray
    ) -> Iterator[tuple[Quantity, np.ndarray]]:
        for i, each in enumerate(self._outcomes.each):
            yield self._of(i, CONTRAST if each.is_contrast else MEAN, group), means[:, i]
        for i in self._varying:
            if i < self._regression.hierarchy.own:
                yield self._of(i, MEDIAN, group), middle[:, i]

    def _level_contrasts(
        self, group: str, means: np.ndarray
    ) -> Iterator[tuple[Quantity, np.ndarray]]:
        places: dict[str, dict[str, int]] = {}
        for i, each in enumerate(self._outcomes.each):
            places.setdefault(each.name, {})[each.level] = i
        for own in places.values():
            for a, b in level_pairs(sorted(own, key=natural_order)):
                quantity = attrs.evolve(self._of(own[a], CONTRAST, group), level=f"{a} - {b}")
                yield quantity, means[:, own[a]] - means[:, own[b]]

    def _spreads(self, group: str, offsets: np.ndarray) -> Iterator[tuple[Quantity, np.ndarray]]:
        covariance = offsets.mT @ offsets / offsets.shape[1]
        sd, hierarchy = np.sqrt(covariance.diagonal(0, 1, 2)), self._regression.hierarchy
        for i in self._varying:
            if not self._outcomes.each[i].is_contrast:
                yield self._of(i, SD, group), sd[:, i]
        for i, j in combinations(range(hierarchy.own * hierarchy.is_correlated), 2):
            quantity = self._of(i, CORRELATION, group, self._outcomes.each[j].label)
            yield quantity, covariance[:, i, j] / (sd[:, i] * sd[:, j])

    def _slopes(self, times: np.ndarray) -> Iterator[tuple[Quantity, np.ndarray]]:
        """The change in the mean across the middle SD of a predictor, for each unit of it."""
        regression, coordinates = self._regression, self._target.cohort.coordinates.each
        factors = np.mean(list(regression.groups.values()), axis=0)
        for name, sd in {x.name: x.sd for x in regression.slopes.values()}.items():
            own = [k for k, each in regression.slopes.items() if each.name == name]
            half = np.isin(np.arange(len(factors)), own) / 2
            high, low = (self._members(factors + x, times.mean(axis=0), []) for x in (half, -half))
            slopes = (self._means(high) - self._means(low)) / sd
            predicted = {coordinates[i].name for i in regression.hierarchy.coordinate[own]}
            for i, each in enumerate(self._outcomes.each):
                if each.inputs & predicted:
                    yield self._of(i, SLOPE, "", name), slopes[:, i]
