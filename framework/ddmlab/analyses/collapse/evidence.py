"""What a verdict rests on: the subjects of a group together, or one subject's own bootstrap."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Self

import attrs
import numpy as np

from ddmlab.analyses.collapse.rule import Interval, standing
from ddmlab.analyses.collapse.subjects import SubjectFits, Trace
from ddmlab.language.labels import natural_order

Traces = Mapping[str, Trace]
Measure = Callable[[Traces], np.ndarray]


@attrs.frozen(eq=False)
class Evidence(ABC):
    subject: str
    group: str
    fits: Mapping[str, SubjectFits]
    """By subject."""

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


@attrs.frozen(eq=False)
class Population(Evidence):
    def interval(self, measure: Measure) -> Interval:
        return Interval.of_mean(np.array([measure(each.traces) for each in self.members]))


@attrs.frozen(eq=False)
class Individual(Evidence):
    replicates: Sequence[Traces]

    def interval(self, measure: Measure) -> Interval:
        (own,) = self.members
        return Interval.of_bootstrap(
            measure(own.traces), np.array([*map(measure, self.replicates)])
        )
