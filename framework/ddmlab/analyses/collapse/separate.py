"""The default method: every variant is fitted to each subject, and the estimates are pooled."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import attrs

from ddmlab.analyses.collapse.contrasts import MatchingContraster
from ddmlab.analyses.collapse.evidence import Evidence, Individual, Pooled
from ddmlab.analyses.collapse.plan import CollapsePlan, Fits
from ddmlab.analyses.collapse.settings import FEWEST_TO_POOL
from ddmlab.analyses.collapse.subjects import (
    SubjectFits,
    fit_subject,
    refit_replicate,
    seconds_for_subject,
)
from ddmlab.fitting.forecast import typical
from ddmlab.fitting.objectives import Dataset
from ddmlab.jobs import Failure, Job, Runner
from ddmlab.report.words import count, only_if
from ddmlab.results.tables import Table, TablePart


@attrs.define(eq=False, slots=False)
class SeparateCollapsePlan(CollapsePlan):
    is_asked: bool

    def run(self, runner: Runner) -> Iterator[tuple[Table, TablePart]]:
        datasets = self.datasets.by_subject
        fits = self._fit(datasets, runner)
        refit, settings = partial(self._fit, runner=runner), self.section.fit_settings
        contraster = MatchingContraster(self.variants, datasets, refit, settings, self.setup.seed)
        if cases := list(self._evidence(fits, runner)):
            yield from self._tables(fits, cases, contraster)

    def count_fits(self) -> int:
        sizes, each = Counter(self._groups.values()).values(), len(self.variants.each)
        alone = sum(size for size in sizes if size < FEWEST_TO_POOL)
        return sum(sizes) * (1 + each) + alone * self.section.replicates * each

    def forecast(self) -> float:
        sample = typical(self.datasets.by_subject.values()).samples[0]
        seconds = seconds_for_subject(self.variants, sample, self.section.fit_settings)
        return seconds * self.count_fits() / (1 + len(self.variants.each))

    def outline(self) -> Iterator[str]:
        yield from super().outline()
        if not self.is_asked:
            yield "  The study compares bounds, so this runs unless it says `collapse: false`."

    def _fit(self, datasets: Mapping[str, Dataset], runner: Runner) -> dict[str, SubjectFits]:
        jobs = [
            Job(
                fit_subject,
                *(self.variants, dataset.samples[0], self.section.fit_settings),
                label=f"The `collapse` analysis of subject {subject}",
            )
            for subject, dataset in datasets.items()
        ]
        outcomes = zip(datasets, self._outcomes(jobs, runner, "Fitting variants"), strict=True)
        fits = {subject: own for subject, own in outcomes if not isinstance(own, Failure)}
        self.setup.solvers["its variants"].update(*(own.solvers for own in fits.values()))
        return fits

    def _outcomes(self, jobs: Sequence[Job], runner: Runner, title: str) -> list[Any]:
        """Work that nobody asked for must not make a study fail, so its failures are only noted."""
        earlier = len(runner.failures)
        outcomes = list(runner.map(jobs, len(jobs), title))
        if not self.is_asked and (failures := runner.failures[earlier:]):
            del runner.failures[earlier:]
            others = only_if(
                len(failures) > 1, f" ({count(len(failures) - 1, 'other')} failed too.)"
            )
            self.setup.notes.append(f"{failures[0].label} failed: {failures[0].message}{others}")
        return outcomes

    def _evidence(self, fits: Fits, runner: Runner) -> Iterator[Evidence]:
        alone: dict[str, SubjectFits] = {}
        for group, members in self._by_group(fits):
            if len(members) >= FEWEST_TO_POOL:
                yield Pooled("all", group, members)
            else:
                alone |= members
        if alone:
            yield from self._bootstrapped(alone, runner)

    def _bootstrapped(self, alone: Fits, runner: Runner) -> Iterator[Individual]:
        replicates, settings = self.section.replicates, self.section.fit_settings
        jobs = [
            Job(
                refit_replicate,
                *(self.variants, own, self.datasets.by_subject[subject].samples[0], settings),
                (self.setup.seed, "collapse", subject, replicate),
                label=f"Replicate {replicate + 1} of the `collapse` analysis of subject {subject}",
            )
            for subject, own in alone.items()
            for replicate in range(replicates)
        ]
        outcomes = self._outcomes(jobs, runner, "Bootstrapping variants")
        for i, (subject, own) in enumerate(alone.items()):
            tried = outcomes[i * replicates : (i + 1) * replicates]
            finished = [each for each in tried if not isinstance(each, Failure)]
            if len(finished) >= replicates / 2:
                yield Individual(subject, self._groups[subject], {subject: own}, finished)
