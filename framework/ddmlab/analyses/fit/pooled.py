"""The tables that pool over subjects, and the further fits that keep their differences fair."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

import attrs

from ddmlab.analyses.fit.contrasts import Contrasts
from ddmlab.analyses.fit.groups import group_columns
from ddmlab.analyses.fit.population import FEWEST_SUBJECTS, population_rows
from ddmlab.analyses.fit.possible import Possible, layout_for_all, level_columns, possible_values
from ddmlab.analyses.fit.settings import FitSection
from ddmlab.analyses.fit.tables import FitTables
from ddmlab.analyses.fit.written import WrittenContrast, read_contrasts
from ddmlab.errors import located
from ddmlab.fitting.fit import Fit
from ddmlab.fitting.matching import matched_groups, matched_levels
from ddmlab.fitting.objectives import Dataset
from ddmlab.language.labels import natural_order
from ddmlab.language.parameters import parameter_label
from ddmlab.model.engine.layout import Layout
from ddmlab.model.spec.model import Model
from ddmlab.results.columns import Columns, stack
from ddmlab.results.tables import Table, TablePart

if TYPE_CHECKING:
    import pandas as pd

POPULATION = Table("population", "model group parameter level", "n mean sd lower upper p median")
CONTRASTS = Table(
    "contrasts", "model group parameter level_a level_b trials", "difference lower upper p n"
)
GROUPS = Table(
    "groups",
    "model parameter level group_a group_b trials",
    "mean_a mean_b difference lower upper p",
)
POOLED_TABLES = POPULATION, CONTRASTS, GROUPS

Refit = Callable[[Sequence[str], Mapping[str, Dataset]], list[Fit]]
"""Fits the models of these names to these data sets."""


@attrs.frozen(eq=False)
class Tier:
    """Estimates whose levels have few trials in a group, and that group's data thinned to them."""

    model: str
    group: str
    labels: set[str]
    datasets: dict[str, Dataset]


@attrs.frozen(eq=False)
class Pooling:
    """What will be pooled, as far as it is known before any fit."""

    possible: dict[str, Possible]
    written: list[WrittenContrast]
    has_population: bool
    tiers: list[Tier]
    pairs: dict[tuple[str, str], dict[str, Dataset]]
    """Each pair of groups, and those of its data sets that are thinned to match."""

    @classmethod
    def of(
        cls,
        models: Mapping[str, Model],
        datasets: Mapping[str, Dataset],
        section: FitSection,
        seed: int,
    ) -> Pooling:
        has_population = section.level == "subject" and len(datasets) >= FEWEST_SUBJECTS
        groups: dict[str, dict[str, Dataset]] = {}
        for name, dataset in datasets.items():
            groups.setdefault(dataset.samples[0].group or "", {})[name] = dataset
        possible, tiers = {}, list[Tier]()
        for name, model in models.items() if has_population or section.contrasts else ():
            layout = layout_for_all(model, [each.bins.conditions for each in datasets.values()])
            possible[name] = possible_values(layout)
            for group, own in groups.items():
                if has_population and len(own) >= FEWEST_SUBJECTS:
                    found = _tiers(layout, own, section, seed)
                    tiers += (Tier(name, group, *tier) for tier in found)
        testable = {x for x, own in groups.items() if sum(len(d.samples) for d in own.values()) > 1}
        pairs = {}
        for a, b in combinations(sorted(groups, key=natural_order), 2):
            both = groups[a] | groups[b] if {a, b} <= testable else {}
            pairs[a, b] = matched_groups(both, section.settings, seed)
        with located("fit"):
            written = read_contrasts(section.contrasts, possible)
        return cls(possible, written, has_population, tiers, pairs)

    def count_fits(self, models: int) -> int:
        for_levels = sum(len(tier.datasets) for tier in self.tiers)
        return for_levels + models * sum(map(len, self.pairs.values()))

    def parts(self, tables: FitTables, refit: Refit) -> list[tuple[Table, TablePart]]:
        models = list(dict.fromkeys(fit.name for fit in tables.fitted))
        for_tiers = [refit([tier.model], tier.datasets) for tier in self.tiers]
        for_pairs = [refit(models, thinned) for thinned in self.pairs.values()]
        return [
            (POPULATION, partial(self._population, tables)),
            (CONTRASTS, partial(self._contrasts, tables, for_tiers)),
            (GROUPS, partial(self._groups, tables, for_pairs)),
        ]

    def _estimates(self, tables: FitTables) -> pd.DataFrame:
        rows = tables.estimates
        labels = map(parameter_label, rows["parameter"], rows["level"])
        return rows.loc[[x in self.possible[m] for m, x in zip(rows["model"], labels, strict=True)]]

    def _population(self, tables: FitTables) -> pd.DataFrame:
        if not self.has_population:
            return stack([], POPULATION.columns)
        return stack(population_rows(self._estimates(tables), self.possible), POPULATION.columns)

    def _contrasts(self, tables: FitTables, refits: Sequence[list[Fit]]) -> pd.DataFrame:
        if not self.possible:
            return stack([], CONTRASTS.columns)
        rows: list[Columns] = []
        cases = self._estimates(tables).groupby(["model", "group"], sort=False)
        for (model, group), estimates in cases:
            tiers = [
                (tier.labels, FitTables(fits).estimates if fits else None)
                for tier, fits in zip(self.tiers, refits, strict=True)
                if (tier.model, tier.group) == (model, group)
            ]
            contrasts = Contrasts(estimates, tiers, self.possible[model])
            own = [contrasts.written(each) for each in self.written if each.model == model]
            own += contrasts.between_levels() if self.has_population else ()
            rows += ({"model": model, "group": group} | row for row in own)
        return stack(rows, CONTRASTS.columns)

    def _groups(self, tables: FitTables, refits: Sequence[list[Fit]]) -> pd.DataFrame:
        import pandas as pd

        averaged = {x.subject: len(x.dataset.samples) for x in tables.fitted if x.dataset.averaged}
        rows: list[Columns] = []
        for (pair, thinned), fits in zip(self.pairs.items(), refits, strict=True):
            whole = tables.estimates
            whole = whole[whole["group"].isin(pair) & ~whole["subject"].isin(list(thinned))]
            estimates = pd.concat([whole, FitTables(fits).estimates]) if fits else whole
            trials = {"trials": "matched" if thinned else "all"}
            rows += (row | trials for row in group_columns(estimates, averaged))
        return stack(rows, GROUPS.columns)


def _tiers(
    layout: Layout, datasets: Mapping[str, Dataset], section: FitSection, seed: int
) -> Iterator[tuple[set[str], dict[str, Dataset]]]:
    by = level_columns(layout)
    for columns in filter(None, dict.fromkeys(by.values())):
        names = [name for name in by if by[name] == columns]
        for levels, thinned in matched_levels(datasets, columns, section.settings, seed):
            yield {parameter_label(name, level) for name in names for level in levels}, thinned
