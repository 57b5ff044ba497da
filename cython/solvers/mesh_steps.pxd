"""The points per second that a process needs, from its bound and drift at probe times.

See "The mesh" in docs/numerics.md.
"""

from libc.math cimport INFINITY, M_PI, fabs, sqrt

from vector cimport In, Out, at_least, at_most, exp, log, mean_decay, square


cdef extern from *:
    """
    #define PER_E_FOLD 3.3     /* points for each e-fold of time */
    #define PER_SD 1.5         /* for each SD of a peak of the density */
    #define PER_SHRINKING 6.5  /* for each e-fold of the bound's height */
    #define PER_BEND 4.0       /* for each unit of the time scale of its fourth derivative */
    #define PER_TAU 4.0        /* for each unit of tau, the integral of dt / height^2 */
    #define PER_KERNEL 2.4     /* for each unit of the time scale of the kernel at a bound */
    #define NEAR 6.0           /* the `lead` within which a leak's paths reach a bound */
    #define MIXED 13.5         /* the `mixing`, 3 pi^2 tau / 8, at which the slowest mode takes over */
    #define EXHAUSTED 14.5     /* -log of a share of trials that no CDF would miss */
    #define UNDERFLOWED 800.0  /* and of one that no density would */
    """
    const double PER_E_FOLD, PER_SD, PER_SHRINKING, PER_BEND, PER_TAU, PER_KERNEL
    const double NEAR, MIXED, EXHAUSTED, UNDERFLOWED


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
    double* decay  # -log of the share of trials that would still be running with no drift
    double* step  # of the mesh, in log t
    double* bend  # points per second that the bound's higher derivatives need
    double* work[5]


cdef inline void follow_free_path(Probe* p) noexcept nogil:
    """Fill in `x`, `mean`, `spread` and `lead`."""
    cdef Py_ssize_t i
    cdef double leak = p.leak, speed = p.speed, start = p.start_centre + p.start_reach, h
    cdef In t = p.t, b = p.height, v = p.drift
    cdef Out x = p.x, mean = p.mean, spread = p.spread, lead = p.lead
    cdef Out kept = p.work[0], gained = p.work[1]
    for i in range(p.n):
        x[i], mean[i], spread[i] = log(t[i]), 0, sqrt(t[i])
        lead[i] = (b[i] - start - speed * t[i]) / spread[i]
    if not p.has_drift:
        return
    for i in range(1, p.n):
        h = t[i] - t[i - 1]
        kept[i], gained[i] = exp(-leak * h), (v[i] + v[i - 1]) / 2 * h * mean_decay(leak * h)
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
    """Set `first` and `last` around the times at which trials end, and fill in `mixing`, `decay`."""
    cdef Py_ssize_t i, last_near = p.n - 4
    cdef double far = 8.5 if p.latest > 0 else 5.5  # densities are wanted further out than CDFs
    cdef double barrier, rate, forgetting, h, share, reach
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

    p.mixing[p.first] = p.decay[p.first] = 0
    for i in range(p.first + 1, p.n - 3):
        p.last, h = i, t[i] - t[i - 1]
        rate = M_PI * M_PI / 8 / (b[i] * b[i - 1])
        forgetting = 3 * rate  # the second mode decays 4 times as fast as the first
        if p.leak > 0:  # a leak hastens mixing, and holds paths back from the bounds
            forgetting = at_least(0.65 * p.leak + 1.5 * rate, forgetting) * (lead[i] < NEAR)
            barrier = p.leak * square(at_least(b[i] - fabs(p.mean[i]), 0))
            rate *= (1 + 0.6 * barrier) * exp(-barrier)
        p.mixing[i] = p.mixing[i - 1] + h * forgetting
        p.decay[i] = p.decay[i - 1] + h * (rate + at_least(-p.leak, 0) / 2)
        if p.decay[i] > UNDERFLOWED or not b[i] > 0:
            break
        if t[i] >= p.latest:
            reach = b[i] + p.start_centre + p.start_reach + 1.8 * p.speed * t[i] + far * p.spread[i]
            if p.decay[i] > EXHAUSTED or i >= last_near or fabs(p.mean[i]) > reach:
                break


cdef inline void put_off_hand_over(Probe* p) noexcept nogil:
    """Slow `mixing`, so that the slowest mode takes over neither in the wake of a kink, nor where
    bounds will run away from the paths. `measure_bend` comes first."""
    cdef Py_ssize_t i
    cdef double latest = MIXED - 2
    cdef bint kink
    for i in range(p.first, p.last):
        if p.mixing[i] > MIXED - 2 and p.height[i] * p.work[0][i] > 3:
            latest = INFINITY
        kink = p.refined and p.bend[i] * square(p.height[i]) > 100
        if kink and p.decay[i] < 7 and p.mixing[i] < 100:
            latest = at_least(latest, p.mixing[i] + 7 * (p.leak > 0))  # a leak's wake is long
    for i in range(p.first, p.last + 1):
        p.mixing[i] *= (MIXED - 2) / latest


cdef inline void measure_bend(Probe* p) noexcept nogil:
    """Fill in `bend`, and leave b′, b″ and v′ in the first three of `work`."""
    cdef Py_ssize_t i, first = p.first, stop = p.last + 1
    cdef double* bend = p.bend
    cdef double* higher = p.work[3]
    cdef double* highest = p.work[4]
    divide_differences(p.t, p.height, p.work[0], 1, first - 2, stop + 1)
    divide_differences(p.t, p.work[0], p.work[1], 2, first - 2, stop)
    divide_differences(p.t, p.work[1], higher, 3, first - 2, stop - 1)
    divide_differences(p.t, higher, bend + 2, 4, first - 2, stop - 2)
    divide_differences(p.t, p.drift, p.work[2], 1, first - 2, stop + 1)
    if p.has_drift:  # a step in the drift acts as a kink in the bound
        divide_differences(p.t, p.work[2], higher, 2, first - 2, stop)
        divide_differences(p.t, higher, highest, 3, first - 2, stop - 1)
        for i in range(first, stop):
            bend[i] = fabs(bend[i]) + (fabs(highest[i - 2]) + fabs(highest[i - 1])) / 2
    # b⁗·h⁴ stands out from the noise, √h, over times h of about |b⁗|^(-2/7).
    for i in range(first, stop):
        bend[i] = PER_BEND * exp(2 / 7. * log(fabs(bend[i])))


cdef inline double fading(double x) noexcept nogil:
    """1 / (1 + x¹⁶): a smooth step from 1 to 0, at x = 1."""
    return 1 / (1 + square(square(square(square(x)))))


cdef inline void choose_steps(Probe* p) noexcept nogil:
    """Fill in `step`. Each need is a number of points per second, and their squares add."""
    cdef Py_ssize_t i
    cdef double leak = p.leak, start = p.start_centre + p.start_reach, fastest = p.speed
    cdef double effort = p.effort, solved = p.integral_equation, leaky = leak != 0
    cdef double pull, slope, velocity, arrival, speed, barrier, curvature, early
    cdef double change, reading, solving
    measure_bend(p)
    put_off_hand_over(p)
    cdef In t = p.t, b = p.height, v = p.drift, mean = p.mean, spread = p.spread, lead = p.lead
    cdef In b1 = p.work[0], b2 = p.work[1], v1 = p.work[2], bend = p.bend, mixing = p.mixing
    cdef Out step = p.step

    for i in range(p.first, p.last + 1):
        slope = b1[i - 1] + b2[i - 1] * (t[i] - t[i - 1]) / 2
        pull = fabs(v[i]) + fabs(leak) * b[i]  # the most that paths between the bounds can feel
        velocity = at_most(at_least(v[i] - leak * mean[i], -pull), pull)
        # Paths meet the bound no faster than the fastest drift, nor than those that arrive now.
        arrival = (fabs(b[i] - t[i] * slope) + fabs(mean[i] - t[i] * velocity) + start) / t[i]
        speed = at_most(fabs(slope) + fabs(velocity) + fastest, arrival)
        barrier = at_least(b[i] - fabs(mean[i]), 0) if lead[i] < NEAR else 0
        early = fading(mixing[i] / (1.26 * MIXED))

        # What it takes to interpolate the log density, and to step the slowest mode. Under a leak,
        # that mode carries most of the mass.
        change = (
            square(PER_SHRINKING * slope / b[i])
            + square(bend[i])
            + square(8 * leak * barrier * (fabs(slope) + fabs(velocity)))
        )
        reading = (
            square(PER_E_FOLD / t[i])
            + square(PER_SD * speed) * at_least(1 / square(spread[i]), speed / (1.5 * b[i]))
            + change * (1 + 2 * leaky * (1 - early))
        )
        # What the integral equation's kernels take, until the slowest mode has taken over.
        # A kernel is 1/speed² wide and as tall as the curvature, and its error falls as h^4.5.
        # Where a leak keeps the bounds out of reach, they hardly count.
        curvature = fabs(b2[i - 1]) + fabs(v1[i]) + fabs(leak) * pull
        speed += 1 / spread[i] + fabs(leak) * b[i] / 2
        solving = square(PER_TAU / square(b[i])) + square(2 * leak) + square(PER_KERNEL) * exp(
            4 / 9. * log(curvature * square(speed * speed * speed))
            - leaky * square(at_least(lead[i], 0)) / 6
        )
        solving = 0 if leaky * lead[i] > NEAR else solving
        solving *= solved * early
        step[i] = 1 / (effort * t[i] * sqrt(reading + solving))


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
                    spacing, 1.1 * p.spread[i] / sqrt(1 - square(at_least(front, 0)))
                )
            if front < 0:
                break
    return spacing
