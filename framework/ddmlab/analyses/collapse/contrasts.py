"""Differences in the share lost, between levels and between groups."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

import attrs
import numpy as np

from ddmlab.analyses.collapse.evidence import Evidence
from ddmlab.analyses.collapse.subjects import SubjectFits
from ddmlab.analyses.collapse.variants import Variants
from ddmlab.analyses.fit.population import level_pairs
from ddmlab.fitting.matching import matched_groups, matched_levels
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.settings import FitSettings
from ddmlab.fitting.student import Interval
from ddmlab.results.columns import Columns

Side = tuple[Evidence, str]
"""Some evidence, and one of its levels."""
Pairs = Sequence[tuple[str, str]]


@attrs.frozen(eq=False)
class Contraster:
    """It takes all the trials. A posterior needs no matching, as it allows for their numbers."""

    variants: Variants

    def rows(self, cases: Sequence[Evidence]) -> Iterator[Columns]:
        for case in cases if self.variants.by else ():
            pairs = [pair for pair in level_pairs(case.levels) if case.having(*pair).fits]
            for (a, b), gap in zip(pairs, self._between_levels(case, pairs), strict=True):
                yield self._row((case, a), (case, b), *gap)
        for pair in combinations([each for each in cases if each.is_pooled], 2):
            first, second, trials = self._comparable(*pair)
            for level in (level for level in first.levels if level in second.levels):
                own, other = first.having(level), second.having(level)
                yield self._row((own, level), (other, level), own.less(other, level), trials)

    def _between_levels(self, case: Evidence, pairs: Pairs) -> Iterator[tuple[Interval, str]]:
        """Each pair's difference, and which trials it rests on."""
        return ((case.having(*pair).difference(*pair), "all") for pair in pairs)

    def _comparable(self, first: Evidence, second: Evidence) -> tuple[Evidence, Evidence, str]:
        """The evidence on which two groups are compared, and which trials it rests on."""
        return first, second, "all"

    def _row(self, a: Side, b: Side, gap: Interval, trials: str) -> Columns:
        (first, level_a), (second, level_b) = a, b
        return {
            "subject": first.subject,
            "group_a": first.group,
            "group_b": second.group,
            "level_a": level_a,
            "level_b": level_b,
            "variant": self.variants.names,
            **gap.columns("difference"),
            "standing": first.stands | second.stands,
            "trials": trials,
        }


@attrs.frozen(eq=False)
class MatchingContraster(Contraster):
    """Separate fits have a bias that depends on their trials, so like numbers are compared."""

    datasets: Mapping[str, Dataset]
    refit: Callable[[Mapping[str, Dataset]], dict[str, SubjectFits]]
    settings: FitSettings
    seed: int

    def _between_levels(self, case: Evidence, pairs: Pairs) -> Iterator[tuple[Interval, str]]:
        tiers = []
        if case.is_pooled:
            found = matched_levels(self._data_of(case), self.variants.by, self.settings, self.seed)
            tiers = [(levels, attrs.evolve(case, fits=self.refit(x))) for levels, x in found]
        for (a, b), (gap, trials) in zip(pairs, super()._between_levels(case, pairs), strict=True):
            if not (thinned := [own for levels, own in tiers if (a in levels) != (b in levels)]):
                yield gap, trials
            elif (matched := thinned[0].having(a, b)).fits:
                yield matched.difference(a, b), "matched"
            else:
                yield attrs.evolve(gap, error=gap.error * np.nan), "unequal"

    def _comparable(self, first: Evidence, second: Evidence) -> tuple[Evidence, Evidence, str]:
        datasets = self._data_of(first) | self._data_of(second)
        thinned = matched_groups(datasets, self.settings, self.seed)
        refits = self.refit(thinned)

        def matched(group: Evidence) -> Evidence:
            own = {x: refits.get(x) if x in thinned else fits for x, fits in group.fits.items()}
            return attrs.evolve(group, fits={x: fits for x, fits in own.items() if fits})

        return matched(first), matched(second), "matched" if thinned else "all"

    def _data_of(self, case: Evidence) -> dict[str, Dataset]:
        return {subject: self.datasets[subject] for subject in case.fits}
