"""Passage times between fixed bounds ±b, by series. See "series" in docs/numerics.md."""

from libc.math cimport M_PI, fabs

import numpy as np

from vector cimport In, LOG_OF_ZERO, LOWER, Out, UPPER, at_least, cloned, exp, log, padded, square

include "scratch.pxi"
include "drift_reweighting.pxi"

cdef enum:
    CHUNK = 64  # points that are worked out together, within the fastest cache

cdef extern from *:
    const double SWITCH_TAU "1.2"  # where the two series are equally good
    const double SMALLEST_RATIO "1e-15"  # between modes; its powers must not be slow subnormals

cdef double LOG_ROOT_TWO_PI = 0.9189385332046727, LOG_QUARTER_PI = -0.2415644752704905


cdef inline double sine(double x) noexcept nogil:
    """sin x for |x| ≤ π/2, in a form that vectorises."""
    cdef double q = x * x
    return x * (1 - q * (1 / 6.) * (1 - q * (1 / 20.) * (1 - q * (1 / 42.) * (1 - q * (1 / 72.) * (
        1 - q * (1 / 110.) * (1 - q * (1 / 156.) * (1 - q * (1 / 210.) * (1 - q * (1 / 272.)))))))))


cdef inline double drift_free(double t, double log_t, double b, double log_b,
                              double d) noexcept nogil:
    """The log density of reaching a bound at distance d, at time t, with no drift.

    Four terms of the series that converges faster are good to 1e-12 on either side of SWITCH_TAU.
    """
    cdef double tau = t * (1 / (b * b)), over_t = 1 / t, angle = M_PI / 2 * (d * (1 / b))
    cdef bint early = tau < SWITCH_TAU

    # Small time: the start's images lie at d + 4kb, for k = 1, -1, -2. One exp serves both series.
    cdef double shared = exp(-4 * b * (2 * b + d) * over_t if early else -M_PI * M_PI / 8 * tau)
    cdef double far = shared, near = exp(-4 * b * (2 * b - d) * over_t)
    cdef double images = d + (d + 4 * b) * far + near * (
        d - 4 * b + (d - 8 * b) * far * near * near
    )

    # Large time: Σ k sin(kθ) q^(k² - 1), with q = exp(-π²τ/8).
    cdef double sin1 = sine(angle if angle < M_PI / 2 else M_PI - angle)
    cdef double twice_cos = 2 * sine(M_PI / 2 - angle)
    cdef double sin2 = twice_cos * sin1, sin3 = twice_cos * sin2 - sin1
    cdef double sin4 = twice_cos * sin3 - sin2
    cdef double q = at_least(shared, SMALLEST_RATIO), q3 = q * q * q, q5 = q3 * q * q
    cdef double modes = sin1 + q3 * (2 * sin2 + q5 * (3 * sin3 + q5 * q * q * 4 * sin4))

    cdef double envelope = -0.5 * d * d * over_t - 1.5 * log_t - LOG_ROOT_TWO_PI
    cdef double slowest = -M_PI * M_PI / 8 * tau - 2 * log_b + LOG_QUARTER_PI
    return (envelope if early else slowest) + log(images if early else modes)


cdef cloned solve_process(Solved* s, double b, Out log_t) noexcept nogil:
    cdef Py_ssize_t n = padded(s.n), i, z, bound
    cdef In t = s.t
    cdef Out upper = s.position[<int>UPPER], lower = s.position[<int>LOWER], out
    cdef double log_b = log(b), d
    for i in range(n):
        log_t[i], upper[i], lower[i] = log(t[i]), b, -b
    for z in range(s.starts):
        for bound in range(2):
            d = b - s.start[z] if bound == UPPER else b + s.start[z]
            out = s.log_density + (2 * z + bound) * n
            for i in range(n):
                out[i] = drift_free(t[i], log_t[i], b, log_b, d)


def solve(problems, meshes):
    """Log densities, with axes problem, bound, point."""
    cdef const double[:] heights = problems.processes.initial_height
    cdef MeshedProblems batch = MeshedProblems(problems, meshes)
    cdef Py_ssize_t g
    cdef double* log_t = NULL
    cdef Scratch scratch = Scratch()
    while scratch.carving():
        batch.carve(scratch)
        log_t = scratch.doubles(batch.width)
    with nogil:
        batch.group()
        for g in range(batch.processes):
            if batch.load(g):
                solve_process(&batch.solved, heights[g], log_t)
                batch.emit(g)
    scratch.verify()
    return batch.log_densities


cdef struct Points:
    # A chunk of separate problems, each at one bound and time, and one term of their mixtures
    double t[CHUNK]
    double height[CHUNK]
    double side[CHUNK]  # +1 at the upper bound, -1 at the lower
    double variance[CHUNK]
    double start[CHUNK]
    double drift[CHUNK]
    double weight[CHUNK]
    double largest[CHUNK]  # of the log terms so far
    double total[CHUNK]  # of the terms so far, over exp(largest)


cdef cloned add_term(Points* p) noexcept nogil:
    cdef Py_ssize_t i
    cdef double t, b, d, half_over_q, term, smaller
    for i in range(CHUNK):
        t, b, half_over_q = p.t[i], p.height[i], 0.5 / (1 + p.variance[i] * p.t[i])
        d = p.side[i] * b - p.start[i]
        term = drift_free(t, log(t), b, log(b), p.side[i] * d) + log_weight(
            d, t, p.drift[i], p.variance[i], half_over_q
        )
        term = term if p.weight[i] > 0 else LOG_OF_ZERO
        smaller = exp(-fabs(term - p.largest[i]))
        p.total[i] = (
            p.total[i] * smaller + p.weight[i] if term > p.largest[i]
            else p.total[i] + p.weight[i] * smaller
        )
        p.largest[i] = at_least(term, p.largest[i])


cdef cloned finish_points(Points* p) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(CHUNK):
        p.total[i] = p.largest[i] + 0.5 * log(square(p.total[i]) / (1 + p.variance[i] * p.t[i]))


def log_densities(
    problems,
    const double[:, ::1] starts,  # process, node
    const double[:, ::1] start_weights,
    const Py_ssize_t[::1] problem,  # point
    const Py_ssize_t[::1] bound,
    const double[::1] times,
):
    """The log density at each point, straight from the series."""
    cdef const double[:] heights = problems.processes.initial_height, drift_sds = problems.drift_sd
    cdef const double[:, ::1] drifts = problems.drifts, drift_weights = problems.drift_weights
    cdef const Py_ssize_t[::1] process = problems.process
    cdef Py_ssize_t count = times.shape[0], chunk, first, i, j, k, z
    cdef Py_ssize_t[CHUNK] own
    result = np.empty(count)
    cdef double[::1] out = result
    cdef Points p
    with nogil:
        for chunk in range((count + CHUNK - 1) // CHUNK):
            first = chunk * CHUNK
            for i in range(CHUNK):
                j = min(first + i, count - 1)
                own[i], p.t[i], p.side[i] = problem[j], times[j], 1 - 2 * bound[j]
                p.height[i], p.variance[i] = heights[process[own[i]]], square(drift_sds[own[i]])
                p.largest[i], p.total[i] = LOG_OF_ZERO, 0
            for k in range(drifts.shape[1]):
                for z in range(starts.shape[1]):
                    for i in range(CHUNK):
                        j = process[own[i]]
                        p.start[i], p.drift[i] = starts[j, z], drifts[own[i], k]
                        p.weight[i] = start_weights[j, z] * drift_weights[own[i], k]
                    add_term(&p)
            finish_points(&p)
            for i in range(min(<Py_ssize_t>CHUNK, count - first)):
                out[first + i] = p.total[i]
    return result
