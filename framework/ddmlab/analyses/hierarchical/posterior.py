"""A model's posterior: its draws, and how far they can be trusted."""

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.convergence import Diagnosis
from ddmlab.analyses.hierarchical.jobs import DecisionTimes, Draws
from ddmlab.analyses.hierarchical.quantities import Quantity
from ddmlab.analyses.hierarchical.sampler.population import Population
from ddmlab.analyses.hierarchical.target import Target


@attrs.frozen(eq=False)
class Posterior:
    target: Target
    quantities: list[Quantity]
    draws: Draws
    diagnosis: Diagnosis
    """Of what the draws have as `reported`."""
    alone: np.ndarray
    """Each subject's outcomes at their own mode, with no help from the others."""
    times: DecisionTimes
    warm_up: int
    iterations: int
    solvers: set[str]

    def some_points(self, most: int) -> np.ndarray:
        return _evenly(self.draws.points, most)

    def some_populations(self, most: int) -> Population:
        return Population(_evenly(self.draws.coefficients, most), _evenly(self.draws.factor, most))


def _evenly(draws: np.ndarray, most: int) -> np.ndarray:
    """Evenly spaced ones from every chain, along one axis."""
    every = draws.reshape(-1, *draws.shape[2:])
    return every[np.linspace(0, len(every) - 1, min(most, len(every))).astype(np.intp)]
