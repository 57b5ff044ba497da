"""The bootstrap replicates of each fit, as jobs."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import attrs
import numpy as np

from ddmlab.fitting.estimates import Fitter
from ddmlab.fitting.fit import Fit, fit_each
from ddmlab.fitting.intervals import Bootstrap
from ddmlab.fitting.misfit import chi_square
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.replicates import Experiment, Known, Replicate
from ddmlab.fitting.search.nesting import flattened
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import Failure, Job, Runner, seeded
from ddmlab.model.spec.model import Model

_REJECTING_GAIN = 3.84  # the 95th percentile of χ² with one degree of freedom


def bootstrap_all(fits: Sequence[Fit], runner: Runner, seed: int) -> list[Fit]:
    """The fits with their replicates."""
    sources = {fit: _source(fit, runner) for fit in fits}
    may_be_fixed = _may_be_fixed(fits, runner)
    jobs = (job for fit in fits for job in _jobs(fit, sources[fit], seed))
    outcomes = runner.map(jobs, sum(fit.settings.intervals for fit in fits), "Bootstrapping")
    results = []
    for fit in fits:
        own = islice(outcomes, fit.settings.intervals)
        finished = [outcome for outcome in own if not isinstance(outcome, Failure)]
        results.append(attrs.evolve(fit, bootstrap=_gathered(fit, finished, fit in may_be_fixed)))
    next(outcomes, None)  # which ends the progress bar
    return results


def _may_be_fixed(fits: Sequence[Fit], runner: Runner) -> set[Fit]:
    """The fits whose moving bounds gain too little over fixed ones to reject them.

    Replicates of a chance collapse all collapse too, so they cannot tell this themselves.
    """
    moving = {fit: flat for fit in fits if (flat := flattened(fit.model))}
    tasks = [attrs.evolve(fit, model=flat, others=()) for fit, flat in moving.items()]
    return {
        fit
        for fit, fixed in zip(moving, fit_each(tasks, runner, "Fitting fixed bounds"), strict=True)
        if isinstance(fixed, Fit)
        and (fixed.value - fit.value) * len(fit.dataset.samples) < _REJECTING_GAIN
    }


def _source(fit: Fit, runner: Runner) -> Known:
    """The estimates to simulate from. Each subject of an average has their own.

    Averaging subjects who differ bends the quantiles a little, which must not pass for misfit.
    """
    if not _resampled_subjects(fit):
        return Known(fit.model, (fit.free,))
    members = (Dataset.of([x], fit.settings.binning, averaged=True) for x in fit.dataset.samples)
    own = fit_each([attrs.evolve(fit, dataset=x) for x in members], runner, "Fitting each subject")
    return Known(fit.model, tuple(fit.free | (x.free if isinstance(x, Fit) else {}) for x in own))


def _jobs(fit: Fit, source: Known, seed: int) -> Iterator[Job]:
    experiment = Experiment.like(fit.dataset)
    subjects = fit.dataset if _resampled_subjects(fit) else None
    for replicate in range(fit.settings.intervals):
        yield Job(
            _replicate,
            *(source, experiment, subjects, fit.others, fit.settings),
            (seed, "intervals", fit.name, fit.subject, replicate),
            label=f"Replicate {replicate + 1} of {fit.name}, subject {fit.subject}",
        )


def _replicate(
    source: Known,
    experiment: Experiment,
    subjects: Dataset | None,
    others: tuple[Model, ...],
    settings: FitSettings,
    key: tuple[Any, ...],
) -> tuple[np.ndarray, float]:
    """One replicate's estimates, and the misfit of the model to data simulated from it.

    An average's estimates depend on who took part, so they come from resampling its `subjects`.
    They are NaN at any level that none of those drawn has.
    """
    rng = seeded(*key)
    simulated = Replicate.simulated(source, experiment, settings, rng)
    (fit,) = simulated.refit({"": source.model}, others)
    if subjects is None:
        return fit.estimate.free, chi_square(fit).value
    # In order, so that a draw of everybody ties with the estimate exactly, whatever the rounding.
    drawn = np.sort(rng.integers(len(subjects.samples), size=len(subjects.samples)))
    dataset = Dataset.of([subjects.samples[i] for i in drawn], settings.binning, averaged=True)
    estimate = Fitter(dataset, settings).fit(source.model, others)
    free = attrs.evolve(fit, dataset=dataset, estimate=estimate).free
    return np.array([free.get(label, np.nan) for label in source.free[0]]), chi_square(fit).value


def _gathered(
    fit: Fit, finished: Sequence[tuple[np.ndarray, float]], may_be_fixed: bool
) -> Bootstrap | None:
    complete = [free for free, _ in finished if not np.isnan(free).any()]
    if len(complete) < fit.settings.intervals / 2:
        return None
    observed = chi_square(fit).value
    as_bad = sum(misfit >= observed for _, misfit in finished)
    p_misfit = (as_bad + 1) / (len(finished) + 1)
    return Bootstrap(np.array(complete), p_misfit, _resampled_subjects(fit), may_be_fixed)


def _resampled_subjects(fit: Fit) -> int:
    return count if (count := len(fit.dataset.samples)) > 1 else 0
