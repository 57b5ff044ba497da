"""The times at which both solvers solve a process, fitted to its bound, starts and drifts."""

import attrs
import numpy as np

import ddmlab
from ddmlab_plugins.solvers import _mesh

MOST_POINTS = 2048
MOST_PROBES = 20_000
MOST_REFINEMENTS = 9  # each is eightfold; a kink needs up to 7, and a jump never has enough


def _geometric(start: float, stop: float, per_e_fold: float) -> np.ndarray:
    return np.geomspace(start, stop, round(per_e_fold * np.log(stop / start)), endpoint=False)


def _probes(per_e_fold: float) -> np.ndarray:
    """Times at which to look at a bound and drift, closest where most decisions fall."""
    parts = (1e-15, 1e-6, 0.8), (1e-6, 5e-3, 4), (5e-3, 10, per_e_fold), (10, 1e6, 2.5)
    return np.concatenate([_geometric(*part) for part in parts])[None]


FIXED_PROBES, SMOOTH_PROBES, ABRUPT_PROBES = _probes(4), _probes(12), _probes(250)


@attrs.define
class Meshes:
    """A mesh for each leading process, and the start points of every process."""

    times: np.ndarray
    weights: np.ndarray
    marks: np.ndarray
    """Each mesh's size, and the points at which the slowest mode starts and takes over."""
    starts: np.ndarray
    start_weights: np.ndarray

    def solution(self, problems: ddmlab.Problems, log_densities: np.ndarray) -> ddmlab.Solution:
        mesh_of_problem = problems.processes.leader[problems.process]
        return ddmlab.Solution(self.times, self.marks[:, 0], mesh_of_problem, log_densities)


def plan(problems: ddmlab.Problems, integral_equation: bool) -> Meshes:
    processes = problems.processes
    height, course, leaders = processes.height, processes.course, processes.leaders
    facts = _mesh.facts(problems)
    probes = ABRUPT_PROBES if processes.abrupt else SMOOTH_PROBES
    if not (height or course):
        probes = FIXED_PROBES
    for refinement in range(MOST_REFINEMENTS):
        times, weights, marks, spacing, coarse = _mesh.plan(
            probes,
            height(probes, leaders) if height else processes.initial_height[leaders, None],
            course(probes, leaders) if course else None,
            facts,
            problems.latest,
            problems.effort,
            integral_equation,
            refinement > 0,
            MOST_POINTS,
        )
        if coarse is None or probes.shape[1] > MOST_PROBES:
            break
        probes = _mesh.subdivide(probes, coarse)
    return Meshes(times, weights, marks, *processes.starts(spacing[processes.leader]))
