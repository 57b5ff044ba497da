"""Running the analysis: each model's posterior, and then all that is made from it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import attrs

from ddmlab.analyses.hierarchical import tables
from ddmlab.analyses.hierarchical.draws import as_tree, file_of, sampled_model
from ddmlab.analyses.hierarchical.forecast import seconds_to_sample
from ddmlab.analyses.hierarchical.loo import loo_of
from ddmlab.analyses.hierarchical.posterior import Posterior
from ddmlab.analyses.hierarchical.predictions import prediction_rows
from ddmlab.analyses.hierarchical.sampling import JobFailed, Sampler
from ddmlab.analyses.hierarchical.settings import HierarchicalSection
from ddmlab.analyses.hierarchical.target import Target
from ddmlab.analyses.protocol import Plan, Setup
from ddmlab.jobs import Runner
from ddmlab.report.words import count, first_few, only_if
from ddmlab.results.columns import stack
from ddmlab.results.tables import Table, TablePart


@attrs.define(eq=False)
class HierarchicalPlan(Plan):
    section: HierarchicalSection
    targets: dict[str, Target]
    subjects: list[str]
    setup: Setup
    posteriors: dict[str, Posterior] = attrs.Factory(dict)

    def run(self, runner: Runner) -> Iterator[tuple[Table, TablePart]]:
        for name, target in self.targets.items():
            with suppress(JobFailed):
                posterior = Sampler(name, target, self.section, self.setup.seed, runner).posterior()
                self.posteriors[name] = posterior
                self.setup.solvers[name] |= posterior.solvers
                yield from self._tables(name, posterior, runner)
        converged = {
            name: each for name, each in self.posteriors.items() if each.diagnosis.has_converged
        }
        if len(converged) > 1:
            with suppress(JobFailed):
                loos = {name: loo_of(name, each, runner) for name, each in converged.items()}
                yield tables.LOO, stack(tables.loo_rows(loos))

    def count_fits(self) -> int:
        return len(self.targets)

    def forecast(self) -> float:
        return sum(seconds_to_sample(each, self.section) for each in self.targets.values())

    def outline(self) -> Iterator[str]:
        section = self.section
        yield (
            f"Hierarchical: {count(len(self.subjects), 'subject')}, in {section.chains} chains, "
            f"until every ESS is {section.ess}"
        )
        for name, target in self.targets.items():
            each, own = target.cohort.coordinates.each, target.cohort.coordinates.own
            shared = only_if(own < len(each), f"; shared: {first_few(x.label for x in each[own:])}")
            labels = first_few((x.label for x in each[:own]), 40)
            yield f"  {name}: for each subject: {labels}{shared}"

    def files(self) -> dict[str, Callable[[Path], None]]:
        return {file_of(name): partial(self._save, name) for name in self.targets}

    def kept(self) -> dict[str, Any]:
        return {"draws": self.draws}

    def draws(self, model: str | None = None) -> Any:
        """A model's draws, as an xarray DataTree."""
        return as_tree(self.posteriors[sampled_model(model, self.posteriors)], self.subjects)

    def _save(self, model: str, path: Path) -> None:
        if model in self.posteriors:
            self.draws(model).to_netcdf(path, engine="h5netcdf")

    def _tables(
        self, name: str, posterior: Posterior, runner: Runner
    ) -> Iterator[tuple[Table, TablePart]]:
        of_population = stack([tables.population_rows(name, posterior)])
        of_subjects = stack([tables.subject_rows(name, posterior, self.subjects)])
        yield tables.POSTERIOR, of_population.dropna(subset="estimate")
        yield tables.SUBJECTS, of_subjects.dropna(subset="estimate")
        yield tables.SAMPLING, stack([tables.sampling_row(name, posterior, self.subjects)])
        yield tables.PRIORS, stack(tables.prior_rows(name, posterior.target))
        yield tables.DRAWS, partial(_stacked, tables.draw_rows, name, posterior)
        if posterior.times.of_subjects.size:
            yield tables.BOUNDS, partial(_stacked, tables.bound_rows, name, posterior)
        yield tables.PREDICTIONS, stack([prediction_rows(name, posterior, self.setup.seed, runner)])


def _stacked(rows: Callable[..., Any], name: str, posterior: Posterior) -> Any:
    return stack(rows(name, posterior))
