"""Data sets that are thinned to like numbers of trials, so that a difference is not one of bias.

Estimates from few trials are biased, and most of all near a limit. Two groups or levels with the
same truth share that bias only if they have as many trials.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ddmlab.data.sample import Sample
from ddmlab.fitting.levels import discrete_columns, levels_in
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import seeded

ALIKE_TOTALS, ALIKE_LEVELS = 1.2, 1.5  # ratios of trial counts that need no matching
FEWEST_TO_MATCH = 20  # trials at a level
_FEWEST_LEFT = 10  # in a cell, by thinning one group to another


def matched_groups(
    datasets: Mapping[str, Dataset], settings: FitSettings, seed: int
) -> dict[str, Dataset]:
    """Those data sets, thinned, whose groups have more trials than another, in all or in a cell.

    A cell is a combination of the levels of the discrete columns.
    """
    samples = [sample for each in datasets.values() for sample in each.samples]
    if len({sample.group for sample in samples}) < 2:
        return {}
    columns = discrete_columns([sample.conditions for sample in samples])
    # For each cell, each group's counts. None stands for all cells together.
    counts: dict[str | None, dict[str | None, list[int]]] = defaultdict(lambda: defaultdict(list))
    for sample in samples:
        for cell, count in (*_counts_by_level(sample, columns).items(), (None, len(sample.rt))):
            counts[cell][sample.group].append(count)
    poorest = {cell: min(own.values(), key=np.mean) for cell, own in counts.items()}
    richer = {
        group
        for cell, by_group in counts.items()
        for group, own in by_group.items()
        if _outnumbers(own, poorest[cell], ALIKE_TOTALS if cell is None else ALIKE_LEVELS)
    }

    def thinned(sample: Sample, rng: np.random.Generator) -> Sample:
        shares, own_counts = np.ones(len(sample.conditions)), sample.counts
        for level, members in levels_in(sample.conditions, columns).items():
            # Where no other group has this cell, there is only the total to go by.
            cell = level if len(counts[level]) > 1 else None
            count = len(sample.rt) if cell is None else own_counts[members].sum()
            # Subjects keep their rank, so that the groups are alike in their spread of counts too.
            fellows = np.array(counts[cell][sample.group])
            rank = (fellows < count).mean() + rng.random() * (fellows == count).mean()
            wanted = np.quantile(poorest[cell], rank, method="inverted_cdf")
            shares[members] = max(wanted, _FEWEST_LEFT) / count
        return _thinned(sample, shares, rng)

    matched = {}
    for name, dataset in datasets.items():
        if dataset.samples[0].group in richer:
            rng = seeded(seed, "matched groups", name)
            parts = [thinned(sample, rng) for sample in dataset.samples]
            matched[name] = Dataset.of(parts, settings.binning, dataset.averaged)
    return matched


def matched_levels(
    datasets: Mapping[str, Dataset], columns: Sequence[str], settings: FitSettings, seed: int
) -> Iterator[tuple[list[str], dict[str, Dataset]]]:
    """Tiers of levels with like counts, and for each the data in which no level has many more.

    The poorest tier comes first, and the richest is left out, as it needs no thinning. One that has
    too few trials to be matched has no data. The data sets are single subjects'.
    """
    samples = {name: each.samples[0] for name, each in datasets.items()}
    counts = {name: _counts_by_level(sample, columns) for name, sample in samples.items()}
    levels = dict.fromkeys(level for own in counts.values() for level in own)
    usual = {x: np.median([own[x] for own in counts.values() if x in own]) for x in levels}
    richer = sorted(usual, key=usual.__getitem__)
    while usual[richer[-1]] > ALIKE_LEVELS * (fewest := usual[richer[0]]):
        tier = [level for level in richer if usual[level] <= ALIKE_LEVELS * fewest]
        richer, thinned = richer[len(tier) :], {}
        for name, sample in samples.items() if fewest >= FEWEST_TO_MATCH else ():
            if own := [counts[name][level] for level in tier if level in counts[name]]:
                shares = np.ones(len(sample.conditions))
                for level, members in levels_in(sample.conditions, columns).items():
                    shares[members] = np.mean(own) / counts[name][level] if level in richer else 1
                part = _thinned(sample, shares, seeded(seed, "matched levels", name, tier))
                thinned[name] = Dataset.of([part], settings.binning)
        yield tier, thinned


def _outnumbers(own: list[int], poorest: list[int], allowed: float) -> bool:
    """On average, or among its poorer subjects, whose bias is the greatest."""
    ratios = np.mean(own) / np.mean(poorest), np.quantile(own, 0.25) / np.quantile(poorest, 0.25)
    return bool(max(ratios) > allowed and np.mean(own) > _FEWEST_LEFT)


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
