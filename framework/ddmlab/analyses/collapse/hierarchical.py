"""The hierarchical method: each variant is fitted to all subjects at once."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import Any

import attrs
import numpy as np

from ddmlab.analyses.collapse import tables
from ddmlab.analyses.collapse.contrasts import Contraster
from ddmlab.analyses.collapse.evidence import Sampled
from ddmlab.analyses.collapse.plan import CollapsePlan
from ddmlab.analyses.collapse.sampling import ShareSampler, population_traces, subject_values
from ddmlab.analyses.collapse.settings import CollapseSampling
from ddmlab.analyses.collapse.subjects import (
    SubjectFits,
    Trace,
    common_half_time,
    subject_at,
    timed,
)
from ddmlab.analyses.hierarchical.analysis import check_population, targets_of
from ddmlab.analyses.hierarchical.cohort import as_one
from ddmlab.analyses.hierarchical.forecast import seconds_a_likelihood
from ddmlab.analyses.hierarchical.loo import Loo, loo_of
from ddmlab.analyses.hierarchical.posterior import Posterior
from ddmlab.analyses.hierarchical.sampling import JobFailed, results_of
from ddmlab.analyses.hierarchical.settings import HierarchicalSection
from ddmlab.analyses.hierarchical.tables import prior_rows
from ddmlab.analyses.hierarchical.target import Target
from ddmlab.data.sample import Sample
from ddmlab.errors import UserError, located
from ddmlab.jobs import Job, Runner
from ddmlab.results.columns import stack
from ddmlab.results.tables import Table, TablePart

_DRAWS = 1000  # of each variant's population, at most, in which its bounds are traced
_LABEL = "The `collapse` analysis"
_LIKELIHOODS_PER_ESS = 300  # that a variant usually takes, with its warm-up


@attrs.define(eq=False, slots=False)
class HierarchicalCollapsePlan(CollapsePlan):
    def __attrs_post_init__(self) -> None:
        with located("method"):
            check_population(self._samples, otherwise="remove this key to judge each one alone")
        for name, target in self._untimed_targets.items():
            if not target.outcomes().bound_levels:
                raise UserError(
                    "The hierarchical method needs a named bound with a free parameter, such as "
                    "`bound: linear`. Give this variant one, or remove it.",
                    ("variants", name),
                )

    def run(self, runner: Runner) -> Iterator[tuple[Table, TablePart]]:
        with suppress(JobFailed):
            everybody = as_one(list(self._samples.values()))
            job = Job(common_half_time, self.variants, everybody, label=_LABEL)
            (t_half,) = results_of(runner, [job], "Timing the decisions")
            posteriors = {
                name: ShareSampler(name, target, self._keys, self.setup.seed, runner).posterior()
                for name, target in self._targets(t_half).items()
            }
            self.setup.solvers["its variants"].update(*(x.solvers for x in posteriors.values()))
            if slow := {k: x for k, x in posteriors.items() if not x.diagnosis.has_converged}:
                loos = {}
                yield tables.VERDICT, stack(tables.no_verdict_rows(slow))
            else:
                loos = {name: loo_of(name, each, runner) for name, each in posteriors.items()}
                fits = self._subject_fits(posteriors, loos, t_half, runner)
                cases = list(self._evidence(posteriors, fits))
                yield from self._tables(fits, cases, Contraster(self.variants))
            yield tables.SAMPLING, stack(tables.sampling_rows(posteriors, loos))
            priors = (prior_rows(name, each.target) for name, each in posteriors.items())
            yield tables.PRIORS, stack(chain.from_iterable(priors))

    def count_fits(self) -> int:
        return 1 + len(self.variants.each)

    def forecast(self) -> float:
        seconds = sum(map(seconds_a_likelihood, self._untimed_targets.values()))
        return seconds * _LIKELIHOODS_PER_ESS * self._keys.ess

    def outline(self) -> Iterator[str]:
        yield from super().outline()
        yield (
            f"  Each is fitted to all {len(self._samples):,} subjects at once, in "
            f"{self._keys.chains} chains, until the share lost has an ESS of {self._keys.ess}."
        )

    @cached_property
    def _keys(self) -> CollapseSampling:
        assert self.section.sampling
        return self.section.sampling

    @cached_property
    def _samples(self) -> dict[str, Sample]:
        return self.datasets.samples

    @cached_property
    def _untimed_targets(self) -> dict[str, Target]:
        """With any `t_half`, which serves to find mistakes and to forecast."""
        return self._targets(1)

    def _targets(self, t_half: Any) -> dict[str, Target]:
        """Each reports the share lost at the levels of `by`, whatever else `a` depends on."""
        models = {each.name: timed(each, t_half) for each in self.variants.each}
        section = HierarchicalSection(**attrs.asdict(self._keys, recurse=False))
        with located("sampling"):
            targets = targets_of(models, self.datasets.trials, self._samples, section)
        by = list(self.variants.by)
        return {
            name: attrs.evolve(each, design=attrs.evolve(each.design, bound_columns=by))
            for name, each in targets.items()
        }

    def _subject_fits(
        self,
        posteriors: Mapping[str, Posterior],
        loos: Mapping[str, Loo],
        t_half: Any,
        runner: Runner,
    ) -> dict[str, SubjectFits]:
        values = zip(*map(subject_values, posteriors.values()), strict=True)
        mismatches = -2 * np.column_stack([each.elpd for each in loos.values()])
        cohort = next(iter(posteriors.values())).target.cohort
        datasets = (cohort.spanning(as_one([sample])) for sample in self._samples.values())
        jobs = [
            Job(subject_at, self.variants, t_half, *own, label=_LABEL)
            for own in zip(datasets, values, mismatches, strict=True)
        ]
        return dict(zip(self._samples, results_of(runner, jobs, "Testing the fits"), strict=True))

    def _evidence(
        self, posteriors: Mapping[str, Posterior], fits: Mapping[str, SubjectFits]
    ) -> Iterator[Sampled]:
        draws = min(_DRAWS, *(x.draws.population[..., 0].size for x in posteriors.values()))
        traces = [population_traces(each, draws) for each in posteriors.values()]
        ess = np.array([each.diagnosis.ess.min() for each in posteriors.values()])
        for group, members in self._by_group(fits):
            levels = traces[0][group]
            own = {x: Trace.stacked([each[group][x] for each in traces]) for x in levels}
            yield Sampled("all", group, members, own, ess)
