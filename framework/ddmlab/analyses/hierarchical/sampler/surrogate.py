"""The posterior as it would be if the sites were exact, with the subjects integrated out."""

from typing import NamedTuple

import numpy as np

from ddmlab.analyses.hierarchical.sampler import _laplace
from ddmlab.analyses.hierarchical.sampler.population import FREEDOM, Hierarchy, Population
from ddmlab.analyses.hierarchical.sampler.sites import Sites, times


class SubjectNormals(NamedTuple):
    """A normal for each chain's subjects, given its population. Scores are standard residuals."""

    centres: np.ndarray
    heights: np.ndarray
    """The site plus the population's exponent, at each one's mode."""
    roots: np.ndarray
    inverse_roots: np.ndarray
    """Cholesky factors of the curvature in each one's own coordinates."""
    evidence: np.ndarray
    """The log of their integrals, summed for each chain."""
    mean_gradients: np.ndarray
    squares: np.ndarray
    """The expected outer products of their residuals, summed for each chain."""


class Place(NamedTuple):
    """The surrogate at one population for each chain."""

    population: Population
    means: np.ndarray
    subjects: SubjectNormals
    log_density: np.ndarray
    gradient: np.ndarray

    def points(self, scores: np.ndarray) -> np.ndarray:
        points = self.subjects.centres.copy()
        points[..., : scores.shape[2]] += times(self.subjects.inverse_roots.mT, scores)
        return points

    def scores(self, points: np.ndarray) -> np.ndarray:
        roots = self.subjects.roots
        return times(roots.mT, (points - self.subjects.centres)[..., : roots.shape[2]])

    def excess(self, points: np.ndarray, log_likelihoods: np.ndarray) -> np.ndarray:
        """Each subject's exact log density at their point, less the surrogate's at their mode."""
        factor = self.population.factor
        standard = (points - self.means)[..., : factor.shape[1]] @ factor
        return log_likelihoods - np.vecdot(standard, standard) / 2 - self.subjects.heights


class Surrogate:
    """A position has the coefficients, the logs of the factor's diagonal, and the factor's other
    entries as multiples of their row's diagonal. Those do not shrink when an SD nears 0."""

    def __init__(self, hierarchy: Hierarchy, sites: Sites) -> None:
        self._hierarchy, self._sites = hierarchy, sites
        self._below = np.tril_indices(hierarchy.own if hierarchy.is_correlated else 0, -1)
        self._diagonal = slice(len(hierarchy.centre), len(hierarchy.centre) + hierarchy.own)
        self._identity = np.eye(hierarchy.own)[None]

    def position(self, population: Population) -> np.ndarray:
        diagonal, (rows, columns) = population.factor.diagonal(0, 1, 2), self._below
        multiples = population.factor[:, rows, columns] / diagonal[:, rows]
        return np.hstack([population.coefficients, np.log(diagonal), multiples])

    def __call__(self, position: np.ndarray) -> Place:
        hierarchy, sites, (rows, columns) = self._hierarchy, self._sites, self._below
        coefficients, logs = position[:, : self._diagonal.start], position[:, self._diagonal]
        diagonal, factor = np.exp(logs)[..., None], self._identity.repeat(len(position), axis=0)
        factor[:, rows, columns] = position[:, self._diagonal.stop :]
        factor *= diagonal
        population, means = Population(coefficients, factor), hierarchy.means(coefficients)
        arrays = sites.precision, sites.pull, sites.anchors, sites.warps.powers, sites.warps.shifts
        subjects = SubjectNormals(*_laplace.integrate(*arrays, means, population.precision))

        standard = (coefficients - hierarchy.centre) / hierarchy.spread
        of_means = subjects.mean_gradients.take(hierarchy.coordinate, axis=2)
        of_coefficients = (hierarchy.design * of_means).sum(axis=1) - standard / hierarchy.spread
        power, log_prior, stiffness = self._prior(np.vecdot(factor, factor))
        power += len(hierarchy.design)
        of_factor = -subjects.squares @ factor - stiffness[..., None] * factor
        of_logs = np.vecdot(of_factor, factor) + power
        of_multiples = (of_factor * diagonal)[:, rows, columns]
        log_prior = (log_prior + power * logs).sum(axis=1) - np.vecdot(standard, standard) / 2
        gradient = np.concatenate([of_coefficients, of_logs, of_multiples], axis=1)
        return Place(population, means, subjects, subjects.evidence + log_prior, gradient)

    def _prior(self, precisions: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
        """The covariance's prior, as a density of positions, given the precision's diagonal.

        It is a power of the factor's diagonal, times a term for each row. This gives the power,
        the terms' logs, and their gradients as negative multiples of their rows.
        """
        own, scale = self._hierarchy.own, self._hierarchy.sd_scale
        if self._hierarchy.is_correlated:
            rate, shape = FREEDOM * precisions + scale**-2, FREEDOM + own
            return shape - 1, -shape / 2 * np.log(rate), shape * FREEDOM / rate
        relative = 1 / (precisions * scale**2)
        return -1, -relative / 2, -relative / precisions
