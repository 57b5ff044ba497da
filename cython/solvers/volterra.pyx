"""Passage times between moving bounds, by integral equations. See "volterra" in docs/numerics.md.

Measured outwards from the mean m(t) of a free path, a bound stands at B = b ∓ m. Its density is

    g(t) = −K(t | start, 0) + ∫ K(t | this bound, s) g(s) ds + ∫ K(t | other bound, s) g_other(s) ds,

    K(t | y, s) = (b′ + λb ∓ v − d/V) exp(−d²/2V) / √(2πV),      d = B(t) − y exp(−λ(t − s)),

where V is the variance that a free path gains between s and t.
"""

from libc.math cimport M_PI, fabs, sqrt

import numpy as np

from mesh_landmarks cimport HAND_OVER, MODE_START, SIZE
from slowest_mode cimport Basis, Course, MOST_NODES, Mode, SETTLING, follow_slowest_mode, is_steady
from vector cimport In, LANES, Out, UPPER, at_least, cloned, exp, log, mean_decay, padded, square

include "scratch.pxi"
include "bound_and_drift.pxi"
include "drift_reweighting.pxi"

cdef enum:
    CORRECTED = 8  # trapezoid weights next to s = t
    ROUGH_LEVEL = 2  # the largest basis of the slowest mode, at less than full accuracy

cdef extern from *:
    # Under a leak the terms come to cancel, and the equation is given up when both of these hold.
    const double NEARLY_ALL "0.98"  # the share of paths that have ended
    const double CANCELLED "1e-4"  # the density, as a share of the first term

    const double FAINT_EXPONENT "(-600.0)"  # below this, the terms of a density may underflow
    const double MANY_LEFT "0.3"  # a share of running paths that is known better than their flux
    const double BEFORE_SETTLING "0.03"  # of the time to the hand-over, under a leak
    const double ERROR_OF_LEFT "1e-5"  # in the share of running paths

    # A stiffer process has a narrower mode, and past each of these it takes the next larger basis.
    const double STIFF "1.5"
    const double STIFFER "4.0"
    const double STIFFEST "8.0"

cdef double ROOT_TWO_PI = 2.5066282746310002


def _end_corrections():
    """Factors on the last trapezoid weights that make the rule exact for √lag × a polynomial."""
    zeta = [  # at -1/2, -3/2, ...
        -0.2078862249773546, -0.025485201889833036, 0.008516928777850331, 0.004441011335479432,
        -0.0030916692472158338, -0.0026714580198992246, 0.00274676793953687, 0.00326903957260022,
    ]
    lags = np.arange(1.0, CORRECTED + 1)
    return 1 - np.linalg.solve(np.vander(lags, increasing=True).T, zeta) / np.sqrt(lags)


cdef double[CORRECTED] END_CORRECTIONS = _end_corrections()


cdef struct Equations:
    Course course
    bint symmetric  # no leak and no drift: the two bounds share their kernels
    bint movable  # the bound has a course of its own, though it may be flat at these values
    bint rough  # less than full accuracy is asked for
    double* reach[2]  # B
    double* retreat[2]  # b′ + λb ∓ v
    double* same[2]  # one column of each kernel
    double* other[2]
    double* kept  # exp(−λ(t − s))
    double* precision  # 1/V
    double* scale  # trapezoid weight / √(2πV)
    double* forcing  # size of the first term, over all starts and both bounds
    Mode mode


cdef void carve(Equations* e, Scratch scratch, Py_ssize_t width) noexcept:
    cdef Py_ssize_t bound
    e.course.height = scratch.doubles(width)
    e.course.slope = scratch.doubles(width)
    e.course.step = scratch.doubles(width)
    e.course.kept = scratch.doubles(width)
    e.course.drift = scratch.zeros(width)  # these two stay 0 if the equations are symmetric
    e.course.mean = scratch.zeros(width)
    e.kept = scratch.doubles(width)
    e.precision = scratch.doubles(width)
    e.scale = scratch.doubles(width)
    e.forcing = scratch.doubles(width)
    for bound in range(2):
        e.reach[bound] = scratch.doubles(width)
        e.retreat[bound] = scratch.doubles(width)
        e.same[bound] = scratch.zeros(width + CORRECTED - 1)  # the last corrections overhang
        e.other[bound] = scratch.doubles(width)
        e.mode.log_flux[bound] = scratch.doubles(width)
    e.mode.shrinkage = scratch.doubles(width)
    e.mode.matrix = scratch.doubles((MOST_NODES - 1) * MOST_NODES)


cdef inline void set_lags(Equations* e, double s, double weight, Py_ssize_t first,
                          Py_ssize_t n) noexcept nogil:
    """Fill in `kept`, `precision` and `scale` for paths that set out at time s."""
    cdef Py_ssize_t i
    cdef double leak = e.course.leak, lag, root
    cdef In t = e.course.t
    cdef Out kept = e.kept, precision = e.precision, scale = e.scale
    if leak == 0:
        for i in range(first & -LANES, n & -LANES):
            lag = t[i] - s
            root = 1 / sqrt(lag) if lag > 0 else 0
            kept[i], precision[i], scale[i] = 1, root * root, weight / ROOT_TWO_PI * root
    else:
        for i in range(first & -LANES, n & -LANES):
            lag = at_least(t[i] - s, 0)
            root = 1 / sqrt(lag * mean_decay(2 * leak * lag)) if lag > 0 else 0
            kept[i], precision[i] = exp(-leak * lag), root * root
            scale[i] = weight / ROOT_TWO_PI * root


cdef inline void set_kernel(Equations* e, Py_ssize_t bound, double source, Py_ssize_t first,
                            Py_ssize_t n, Out kernel) noexcept nogil:
    """K(t | source, s) times the weight, for the s of `set_lags`. It is 0 where t ≤ s."""
    cdef Py_ssize_t i
    cdef double d
    cdef In reach = e.reach[bound], retreat = e.retreat[bound]
    cdef In kept = e.kept, precision = e.precision, scale = e.scale
    for i in range(first & -LANES, n & -LANES):
        d = reach[i] - source * kept[i]
        kernel[i] = (retreat[i] - d * precision[i]) * exp(-0.5 * d * d * precision[i]) * scale[i]


cdef inline void add_column(Out upper, Out lower, double from_upper, double from_lower,
                            In same_upper, In other_upper, In same_lower, In other_lower,
                            Py_ssize_t first, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(first & -LANES, n & -LANES):
        upper[i] += same_upper[i] * from_upper + other_upper[i] * from_lower
        lower[i] += same_lower[i] * from_lower + other_lower[i] * from_upper


cdef inline Py_ssize_t substitute(Equations* e, Solved* s, Py_ssize_t last) noexcept nogil:
    """Solve the triangular system up to point `last`, for all starts at once.

    The densities stand in `log_density` until `take_logs`. Returns the last point solved, which is
    earlier if nearly all paths have ended and the terms have come to cancel.
    """
    cdef Py_ssize_t n = padded(last + 1), kernels = 1 if e.symmetric else 2, i, j, z, bound
    cdef double density, ended = 0
    cdef double* g

    set_lags(e, 0, -1, 0, n)  # the first term is the kernel from the start, with a weight of -1
    for i in range(n):
        e.forcing[i] = 0
    for z in range(s.starts):
        for bound in range(2):
            g = s.log_density + (2 * z + bound) * s.n
            set_kernel(e, bound, s.start[z] if bound == UPPER else -s.start[z], 0, n, g)
            for i in range(n if e.course.leak != 0 else 0):
                e.forcing[i] += s.start_weight[z] * fabs(g[i])

    for j in range(last):
        set_lags(e, e.course.t[j], e.course.w[j], j + 1, n)
        for bound in range(kernels):
            set_kernel(e, bound, e.reach[bound][j], j + 1, n, e.same[bound])
            set_kernel(e, bound, -e.reach[1 - bound][j], j + 1, n, e.other[bound])
            for i in range(CORRECTED):
                e.same[bound][j + 1 + i] *= END_CORRECTIONS[i]
        density = 0
        for z in range(s.starts):
            g = s.log_density + 2 * z * s.n
            density += s.start_weight[z] * (g[j] + g[s.n + j])
            add_column(g, g + s.n, g[j], g[s.n + j], e.same[0], e.other[0],
                       e.same[kernels - 1], e.other[kernels - 1], j + 1, n)
        ended += density * e.course.w[j]
        if e.course.leak != 0 and ended > NEARLY_ALL and density < CANCELLED * e.forcing[j]:
            return j
    return last


cdef inline void take_logs(Equations* e, Solved* s, Py_ssize_t last) noexcept nogil:
    """Turn densities into logs. One that underflows is replaced by its first term."""
    cdef Py_ssize_t n = padded(last + 1), i, z, bound
    cdef double source, d, exponent, first_term
    cdef In kept = e.kept, precision = e.precision, scale = e.scale, reach, retreat
    cdef Out g
    set_lags(e, 0, 1, 0, n)
    for z in range(s.starts):
        for bound in range(2):
            source = s.start[z] if bound == UPPER else -s.start[z]
            reach, retreat = e.reach[bound], e.retreat[bound]
            g = s.log_density + (2 * z + bound) * s.n
            for i in range(n):
                d = reach[i] - source * kept[i]
                exponent = -0.5 * d * d * precision[i]
                first_term = (d * precision[i] - retreat[i]) * scale[i]
                g[i] = (
                    log(fabs(first_term if exponent < FAINT_EXPONENT else g[i]))
                    + (exponent if exponent < FAINT_EXPONENT else 0)
                )


cdef inline double share_left(Equations* e, Solved* s, Py_ssize_t z,
                              Py_ssize_t last) noexcept nogil:
    """The share of paths from one start that outlast point `last`, by Gregory's rule."""
    cdef double[5] ends = [95 / 288., 317 / 240., 23 / 30., 793 / 720., 157 / 160.]
    cdef const double* g = s.log_density + 2 * z * s.n
    cdef Py_ssize_t i
    cdef double ended = 0
    for i in range(last + 1):
        ended += (exp(g[i]) + exp(g[s.n + i])) * e.course.w[i] * (
            ends[last - i] if last - i < 5 else 1
        )
    return 1 - ended


cdef inline void keep_tail_possible(Course* c, Py_ssize_t last, double left, Out g) noexcept nogil:
    """Under a drift so fast that it has ended nearly every path, the mode can blow up. A tail that
    holds more than is left is replaced by the decay with no drift."""
    cdef Py_ssize_t i
    cdef bint possible = True
    cdef double most = 2 * fabs(left) + ERROR_OF_LEFT
    for i in range(last + 1, c.size):
        possible &= exp(g[i]) * c.w[i] < most
    if not possible:
        for i in range(last + 1, c.size):
            g[i] = g[i - 1] - square(M_PI / c.height[i]) / 8 * (c.t[i] - c.t[i - 1])


cdef inline void hand_over(Equations* e, Solved* s, const Basis* bases, Py_ssize_t first,
                           Py_ssize_t last) noexcept nogil:
    """Continue every log density past point `last` by the slowest mode."""
    cdef Py_ssize_t i, z, level = 0
    cdef double stiffness = fabs(e.course.leak) * square(e.course.height[last])
    cdef double offset, mass, left, pull = 0
    cdef In flux
    cdef Out g
    if not e.symmetric:
        for i in range(last, e.course.size):
            pull = at_least(fabs(e.course.drift[i]) * e.course.height[i], pull)
        stiffness += pull / 2
        level = 1 + (stiffness > STIFF) + (stiffness > STIFFER) + (stiffness > STIFFEST)
        level = min(max(level - 1, 1), ROUGH_LEVEL) if e.rough else level
    cdef bint steady = last >= SETTLING and is_steady(&e.course, last - SETTLING)
    # A flat bound takes the way of those that are nudged from it, or its gradient would be false.
    steady &= not (e.movable and e.course.height[0] == e.course.height[last])
    if e.course.leak != 0:  # the mode then needs nearly all of the time before to settle
        first = 0
        while e.course.t[first + 1] < BEFORE_SETTLING * e.course.t[last]:
            first += 1
    first = max(min(first, last - SETTLING), 0)
    mass = follow_slowest_mode(&e.course, bases + level, last - SETTLING if steady else first, last,
                               steady, e.rough, &e.mode)
    for z in range(2 * s.starts):
        g, flux = s.log_density + z * s.n, e.mode.log_flux[z & 1]
        # A leak may hold most paths back until now. Their share is then better known than the flux.
        left = share_left(e, s, z // 2, last) if e.course.leak > 0 else 0
        offset = log(left) - mass if left > MANY_LEFT else g[last] - flux[last]
        for i in range(last + 1, e.course.size):
            g[i] = flux[i] + offset
        if e.course.leak > 0:
            keep_tail_possible(&e.course, last, left, g)


cdef cloned solve_process(Equations* e, Solved* s, const Basis* bases,
                          const Py_ssize_t* marks) noexcept nogil:
    cdef Py_ssize_t size = marks[<int>SIZE], last = min(marks[<int>HAND_OVER], size - 1), i, z
    cdef Course* c = &e.course
    cdef In means = c.mean
    cdef double mean, squeeze
    # Without a leak, the drift that lasts is left to the reweighting, which keeps the tail tame.
    s.frame = c.drift[size - 1] if c.leak == 0 else 0
    for i in range(s.n):
        c.drift[i] -= s.frame
        mean, squeeze = means[i] - s.frame * c.t[i], c.slope[i] + c.leak * c.height[i]
        e.reach[0][i], e.reach[1][i] = c.height[i] - mean, c.height[i] + mean
        e.retreat[0][i], e.retreat[1][i] = squeeze - c.drift[i], squeeze + c.drift[i]
        mean = mean if c.leak == 0 else 0  # with a leak nothing is reweighted, and it may overflow
        s.position[0][i], s.position[1][i] = c.height[i] - mean, -c.height[i] - mean
    last = substitute(e, s, last)
    take_logs(e, s, last)
    if last < size - 1:
        hand_over(e, s, bases, marks[<int>MODE_START], last)
    for z in range(2 * s.starts):
        for i in range(size, s.n):
            s.log_density[z * s.n + i] = 0


def solve(
    problems,
    meshes,
    const double[:, ::1] samples,  # from `height_samples`
    const double[:, ::1] heights,  # at those, or one for all times
    const double[:, ::1] drifts,  # at the `drift_samples`, or None
    const double[:, ::1] bases,  # for the slowest mode
):
    """Log densities, with axes problem, bound, point."""
    cdef const double[:, ::1] weights = meshes.weights
    cdef const double[:] leaks = problems.processes.leak
    cdef MeshedProblems batch = MeshedProblems(problems, meshes)
    cdef Py_ssize_t g
    cdef Equations e
    cdef Course* c = &e.course
    cdef Scratch scratch = Scratch()
    while scratch.carving():
        batch.carve(scratch)
        carve(&e, scratch, batch.width)
    e.symmetric = drifts is None
    e.movable = heights.shape[1] > 1
    e.rough = problems.effort < 1

    with nogil:
        batch.group()
        for g in range(batch.processes):
            c.size, c.leak = batch.load(g), leaks[g]
            if c.size == 0:
                continue
            c.t, c.w = batch.solved.t, &weights[batch.mesh[g], 0]
            if not e.symmetric:
                integrate_drift(c, &drifts[g, 0], batch.width)
            set_heights(c, &samples[g, 0], &heights[g, 0], heights.shape[1] // HEIGHT_SAMPLES)
            solve_process(&e, &batch.solved, <const Basis*>&bases[0, 0],
                          &batch.marks[batch.mesh[g], 0])
            batch.emit(g)
    scratch.verify()
    return batch.log_densities
