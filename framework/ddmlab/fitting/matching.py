"""Data sets that are thinned to like numbers of trials, so that a difference is not one of bias.

Estimates from few trials are biased, and most of all near a limit. Two groups or levels with the
same truth share that bias only if they have as many trials.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from ddmlab.data.sample import Sample
from ddmlab.fitting.levels import levels_in
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import seeded

ALIKE_GROUPS, ALIKE_LEVELS = 1.2, 1.5  # ratios of trial counts that need no matching
FEWEST_TO_MATCH = 20  # trials at a level


@attrs.frozen(eq=False)
class Tier:
    """Levels with like numbers of trials, and the data in which no level has many more.

    `datasets` is None if no level has more anyway, and empty if these levels have too few.
    """

    levels: list[str]
    datasets: dict[str, Dataset] | None


def matched_groups(
    datasets: Mapping[str, Dataset], settings: FitSettings, seed: int
) -> dict[str, Dataset]:
    """Those data sets, thinned, whose groups have more trials than the poorest group has."""
    sizes = defaultdict(list)
    for sample in (sample for each in datasets.values() for sample in each.samples):
        sizes[sample.group].append(len(sample.rt))
    poorest = min(sizes.values(), key=np.mean)
    richer = {group for group, own in sizes.items() if _outnumbers(own, poorest)}

    def thinned(sample: Sample, rng: np.random.Generator) -> Sample:
        # Subjects keep their rank, so that the groups are alike in their spread of counts too.
        own = np.array(sizes[sample.group])
        rank = (own < len(sample.rt)).mean() + rng.random() * (own == len(sample.rt)).mean()
        share = np.quantile(poorest, rank, method="inverted_cdf") / len(sample.rt)
        return _thinned(sample, np.full(len(sample.conditions), share), rng)

    matched = {}
    for name, dataset in datasets.items():
        if dataset.samples[0].group in richer:
            rng = seeded(seed, "matched groups", name)
            samples = [thinned(sample, rng) for sample in dataset.samples]
            matched[name] = Dataset.of(samples, settings.binning, dataset.averaged)
    return matched


def matched_levels(
    datasets: Mapping[str, Dataset], columns: Sequence[str], settings: FitSettings, seed: int
) -> list[Tier]:
    """The levels of these columns in tiers, the poorest first, for single subjects' data sets.

    Two levels are compared in the data of the poorer one's tier.
    """
    samples = {name: each.samples[0] for name, each in datasets.items()}
    counts = {name: _counts_by_level(sample, columns) for name, sample in samples.items()}
    levels = dict.fromkeys(level for own in counts.values() for level in own)
    usual = {x: np.median([own[x] for own in counts.values() if x in own]) for x in levels}
    left, tiers = sorted(usual, key=usual.__getitem__), []
    while left:
        fewest = usual[left[0]]
        alike = [level for level in left if usual[level] <= ALIKE_LEVELS * fewest]
        left = left[len(alike) :]
        if not left or fewest < FEWEST_TO_MATCH:
            tiers.append(Tier(alike, {} if left else None))
            continue
        thinned = {}
        for name, sample in samples.items():
            if own := [counts[name][level] for level in alike if level in counts[name]]:
                shares = np.ones(len(sample.conditions))
                for level, members in levels_in(sample.conditions, columns).items():
                    shares[members] = np.mean(own) / counts[name][level] if level in left else 1
                part = _thinned(sample, shares, seeded(seed, "matched levels", name, len(tiers)))
                thinned[name] = Dataset.of([part], settings.binning)
        tiers.append(Tier(alike, thinned))
    return tiers


def _outnumbers(own: list[int], poorest: list[int]) -> bool:
    """On average, or among its poorer subjects, whose bias is the greatest."""
    ratios = np.mean(own) / np.mean(poorest), np.quantile(own, 0.25) / np.quantile(poorest, 0.25)
    return bool(max(ratios) > ALIKE_GROUPS)


def _counts_by_level(sample: Sample, columns: Sequence[str]) -> dict[str, int]:
    counts, levels = sample.counts, levels_in(sample.conditions, columns)
    return {level: int(counts[members].sum()) for level, members in levels.items()}


def _thinned(sample: Sample, shares: np.ndarray, rng: np.random.Generator) -> Sample:
    """A random share of each condition's trials. Counts are rounded up or down by chance."""
    counts = sample.counts
    wanted = np.floor(counts * shares + rng.random(len(counts)))
    order = np.lexsort((rng.random(len(sample.rt)), sample.condition))
    rank = np.arange(len(order)) - (counts.cumsum() - counts).repeat(counts)
    return sample.only(np.sort(order[rank < wanted.repeat(counts)]))
