"""A model's posterior: its draws, and how far they can be trusted."""

from collections.abc import Iterator

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.convergence import Diagnosis
from ddmlab.analyses.hierarchical.jobs import DecisionTimes, Draws
from ddmlab.analyses.hierarchical.outcomes import Outcomes
from ddmlab.analyses.hierarchical.quantities import Populations, Quantity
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

    def members(
        self, outcomes: Outcomes, most: int
    ) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Each group, with the free parameters and the decision times of members who stand for it.

        The axes of the first are draw, member and coordinate, for at most so many draws.
        """
        drawn = Population(_evenly(self.draws.coefficients, most), _evenly(self.draws.factor, most))
        populations = Populations(self.target, outcomes, drawn)
        groups = self.target.regression.groups
        for (group, factors), times in zip(groups.items(), self.times.of_members, strict=True):
            with np.errstate(all="ignore"):
                free = populations.free(factors)
            yield group, free.reshape(-1, len(times), free.shape[1]), times


def _evenly(draws: np.ndarray, most: int) -> np.ndarray:
    """Evenly spaced ones from every chain, along one axis."""
    every = draws.reshape(-1, *draws.shape[2:])
    return every[np.linspace(0, len(every) - 1, min(most, len(every))).astype(np.intp)]
