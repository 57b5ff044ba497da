"""Differences in the share lost. Populations are compared on like numbers of trials."""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations

import attrs
import numpy as np

from ddmlab.analyses.collapse.evidence import Evidence, Population
from ddmlab.analyses.collapse.rule import Interval
from ddmlab.analyses.collapse.subjects import SubjectFits
from ddmlab.analyses.collapse.variants import Variants
from ddmlab.analyses.fit.population import level_pairs
from ddmlab.fitting.matching import matched_groups, matched_levels
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.settings import FitSettings
from ddmlab.results.columns import Columns

Side = tuple[Evidence, str]
"""Some evidence, and one of its levels."""


@attrs.frozen(eq=False)
class Contraster:
    variants: Variants
    datasets: Mapping[str, Dataset]
    refit: Callable[[Mapping[str, Dataset]], dict[str, SubjectFits]]
    settings: FitSettings
    seed: int

    def rows(self, cases: list[Evidence]) -> Iterator[Columns]:
        for case in cases if self.variants.by else ():
            yield from self._between_levels(case)
        for pair in combinations([each for each in cases if isinstance(each, Population)], 2):
            yield from self._between_groups(*pair)

    def _between_levels(self, case: Evidence) -> Iterator[Columns]:
        tiers = []
        if isinstance(case, Population):
            found = matched_levels(self._data_of(case), self.variants.by, self.settings, self.seed)
            tiers = [(levels, attrs.evolve(case, fits=self.refit(x))) for levels, x in found]
        for a, b in level_pairs(case.levels):
            if not (paired := case.having(a, b)).fits:
                continue
            gap, trials = paired.difference(a, b), "all"
            if thinned := [own for levels, own in tiers if (a in levels) != (b in levels)]:
                if (matched := thinned[0].having(a, b)).fits:
                    gap, trials = matched.difference(a, b), "matched"
                else:
                    gap, trials = attrs.evolve(gap, error=gap.error * np.nan), "unequal"
            yield self._row((case, a), (case, b), gap, trials)

    def _between_groups(self, *pair: Population) -> Iterator[Columns]:
        datasets = self._data_of(pair[0]) | self._data_of(pair[1])
        thinned = matched_groups(datasets, self.settings, self.seed)
        refits, matched = self.refit(thinned), []
        for group in pair:
            own = {x: refits.get(x) if x in thinned else fits for x, fits in group.fits.items()}
            matched.append(attrs.evolve(group, fits={x: fits for x, fits in own.items() if fits}))
        for level in (level for level in matched[0].levels if level in matched[1].levels):
            a, b = (each.having(level) for each in matched)
            gap = a.share_lost(level).less(b.share_lost(level))
            yield self._row((a, level), (b, level), gap, "matched" if thinned else "all")

    def _data_of(self, case: Evidence) -> dict[str, Dataset]:
        return {subject: self.datasets[subject] for subject in case.fits}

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
