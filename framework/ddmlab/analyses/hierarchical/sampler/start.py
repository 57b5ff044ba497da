"""Where sampling begins: each subject's best point, from their own trials and the prior alone."""

import numpy as np

from ddmlab.analyses.hierarchical.cohort import SubjectBatch
from ddmlab.analyses.hierarchical.sampler.chains import LogLikelihood, State
from ddmlab.analyses.hierarchical.sampler.population import Hierarchy, Population
from ddmlab.analyses.hierarchical.sampler.sites import Sites, Warps
from ddmlab.analyses.hierarchical.sampler.surrogate import Surrogate
from ddmlab.analyses.hierarchical.sampler.tuning import NudgeAxes, StepSizes, Tuning
from ddmlab.errors import UserError

_MOST_ROUNDS, _SMALL_GAIN = 40, 0.2
_NUDGE = -1e-6  # in prior SDs; downwards, since `ter` may stand just under an RT
_STRETCHES = np.array([0.3, 1, 3])  # of a step, as the outer products only hint at its length


def climb(
    batch: SubjectBatch, starts: np.ndarray, centre: np.ndarray, spread: np.ndarray, warps: Warps
) -> Sites:
    """A site about each subject's best mode under a normal prior. The first starts are possible."""
    prior, subjects = np.diag(spread**-2), np.arange(starts.shape[1])

    def heights(rows: np.ndarray) -> np.ndarray:
        logs = batch.totals(rows, starts[0]) - (((rows - centre) / spread) ** 2).sum(axis=2) / 2
        return np.fmax(logs, -np.inf)

    def from_one(points: np.ndarray) -> tuple[np.ndarray, ...]:
        points = np.where(np.isinf(heights(points[None]).T), starts[0], points)
        (reached,), damping = heights(points[None]), np.full(len(points), 10.0)
        for _ in range(_MOST_ROUNDS):
            slopes, information = _derivatives(batch, points, _NUDGE * spread)
            uphill = slopes - (points - centre) @ prior
            stiffness = information + prior * (1 + damping[:, None, None])
            step = np.linalg.solve(stiffness, uphill[..., None])[..., 0]
            if np.vecdot(step, uphill).max() < _SMALL_GAIN:
                break
            tried = points + _STRETCHES[:, None, None] * step
            found = heights(tried)
            best, gains = found.argmax(axis=0), found.max(axis=0) > reached
            points = np.where(gains[:, None], tried[best, subjects], points)
            reached = np.maximum(reached, found.max(axis=0))
            damping = np.where(gains, damping / 4, 10 * damping + 3)
        return reached, points, slopes, information

    reached, *arrays = map(np.array, zip(*map(from_one, starts), strict=True))
    return Sites.about(warps, *(each[reached.argmax(axis=0), subjects] for each in arrays))


def _derivatives(
    batch: SubjectBatch, points: np.ndarray, nudges: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each subject's gradient, and the sum of the outer products of their trials' gradients."""
    rows = points + np.vstack([np.zeros(len(nudges)), np.diag(nudges)])[:, None]
    logs = batch.pointwise(rows, points, block=len(rows))
    slopes = np.nan_to_num((logs[1:] - logs[0]) / nudges[:, None], posinf=0, neginf=0)
    each = [slopes[:, batch.trial_owners == subject] for subject in range(len(points))]
    return np.array([own.sum(axis=1) for own in each]), np.array([own @ own.T for own in each])


def rough_population(
    hierarchy: Hierarchy, modes: np.ndarray, sd_scales: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A centre and a spread for each coordinate, which stray subjects do not move."""
    low, middle, high = np.quantile(modes, [0.25, 0.5, 0.75], axis=0)
    spread = np.clip((high - low) / 1.5, sd_scales / 20, None)
    spread[hierarchy.own :] /= np.sqrt(len(modes))
    return middle, spread


def first_tuning(hierarchy: Hierarchy, sites: Sites) -> Tuning:
    """With widths that suit subjects who are known exactly, and uncorrelated."""
    subjects, own = len(sites.anchors), hierarchy.own
    information = (sites.precision.diagonal(0, 1, 2) * sites.warps(sites.anchors)[1] ** 2).mean(0)
    sds = np.append(_first_sds(hierarchy, sites), (information[own:] + 1 / subjects) ** -0.5)
    covariance = np.ones(own * (own + 1) // 2 if hierarchy.is_correlated else own)
    widths = np.append(sds[hierarchy.coordinate], 0.7 * covariance) / np.sqrt(subjects)
    nudges = np.append(2 * widths[: len(hierarchy.centre)], np.ones(own))
    steps = StepSizes(np.full(subjects, 0.7), leap=0.25, path=0.4, nudges=nudges)
    is_shared = np.pad(1.0 * (hierarchy.coordinate >= own), (0, own))
    axes = NudgeAxes(is_shared / max(is_shared.sum(), 1), np.eye(len(nudges), len(widths)))
    return Tuning(sites, steps, np.diag(widths), axes)


def first_state(
    log_likelihood: LogLikelihood,
    hierarchy: Hierarchy,
    sites: Sites,
    possible: np.ndarray,
    chains: int,
    rng: np.random.Generator,
) -> State:
    """Drawn more widely than the posterior should be, so that R-hat can tell if chains meet.

    The `possible` points agree in their shared coordinates.
    """
    own, is_shared = hierarchy.own, hierarchy.coordinate >= hierarchy.own
    middles = np.where(np.arange(possible.shape[1]) < own, sites.anchors.mean(axis=0), possible[0])
    is_intercept = np.isin(hierarchy.design, (0, 1)).all(axis=0) & ~is_shared
    coefficients = np.tile(middles[hierarchy.coordinate] * (is_intercept | is_shared), (chains, 1))
    sds = _first_sds(hierarchy, sites) * np.exp(rng.normal(0, 0.5, (chains, own)))
    coefficients[:, ~is_shared] += rng.normal(0, sds[:, hierarchy.coordinate[~is_shared]] / 3)
    population = Population(coefficients, np.eye(own) / sds[:, None])

    # Whoever is impossible there goes back towards their mode, and then to their possible point.
    surrogate = Surrogate(hierarchy, sites)
    place = surrogate(surrogate.position(population))
    points = place.points(1.5 * rng.standard_normal((chains, len(possible), own)))
    for fallback in (place.subjects.centres, possible):
        is_lost = np.isinf(log_likelihood(points, possible))
        points = np.where(is_lost[..., None], fallback, points)
    if np.isinf(log_likelihood(points, possible)).any():
        raise UserError(
            "No values within the ranges were found that make every subject's trials possible. "
            "Widen any `range` that you gave, share fewer parameters, or add `lapse: free`.",
            ("hierarchical",),
        )
    return State(points, *population)


def _first_sds(hierarchy: Hierarchy, sites: Sites) -> np.ndarray:
    return np.hypot(sites.anchors.std(axis=0)[: hierarchy.own], hierarchy.sd_scale / 100)
