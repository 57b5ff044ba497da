"""The `fit` section, and `ddmlab.fit`."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import cached_property, partial
from typing import Any

import attrs
import numpy as np

from ddmlab.analyses.fit.bootstrap import bootstrap_all
from ddmlab.analyses.fit.pooled import POOLED_TABLES, Pooling
from ddmlab.analyses.fit.ranking import MODELS, ranked_models
from ddmlab.analyses.fit.settings import FitSection, models_to_fit
from ddmlab.analyses.fit.tables import TABLES, FitTables
from ddmlab.analyses.protocol import Analysis, Plan, Setup
from ddmlab.analyses.running import Models, by_name, run_call
from ddmlab.fitting.datasets import Datasets, as_trials, prepare
from ddmlab.fitting.fit import Fit, FitTask, fit_each
from ddmlab.fitting.forecast import seconds_to_fit, typical
from ddmlab.fitting.levels import MOST_VALUES
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.search.nesting import nested_in
from ddmlab.jobs import Runner
from ddmlab.language.labels import is_numeric
from ddmlab.language.structuring import structure
from ddmlab.model.engine.layout import Layout, Slot
from ddmlab.model.spec.model import Model
from ddmlab.report.order import level_order
from ddmlab.report.words import count, first_few, only_if
from ddmlab.results.fitted import record_of
from ddmlab.results.results import Results
from ddmlab.results.tables import Table, TablePart


@attrs.define(eq=False)
class FitPlan(Plan):
    section: FitSection
    datasets: Datasets
    pooling: Pooling
    setup: Setup
    tables: FitTables = attrs.Factory(lambda: FitTables([]))
    _parts: list[tuple[Table, TablePart]] = attrs.Factory(list)

    @property
    def models(self) -> dict[str, Model]:
        """With the ranges that the filled-in study shows, which a later plan may have widened."""
        return {name: self.setup.models[name] for name in self.section.models or ()}

    @property
    def fits(self) -> list[Fit]:
        """Those that have been made, by model and then by subject."""
        return self.tables.fitted

    def run(self, runner: Runner) -> Iterator[tuple[Table, TablePart]]:
        if not self.fits:  # or else a comparison carries on from them
            fits = self._fit(runner, list(self.models), self.datasets.by_subject, is_refit=False)
            self.tables = FitTables(fits)
            for each in fits:
                self.setup.solvers[each.name] |= each.estimate.solvers
            pooled = self.pooling.parts(self.tables, partial(self._fit, runner))
            self._parts = self.tables.parts() + pooled if fits else []
        return iter(self._parts)

    def count_fits(self) -> int:
        own = len(self.models) * len(self.datasets.by_subject) * (1 + self.section.intervals)
        return own + self.pooling.count_fits(len(self.models))

    def forecast(self) -> float:
        return self.count_fits() * sum(self.seconds_each.values()) / len(self.models)

    @cached_property
    def seconds_each(self) -> dict[str, float]:
        """For one fit of each model."""
        dataset, settings = typical(self.datasets.by_subject.values()), self.section.settings
        return {name: seconds_to_fit(x, dataset, settings) for name, x in self.models.items()}

    def outline(self) -> Iterator[str]:
        datasets, conditions = self.datasets.by_subject, self.datasets.conditions
        yield f"Conditions: {len(conditions):,}"
        for name, levels in conditions.columns.items():
            yield f"  {name}: {_levels_in_brief(levels)}"
        yield f"Fit: {count(len(datasets), 'data set')}, by {self.section.objective}"
        for name, model in self.models.items():
            yield parameter_line(name, Layout(model, conditions).free)

    def kept(self) -> dict[str, Any]:
        return {"fitted": self.fits, "trials": self.datasets.trials}

    def _fit(
        self,
        runner: Runner,
        names: Sequence[str],
        datasets: Mapping[str, Dataset],
        is_refit: bool = True,
    ) -> list[Fit]:
        if not datasets:
            return []
        settings = self.section.settings
        tasks: list[FitTask] = []
        for name in names:
            model = self.models[name]
            nested = nested_in(model, self.models.values())
            tasks += (FitTask(name, x, model, own, settings, nested) for x, own in datasets.items())
        title = "Fitting matched trials" if is_refit else "Fitting"
        fits = [each for each in fit_each(tasks, runner, title) if isinstance(each, Fit)]
        # Differences take their errors from the spread of subjects, which an average lacks.
        if settings.intervals and (settings.level == "average" or not is_refit):
            return bootstrap_all(fits, runner, self.setup.seed)
        return fits


def _levels_in_brief(column: np.ndarray) -> str:
    levels = sorted(set(column.tolist()), key=level_order)
    if len(levels) > MOST_VALUES and is_numeric(column):
        return f"{len(levels):,} values from {levels[0]:g} to {levels[-1]:g}"
    return first_few(map(str, levels))


def parameter_line(model: str, free: list[Slot]) -> str:
    labels = first_few((slot.label for slot in free), 40)
    return f"  {model}: {count(len(free), 'free parameter')}" + only_if(free, f" ({labels})")


def _plan(section: FitSection | None, setup: Setup) -> FitPlan | None:
    if not (models := models_to_fit(setup)) or setup.trials is None:
        return None
    section = attrs.evolve(section or FitSection(), models=tuple(models))
    datasets = prepare(models, setup.trials, section.settings)
    setup.use(datasets)
    setup.widen(models, datasets.time_scales)
    setup.data_sets = {name: record_of(each) for name, each in datasets.by_subject.items()}
    pooling = Pooling.of(models, datasets.by_subject, section, setup.seed)
    return FitPlan(section, datasets, pooling, setup)


def _ranking(plans: Mapping[str, Any]) -> Iterator[tuple[Table, TablePart]]:
    if fitted := {scenario: plan.tables for scenario, plan in plans.items() if plan.fits}:
        yield MODELS, partial(ranked_models, fitted)


FIT = Analysis(
    "fit",
    FitSection,
    (*TABLES, *POOLED_TABLES, MODELS),
    _plan,
    "ddmlab.analyses.fit.report:FitChapter",
    may_run_unasked=True,
    across_scenarios=_ranking,
)


def fit(
    models: Models,
    data: Any,
    objective: str = "g2",
    *,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    **keys: Any,
) -> Results:
    """Fit one model, or several by name, to each subject of `data`.

    `data` comes from `read_trials`, or is anything that it reads with its defaults, in which case
    a column `subject` tells the subjects apart. The other keywords are the keys of a study's `fit`
    section.
    """
    return run_call(setup_of_fit(models, data, seed, objective=objective, **keys), jobs, executor)


def setup_of_fit(models: Models, data: Any, seed: int, **keys: Any) -> Setup:
    named = by_name(models)
    section = structure(FitSection, keys | {"models": list(named)})
    return Setup([FIT], {"fit": section}, named, as_trials(data), seed=seed)
