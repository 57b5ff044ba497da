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
_NUDGE_ACCEPTANCE, _LEARNING = 0.4, 0.15
_WILD_ODDS = 30  # in logs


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
        self._axes = tuning.axes
        self._experience, self.steps = experience, tuning.steps
        self._points, self._population = state.points, state.population
        self._logs = log_likelihood(state.points, state.points)

    def iterate(self) -> State:
        self._population = self._hierarchy.redrawn(self._population, self._points, self._rng)
        position = self._surrogate.position(self._population)
        here = self._surrogate(position)
        self._move_subjects(here)
        self._transport(position, here)
        if self._axes.shares.any():
            self._nudge()
        return State(self._points, *self._population)

    def _move_subjects(self, here: Place) -> None:
        """A Crank–Nicolson step for each, about a t distribution in each of their scores."""
        rng, scores = self._rng, here.scores(self._points)
        steps = (self.steps.subjects * self._jitter(self._logs.shape))[..., None]
        spread = np.sqrt((_TAILS + scores**2) / rng.chisquare(_TAILS + 1, scores.shape))
        moved = np.sqrt(1 - steps**2) * scores + steps * spread * rng.standard_normal(scores.shape)
        odds = (_TAILS + 1) / 2 * np.log((_TAILS + moved**2) / (_TAILS + scores**2)).sum(axis=2)

        points = here.points(moved)
        logs = self._log_likelihood(points, self._points)
        chances = _chance(here.excess(points, logs) - here.excess(self._points, self._logs) + odds)
        if self._experience:
            self._experience.proposals.append((points, logs))
            self._experience.draws.append((self._points, self._logs))
            self._adapt("subjects", chances - _ACCEPTANCE)
        accepted = rng.random(chances.shape) < chances
        self._points = np.where(accepted[..., None], points, self._points)
        self._logs = np.where(accepted, logs, self._logs)

    def _transport(self, position: np.ndarray, here: Place) -> None:
        """Move the whole population under the surrogate, and carry every subject along."""
        there, odds = self._path(position, here)
        gains = self._carry(here, there, odds)
        if self._experience:
            self._experience.positions.append((position, here.gradient))
            self._adapt("leap", _chance(odds) - _PATH_ACCEPTANCE)
            self._adapt("path", (_chance(gains) - _ACCEPTANCE) * (np.abs(odds) < _WILD_ODDS))

    def _nudge(self) -> None:
        """The same along one slow axis, which can go far even where the sites are poor."""
        position = self._surrogate.position(self._population)
        shares, directions = self._axes.shares, self._axes.directions
        axes = self._rng.choice(len(shares), len(position), p=shares)
        lengths = self.steps.nudges[axes] * self._rng.standard_normal(len(axes))
        here = self._surrogate(position)
        there = self._surrogate(position + lengths[:, None] * directions[axes])
        odds = there.log_density - here.log_density
        chances = _chance(self._carry(here, there, odds) + odds)
        if self._experience:  # an axis is seldom tried, so it must learn quickly
            surplus = 4 * len(axes) * (chances - _NUDGE_ACCEPTANCE)
            self._adapt("nudges", surplus[:, None] * np.eye(len(shares))[axes], 1e-6, 10)

    def _carry(self, here: Place, there: Place, odds: np.ndarray) -> np.ndarray:
        """Accept or refuse the population `there`, with every subject at the scores that they had.

        `odds` are its log odds under the surrogate. This gives what the exact likelihood adds.
        """
        is_sound = np.abs(odds) < _WILD_ODDS  # or else it may lie far out, where solving is slow
        carried = there.points(here.scores(self._points))
        points = np.where(is_sound[:, None, None], carried, self._points)
        logs = self._log_likelihood(points, self._points)
        gains = (there.excess(points, logs) - here.excess(self._points, self._logs)).sum(axis=1)
        accepted = is_sound & (self._rng.random(len(odds)) < _chance(gains + odds))
        old, new = (self._points, self._logs, *self._population), (points, logs, *there.population)
        self._points, self._logs, *population = (
            np.where(accepted, x.T, y.T).T for x, y in zip(new, old, strict=True)
        )
        self._population = Population(*population)
        return np.where(is_sound, gains, -np.inf)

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

    def _adapt(self, kind: str, surplus: np.ndarray, least: float = 0.01, most: float = 1) -> None:
        step = getattr(self.steps, kind) * np.exp(_LEARNING * surplus.mean(axis=0))
        self.steps = attrs.evolve(self.steps, **{kind: np.clip(step, least, most)})


def _chance(gains: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(np.fmax(gains, -np.inf), 0))  # NaN has none
