"""Chooses the times at which a process is solved. See "The mesh" in docs/numerics.md.

The bound and drift are sampled at probe times. These give the points per second that each part
of the solution needs, and the mesh follows that density along a smooth map t(u), u = 0, 1, 2, ...
"""

from libc.math cimport ceil, fabs, sqrt, INFINITY

import numpy as np

from vector cimport (
    In, LANES, Out, at_least, at_most, cloned, exp, log, mean_decay, padded, square, take,
)

cdef double[::1] TUNE = np.array([3.3, 1.5, 6.5, 4.0, 4.0, 2.4, 0.2, 13.5, 0.6, 2.0, 1.1, 0.5, 6])
tune = np.asarray(TUNE)

cdef enum:
    BLUR_REACH = 10  # the blur's taps on either side
    FEWEST_POINTS = 12
    SUBDIVISIONS = 8

cdef double BLUR = 1.5  # SD, in steps, of the Gaussian that makes t(u) smooth
cdef double SLOWEST_DECAY = 1.2337005501361697  # π²/8, per unit of τ = ∫dt/b²
cdef double EXHAUSTED = 14.5, UNDERFLOWED = 800  # -log of the share of trials still running

cdef double[2 * BLUR_REACH + 1] BLUR_TAPS = np.exp(
    -0.5 * (np.arange(-BLUR_REACH, BLUR_REACH + 1) / BLUR) ** 2
) / (BLUR * np.sqrt(2 * np.pi))


cdef struct Probe:
    # The process
    double leak, start_centre, start_reach, speed
    bint has_drift
    # What is asked of it
    double latest, effort
    bint integral_equation
    # The probe times, and the part of them that the mesh must cover
    Py_ssize_t n, first, last
    bint refined, resolved
    double log_first
    # At each probe time
    double* t
    double* x  # log t
    double* height
    double* drift
    double* mean  # of a path from 0 that meets no bound
    double* spread  # its SD
    double* lead  # SDs between the nearer bound and the fastest mean path
    double* mixing  # -log of what the process remembers of its start
    double* step  # of the mesh, in log t
    double* bend  # points per second that the bound's higher derivatives need
    double* work[5]


cdef inline void follow_free_path(Probe* p) noexcept nogil:
    """Fill in `x`, `mean`, `spread` and `lead`."""
    cdef Py_ssize_t i
    cdef double leak = p.leak, speed = p.speed, start = p.start_centre + p.start_reach
    cdef In t = p.t, b = p.height, v = p.drift
    cdef Out x = p.x, mean = p.mean, spread = p.spread, lead = p.lead
    cdef Out kept = p.work[0], gained = p.work[1]
    for i in range(p.n):
        x[i], mean[i], spread[i] = log(t[i]), 0, sqrt(t[i])
        lead[i] = (b[i] - start - speed * t[i]) / spread[i]
    if not p.has_drift:
        return
    for i in range(1, p.n):
        kept[i] = exp(-leak * (t[i] - t[i - 1]))
        gained[i] = (v[i] + v[i - 1]) / 2 * (t[i] - t[i - 1]) * mean_decay(leak * (t[i] - t[i - 1]))
    for i in range(1, p.n):
        mean[i] = mean[i - 1] * kept[i] + gained[i]
    for i in range(p.n):
        spread[i] = sqrt(t[i] * mean_decay(2 * leak * t[i]))
        lead[i] = (b[i] - fabs(mean[i]) - start * exp(-leak * t[i]) - speed * t[i]) / spread[i]


cdef inline void divide_differences(In t, In y, Out out, Py_ssize_t order, Py_ssize_t first,
                                    Py_ssize_t stop) noexcept nogil:
    """From derivatives of one order lower, those over t[i] to t[i + order]."""
    cdef Py_ssize_t i
    for i in range(first, stop):
        out[i] = order * (y[i + 1] - y[i]) / (t[i + order] - t[i])


cdef inline Py_ssize_t first_rough_drift(Probe* p, Py_ssize_t stop) noexcept nogil:
    """The last probe, up to `stop`, to which one Gauss rule can integrate the drift from time 0."""
    cdef Py_ssize_t i
    cdef double h
    divide_differences(p.t, p.drift, p.work[0], 1, 0, stop + 3)
    divide_differences(p.t, p.work[0], p.work[1], 2, 0, stop + 2)
    divide_differences(p.t, p.work[1], p.work[2], 3, 0, stop + 1)
    for i in range(2, stop + 1):
        h = (p.t[i + 3] - p.t[i]) / 3
        if not fabs(p.work[2][i]) * h * h * h * p.t[i] < 2e-6:
            return i - 1 if i > 2 else i
    return stop


cdef inline void find_span(Probe* p) noexcept nogil:
    """Set `first` and `last` around the times at which trials end, and fill in `mixing`."""
    cdef Py_ssize_t i, last_near = p.n - 4
    cdef double far = 8.5 if p.latest > 0 else 5.5  # densities are wanted further out than CDFs
    cdef double decay = 0, barrier, rate, h, share, reach
    cdef In t = p.t, b = p.height, lead = p.lead

    p.first = 2
    while p.first < p.n - 8 and lead[p.first + 1] > far and t[p.first] < 1 + square(b[0] / far):
        p.first += 1
    if p.has_drift:
        p.first = first_rough_drift(p, p.first)
    share = (lead[p.first] - far) / (lead[p.first] - lead[p.first + 1])
    share = at_most(share, 1) if share > 0 else 0
    p.log_first = p.x[p.first] + share * (p.x[p.first + 1] - p.x[p.first])
    while last_near > p.first + 2 and lead[last_near - 1] > (8.5 if p.leak > 0 else far):
        last_near -= 1

    p.mixing[p.first] = 0
    for i in range(p.first + 1, p.n - 3):
        p.last, h = i, t[i] - t[i - 1]
        rate = SLOWEST_DECAY / (b[i] * b[i - 1])
        p.mixing[i] = p.mixing[i - 1] + h * 3 * rate  # the second mode decays 4 times as fast
        if p.leak > 0:  # a leak hastens mixing, and holds paths back from the bounds
            p.mixing[i] = p.mixing[i - 1] + h * at_least(0.65 * p.leak + 1.5 * rate, 3 * rate) * (lead[i] < 6)
            barrier = p.leak * square(at_least(b[i] - fabs(p.mean[i]), 0))
            rate *= (1 + 0.6 * barrier) * exp(-barrier)
        decay += h * (rate + at_least(-p.leak, 0) / 2)
        if decay > UNDERFLOWED or not b[i] > 0:
            break
        if t[i] >= p.latest:
            reach = b[i] + p.start_centre + p.start_reach + 1.8 * p.speed * t[i] + far * p.spread[i]
            if decay > EXHAUSTED or i >= last_near or fabs(p.mean[i]) > reach:
                break


cdef inline void put_off_hand_over(Probe* p) noexcept nogil:
    """Slow `mixing`, so that the slowest mode does not take over in the wake of a kink."""
    cdef Py_ssize_t i
    cdef double latest = TUNE[7] - 2
    for i in range(p.first, p.last):
        if p.bend[i] * square(p.height[i]) > 100 and latest < p.mixing[i] < 21:
            latest = p.mixing[i]
    for i in range(p.first, p.last + 1):
        p.mixing[i] *= (TUNE[7] - 2) / latest


cdef inline void choose_steps(Probe* p) noexcept nogil:
    """Fill in `step` and `bend` from the points per second that each part of the solution needs."""
    cdef Py_ssize_t i, first = p.first, stop = p.last + 1
    cdef double leak = p.leak, start = p.start_centre + p.start_reach, effort = p.effort
    cdef double pull, slope, velocity, arrival, speed, curvature, barrier, solving, density, fastest = p.speed
    cdef double solved = p.integral_equation, leaky = leak != 0
    cdef double c0 = TUNE[0], c1 = TUNE[1], c2 = TUNE[2], c3 = TUNE[3], c4 = TUNE[4], c5 = TUNE[5], c9 = TUNE[9], c11 = TUNE[11], c12 = TUNE[12]
    cdef In t = p.t, b = p.height, v = p.drift, mean = p.mean
    cdef In spread = p.spread, lead = p.lead
    cdef const double* mixing = p.mixing
    cdef Out step = p.step, bend = p.bend
    cdef double* b1 = p.work[0]
    cdef double* b2 = p.work[1]
    cdef double* v1 = p.work[2]
    cdef double* higher = p.work[3]
    cdef double* highest = p.work[4]

    divide_differences(t, b, b1, 1, first - 2, stop + 1)
    divide_differences(t, b1, b2, 2, first - 2, stop)
    divide_differences(t, b2, higher, 3, first - 2, stop - 1)
    divide_differences(t, higher, bend + 2, 4, first - 2, stop - 2)
    divide_differences(t, v, v1, 1, first - 2, stop + 1)
    if p.has_drift:  # a step in the drift acts as a kink in the bound
        divide_differences(t, v1, higher, 2, first - 2, stop)
        divide_differences(t, higher, highest, 3, first - 2, stop - 1)
        for i in range(first, stop):
            bend[i] = fabs(bend[i]) + (fabs(highest[i - 2]) + fabs(highest[i - 1])) / 2
    for i in range(first, stop):
        bend[i] = c3 * exp(2 / 7. * log(fabs(bend[i])))
    if p.refined:
        put_off_hand_over(p)

    for i in range(first, stop):
        pull = fabs(v[i]) + fabs(leak) * b[i]  # the most that paths between the bounds can feel
        slope = b1[i - 1] + b2[i - 1] * (t[i] - t[i - 1]) / 2
        velocity = at_most(at_least(v[i] - leak * mean[i], -pull), pull)
        # Paths meet the bound no faster than the fastest drift, nor than those that arrive now.
        arrival = (fabs(b[i] - t[i] * slope) + fabs(mean[i] - t[i] * velocity) + start) / t[i]
        speed = at_most(fabs(slope) + fabs(velocity) + fastest, arrival)
        density = square(c0 / t[i]) + square(c1 * speed) * at_least(
            1 / square(spread[i]), speed / (1.5 * b[i])  # the last paths are swept up more abruptly
        )
        density += square(c2 * slope / b[i]) + square(bend[i])
        barrier = at_least(b[i] - fabs(mean[i]), 0) if lead[i] < 6 else 0  # that a leak must climb
        density += square(8 * leak * barrier * (fabs(slope) + fabs(velocity)))

        # The integral equation's kernels need more, until the slowest mode takes over.
        curvature = fabs(b2[i - 1]) + fabs(v1[i]) + fabs(leak) * (fabs(leak) * b[i] + fabs(v[i]))
        speed += 1 / spread[i] + fabs(leak) * b[i] * c11
        solving = square(c4 / square(b[i])) + square(c9 * leak)
        solving += c5 * c5 * exp(
            4 / 9. * log(curvature * square(speed * speed * speed))
            - leaky * square(at_least(lead[i], 0)) / c12
        )
        solving = 0 if leaky * lead[i] > 6 else solving
        density += solved * solving / (1 + square(square(square(square(mixing[i] / 17)))))
        step[i] = 1 / (effort * t[i] * sqrt(density))


cdef inline bint mark_coarse(Probe* p, unsigned char* coarse) noexcept nogil:
    """Mark the probe intervals that are too wide to show what the bound and drift do in them."""
    cdef Py_ssize_t i
    cdef bint resolved = True
    cdef double widest = 0.85 if p.refined else 0.6  # or each seam would call for the next
    cdef In t = p.t, b = p.height, bend = p.bend
    for i in range(p.first, p.last):
        coarse[i] = not (
            (b[i + 1] > 0.6 * b[i]) & ((t[i + 1] - t[i]) * at_least(bend[i], bend[i + 1]) < widest)
        )
        resolved &= not coarse[i]
    return resolved


cdef inline double start_spacing(Probe* p) noexcept nogil:
    """The spacing of start points that resolves a bound which sweeps through their range."""
    cdef Py_ssize_t i
    cdef double spacing = INFINITY, front
    if p.start_reach > 0:
        for i in range(p.first, p.last):
            front = 1 + (p.lead[i] - 1) * p.spread[i] / p.start_reach  # 1 at the outermost start
            if front < 1:  # Gauss nodes crowd towards the ends
                spacing = at_most(
                    spacing, TUNE[10] * p.spread[i] / sqrt(1 - square(at_least(front, 0)))
                )
            if front < 0:
                break
    return spacing


cdef inline Py_ssize_t count_points(Probe* p, Out u) noexcept nogil:
    """Grade `step`, so that it changes slowly, and fill in the mesh coordinate of each probe."""
    cdef Py_ssize_t i
    cdef double grade = TUNE[6] / p.effort, growth, total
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
    marks[0] = count_points(p, u) if p.resolved else 0
    spacing[0] = INFINITY
    if not 0 < marks[0] <= most:
        marks[0], times[0], weights[0] = 0, 1, 1
        return
    marks[1] = point_at_mixing(p, u, 4 if p.has_drift else 9.5)
    marks[2] = point_at_mixing(p, u, TUNE[7])
    spacing[0] = start_spacing(p)
    place_points(p, u, marks[0], memory, times, weights)


def plan(
    const double[:, ::1] probes,  # one row for all processes, or one each, padded with its last time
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

    Returns their times; their weights; their size (0 if there is none), the point at which to start
    on the slowest mode and the point at which it takes over; the spacing that start points need;
    and the probe intervals to subdivide, or None.
    """
    cdef Py_ssize_t count = facts.shape[0], width = probes.shape[1], used = 0, widest = LANES, g, i
    marks_array, spacing_array = np.empty((count, 3), np.intp), np.empty(count)
    coarse_array = np.zeros((count, width), np.uint8)
    cdef Py_ssize_t[:, ::1] marks = marks_array
    cdef double[::1] spacing = spacing_array
    cdef unsigned char[:, ::1] coarse = coarse_array
    cdef double[::1] scratch = np.empty(14 * (width + LANES) + 3 * (most + 5 * LANES))
    cdef double[:, ::1] packed = np.empty((2, count * most + LANES))  # mostly never touched
    cdef double* memory = &scratch[0]
    cdef bint fixed = heights.shape[1] == 1, resolved = True
    cdef Probe p
    p.x, p.height, p.drift = take(&memory, width), take(&memory, width), take(&memory, width)
    p.mean, p.spread, p.lead = take(&memory, width), take(&memory, width), take(&memory, width)
    p.mixing, p.step, p.bend = take(&memory, width), take(&memory, width), take(&memory, width)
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
            p.leak, p.start_centre = facts[g, 0], facts[g, 1]
            p.start_reach, p.speed = facts[g, 2], facts[g, 3]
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


def facts(
    const Py_ssize_t[::1] leaders,
    const Py_ssize_t[::1] leader,  # process
    const double[:] leaks,
    const double[:, :] start_range,
    const Py_ssize_t[::1] process,  # problem
    const double[:, :] drifts,
    const double[:, :] weights,
    const double[:] sds,
):
    """For each leader: its leak, its starts' distance from 0 and reach, and its fastest drift."""
    result = np.zeros((leaders.shape[0], 4))
    cdef double[:, ::1] out = result
    cdef Py_ssize_t g, i, k
    cdef double low, high
    with nogil:
        for g in range(leaders.shape[0]):
            low, high = start_range[leaders[g], 0], start_range[leaders[g], 1]
            out[g, 0], out[g, 1], out[g, 2] = leaks[leaders[g]], fabs(low + high) / 2, (high - low) / 2
        for i in range(process.shape[0]):
            g = leader[process[i]]
            for k in range(drifts.shape[1]):
                if weights[i, k] > 1e-5:
                    out[g, 3] = at_least(out[g, 3], fabs(drifts[i, k]) + 3 * sds[i])
    return result
