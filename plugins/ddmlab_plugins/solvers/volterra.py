"""Any bound, by the integral equations of Voskuilen, Ratcliff & Smith (2016), Appendix B."""

import attrs
import numpy as np

import ddmlab
from ddmlab_plugins.references import BUONOCORE, SMITH
from ddmlab_plugins.solvers import _volterra, chebyshev, mesh

EVERY = slice(None)
GAUSS_WEIGHTS = np.polynomial.legendre.leggauss(4)[1] / 2


@attrs.frozen
class Volterra(ddmlab.Solver):
    """Any continuous bound, with a leak or a drift that changes in time, by integral equations."""

    priority = 10

    def describe_methods(self) -> ddmlab.Description:
        return ddmlab.Description(
            "Distributions of decision times were computed from integral equations "
            f"({BUONOCORE}; {SMITH}).",
            (BUONOCORE, SMITH),
        )

    def supports(self, problems: ddmlab.Problems) -> bool:
        return True

    def solve(self, problems: ddmlab.Problems) -> ddmlab.Solution:
        processes = problems.processes
        meshes = mesh.plan(problems, integral_equation=True)
        samples = _volterra.height_samples(meshes.times, meshes.weights, processes.leader)
        heights, drifts = processes.initial_height[:, None].copy(), None
        if processes.height:
            heights = processes.height(samples, EVERY)
        if processes.course:
            times = _volterra.drift_samples(meshes.times, processes.leader)
            drifts = processes.course(times, EVERY)
            if processes.steps:
                _place_steps(times, drifts, processes.steps.times, processes.steps.sizes)
        logs = _volterra.solve(problems, meshes, samples, heights, drifts, chebyshev.BASES)
        return meshes.solution(problems, logs)


def _place_steps(
    times: np.ndarray, drifts: np.ndarray, step_times: np.ndarray, sizes: np.ndarray
) -> None:
    """Correct the drift at the Gauss nodes about each step, so that its integral is exact.

    The nodes alone cannot tell where between them a step lies, and so would not feel it move.
    """
    times, drifts = times.reshape(len(times), 5, -1), drifts.reshape(len(times), 5, -1)
    ends = times[:, 0]
    for at, size in zip(step_times.T, sizes.T, strict=True):
        rows = np.flatnonzero(at < ends[:, -1])
        i = (ends[rows] <= at[rows, None]).sum(axis=1)
        end = ends[rows, i]
        width = end - np.where(i > 0, ends[rows, i - 1], 0)
        sampled = (times[rows, 1:, i] > at[rows, None]) @ GAUSS_WEIGHTS
        drifts[rows, 1:, i] += (size[rows] * ((end - at[rows]) / width - sampled))[:, None]
