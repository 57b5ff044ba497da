"""Fixed bounds, by the series of Ratcliff (2013) and its small-time twin."""

import attrs
import numpy as np

import ddmlab
from ddmlab_plugins.references import NAVARRO
from ddmlab_plugins.solvers import _series, mesh


@attrs.frozen
class Series(ddmlab.Solver):
    """Fixed bounds and a constant drift, by series."""

    priority = 20

    def describe_methods(self) -> ddmlab.Description:
        return ddmlab.Description(
            f"Distributions of decision times were computed by series expansions (cf. {NAVARRO}).",
            (NAVARRO,),
        )

    def supports(self, problems: ddmlab.Problems) -> bool:
        return problems.fixed_bounds and problems.constant_drift

    def solve(self, problems: ddmlab.Problems) -> ddmlab.Solution:
        meshes = mesh.plan(problems, integral_equation=False)
        return meshes.solution(problems, _series.solve(problems, meshes))

    def log_densities(
        self, problems: ddmlab.Problems, problem: np.ndarray, bound: np.ndarray, t: np.ndarray
    ) -> np.ndarray:
        processes = problems.processes
        heights = processes.initial_height
        # A fast drift sweeps through the starts sooner, when their paths have spread less.
        fastest = np.full(len(heights), 1e-9)
        speeds = np.abs(problems.drifts).max(axis=1) + 3 * problems.drift_sd
        np.maximum.at(fastest, problems.process, speeds)
        starts, weights = processes.starts(1.5 * np.sqrt(heights / fastest))
        return _series.log_densities(problems, starts, weights, problem, bound, t)
