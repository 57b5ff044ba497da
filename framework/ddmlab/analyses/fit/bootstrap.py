"""The bootstrap replicates of each fit, as jobs."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import attrs
import numpy as np

from ddmlab.data.sample import Sample
from ddmlab.fitting.estimates import Estimate, Fitter, flattened
from ddmlab.fitting.fitted import Fitted, labelled
from ddmlab.fitting.intervals import Bootstrap
from ddmlab.fitting.objectives import Binned, Dataset
from ddmlab.fitting.replicates import Experiment, Known, simulate_dataset
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import Failure, Job, Runner, seeded
from ddmlab.model.engine.layout import Layout
from ddmlab.model.spec.model import Model

_REJECTING_GAIN = 3.84  # the 95th percentile of χ² with one degree of freedom


def bootstrap_all(
    fitted: Sequence[Fitted], nested: Mapping[str, tuple[Model, ...]], runner: Runner, seed: int
) -> tuple[list[Fitted], list[Failure]]:
    """The fits with their replicates, and a failure for each that lost any. `nested` is by name."""
    sources = {each: _source(each, nested[each.name], runner) for each in fitted}
    may_be_fixed = _may_be_fixed(fitted, runner)
    jobs = (job for each in fitted for job in _jobs(each, sources[each], nested[each.name], seed))
    outcomes = runner.map(jobs, sum(each.settings.intervals for each in fitted), "Bootstrapping")
    results, failures = [], []
    for each in fitted:
        own = list(islice(outcomes, each.settings.intervals))
        finished = [outcome for outcome in own if not isinstance(outcome, Failure)]
        results.append(
            attrs.evolve(each, bootstrap=_gathered(each, finished, each in may_be_fixed))
        )
        if failed := [outcome for outcome in own if isinstance(outcome, Failure)]:
            label = f"{len(failed)} of {len(own)} replicates of {each.name}, subject {each.subject}"
            failures.append(Failure(label, failed[0].message))
    next(outcomes, None)  # which ends the progress bar
    return results, failures


def _may_be_fixed(fitted: Sequence[Fitted], runner: Runner) -> set[Fitted]:
    """The fits whose moving bounds gain too little over fixed ones to reject them.

    Replicates of a chance collapse all collapse too, so they cannot tell this themselves.
    """
    moving = {each: flat for each in fitted if (flat := flattened(each.model))}
    jobs = (
        Job(_best_value, flat, each.dataset, each.settings, label=f"{each.name} with fixed bounds")
        for each, flat in moving.items()
    )
    values = runner.map(jobs, len(moving), "Fitting fixed bounds")
    return {
        each
        for each, value in zip(moving, values, strict=True)
        if not isinstance(value, Failure)
        and (value - each.value) * len(each.dataset.samples) < _REJECTING_GAIN
    }


def _best_value(model: Model, dataset: Dataset, settings: FitSettings) -> float:
    return Fitter(dataset, settings).fit(model).value


def _source(fitted: Fitted, nested: tuple[Model, ...], runner: Runner) -> Known:
    """The estimates to simulate from. Each subject of an average has their own.

    Averaging subjects who differ bends the quantiles a little, which must not pass for misfit.
    """
    if not _resampled_subjects(fitted):
        return Known(fitted.model, (fitted.free,))
    model, settings, samples = fitted.model, fitted.settings, fitted.dataset.samples
    label = f"The fit of {fitted.name} to one subject of {fitted.subject}"
    jobs = (Job(_fit_samples, model, nested, [each], settings, label=label) for each in samples)
    outcomes = runner.map(jobs, len(samples), "Fitting each subject")
    own: list[dict] = [{} if isinstance(outcome, Failure) else outcome for outcome in outcomes]
    return Known(model, tuple(fitted.free | each for each in own))


def _fit_samples(
    model: Model, nested: tuple[Model, ...], samples: list[Sample], settings: FitSettings
) -> dict[str, float]:
    """The estimates for the average of these subjects, by label."""
    dataset = Dataset.of(samples, settings.binning, averaged=True)
    estimate = Fitter(dataset, settings).fit(model, nested)
    return labelled(Layout(model, dataset.bins.conditions), estimate)


def _jobs(fitted: Fitted, source: Known, nested: tuple[Model, ...], seed: int) -> Iterator[Job]:
    experiment = Experiment.like(fitted.dataset)
    subjects = fitted.dataset if _resampled_subjects(fitted) else None
    for replicate in range(fitted.settings.intervals):
        yield Job(
            _replicate,
            *(source, experiment, subjects, nested, fitted.settings),
            (seed, "intervals", fitted.name, fitted.subject, replicate),
            label=f"Replicate {replicate + 1} of {fitted.name}, subject {fitted.subject}",
        )


def _replicate(
    source: Known,
    experiment: Experiment,
    subjects: Dataset | None,
    nested: tuple[Model, ...],
    settings: FitSettings,
    key: tuple[Any, ...],
) -> tuple[np.ndarray, float]:
    """One replicate's estimates, and the misfit of the model to data simulated from it.

    An average's estimates depend on who took part, so they come from resampling its `subjects`.
    They are NaN at any level that none of those drawn has.
    """
    model, rng = source.model, seeded(*key)
    dataset = simulate_dataset(source, experiment, settings, rng)[0]
    estimate = Fitter(dataset, settings).fit(model, nested)
    misfit = _misfit(model, dataset, settings, estimate)
    if subjects is None:
        return estimate.free, misfit
    drawn = rng.integers(len(subjects.samples), size=len(subjects.samples))
    free = _fit_samples(model, nested, [subjects.samples[i] for i in drawn], settings)
    return np.array([free.get(label, np.nan) for label in source.free[0]]), misfit


def _misfit(model: Model, dataset: Dataset, settings: FitSettings, estimate: Estimate) -> float:
    """G² or χ². A likelihood says nothing of misfit, so its estimates are judged by G²."""
    if settings.objective != "likelihood":
        return estimate.value
    g2 = Binned(model, dataset, pearson=False)
    return float(g2(g2.layout.values(estimate.free[None]))[0])


def _gathered(
    fitted: Fitted, finished: Sequence[tuple[np.ndarray, float]], may_be_fixed: bool
) -> Bootstrap | None:
    complete = [free for free, _ in finished if not np.isnan(free).any()]
    if len(complete) < fitted.settings.intervals / 2:
        return None
    observed = _misfit(fitted.model, fitted.dataset, fitted.settings, fitted.estimate)
    as_bad = sum(misfit >= observed for _, misfit in finished)
    p_misfit = (as_bad + 1) / (len(finished) + 1)
    return Bootstrap(np.array(complete), p_misfit, _resampled_subjects(fitted), may_be_fixed)


def _resampled_subjects(fitted: Fitted) -> int:
    return count if (count := len(fitted.dataset.samples)) > 1 else 0
