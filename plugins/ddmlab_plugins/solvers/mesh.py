"""The times at which both solvers solve a process, fitted to its bound, starts and drifts."""

import attrs
import numpy as np

import ddmlab
from ddmlab_plugins.solvers import _mesh

MOST_POINTS = 4096
MOST_PROBES = 20_000
MOST_REFINEMENTS = 12  # each is eightfold; a tall step needs up to 11, and a jump never has enough


def _geometric(start: float, stop: float, per_e_fold: float) -> np.ndarray:
    return np.geomspace(start, stop, round(per_e_fold * np.log(stop / start)), endpoint=False)


def _probes(per_e_fold: float) -> np.ndarray:
    """Times at which to look at a bound and drift, closest where most decisions fall."""
    parts = (1e-15, 1e-6, 0.8), (1e-6, 5e-3, 4), (5e-3, 10, per_e_fold), (10, 1e6, 2.5)
    return np.concatenate([_geometric(*part) for part in parts])[None]


FIXED_PROBES, USUAL_PROBES, CAREFUL_PROBES = _probes(4), _probes(12), _probes(120)
USUAL_HEIGHTS = 0.25, 1.5  # those whose decisions fall where the probes are closest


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
    probes = _first_probes(problems) if height or course else FIXED_PROBES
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


def _first_probes(problems: ddmlab.Problems) -> np.ndarray:
    """The probes on each leader's own time scale, with one inside every pulse of its drift."""
    processes = problems.processes
    probes = CAREFUL_PROBES if problems.effort > 1 else USUAL_PROBES
    every_height = processes.initial_height.tolist()  # as a list, its ends are found sooner
    if min(every_height) < USUAL_HEIGHTS[0] or max(every_height) > USUAL_HEIGHTS[1]:
        heights = processes.initial_height[processes.leaders, None]
        probes = probes * (heights / heights.clip(*USUAL_HEIGHTS)) ** 2
    if processes.steps is None:
        return probes
    probes = np.broadcast_to(probes, (len(processes.leaders), probes.shape[1]))
    times = processes.steps.times[processes.leaders]
    passed = np.array([row.searchsorted(own) for row, own in zip(probes, times, strict=True)])
    unseen = (np.diff(passed) == 0) & (np.diff(times) > 0)
    inside = np.where(unseen, (times[:, 1:] + times[:, :-1]) / 2, probes[:, -1:])
    return np.ascontiguousarray(np.sort(np.hstack([probes, inside])))
