"""The jobs: what the variants make of one subject, or of one bootstrap replicate of them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import attrs
import numpy as np

from ddmlab.analyses.collapse.variants import HALF_TIME, Variant, Variants
from ddmlab.data.sample import Sample
from ddmlab.errors import UserError
from ddmlab.fitting.curves import decision_times, heights_at
from ddmlab.fitting.estimates import Estimate, Fitter
from ddmlab.fitting.fit import Fit, FitTask
from ddmlab.fitting.forecast import seconds_to_fit
from ddmlab.fitting.levels import levels_in
from ddmlab.fitting.misfit import chi_square
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.remembering import laid_out
from ddmlab.fitting.replicates import Experiment, Known, Replicate
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import seeded
from ddmlab.model.spec.model import Model

POINTS = 9  # at which a bound is traced
_BY_LIKELIHOOD = FitSettings("likelihood")


@attrs.frozen(eq=False)
class Trace:
    """Bounds at one level, from when 10% of decisions have ended to when 90% have.

    The last axis is time, and the one before it is the variant.
    """

    times: np.ndarray
    heights: np.ndarray
    """As shares of the first."""

    @property
    def share_lost(self) -> np.ndarray:
        return 1 - self.heights[..., -1]

    @classmethod
    def stacked(cls, traces: Sequence["Trace"]) -> "Trace":
        return cls(np.array([x.times for x in traces]), np.array([x.heights for x in traces]))


@attrs.frozen(eq=False)
class SubjectFits:
    """What the variants make of one subject. Arrays and lists have an entry for each variant."""

    traces: dict[str, Trace]
    """By level."""
    value: np.ndarray
    n_parameters: np.ndarray
    p_misfit: np.ndarray
    t_half: Any
    """As a study would write it."""
    free: list[dict[str, float]]
    solvers: frozenset[str]

    @property
    def score(self) -> np.ndarray:
        """The misfit, plus the 1 that each parameter is expected to take from it by chance."""
        return self.value + self.n_parameters


def fit_subject(variants: Variants, sample: Sample, settings: FitSettings) -> SubjectFits:
    fitter = Fitter(_dataset(sample, settings), settings)
    as_fit = partial(_as_fit, fitter.dataset, settings)
    fixed = as_fit(variants.fixed, fitter.fit(variants.fixed))
    _check_determined(fixed, len(levels_in(fixed.layout.conditions, variants.by)))
    t_half = _half_time(fixed, variants.by)
    fits: list[Fit] = []
    for variant in variants.each:
        model = timed(variant, t_half)
        if variant.is_built_in:  # it is so near these that it needs no other start
            near = [(each.layout, each.values) for each in (*fits[:1], fixed)]
            fits.append(as_fit(model, fitter.fit_near(model, near)))
        else:
            fits.append(as_fit(model, fitter.fit(model)))
    return _described(fits, variants.by, t_half)


def common_half_time(variants: Variants, everybody: Dataset) -> Any:
    """One `t_half` for all subjects, from a fit to their trials together."""
    estimate = Fitter(everybody, _BY_LIKELIHOOD).fit(variants.fixed)
    return _half_time(_as_fit(everybody, _BY_LIKELIHOOD, variants.fixed, estimate), variants.by)


def subject_at(
    variants: Variants,
    t_half: Any,
    dataset: Dataset,
    free: Sequence[Mapping[str, float]],
    mismatches: np.ndarray,
) -> SubjectFits:
    """A subject whose values under each variant, and how badly they predict, are already known."""
    fits = []
    for variant, own, mismatch in zip(variants.each, free, mismatches, strict=True):
        model = timed(variant, t_half)
        values = np.array([own[x.label] for x in laid_out(model, dataset.bins.conditions).free])
        estimate = Estimate(values, np.zeros(len(values), bool), mismatch, True, frozenset())
        fits.append(_as_fit(dataset, _BY_LIKELIHOOD, model, estimate))
    return _described(fits, variants.by, t_half)


def seconds_for_subject(variants: Variants, sample: Sample, settings: FitSettings) -> float:
    """A forecast for `fit_subject`."""
    dataset = _dataset(sample, settings)
    return seconds_to_fit(variants.fixed, dataset, settings) + sum(
        seconds_to_fit(each.model, dataset, settings, from_nearby=each.is_built_in)
        for each in variants.each
    )


def refit_replicate(
    variants: Variants, own: SubjectFits, sample: Sample, settings: FitSettings, key: tuple
) -> dict[str, Trace]:
    """Each variant refitted to trials that are simulated from its own fit to the subject."""
    experiment, rng, fits = Experiment.like(_dataset(sample, settings)), seeded(*key), []
    for variant, free in zip(variants.each, own.free, strict=True):
        model = timed(variant, own.t_half)
        replicate = Replicate.simulated(Known(model, (free,)), experiment, settings, rng)
        fits += replicate.refit({variant.name: model}, (), from_truth=True)
    return traced(fits, variants.by)


def traced(fits: Sequence[Fit], by: Sequence[str]) -> dict[str, Trace]:
    """The bounds of these fits to one data set, at each level."""
    return {
        level: Trace.stacked([_trace(fit, members) for fit in fits])
        for level, members in levels_in(fits[0].layout.conditions, by).items()
    }


def _as_fit(dataset: Dataset, settings: FitSettings, model: Model, estimate: Estimate) -> Fit:
    return FitTask("", "", model, dataset, settings, ()).solved(estimate)


def _described(fits: Sequence[Fit], by: Sequence[str], t_half: Any) -> SubjectFits:
    return SubjectFits(
        traced(fits, by),
        np.array([fit.value for fit in fits]),
        np.array([fit.n_parameters for fit in fits]),
        np.array([chi_square(fit).p for fit in fits]),
        t_half,
        [fit.free for fit in fits],
        frozenset().union(*(fit.estimate.solvers for fit in fits)),
    )


def _trace(fit: Fit, members: np.ndarray) -> Trace:
    t10, _, t90 = decision_times(fit, members)
    times = np.linspace(t10, t90, POINTS)
    heights = heights_at(fit, members, times)
    return Trace(times, heights / heights[0])


def _dataset(sample: Sample, settings: FitSettings) -> Dataset:
    """Cut as for an average, since pooling keeps the small bias of the usual rule for quantiles."""
    return Dataset.of([sample], settings.binning, averaged=True)


def _half_time(fixed: Fit, by: Sequence[str]) -> Any:
    times = {
        level: HALF_TIME * decision_times(fixed, members)[1]
        for level, members in levels_in(fixed.layout.conditions, by).items()
    }
    return {"by": by, "value": times} if by else times[""]


def timed(variant: Variant, t_half: Any) -> Model:
    model = variant.model
    return model.with_values({"t_half": t_half}) if variant.follows_subject else model


def _check_determined(fixed: Fit, levels: int) -> None:
    numbers, parameters = fixed.dataset.bins.degrees_of_freedom, fixed.n_parameters + levels
    if fixed.settings.objective != "likelihood" and numbers < parameters:
        raise UserError(
            f"The bins give only {numbers} numbers for {parameters} parameters, so any collapse "
            "would fit. It needs more conditions, or more of the rarer response. With many "
            "subjects, `collapse: {method: hierarchical}` needs no bins."
        )
