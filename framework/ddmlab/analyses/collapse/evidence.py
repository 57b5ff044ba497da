"""What a verdict rests on: a group's estimates, one subject's bootstrap, or a posterior."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Self

import attrs
import numpy as np

from ddmlab.analyses.collapse.rule import standing
from ddmlab.analyses.collapse.subjects import SubjectFits, Trace
from ddmlab.fitting.student import Interval
from ddmlab.language.labels import natural_order

Traces = Mapping[str, Trace]
Measure = Callable[[Traces], np.ndarray]


@attrs.frozen(eq=False)
class Evidence(ABC):
    subject: str
    group: str
    fits: Mapping[str, SubjectFits]
    """By subject."""
    is_pooled: ClassVar[bool] = True

    @abstractmethod
    def interval(self, measure: Measure) -> Interval:
        """Of something that is measured on one subject's bounds."""

    @property
    def members(self) -> list[SubjectFits]:
        return list(self.fits.values())

    @property
    def levels(self) -> list[str]:
        return sorted({level for each in self.members for level in each.traces}, key=natural_order)

    @property
    def scores(self) -> np.ndarray:
        return np.array([each.score for each in self.members])

    @property
    def stands(self) -> np.ndarray:
        return standing(self.scores)

    @property
    def best(self) -> int:
        """The variant that fits best."""
        return int(self.scores.mean(axis=0).argmin())

    def having(self, *levels: str) -> Self:
        """From those subjects who have trials at all of these levels."""
        fits = {name: own for name, own in self.fits.items() if own.traces.keys() >= set(levels)}
        return attrs.evolve(self, fits=fits)

    def share_lost(self, level: str) -> Interval:
        return self.interval(lambda traces: traces[level].share_lost)

    def difference(self, a: str, b: str) -> Interval:
        return self.interval(lambda traces: traces[a].share_lost - traces[b].share_lost)

    def less(self, other: Self, level: str) -> Interval:
        """The difference from another group's share lost."""
        return self.share_lost(level).less(other.share_lost(level))


@attrs.frozen(eq=False)
class Pooled(Evidence):
    def interval(self, measure: Measure) -> Interval:
        return Interval.of_mean(np.array([measure(each.traces) for each in self.members]))


@attrs.frozen(eq=False)
class Individual(Evidence):
    replicates: Sequence[Traces]
    is_pooled = False

    def interval(self, measure: Measure) -> Interval:
        (own,) = self.members
        return Interval.of_bootstrap(
            measure(own.traces), np.array([*map(measure, self.replicates)])
        )


@attrs.frozen(eq=False)
class Sampled(Evidence):
    """A group in hierarchical fits."""

    draws: Traces
    """Of the population's mean bounds. Their axes are variant, draw and time."""
    ess: np.ndarray

    @property
    def scores(self) -> np.ndarray:
        """Cross-validation needs no allowance for parameters."""
        return np.array([each.value for each in self.members])

    def interval(self, measure: Measure) -> Interval:
        return Interval.of_draws(measure(self.draws), self.ess)

    def less(self, other: Self, level: str) -> Interval:
        """Draw by draw, since the groups share their SDs and any shared parameter."""
        return self.interval(lambda own: own[level].share_lost - other.draws[level].share_lost)
