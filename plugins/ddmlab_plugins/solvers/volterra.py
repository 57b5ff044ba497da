"""Any bound, by the integral equations of Voskuilen, Ratcliff & Smith (2016), Appendix B."""

import attrs

import ddmlab
from ddmlab_plugins.references import BUONOCORE, SMITH
from ddmlab_plugins.solvers import _volterra, chebyshev, mesh

EVERY = slice(None)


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
        logs = _volterra.solve(problems, meshes, samples, heights, drifts, chebyshev.BASES)
        return meshes.solution(problems, logs)
