"""What the chains learn in warm-up, and the tuning that they all then share."""

from collections.abc import Sequence

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.sampler.sites import Sites

_GOOD_PATH = 0.8


@attrs.frozen(eq=False)
class StepSizes:
    subjects: np.ndarray
    """Each is up to 1, at which a subject's proposal no longer leans towards their old point."""
    leap: float
    """The length of one leap of a Hamiltonian path."""
    path: float
    """The share of a whole path that is taken."""
    nudges: np.ndarray
    """The SD of a nudge along each of the `NudgeAxes`."""


@attrs.frozen(eq=False)
class NudgeAxes:
    """Those of the population's means and SDs, along which it is nudged."""

    shares: np.ndarray
    """How often each is chosen. All are 0 where whole paths do well enough."""
    directions: np.ndarray
    """A unit step of each, with the usual change in the others."""


@attrs.frozen(eq=False)
class Tuning:
    sites: Sites
    steps: StepSizes
    metric: np.ndarray
    """A square root of the covariance of the population's positions."""
    axes: NudgeAxes


@attrs.frozen(eq=False)
class Lesson:
    """The first axes of points and logs are subject and evaluation."""

    points: np.ndarray
    logs: np.ndarray
    anchors: np.ndarray
    positions: np.ndarray
    gradients: np.ndarray
    jumps: np.ndarray
    """The mean square of the change in the position, from one iteration to the next."""
    steps: StepSizes


class Experience:
    def __init__(self) -> None:
        self.draws: list[tuple[np.ndarray, np.ndarray]] = []
        self.proposals: list[tuple[np.ndarray, np.ndarray]] = []
        """Of the subjects: points, and their log likelihoods."""
        self.positions: list[tuple[np.ndarray, np.ndarray]] = []
        """Of the population, each with its gradient."""

    def lesson(self, most: int, steps: StepSizes) -> Lesson:
        """With at most so many evaluations of each chain, which bounds the work of refitting."""
        stride = 1 + 2 * len(self.draws) // most
        evaluations = zip(*self.draws[::stride], *self.proposals[::stride], strict=True)
        points, logs = (np.concatenate(each).swapaxes(0, 1) for each in evaluations)
        anchors = np.mean([points for points, _ in self.draws], axis=(0, 1))
        positions, gradients = map(np.concatenate, zip(*self.positions, strict=True))
        jumps = np.square(np.diff([each for each, _ in self.positions], axis=0)).mean(axis=(0, 1))
        return Lesson(points, logs, anchors, positions, gradients, jumps, steps)


def retuned(old: Tuning, lessons: Sequence[Lesson], has_shared: bool) -> Tuning:
    arrays = zip(*map(attrs.astuple, lessons), strict=True)
    points, logs, anchors, positions, gradients, jumps, of_teams = arrays
    sites = old.sites.refitted(np.hstack(points), np.hstack(logs), np.mean(anchors, axis=0))
    steps = StepSizes(*(np.mean(each, axis=0) for each in zip(*of_teams, strict=True)))
    position, count = np.vstack(positions), len(steps.nudges)
    covariance = np.cov(position[:, :count], rowvar=False) + 1e-9 * np.eye(count)
    directions = covariance / covariance.diagonal()[:, None] @ np.eye(count, position.shape[1])
    slowness = (covariance.diagonal() / (np.mean(jumps, axis=0)[:count] + 1e-12)).clip(max=100)
    needs_nudges = has_shared or steps.path < _GOOD_PATH
    axes = NudgeAxes(needs_nudges * slowness / slowness.sum(), directions)
    return Tuning(sites, steps, _metric(position, np.vstack(gradients)), axes)


def _metric(positions: np.ndarray, gradients: np.ndarray) -> np.ndarray:
    """Midway between the positions' covariance and the inverse of the gradients'.

    For a normal these are equal. In a short run the first is too narrow, and the second too wide.
    """
    gradients = np.nan_to_num(gradients, posinf=0, neginf=0)
    scales = np.sqrt((positions.std(axis=0) + 1e-9) / (gradients.std(axis=0) + 1e-9))
    crowding = min(len(scales) / len(positions), 1)

    def covariance(rows: np.ndarray, doubt: float) -> np.ndarray:
        found = np.cov(rows, rowvar=False)
        return (1 - doubt) * found + doubt * np.diag(found.diagonal() + 1e-9)

    # Gradients are nearly independent from draw to draw, so they can be believed sooner.
    root = _power(covariance(gradients * scales, crowding**2), 0.5)
    between = _power(root @ covariance(positions / scales, crowding**0.5) @ root, 0.25)
    return scales[:, None] * np.linalg.solve(root, between)


def _power(matrix: np.ndarray, exponent: float) -> np.ndarray:
    values, axes = np.linalg.eigh(matrix)
    return axes * np.maximum(values, 1e-18) ** exponent @ axes.T
