"""The `hierarchical` section, and `ddmlab.hierarchical`."""

from collections.abc import Collection, Mapping
from concurrent.futures import Executor
from typing import Any

import attrs

from ddmlab.analyses.fit.population import FEWEST_SUBJECTS
from ddmlab.analyses.fit.written import read_contrasts
from ddmlab.analyses.hierarchical.draws import kept_in_folder
from ddmlab.analyses.hierarchical.plan import HierarchicalPlan
from ddmlab.analyses.hierarchical.regression import Regressor, read_predictors
from ddmlab.analyses.hierarchical.settings import HierarchicalSection
from ddmlab.analyses.hierarchical.tables import TABLES
from ddmlab.analyses.hierarchical.target import Target, target_of
from ddmlab.analyses.protocol import Analysis, Need, Setup
from ddmlab.analyses.running import Models, by_name, run_call
from ddmlab.data import Trials
from ddmlab.data.sample import Sample
from ddmlab.errors import UserError, located, suggestion
from ddmlab.fitting.datasets import as_trials, prepare
from ddmlab.fitting.settings import FitSettings
from ddmlab.language.structuring import structure
from ddmlab.model.spec.model import Model
from ddmlab.model.spec.selection import choose_models
from ddmlab.report.words import count
from ddmlab.results.results import Results


def _plan(section: HierarchicalSection, setup: Setup) -> HierarchicalPlan:
    with located("hierarchical"):
        models = _models(section, setup)
        trials = setup.need_trials()
    datasets = prepare(models, trials, FitSettings("likelihood"), has_prior=True)
    setup.use(datasets)
    setup.widen(models, datasets.time_scales)
    samples = datasets.samples
    section = attrs.evolve(section, models=tuple(models))
    with located("hierarchical"):
        check_population(samples, otherwise="use `fit`")
        widened = {name: setup.models[name] for name in models}
        targets = targets_of(widened, datasets.trials, samples, section)
    return HierarchicalPlan(section, targets, list(samples), setup)


def _models(section: HierarchicalSection, setup: Setup) -> dict[str, Model]:
    with located("models"):
        models = choose_models(setup.models, section.models, lambda model: model.free)
    for name in (name for name, model in models.items() if not model.free):
        raise UserError(f"`{name}` has no free parameter. Remove it from this list.", ("models",))
    if not models:
        raise UserError("This needs a model to fit. Make its `a`, `v` and `ter` free.")
    return models


def check_population(subjects: Collection[str], otherwise: str) -> None:
    if len(subjects) < FEWEST_SUBJECTS:
        raise UserError(
            f"A population needs at least {FEWEST_SUBJECTS} subjects, and these data have "
            f"{count(len(subjects), 'subject')}. Name their column with `subject` under `data`, or "
            f"{otherwise}."
        )


def targets_of(
    models: Mapping[str, Model],
    trials: Trials,
    samples: Mapping[str, Sample],
    section: HierarchicalSection,
) -> dict[str, Target]:
    """A key of the section holds for each of the models that has its parameter."""
    free = dict.fromkeys(name for model in models.values() for name in model.free)
    for index, name in enumerate(section.shared):
        _check_free(name, free, "shared", index)
    predictors = _predictors(section, trials, samples, free)
    targets = {
        name: target_of(name, model, list(samples.values()), section, predictors)
        for name, model in models.items()
    }
    labels = (x.label for each in targets.values() for x in each.cohort.coordinates.each)
    free |= dict.fromkeys(labels)
    for key in section.priors:
        _check_free(key, free, "priors", key)
    possible = {name: each.possible() for name, each in targets.items() if section.contrasts}
    written = read_contrasts(section.contrasts, possible)
    return {
        name: attrs.evolve(each, contrasts=tuple(x for x in written if x.model == name))
        for name, each in targets.items()
    }


def _predictors(
    section: HierarchicalSection,
    trials: Trials,
    samples: Mapping[str, Sample],
    free: Collection[str],
) -> dict[str, list[Regressor]]:
    predictors: dict[str, list[Regressor]] = {}
    for name, columns in section.predictors.items():
        _check_free(name, free, "predictors", name)
        with located("predictors", name):
            if name in section.shared:
                raise UserError(f"`{name}` is shared, so it cannot differ with a predictor too.")
            predictors[name] = read_predictors(trials, samples, columns)
    return predictors


def _check_free(name: str, free: Collection[str], *at: str | int) -> None:
    if name not in free:
        raise UserError(f"No model here has a free `{name}`. {suggestion(name, free)}", at)


HIERARCHICAL = Analysis(
    "hierarchical",
    HierarchicalSection,
    TABLES,
    _plan,
    "ddmlab.analyses.hierarchical.report:HierarchicalChapter",
    needs=Need.TRIALS,
    kept_in_folder=kept_in_folder,
)


def hierarchical(
    models: Models,
    data: Any,
    *,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    **keys: Any,
) -> Results:
    """Fit one model, or several by name, to all subjects at once, as members of a population.

    `data` is as for `fit`. The other keywords are the keys of a study's `hierarchical` section.
    """
    named = by_name(models)
    section = structure(HierarchicalSection, keys | {"models": list(named)})
    setup = Setup([HIERARCHICAL], {"hierarchical": section}, named, as_trials(data), seed=seed)
    return run_call(setup, jobs, executor)
