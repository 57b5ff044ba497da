"""Fitting models to each subject's trials."""

import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

from ddmlab.analyses.fit.bootstrap import bootstrap_all
from ddmlab.analyses.fit.tables import FitResult
from ddmlab.data import Trials, read_trials
from ddmlab.errors import UserError
from ddmlab.fitting.datasets import Datasets, prepare
from ddmlab.fitting.estimates import Estimate, Fitter
from ddmlab.fitting.fitted import Fitted
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.search.nesting import contains
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import Failure, Job, Runner
from ddmlab.language.labels import fold
from ddmlab.language.structuring import structure
from ddmlab.model.spec.model import Model

Models = Model | Sequence[Model] | Mapping[str, Model]


def fit(
    models: Models,
    data: Any,
    objective: str = "g2",
    *,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    **keys: Any,
) -> FitResult:
    """Fit one model, or several by name, to each subject of `data`.

    `data` comes from `read_trials`, or is anything that it reads with its defaults, in which case
    a column `subject` tells the subjects apart. The other keywords are the keys of a study's `fit`
    section.
    """
    named, settings = by_name(models), structure(FitSettings, {"objective": objective, **keys})
    datasets = prepare(named, as_trials(data), settings)
    with Runner(jobs, executor=executor) as runner:
        result = fit_all(named, datasets, settings, runner, seed)
    if not result.fitted:
        raise UserError(result.failures[0].message)
    for subject, why in result.skipped.items():
        warnings.warn(f"Subject {subject} is not fitted: it {why}.", stacklevel=2)
    for failure in result.failures:
        warnings.warn(f"{failure.label} failed: {failure.message}", stacklevel=2)
    return result


def fit_all(
    models: Mapping[str, Model],
    datasets: Datasets,
    settings: FitSettings,
    runner: Runner,
    seed: int,
) -> FitResult:
    pairs = [(name, subject) for name in models for subject in datasets.by_subject]
    nested = {
        name: tuple(other for other in models.values() if contains(model, other))
        for name, model in models.items()
    }
    jobs = (
        Job(
            _fit_one,
            models[name],
            nested[name],
            datasets.by_subject[subject],
            settings,
            label=f"The fit of {name} to subject {subject}",
        )
        for name, subject in pairs
    )
    fitted, failures = [], []
    for (name, subject), outcome in zip(
        pairs, runner.map(jobs, len(pairs), "Fitting"), strict=True
    ):
        if isinstance(outcome, Failure):
            failures.append(outcome)
        else:
            dataset = datasets.by_subject[subject]
            fitted.append(Fitted(name, subject, models[name], dataset, settings, outcome))
    if settings.intervals:
        fitted, failed = bootstrap_all(fitted, nested, runner, seed)
        failures += failed
    return FitResult(fitted, datasets.trials, datasets.skipped, failures)


def _fit_one(
    model: Model, nested: tuple[Model, ...], dataset: Dataset, settings: FitSettings
) -> Estimate:
    return Fitter(dataset, settings).fit(model, nested)


def as_trials(data: Any) -> Trials:
    """Data that come bare are split by their column `subject`, as simulated trials have one."""
    if isinstance(data, Trials):
        return data
    trials = read_trials(data)
    if "subject" in map(fold, trials.columns) and len(trials.levels("subject")) > 1:
        return read_trials(data, subject="subject")
    return trials


def by_name(models: Models) -> dict[str, Model]:
    if isinstance(models, Mapping):
        return dict(models)
    listed = [models] if isinstance(models, Model) else list(models)
    named = {model.name: model for model in listed}
    if len(named) < len(listed):
        raise UserError("Two models have one name. Give each a `name`, or pass them in a dict.")
    return named
