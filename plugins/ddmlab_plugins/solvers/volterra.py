"""Any bound, by the integral equations of Voskuilen, Ratcliff & Smith (2016), Appendix B."""

import attrs

import ddmlab
from ddmlab_plugins.solvers import _volterra, chebyshev, mesh

EVERY = slice(None)


@attrs.frozen
class Volterra(ddmlab.Solver):
    """Any continuous bound, with a leak or a drift that changes in time, by integral equations."""

    priority = 10

    def supports(self, problems: ddmlab.Problems) -> bool:
        return True

    def solve(self, problems: ddmlab.Problems) -> ddmlab.Solution:
        processes = problems.processes
        height, course = processes.height, processes.course
        meshes = mesh.plan(problems, integral_equation=True)
        samples = _volterra.height_samples(meshes.times, meshes.weights, processes.leader)
        log_densities = _volterra.solve(
            meshes.times,
            meshes.weights,
            meshes.marks,
            processes.leader,
            samples,
            height(samples, EVERY) if height else processes.initial_height[:, None].copy(),
            course(_volterra.drift_samples(meshes.times, processes.leader), EVERY)
            if course
            else None,
            processes.leak,
            meshes.starts,
            meshes.start_weights,
            problems.process,
            problems.drifts,
            problems.drift_weights,
            problems.drift_sd,
            chebyshev.BASES,
        )
        mesh_of_problem = processes.leader[problems.process]
        return ddmlab.Solution(meshes.times, meshes.marks[:, 0], mesh_of_problem, log_densities)
