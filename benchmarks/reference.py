"""Exact values that owe nothing to ddmlab's solvers, from the tests' Chebyshev solver."""

from functools import cache

import numpy as np
from scipy.interpolate import CubicSpline
from tests import forward_equation

from benchmarks.workload import PULSE_DECAY, Workload

LATEST = 8.0  # seconds, by which all but a negligible share of these models' trials have ended

_GRID = np.linspace(0, np.sqrt(LATEST), 10_001) ** 2  # closest where the density rises
_STARTS = 8


def cdf(work: Workload, times: np.ndarray) -> np.ndarray:
    """The CDFs of RT, with the axes condition, response and time."""
    return _across_delays(work, _decision_cdf(work).antiderivative(), times)


def pdf(work: Workload, times: np.ndarray) -> np.ndarray:
    return _across_delays(work, _decision_cdf(work), times)


def mean_rt(work: Workload) -> float:
    """Over all conditions and both responses."""
    ended = _decision_cdf(work).integrate(0, LATEST).sum() / len(work.v)
    return work.ter + LATEST - ended


def _across_delays(work: Workload, integral: CubicSpline, times: np.ndarray) -> np.ndarray:
    """A function's mean over a uniform non-decision time, from its integral."""
    late, early = (np.maximum(times - work.ter + side * work.st / 2, 0) for side in (1, -1))
    return (integral(late) - integral(early)) / work.st


@cache
def _decision_cdf(work: Workload) -> CubicSpline:
    nodes, weights = np.polynomial.legendre.leggauss(_STARTS)
    solve = _with_normal_drift if work.eta else _with_known_drift
    each = [solve(work, start) for start in nodes * work.sz / 2]
    return CubicSpline(_GRID, np.average(each, axis=0, weights=weights), axis=-1)


def _with_known_drift(work: Workload, start: float) -> np.ndarray:
    def solved(v: float) -> np.ndarray:
        def drift(t: float) -> float:
            return v + work.pulse * np.exp(-t / PULSE_DECAY)

        return forward_equation.cdf(work.height, drift, work.leak, start, _GRID)

    return np.array([solved(v) for v in work.v])


def _with_normal_drift(work: Workload, start: float) -> np.ndarray:
    """Solve without drift, and weight each passage by how much likelier the drift makes it."""
    passages = np.diff(forward_equation.cdf(work.height, lambda t: 0, 0, start, _GRID))
    t = (_GRID[1:] + _GRID[:-1]) / 2
    travelled = np.outer([1, -1], work.height(t)) - start
    v, spread = np.reshape(work.v, (-1, 1, 1)), 1 + work.eta**2 * t
    exponent = ((work.eta * travelled) ** 2 + 2 * v * travelled - v * v * t) / (2 * spread)
    weighted = passages * np.exp(exponent) / np.sqrt(spread)
    return np.insert(weighted.cumsum(axis=-1), 0, 0, axis=-1)
