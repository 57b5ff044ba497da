"""The tables that pool over subjects, and the further fits that keep their differences fair."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import attrs

from ddmlab.analyses.fit.contrasts import (
    Matched,
    Written,
    contrast_rows,
    level_columns,
    ranges_of,
    read_contrasts,
)
from ddmlab.analyses.fit.groups import group_columns
from ddmlab.analyses.fit.population import FEWEST_SUBJECTS, population_rows
from ddmlab.analyses.fit.settings import FitSection
from ddmlab.analyses.fit.tables import FitTables
from ddmlab.data.sample import union
from ddmlab.fitting.fit import Fit
from ddmlab.fitting.matching import Tier, matched_groups, matched_levels
from ddmlab.fitting.objectives import Dataset
from ddmlab.model.engine.layout import Layout
from ddmlab.model.spec.model import Model
from ddmlab.report.words import parameter_label
from ddmlab.results.columns import stack
from ddmlab.results.tables import Rows, Table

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
class Pooling:
    """What will be pooled, as far as it is known before any fit."""

    layouts: dict[str, Layout]
    """Each model, over the conditions that any subject has."""
    written: list[Written]
    has_population: bool
    thinned_groups: dict[str, Dataset]
    tiers: list[tuple[str, list[str], Tier]]
    """A model, those of its quantities that have the same levels, and a tier of these."""

    @classmethod
    def of(
        cls,
        models: Mapping[str, Model],
        datasets: Mapping[str, Dataset],
        section: FitSection,
        seed: int,
    ) -> Pooling:
        has_population = section.level == "subject" and len(datasets) >= FEWEST_SUBJECTS
        layouts = {}
        if has_population or section.contrasts:
            conditions = union([each.bins.conditions for each in datasets.values()])[0]
            layouts = {name: Layout(model, conditions) for name, model in models.items()}
        tiers = []
        for model, layout in layouts.items() if has_population else ():
            by = level_columns(layout)
            for columns in filter(None, dict.fromkeys(by.values())):
                names = [name for name in by if by[name] == columns]
                found = matched_levels(datasets, columns, section.settings, seed)
                tiers += [(model, names, tier) for tier in found if tier.datasets is not None]
        thinned = matched_groups(datasets, section.settings, seed) if len(datasets) > 1 else {}
        written = read_contrasts(section.contrasts, layouts)
        return cls(layouts, written, has_population, thinned, tiers)

    def count_fits(self, models: int) -> int:
        for_levels = sum(len(tier.datasets or ()) for _, _, tier in self.tiers)
        return models * len(self.thinned_groups) + for_levels

    def parts(self, tables: FitTables, refit: Refit) -> list[tuple[Table, Rows]]:
        models = list(dict.fromkeys(fit.name for fit in tables.fitted))
        thinned = refit(models, self.thinned_groups)
        tiers = [refit([model], tier.datasets or {}) for model, _, tier in self.tiers]
        return [
            (POPULATION, partial(self._population, tables)),
            (CONTRASTS, partial(self._contrasts, tables, tiers)),
            (GROUPS, partial(self._groups, tables, thinned)),
        ]

    def _population(self, tables: FitTables) -> pd.DataFrame:
        if not self.has_population:
            return stack([], POPULATION.columns)
        two_sided = {
            model: {
                x.partition("[")[0]
                for x, (low, high) in ranges_of(layout).items()
                if low < 0 < high
            }
            for model, layout in self.layouts.items()
        }
        return stack(population_rows(tables.estimates, two_sided), POPULATION.columns)

    def _contrasts(self, tables: FitTables, refits: Sequence[list[Fit]]) -> pd.DataFrame:
        if not self.layouts:
            return stack([], CONTRASTS.columns)
        matched = [
            Matched(
                model,
                {parameter_label(name, level) for name in names for level in tier.levels},
                FitTables(fits).estimates if fits else None,
            )
            for (model, names, tier), fits in zip(self.tiers, refits, strict=True)
        ]
        rows = contrast_rows(tables.estimates, self.written, matched, self.has_population)
        return stack(rows, CONTRASTS.columns)

    def _groups(self, tables: FitTables, thinned: list[Fit]) -> pd.DataFrame:
        if len({fit.group for fit in tables.fitted}) < 2:
            return stack([], GROUPS.columns)
        if self.thinned_groups:
            whole = [fit for fit in tables.fitted if fit.subject not in self.thinned_groups]
            tables = FitTables(whole + thinned)
        averaged = {x.subject: len(x.dataset.samples) for x in tables.fitted if x.dataset.averaged}
        rows = stack(group_columns(tables.estimates, averaged), GROUPS.columns)
        return rows.assign(trials="matched" if self.thinned_groups else "all")
