"""Chooses the times at which a process is solved. See "The mesh" in docs/numerics.md.

The mesh follows the density of points that the process needs, along a smooth map t(u) for
u = 0, 1, 2, ...
"""

from libc.math cimport INFINITY, ceil, fabs

import numpy as np

from mesh_landmarks cimport HAND_OVER, MODE_START, SIZE
from mesh_steps cimport (
    MIXED, Probe, choose_steps, find_span, follow_free_path, mark_coarse, start_spacing,
)
from vector cimport (
    In, LANES, Out, at_most, cloned, exp, log, mean_decay, padded, square, take,
)

cdef enum:
    BLUR_REACH = 10  # the blur's taps on either side
    FEWEST_POINTS = 12
    SUBDIVISIONS = 8

cdef enum Fact:
    LEAK, CENTRE, REACH, SPEED

cdef double GRADE = 0.2  # the most by which the log of the step changes from one point to the next
cdef double BLUR = 1.5  # SD, in steps, of the Gaussian that makes t(u) smooth
cdef double[2 * BLUR_REACH + 1] BLUR_TAPS = np.exp(
    -0.5 * (np.arange(-BLUR_REACH, BLUR_REACH + 1) / BLUR) ** 2
) / (BLUR * np.sqrt(2 * np.pi))


cdef inline Py_ssize_t count_points(Probe* p, Out u) noexcept nogil:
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
    u[p.first] = u[p.first + 1] * (x[p.first] - p.log_first) / (x[p.first + 1] - x[p.first])
    for i in range(p.first, p.last):
        u[i + 1] += u[i]
    total = u[p.last]
    if not 0 < total < 1e6:
        return 0
    if total < FEWEST_POINTS - 1:
        for i in range(p.first, p.last + 1):
            u[i] *= (FEWEST_POINTS - 1) / total
            step[i] *= total / (FEWEST_POINTS - 1)
        return FEWEST_POINTS
    return <Py_ssize_t>ceil(total) + 1


cdef inline void place_points(Probe* p, In u, Py_ssize_t size, double* memory, Out times,
                              Out weights) noexcept nogil:
    """Fill in t(u) and dt/du at whole u. The blur makes the map smooth, however rough `step` is."""
    cdef Py_ssize_t i = p.first, j, k, count = padded(padded(size) + 2 * BLUR_REACH)
    cdef Out rough = take(&memory, count), ahead = take(&memory, count)
    cdef Out growth = take(&memory, count)
    cdef double offset, shift, slope, change
    for j in range(count):
        while i < p.last and u[i + 1] <= j - BLUR_REACH:
            i += 1
        offset = j - BLUR_REACH - u[i]
        rough[j], ahead[j], growth[j] = p.x[i], offset * p.step[i], 0
        if offset > 0 and i < p.last:
            growth[j] = offset * (p.step[i + 1] - p.step[i]) / (p.x[i + 1] - p.x[i])
    for j in range(count):
        rough[j] += ahead[j] * mean_decay(-growth[j])
    for j in range(padded(size)):
        times[j] = weights[j] = 0
    for k in range(2 * BLUR_REACH + 1):
        shift, slope = BLUR_TAPS[k], BLUR_TAPS[k] * (k - BLUR_REACH) / square(BLUR)
        for j in range(padded(size)):
            change = rough[j + k] - rough[j + BLUR_REACH]
            times[j] += shift * change
            weights[j] += slope * change
    for j in range(padded(size)):
        times[j] = exp(rough[j + BLUR_REACH] + times[j])
        weights[j] *= times[j]


cdef inline Py_ssize_t point_at_mixing(Probe* p, In u, double mixing) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(p.first, p.last):
        if p.mixing[i + 1] >= mixing:
            return <Py_ssize_t>ceil(
                u[i] + (u[i + 1] - u[i]) * (mixing - p.mixing[i]) / (p.mixing[i + 1] - p.mixing[i])
            )
    return <Py_ssize_t>u[p.last] + FEWEST_POINTS


cdef cloned plan_one(Probe* p, double* memory, Py_ssize_t most, Out times, Out weights,
                     Py_ssize_t* marks, double* spacing, unsigned char* coarse) noexcept nogil:
    cdef double* u = p.work[0]
    follow_free_path(p)
    find_span(p)
    choose_steps(p)
    p.resolved = mark_coarse(p, coarse)
    cdef bint too_soon = p.start_reach == 0 and p.lead[p.first] < 5  # even for the first probe
    marks[<int>SIZE] = count_points(p, u) if p.resolved and not too_soon else 0
    spacing[0] = INFINITY
    if not 0 < marks[<int>SIZE] <= most:
        marks[<int>SIZE], times[0], weights[0] = 0, 1, 1
        return
    marks[<int>MODE_START] = point_at_mixing(p, u, 4 if p.has_drift else 9.5)
    marks[<int>HAND_OVER] = point_at_mixing(p, u, MIXED)
    spacing[0] = start_spacing(p)
    place_points(p, u, marks[<int>SIZE], memory, times, weights)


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
    marks_array, spacing_array = np.empty((count, 3), np.intp), np.empty(count)
    coarse_array = np.zeros((count, width), np.uint8)
    cdef Py_ssize_t[:, ::1] marks = marks_array
    cdef double[::1] spacing = spacing_array
    cdef unsigned char[:, ::1] coarse = coarse_array
    cdef double[::1] scratch = np.empty(15 * (width + LANES) + 3 * (most + 5 * LANES))
    cdef double[:, ::1] packed = np.empty((2, count * most + LANES))  # mostly never touched
    cdef double* memory = &scratch[0]
    cdef bint fixed = heights.shape[1] == 1, resolved = True
    cdef Probe p
    p.x, p.height, p.drift = take(&memory, width), take(&memory, width), take(&memory, width)
    p.mean, p.spread, p.lead = take(&memory, width), take(&memory, width), take(&memory, width)
    p.mixing, p.step, p.bend = take(&memory, width), take(&memory, width), take(&memory, width)
    p.decay = take(&memory, width)
    for i in range(5):
        p.work[i] = take(&memory, width)
    p.latest, p.effort, p.integral_equation = latest, effort, integral_equation
    p.has_drift, p.refined = drifts is not None, refined

    with nogil:
        for g in range(count):
            p.t, p.n = <double*>&probes[g if probes.shape[0] > 1 else 0, 0], width
            while p.t[p.n - 2] == p.t[p.n - 1]:
                p.n -= 1
            for i in range(p.n):
                p.height[i] = heights[g, 0 if fixed else i]
                p.drift[i] = drifts[g, i] if p.has_drift else 0
            p.leak, p.start_centre = facts[g, <int>LEAK], facts[g, <int>CENTRE]
            p.start_reach, p.speed = facts[g, <int>REACH], facts[g, <int>SPEED]
            plan_one(&p, memory, most, &packed[0, used], &packed[1, used], &marks[g, 0],
                     &spacing[g], &coarse[g, 0])
            used += max(marks[g, 0], 1)
            widest, resolved = max(widest, padded(marks[g, 0])), resolved & p.resolved

    meshes = np.empty((2, count, widest))
    cdef double[:, :, ::1] unpacked = meshes
    with nogil:
        used = 0
        for g in range(count):
            for i in range(widest):  # the last point stands in for those that a mesh lacks
                unpacked[0, g, i] = packed[0, used + min(i, max(marks[g, 0], 1) - 1)]
                unpacked[1, g, i] = packed[1, used + min(i, max(marks[g, 0], 1) - 1)]
            used += max(marks[g, 0], 1)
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
    result = np.zeros((leaders.shape[0], 4))
    cdef double[:, ::1] out = result
    cdef Py_ssize_t g, i, k
    cdef double low, high
    with nogil:
        for g in range(leaders.shape[0]):
            low, high = start_range[leaders[g], 0], start_range[leaders[g], 1]
            out[g, <int>LEAK] = leaks[leaders[g]]
            out[g, <int>CENTRE], out[g, <int>REACH] = fabs(low + high) / 2, (high - low) / 2
        for i in range(process.shape[0]):
            g = leader[process[i]]
            for k in range(drifts.shape[1]):
                if weights[i, k] > 1e-5:
                    out[g, <int>SPEED] = max(out[g, <int>SPEED], fabs(drifts[i, k]) + 3 * sds[i])
    return result
