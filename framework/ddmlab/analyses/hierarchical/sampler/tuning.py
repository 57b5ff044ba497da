"""What the chains learn in warm-up, and the tuning that they all then share."""

from collections.abc import Sequence

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.sampler.sites import Sites

_DRAWS_PER_AXIS = 3  # at which the correlations of positions are half believed


@attrs.frozen(eq=False)
class Steps:
    """Each is from 0 to 1."""

    subjects: np.ndarray
    """At 1, a subject's proposal no longer leans towards their old point."""
    leap: float
    """The length of one leap of a Hamiltonian path."""
    path: float
    """The share of a whole path that is taken."""


@attrs.frozen(eq=False)
class Tuning:
    sites: Sites
    steps: Steps
    metric: np.ndarray
    """A square root of the covariance of the population's positions."""


@attrs.frozen(eq=False)
class Lesson:
    """The first axes of points, logs and weights are subject and evaluation."""

    points: np.ndarray
    logs: np.ndarray
    weights: np.ndarray
    positions: np.ndarray
    gradients: np.ndarray
    steps: Steps


class Experience:
    def __init__(self) -> None:
        self._of_subjects: list[tuple[np.ndarray, ...]] = []
        self._of_population: list[tuple[np.ndarray, ...]] = []

    def note_subjects(self, points: np.ndarray, logs: np.ndarray, chances: np.ndarray) -> None:
        """Log likelihoods count in proportion to the chance that their points are accepted."""
        self._of_subjects.append((points, logs, chances))

    def note_population(self, position: np.ndarray, gradient: np.ndarray) -> None:
        self._of_population.append((position, gradient))

    def lesson(self, most: int, steps: Steps) -> Lesson:
        """With at most so many evaluations of each chain, which bounds the work of refitting."""
        kept = np.unique(np.linspace(0, len(self._of_subjects) - 1, most).astype(np.intp))
        evaluations = zip(*(self._of_subjects[i] for i in kept), strict=True)
        points, logs, weights = (np.concatenate(each).swapaxes(0, 1) for each in evaluations)
        positions, gradients = map(np.concatenate, zip(*self._of_population, strict=True))
        return Lesson(points, logs, weights, positions, gradients, steps)


def retuned(old: Tuning, lessons: Sequence[Lesson]) -> Tuning:
    evaluations = zip(*((x.points, x.logs, x.weights) for x in lessons), strict=True)
    steps = zip(*(attrs.astuple(each.steps) for each in lessons), strict=True)
    return Tuning(
        old.sites.refitted(*(np.concatenate(each, axis=1) for each in evaluations)),
        Steps(*(np.mean(each, axis=0) for each in steps)),
        _metric(
            np.vstack([x.positions for x in lessons]), np.vstack([x.gradients for x in lessons])
        ),
    )


def _metric(positions: np.ndarray, gradients: np.ndarray) -> np.ndarray:
    """Midway between the positions' covariance and the inverse of the gradients'.

    For a normal these are equal. In a short run the first is too narrow, and the second too wide.
    """
    gradients = np.nan_to_num(gradients, posinf=0, neginf=0)
    scales = np.sqrt((positions.std(axis=0) + 1e-9) / (gradients.std(axis=0) + 1e-9))
    believed = len(positions) / (len(positions) + _DRAWS_PER_AXIS * len(scales))

    def covariance(rows: np.ndarray) -> np.ndarray:
        found = np.cov(rows, rowvar=False)
        return believed * found + (1 - believed) * np.diag(found.diagonal() + 1e-9)

    root = _power(covariance(gradients * scales), 0.5)
    between = _power(root @ covariance(positions / scales) @ root, 0.25)
    return scales[:, None] * np.linalg.solve(root, between)


def _power(matrix: np.ndarray, exponent: float) -> np.ndarray:
    values, axes = np.linalg.eigh(matrix)
    return axes * np.maximum(values, 1e-18) ** exponent @ axes.T
