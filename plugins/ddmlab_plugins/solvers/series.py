"""Fixed bounds, by the series of Ratcliff (2013) and its small-time twin."""

import attrs
import numpy as np

import ddmlab
from ddmlab_plugins.solvers import _series, mesh


@attrs.frozen
class Series(ddmlab.Solver):
    """Fixed bounds and a constant drift, by series."""

    priority = 20

    def supports(self, problems: ddmlab.Problems) -> bool:
        return problems.fixed_bounds and problems.constant_drift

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

    def log_densities(
        self, problems: ddmlab.Problems, problem: np.ndarray, bound: np.ndarray, t: np.ndarray
    ) -> np.ndarray:
        processes = problems.processes
        heights = processes.initial_height
        # A fast drift sweeps through the starts sooner, when their paths have spread less.
        fastest = np.full(len(heights), 1e-9)
        speeds = np.abs(problems.drifts).max(axis=1) + 3 * problems.drift_sd
        np.maximum.at(fastest, problems.process, speeds)
        return _series.log_densities(
            problem,
            bound,
            t,
            heights,
            *processes.starts(1.5 * np.sqrt(heights / fastest)),
            problems.process,
            problems.drifts,
            problems.drift_weights,
            problems.drift_sd,
        )
