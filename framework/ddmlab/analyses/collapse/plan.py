"""What both methods of the analysis share: from the evidence to the tables."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import attrs

from ddmlab.analyses.collapse import tables
from ddmlab.analyses.collapse.contrasts import Contraster
from ddmlab.analyses.collapse.evidence import Evidence
from ddmlab.analyses.collapse.settings import CollapseSection
from ddmlab.analyses.collapse.subjects import SubjectFits
from ddmlab.analyses.collapse.variants import Variants
from ddmlab.analyses.protocol import Plan, Setup
from ddmlab.fitting.datasets import Datasets
from ddmlab.language.labels import natural_order
from ddmlab.report.words import first_few
from ddmlab.results.columns import stack
from ddmlab.results.tables import Table, TablePart

Fits = Mapping[str, SubjectFits]


@attrs.define(eq=False, slots=False)
class CollapsePlan(Plan):
    section: CollapseSection
    variants: Variants
    datasets: Datasets
    setup: Setup

    def outline(self) -> Iterator[str]:
        yield f"Collapse: of {self.section.model}, under {first_few(self.variants.names)}"

    def _tables(
        self, fits: Fits, cases: Sequence[Evidence], contraster: Contraster
    ) -> Iterator[tuple[Table, TablePart]]:
        variants, smallest = self.variants, self.section.smallest
        levels = [(each.having(level), level) for each in cases for level in each.levels]
        verdicts = (tables.verdict_row(*x, variants, smallest, self._left_out) for x in levels)
        yield tables.VERDICT, stack(verdicts)
        yield tables.VARIANTS, stack(tables.variant_rows(*each, variants) for each in levels)
        yield tables.BOUNDS, stack(tables.bound_rows(*each, variants) for each in levels)
        of_subjects = (
            tables.fit_rows(subject, self._groups[subject], level, own, variants)
            for subject, own in fits.items()
            for level in own.traces
        )
        yield tables.FITS, stack(of_subjects)
        yield tables.CONTRASTS, stack(contraster.rows(cases), tables.CONTRASTS.columns)

    def _by_group(self, fits: Fits) -> Iterator[tuple[str, dict[str, SubjectFits]]]:
        for group in sorted(set(self._groups.values()), key=natural_order):
            yield group, {name: own for name, own in fits.items() if self._groups[name] == group}

    @cached_property
    def _groups(self) -> dict[str, str]:
        return {name: sample.group or "" for name, sample in self.datasets.samples.items()}

    @cached_property
    def _left_out(self) -> list[str]:
        """The columns that vary within the first subject, unknown to the model."""
        (sample,) = next(iter(self.datasets.by_subject.values())).samples
        varying = self.datasets.trials.varying_in(sample)
        return [name for name in varying if name not in sample.conditions.columns]
