"""Chooses the times at which a process is solved. See "The mesh" in docs/numerics.md.

The mesh follows the density of points that the process needs, along a smooth map t(u) for
u = 0, 1, 2, ...
"""

from libc.math cimport INFINITY, ceil, fabs

import numpy as np

from mesh_landmarks cimport HAND_OVER, MARKS, MODE_START, SIZE
from mesh_steps cimport (
    Derivatives, MIXED, PROBES_AFTER, Probes, choose_steps, find_span, follow_free_path,
    mark_coarse, start_spacing,
)
from vector cimport In, LANES, Out, at_most, cloned, exp, log, mean_decay, padded, square

include "scratch.pxi"

cdef enum:
    BLUR_REACH = 10  # the blur's taps on either side
    FEWEST_POINTS = 12  # more than the stencil that interpolates between them
    SUBDIVISIONS = 8  # of a coarse probe interval

cdef enum Fact:  # the columns of `facts`
    LEAK, CENTRE, REACH, SPEED, FACTS

cdef extern from *:
    const double GRADE "0.2"  # the most by which the log of the step changes from point to point
    const double ABSURD_SIZE "1e6"  # of a mesh; a count beyond it might not fit an integer
    const double LEAST_FIRST_LEAD "5.0"  # with less, trials end before the first probe
    const double MODE_MIXING "9.5"  # the `mixing` from which the mode can settle by the hand-over
    const double MODE_MIXING_WITH_DRIFT "4.0"  # a lopsided mode takes longer
    const double NEGLIGIBLE_WEIGHT "1e-5"  # the mesh is not fitted to a drift as rare as this
    const double DRIFT_SDS "3.0"  # nor to one further than this from its mean

cdef double BLUR = 1.5  # SD, in steps, of the Gaussian that makes t(u) smooth
cdef double[2 * BLUR_REACH + 1] BLUR_TAPS = np.exp(
    -0.5 * (np.arange(-BLUR_REACH, BLUR_REACH + 1) / BLUR) ** 2
) / (BLUR * np.sqrt(2 * np.pi))


cdef struct Map:
    # The map from u to log t, before it is blurred
    double* u  # at each probe that the mesh covers
    # At whole u, from -BLUR_REACH on
    double* log_t
    double* ahead  # of the probe before, if the step stayed as it is there
    double* growth  # of the log of the step since that probe


cdef inline Py_ssize_t blurred_size(Py_ssize_t size) noexcept nogil:
    """The values of u that the blur of a mesh draws on."""
    return padded(padded(size) + 2 * BLUR_REACH)


cdef void carve_derivatives(Derivatives* d, Scratch scratch, Py_ssize_t covered) noexcept:
    d.first = scratch.doubles(covered + 1)
    d.second = scratch.doubles(covered)
    d.third = scratch.doubles(covered - 1)


cdef void carve(Probes* p, Map* rough, Scratch scratch, Py_ssize_t probes,
                Py_ssize_t most) noexcept:
    cdef Py_ssize_t covered = probes - PROBES_AFTER
    p.x = scratch.doubles(probes)
    p.height = scratch.doubles(probes)
    p.drift = scratch.doubles(probes)
    p.kept = scratch.doubles(probes)
    p.gained = scratch.doubles(probes)
    p.mean = scratch.doubles(probes)
    p.spread = scratch.doubles(probes)
    p.lead = scratch.doubles(probes)
    p.mixing = scratch.doubles(covered)
    p.decay = scratch.doubles(covered)
    p.step = scratch.doubles(covered)
    p.bend = scratch.doubles(covered)
    carve_derivatives(&p.of_height, scratch, covered)
    carve_derivatives(&p.of_drift, scratch, covered)
    rough.u = scratch.doubles(covered)
    rough.log_t = scratch.doubles(blurred_size(most))
    rough.ahead = scratch.doubles(blurred_size(most))
    rough.growth = scratch.doubles(blurred_size(most))


cdef inline Py_ssize_t count_points(Probes* p, Out u) noexcept nogil:
    """Grade `step`, so that it changes slowly, and fill in the mesh coordinate of each probe."""
    cdef Py_ssize_t i
    cdef double grade = GRADE / p.effort, growth, total
    cdef In x = p.x
    cdef Out step = p.step
    for i in range(p.first, p.last):
        step[i + 1] = at_most(step[i + 1], step[i] + grade * (x[i + 1] - x[i]))
    for i in range(p.last, p.first, -1):
        step[i - 1] = at_most(step[i - 1], step[i] + grade * (x[i] - x[i - 1]))
    for i in range(p.first, p.last):  # the step is linear in x between probes
        growth = log(step[i + 1] / step[i])
        u[i + 1] = (x[i + 1] - x[i]) / (step[i] * mean_decay(-growth))
    u[p.first] = u[p.first + 1] * (x[p.first] - p.log_start) / (x[p.first + 1] - x[p.first])
    for i in range(p.first, p.last):
        u[i + 1] += u[i]
    total = u[p.last]
    if not 0 < total < ABSURD_SIZE:
        return 0
    if total < FEWEST_POINTS - 1:
        for i in range(p.first, p.last + 1):
            u[i] *= (FEWEST_POINTS - 1) / total
            step[i] *= total / (FEWEST_POINTS - 1)
        return FEWEST_POINTS
    return <Py_ssize_t>ceil(total) + 1


cdef inline void place_points(Probes* p, Map* rough, Py_ssize_t size, Out times,
                              Out weights) noexcept nogil:
    """Fill in t(u) and dt/du at whole u. The blur makes the map smooth, however rough `step` is."""
    cdef Py_ssize_t i = p.first, j, k, count = blurred_size(size)
    cdef In u = rough.u
    cdef Out log_t = rough.log_t, ahead = rough.ahead, growth = rough.growth
    cdef double offset, shift, slope, change
    for j in range(count):
        while i < p.last and u[i + 1] <= j - BLUR_REACH:
            i += 1
        offset = j - BLUR_REACH - u[i]
        log_t[j], ahead[j], growth[j] = p.x[i], offset * p.step[i], 0
        if offset > 0 and i < p.last:
            growth[j] = offset * (p.step[i + 1] - p.step[i]) / (p.x[i + 1] - p.x[i])
    for j in range(count):
        log_t[j] += ahead[j] * mean_decay(-growth[j])
    for j in range(padded(size)):
        times[j] = weights[j] = 0
    for k in range(2 * BLUR_REACH + 1):
        shift, slope = BLUR_TAPS[k], BLUR_TAPS[k] * (k - BLUR_REACH) / square(BLUR)
        for j in range(padded(size)):
            change = log_t[j + k] - log_t[j + BLUR_REACH]
            times[j] += shift * change
            weights[j] += slope * change
    for j in range(padded(size)):
        times[j] = exp(log_t[j + BLUR_REACH] + times[j])
        weights[j] *= times[j]


cdef inline Py_ssize_t point_at_mixing(Probes* p, In u, double mixing) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(p.first, p.last):
        if p.mixing[i + 1] >= mixing:
            return <Py_ssize_t>ceil(
                u[i] + (u[i + 1] - u[i]) * (mixing - p.mixing[i]) / (p.mixing[i + 1] - p.mixing[i])
            )
    return <Py_ssize_t>u[p.last] + FEWEST_POINTS


cdef cloned plan_one(Probes* p, Map* rough, Py_ssize_t most, Out times, Out weights,
                     Py_ssize_t* marks, double* spacing, unsigned char* coarse) noexcept nogil:
    cdef double* u = rough.u
    follow_free_path(p)
    find_span(p)
    choose_steps(p)
    p.resolved = mark_coarse(p, coarse)
    cdef bint too_soon = p.start_reach == 0 and p.lead[p.first] < LEAST_FIRST_LEAD
    marks[<int>SIZE] = count_points(p, u) if p.resolved and not too_soon else 0
    spacing[0] = INFINITY
    if not 0 < marks[<int>SIZE] <= most:
        marks[<int>SIZE], times[0], weights[0] = 0, 1, 1
        return
    cdef double mode_mixing = MODE_MIXING_WITH_DRIFT if p.has_drift else MODE_MIXING
    marks[<int>MODE_START] = point_at_mixing(p, u, mode_mixing)
    marks[<int>HAND_OVER] = point_at_mixing(p, u, MIXED)
    spacing[0] = start_spacing(p)
    place_points(p, rough, marks[<int>SIZE], times, weights)


def plan(
    const double[:, ::1] probes,  # a row for all processes, or for each, padded with its last
    const double[:, :] heights,  # at the probes, or one for all times
    const double[:, :] drifts,  # at the probes, or None
    const double[:, ::1] facts,
    double latest,
    double effort,
    bint integral_equation,
    bint refined,  # the probes have been subdivided
    Py_ssize_t most,
):
    """Meshes of at most `most` points, for each process.

    Returns their times, weights and marks; the spacing that start points need; and the probe
    intervals to subdivide, or None.
    """
    cdef Py_ssize_t count = facts.shape[0], width = probes.shape[1], used = 0, widest = LANES, g, i
    marks_array = np.empty((count, MARKS), np.intp)
    spacing_array = np.empty(count)
    coarse_array = np.zeros((count, width), np.uint8)
    cdef Py_ssize_t[:, ::1] marks = marks_array
    cdef double[::1] spacing = spacing_array
    cdef unsigned char[:, ::1] coarse = coarse_array
    cdef bint fixed = heights.shape[1] == 1, resolved = True
    cdef Py_ssize_t size
    cdef Probes p
    cdef Map rough
    # The meshes lie end to end until the widest is known, and leave most of this room untouched.
    cdef Py_ssize_t room = (count - 1) * most + padded(most)
    cdef double* times = NULL
    cdef double* weights = NULL
    cdef Scratch scratch = Scratch()
    while scratch.carving():
        carve(&p, &rough, scratch, width, most)
        times = scratch.doubles(room)
        weights = scratch.doubles(room)
    p.latest, p.effort, p.integral_equation = latest, effort, integral_equation
    p.has_drift, p.refined = drifts is not None, refined

    with nogil:
        for g in range(count):
            p.t = &probes[g if probes.shape[0] > 1 else 0, 0]
            p.n = width
            while p.t[p.n - 2] == p.t[p.n - 1]:
                p.n -= 1
            for i in range(p.n):
                p.height[i] = heights[g, 0 if fixed else i]
                p.drift[i] = drifts[g, i] if p.has_drift else 0
            p.leak, p.start_centre = facts[g, <int>LEAK], facts[g, <int>CENTRE]
            p.start_reach, p.speed = facts[g, <int>REACH], facts[g, <int>SPEED]
            plan_one(&p, &rough, most, times + used, weights + used, &marks[g, 0], &spacing[g],
                     &coarse[g, 0])
            used += max(marks[g, <int>SIZE], 1)
            widest = max(widest, padded(marks[g, <int>SIZE]))
            resolved &= p.resolved
    scratch.verify()

    meshes = np.empty((2, count, widest))
    cdef double[:, :, ::1] unpacked = meshes
    with nogil:
        used = 0
        for g in range(count):
            size = max(marks[g, <int>SIZE], 1)
            for i in range(widest):  # the last point stands in for those that a mesh lacks
                unpacked[0, g, i] = times[used + min(i, size - 1)]
                unpacked[1, g, i] = weights[used + min(i, size - 1)]
            used += size
    return meshes[0], meshes[1], marks_array, spacing_array, None if resolved else coarse_array


def subdivide(const double[:, ::1] probes, const unsigned char[:, ::1] coarse):
    """The probes, with more times in each coarse interval."""
    cdef Py_ssize_t count = coarse.shape[0], width = coarse.shape[1], g, i, j, k
    result = np.empty((count, width + (SUBDIVISIONS - 1) * int(np.sum(coarse, axis=1).max())))
    cdef double[:, ::1] finer = result
    cdef const double* t
    with nogil:
        for g in range(count):
            t, j = &probes[g if probes.shape[0] > 1 else 0, 0], 0
            for i in range(width):
                finer[g, j] = t[i]
                j += 1
                for k in range(1, SUBDIVISIONS if coarse[g, i] else 0):
                    finer[g, j] = t[i] + (t[i + 1] - t[i]) * k / SUBDIVISIONS
                    j += 1
            for j in range(j, finer.shape[1]):
                finer[g, j] = t[width - 1]
    return result


def facts(problems):
    """For each leader: its leak, its starts' distance from 0 and reach, and its fastest drift."""
    cdef const Py_ssize_t[::1] leaders = problems.processes.leaders
    cdef const Py_ssize_t[::1] leader = problems.processes.leader, process = problems.process
    cdef const double[:] leaks = problems.processes.leak, sds = problems.drift_sd
    cdef const double[:, :] start_range = problems.processes.start_range
    cdef const double[:, :] drifts = problems.drifts, weights = problems.drift_weights
    result = np.zeros((leaders.shape[0], FACTS))
    cdef double[:, ::1] out = result
    cdef Py_ssize_t g, i, k
    cdef double low, high, speed
    with nogil:
        for g in range(leaders.shape[0]):
            low, high = start_range[leaders[g], 0], start_range[leaders[g], 1]
            out[g, <int>LEAK] = leaks[leaders[g]]
            out[g, <int>CENTRE], out[g, <int>REACH] = fabs(low + high) / 2, (high - low) / 2
        for i in range(process.shape[0]):
            g = leader[process[i]]
            for k in range(drifts.shape[1]):
                if weights[i, k] > NEGLIGIBLE_WEIGHT:
                    speed = fabs(drifts[i, k]) + DRIFT_SDS * sds[i]
                    out[g, <int>SPEED] = max(out[g, <int>SPEED], speed)
    return result
