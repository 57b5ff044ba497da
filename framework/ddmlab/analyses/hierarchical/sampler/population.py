"""The population: subjects are normal about a regression. Its prior, and its Gibbs step.

Several chains may move in step, so the first axis of what changes is the chain.
"""

from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.sampler.sites import times

FREEDOM = 4
"""Of Huang and Wand's prior. Each SD is half-t with this many degrees of freedom, and each
correlation r has a density in proportion to 1 − r²."""


class Population(NamedTuple):
    coefficients: np.ndarray
    factor: np.ndarray
    """The Cholesky factor of the `precision`."""

    @property
    def precision(self) -> np.ndarray:
        """The inverse of the covariance of the subjects' own coordinates."""
        return self.factor @ self.factor.mT


@attrs.frozen(eq=False, slots=False)
class Hierarchy:
    """The regression and the priors. The subjects' own coordinates come before the shared ones."""

    design: np.ndarray
    """What each coefficient is multiplied by, for each subject."""
    coordinate: np.ndarray
    """The one whose mean each coefficient adds to."""
    centre: np.ndarray
    spread: np.ndarray
    """The mean and the SD of each coefficient's normal prior."""
    sd_scale: np.ndarray
    """The scale of each own coordinate's SD, which is half-normal if there are no correlations."""
    is_correlated: bool

    @cached_property
    def own(self) -> int:
        return len(self.sd_scale)

    @cached_property
    def to_coordinates(self) -> np.ndarray:
        return np.eye(self.coordinate.max() + 1)[self.coordinate]

    def means(self, coefficients: np.ndarray) -> np.ndarray:
        """Each subject's expected point."""
        return (self.design * coefficients[:, None]) @ self.to_coordinates

    def redrawn(self, old: Population, points: np.ndarray, rng: np.random.Generator) -> Population:
        """A Gibbs step of the population, given the subjects."""
        coefficients = self._coefficients(old, points[..., : self.own], rng)
        residuals = (points - self.means(coefficients))[..., : self.own]
        factor = self._correlated if self.is_correlated else self._independent
        return Population(coefficients, factor(old.factor, residuals, rng))

    @cached_property
    def _of_own(self) -> tuple[np.ndarray, ...]:
        """What a Gibbs step needs of the coefficients of own coordinates, which come first."""
        own = slice(np.count_nonzero(self.coordinate < self.own))
        design, prior = self.design[:, own], np.diag(self.spread[own] ** -2)
        return self.coordinate[own], design, design.T @ design, prior, prior @ self.centre[own]

    def _coefficients(
        self, old: Population, own_points: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        coordinate, design, products, prior_curvature, prior_pull = self._of_own
        columns = old.precision.take(coordinate, axis=2)
        curvature = products * columns.take(coordinate, axis=1) + prior_curvature
        pull = (design * (own_points @ columns)).sum(axis=1) + prior_pull
        pull += times(np.linalg.cholesky(curvature), rng.standard_normal(pull.shape))
        coefficients = old.coefficients.copy()
        coefficients[:, : len(coordinate)] = np.linalg.solve(curvature, pull[..., None])[..., 0]
        return coefficients

    def _correlated(
        self, old: np.ndarray, residuals: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Given a hidden variance for each coordinate, the precision is Wishart."""
        chains, subjects, size = residuals.shape
        rate = FREEDOM * np.vecdot(old, old) + self.sd_scale**-2
        hidden = rng.chisquare(FREEDOM + size, rate.shape) / rate
        squares = residuals.mT @ residuals + FREEDOM * hidden[:, None] * np.eye(size)
        normals = rng.standard_normal((chains, size, FREEDOM + size - 1 + subjects))
        scaled = np.linalg.inv(np.linalg.cholesky(squares)).mT @ normals
        return np.linalg.cholesky(scaled @ scaled.mT)

    def _independent(
        self, old: np.ndarray, residuals: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Each variance is proposed as if the prior of its SD were flat."""
        variances, subjects = old.diagonal(0, 1, 2) ** -2, residuals.shape[1]
        proposed = (residuals**2).sum(axis=1) / rng.chisquare(subjects - 1, variances.shape)
        loss = (proposed - variances) / (2 * self.sd_scale**2)
        variances = np.where(loss < rng.standard_exponential(loss.shape), proposed, variances)
        return variances[:, None] ** -0.5 * np.eye(self.own)
