"""Chains in step. An iteration moves the population, then the subjects, then both together."""

import math
from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.sampler.population import Hierarchy, Population
from ddmlab.analyses.hierarchical.sampler.surrogate import Place, Surrogate
from ddmlab.analyses.hierarchical.sampler.tuning import Experience, Tuning

LogLikelihood = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Of each chain's and subject's point. The second argument has points that are possible."""

_TAILS = 8  # degrees of freedom of the subjects' proposals, which must outreach their posteriors
_SHORT_SHARE = 0.2
_PATH, _MOST_LEAPS = 1.8, 16  # a whole path's length, in SDs of the posterior
_ACCEPTANCE, _PATH_ACCEPTANCE = 0.3, 0.7  # by the exact likelihood, and by the surrogate
_LEARNING = 0.15


class State(NamedTuple):
    points: np.ndarray
    coefficients: np.ndarray
    factor: np.ndarray

    @property
    def population(self) -> Population:
        return Population(self.coefficients, self.factor)


class Chains:
    """With an `experience` to add to, they adapt their steps, and so are not yet exact."""

    def __init__(
        self,
        log_likelihood: LogLikelihood,
        hierarchy: Hierarchy,
        tuning: Tuning,
        state: State,
        rng: np.random.Generator,
        experience: Experience | None = None,
    ) -> None:
        self._log_likelihood, self._hierarchy, self._rng = log_likelihood, hierarchy, rng
        self._surrogate, self._metric = Surrogate(hierarchy, tuning.sites), tuning.metric
        self._experience, self.steps = experience, tuning.steps
        self._points, self._population = state.points, state.population
        self._logs = log_likelihood(state.points, state.points)

    def iterate(self) -> State:
        self._population = self._hierarchy.redrawn(self._population, self._points, self._rng)
        position = self._surrogate.position(self._population)
        here = self._surrogate(position)
        if self._experience:
            self._experience.positions.append((position, here.gradient))
        self._transport(position, here, *self._move_subjects(here))
        return State(self._points, *self._population)

    def _move_subjects(self, here: Place) -> tuple[np.ndarray, np.ndarray]:
        """A Crank–Nicolson step for each, about a t distribution. Gives their scores and excess."""
        rng, scores = self._rng, here.scores(self._points)
        steps = (self.steps.subjects * self._jitter(self._logs.shape))[..., None]
        freedom, squares = _TAILS + scores.shape[2], _TAILS + np.vecdot(scores, scores)
        spread = np.sqrt(squares / rng.chisquare(freedom, squares.shape))[..., None]
        moved = np.sqrt(1 - steps**2) * scores + steps * spread * rng.standard_normal(scores.shape)
        odds = freedom / 2 * np.log((_TAILS + np.vecdot(moved, moved)) / squares)

        points = here.points(moved)
        logs = self._log_likelihood(points, self._points)
        old, new = here.excess(self._points, self._logs), here.excess(points, logs)
        chances = _chance(new - old + odds)
        if self._experience:
            self._experience.proposals.append((points, logs))
            self._experience.draws.append((self._points, self._logs))
            self._adapt("subjects", chances - _ACCEPTANCE)
        accepted = rng.random(chances.shape) < chances
        self._points = np.where(accepted[..., None], points, self._points)
        self._logs = np.where(accepted, logs, self._logs)
        return np.where(accepted[..., None], moved, scores), np.where(accepted, new, old)

    def _transport(
        self, position: np.ndarray, here: Place, scores: np.ndarray, excess: np.ndarray
    ) -> None:
        """Move the population under the surrogate, and carry every subject along at their scores.

        This is what moves a parameter of which each subject's trials say little.
        """
        there, error = self._path(position, here)
        points = there.points(scores)
        is_sound = error > -20  # a path that has diverged ends far out, where solving is slow
        points = np.where(is_sound[:, None, None], points, self._points)
        logs = self._log_likelihood(points, self._points)
        gains = np.where(is_sound[:, None], there.excess(points, logs) - excess, -np.inf)
        chances = _chance(gains.sum(axis=1) + error)
        if self._experience:
            self._adapt("leap", _chance(error) - _PATH_ACCEPTANCE)
            self._adapt("path", (_chance(gains.sum(axis=1)) - _ACCEPTANCE) * is_sound)
        accepted = self._rng.random(len(chances)) < chances
        old, new = (self._points, self._logs, *self._population), (points, logs, *there.population)
        self._points, self._logs, *population = (
            np.where(accepted, x.T, y.T).T for x, y in zip(new, old, strict=True)
        )
        self._population = Population(*population)

    def _path(self, position: np.ndarray, here: Place) -> tuple[Place, np.ndarray]:
        """A Hamiltonian path, which costs no likelihood, and the log of its odds."""
        length = _PATH * self.steps.path * self._rng.uniform(0.6, 1.2)
        leaps = min(math.ceil(length / self.steps.leap), _MOST_LEAPS)
        leap = min(self.steps.leap, length) * self._jitter((len(position), 1))
        first, there = self._rng.standard_normal(position.shape), here
        momentum = first - leap / 2 * here.gradient @ self._metric
        for _ in range(leaps):
            momentum = momentum + leap * there.gradient @ self._metric
            position = position + leap * momentum @ self._metric.T
            there = self._surrogate(position)
        momentum += leap / 2 * there.gradient @ self._metric
        spent = (np.vecdot(first, first) - np.vecdot(momentum, momentum)) / 2
        return there, there.log_density - here.log_density + spent

    def _jitter(self, shape: tuple[int, ...]) -> np.ndarray:
        """An occasional short step frees a chain from where its proposals suit it badly."""
        return np.minimum((1 - self._rng.random(shape)) / _SHORT_SHARE, 1)

    def _adapt(self, kind: str, surplus: np.ndarray) -> None:
        step = getattr(self.steps, kind) * np.exp(_LEARNING * surplus.mean(axis=0))
        self.steps = attrs.evolve(self.steps, **{kind: np.clip(step, 0.01, 1)})


def _chance(gains: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(np.fmax(gains, -np.inf), 0))  # NaN has none
