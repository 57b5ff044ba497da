"""A posterior as tidy tables. Every number is in its parameter's own units."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.loo import Loo
from ddmlab.analyses.hierarchical.posterior import Posterior
from ddmlab.analyses.hierarchical.quantities import (
    CONTRAST,
    MEAN,
    MEDIAN,
    SD,
    SLOPE,
    Quantity,
)
from ddmlab.analyses.hierarchical.remedies import why_unconverged
from ddmlab.analyses.hierarchical.target import Target
from ddmlab.fitting.curves import CURVE_TIMES
from ddmlab.fitting.intervals import TAIL, Z95
from ddmlab.results.columns import Columns
from ddmlab.results.tables import Table

_QUANTITY = "model statistic group parameter level versus"
POSTERIOR = Table("posterior", _QUANTITY, "estimate lower upper p_positive ess rhat")
SUBJECTS = Table(
    "posterior_subjects",
    "model subject group parameter level",
    "estimate lower upper alone n_trials ess rhat",
)
DRAWS = Table("posterior_draws", _QUANTITY, "chain draw value")
BOUNDS = Table("posterior_bounds", "model group level", "t height lower upper t10 t90")
PREDICTIONS = Table(
    "posterior_predictions", "model group response statistic", "n observed predicted lower upper"
)
PRIORS = Table("priors", "model parameter level scale", "centre lower upper sd at_time")
SAMPLING = Table(
    "sampling", "model message", "converged chains warm_up iterations least_ess largest_rhat"
)
LOO = Table("loo", "model", "elpd difference se bad_k")
TABLES = POSTERIOR, SUBJECTS, LOO, SAMPLING, PRIORS, DRAWS, BOUNDS, PREDICTIONS

_DRAWS_OF_A_TRACE, _MOST_TRACED = 200, 200
_DRAWS_OF_A_BOUND = 200


def summary(draws: np.ndarray) -> Columns:
    """The mean and central 95% interval of draws, whose first axes are chain and draw."""
    draws = np.where(np.isfinite(draws), draws, np.nan)
    lower, upper = np.quantile(draws, [TAIL, 1 - TAIL], axis=(0, 1))
    return {
        "estimate": draws.mean(axis=(0, 1)).ravel(),
        "lower": lower.ravel(),
        "upper": upper.ravel(),
    }


def population_rows(name: str, posterior: Posterior) -> Columns:
    quantities, signed = posterior.quantities, posterior.target.signed_outcomes()
    groups = posterior.target.regression.groups
    written = {(each.name, group) for each in posterior.target.contrasts for group in groups}

    def could_have_either_sign(x: Quantity) -> bool:
        is_centre = x.statistic in (MEAN, MEDIAN) or (x.parameter, x.group) in written
        return x.statistic == SLOPE or (x.source in signed if is_centre else x.statistic != SD)

    draws, count = posterior.draws.population, len(quantities)
    has_value = np.isfinite(draws).all(axis=(0, 1))
    has_sign = np.array(list(map(could_have_either_sign, quantities))) & has_value
    return {
        **_named(name, quantities),
        **summary(draws),
        "p_positive": np.where(has_sign, (draws > 0).mean(axis=(0, 1)), np.nan),
        "ess": np.where(has_value, posterior.diagnosis.ess[:count], np.nan),
        "rhat": np.where(has_value, posterior.diagnosis.rhat[:count], np.nan),
    }


def subject_rows(name: str, posterior: Posterior, subjects: Sequence[str]) -> Columns:
    samples, outcomes = posterior.target.cohort.samples, posterior.target.outcomes().each
    first = len(posterior.quantities)
    return {
        "model": name,
        "subject": [subject for subject in subjects for _ in outcomes],
        "group": [each.group or "" for each in samples for _ in outcomes],
        "parameter": [each.name for each in outcomes] * len(samples),
        "level": [each.level for each in outcomes] * len(samples),
        **summary(posterior.draws.subjects),
        "alone": posterior.alone.ravel(),
        "n_trials": np.repeat([len(each.rt) for each in samples], len(outcomes)),
        "ess": posterior.diagnosis.ess[first:],
        "rhat": posterior.diagnosis.rhat[first:],
    }


def draw_rows(name: str, posterior: Posterior) -> Iterator[Columns]:
    """Enough for the figures. The file of draws has them all."""
    chains, length, _ = posterior.draws.population.shape
    kept = np.unique(np.linspace(0, length - 1, _DRAWS_OF_A_TRACE).astype(np.intp))
    places = {
        "chain": np.arange(1, chains + 1).repeat(len(kept)),
        "draw": np.tile(kept + 1, chains),
    }
    order = (MEAN, SLOPE, SD, CONTRAST)
    shown = [i for x in order for i, each in enumerate(posterior.quantities) if each.statistic == x]
    shown = [i for i in shown if np.isfinite(posterior.draws.population[..., i]).all()]
    for i in shown[:_MOST_TRACED]:
        names = {key: own[0] for key, own in _named(name, [posterior.quantities[i]]).items()}
        yield names | places | {"value": posterior.draws.population[:, kept, i].ravel()}


def bound_rows(name: str, posterior: Posterior) -> Iterator[Columns]:
    """The mean bound of each group's population, up to when 99% of decisions have ended."""
    outcomes = posterior.target.outcomes()
    for group, members, times in posterior.members(outcomes, _DRAWS_OF_A_BOUND):
        typical = np.median(times, axis=0)
        for level, (t10, _, t90, t99) in zip(outcomes.bound_levels, typical, strict=True):
            t = t99 * CURVE_TIMES
            heights = np.array([outcomes.heights(own, level, t).mean(axis=0) for own in members])
            curve = summary(heights[None])
            names = {"model": name, "group": group, "level": level}
            yield names | {"t": t, "height": curve.pop("estimate"), **curve, "t10": t10, "t90": t90}


def prior_rows(name: str, target: Target) -> Iterator[Columns]:
    coordinates = target.cohort.coordinates
    for coordinate, prior in zip(coordinates.each, target.priors, strict=True):
        link = coordinate.link
        centre, lower, upper = link.value(prior.centre + prior.spread * np.array([0, -Z95, Z95]))
        is_timed = coordinate.name == "a" and coordinates.typical_time
        yield {
            "model": name,
            "parameter": coordinate.name,
            "level": coordinate.level,
            "scale": "share of room" if coordinate.is_share_of_room else link.scale.value,
            "centre": centre,
            "lower": lower,
            "upper": upper,
            "sd": np.nan if coordinate.is_shared else prior.sd * link.slope(prior.centre),
            "at_time": coordinates.typical_time if is_timed else np.nan,
        }


def sampling_row(name: str, posterior: Posterior, subjects: Sequence[str]) -> Columns:
    has_converged = posterior.diagnosis.has_converged
    return {
        "model": name,
        "converged": has_converged,
        "chains": len(posterior.draws.population),
        "warm_up": posterior.warm_up,
        "iterations": posterior.iterations,
        "least_ess": posterior.diagnosis.ess.min(),
        "largest_rhat": posterior.diagnosis.rhat.max(),
        "message": "" if has_converged else why_unconverged(posterior, subjects),
    }


def loo_rows(loos: Mapping[str, Loo]) -> Iterator[Columns]:
    """The best first, and each one's difference from it."""
    names = sorted(loos, key=lambda name: -loos[name].elpd.sum())
    for name in names:
        difference, error = loos[name].less(loos[names[0]])
        elpd, bad_k = loos[name].elpd.sum(), int(loos[name].bad_k.sum())
        yield {"model": name, "elpd": elpd, "difference": difference, "se": error, "bad_k": bad_k}


def _named(name: str, quantities: Sequence[Any]) -> Columns:
    each = [attrs.asdict(quantity) | {"model": name} for quantity in quantities]
    return {column: [own[column] for own in each] for column in POSTERIOR.labels}
