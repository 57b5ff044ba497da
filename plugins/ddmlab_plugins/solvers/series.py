"""Fixed bounds, by the series of Ratcliff (2013) and its small-time twin."""

import attrs

import ddmlab
from ddmlab_plugins.solvers import _series, mesh


@attrs.frozen
class Series(ddmlab.Solver):
    """Fixed bounds and a constant drift, by series."""

    priority = 20

    def supports(self, problems: ddmlab.Problems) -> bool:
        return problems.processes.height is None and problems.processes.course is None

    def solve(self, problems: ddmlab.Problems) -> ddmlab.Solution:
        processes = problems.processes
        meshes = mesh.plan(problems, integral_equation=False)
        log_densities = _series.solve(
            meshes.times,
            meshes.marks,
            processes.leader,
            processes.initial_height,
            meshes.starts,
            meshes.start_weights,
            problems.process,
            problems.drifts,
            problems.drift_weights,
            problems.drift_sd,
        )
        mesh_of_problem = processes.leader[problems.process]
        return ddmlab.Solution(meshes.times, meshes.marks[:, 0], mesh_of_problem, log_densities)
