"""The span and steps of the mesh that a process needs, from its bound and drift at probe times.

See "The mesh" in docs/numerics.md. The constants are set by experiment, to keep the promised
accuracy with few points.
"""

from libc.math cimport INFINITY, M_PI, fabs, sqrt

from vector cimport In, Out, at_least, at_most, exp, log, mean_decay, square


cdef enum:
    PROBES_BEFORE = 2  # the mesh leaves these at each end, for differences to reach into
    PROBES_AFTER = 3
    FEWEST_PROBES = 5  # that are left to cover, however late the mesh starts


cdef extern from *:
    # Points of the mesh
    const double PER_E_FOLD "3.3"  # for each e-fold of time
    const double PER_SD "1.5"  # for each SD of a peak of the density
    const double PER_SHRINKING "6.5"  # for each e-fold of the bound's height
    const double PER_BEND "4.0"  # for each unit of the time scale of its fourth derivative
    const double PER_BARRIER "8.0"  # for each unit of leak × gap × the change in that gap
    const double PER_TAU "4.0"  # for each unit of τ, the integral of dt / height²
    const double PER_LEAK "2.0"  # for each time constant of a leak
    const double PER_KERNEL "2.4"  # for each unit of the time scale of the kernel at a bound
    const double LATEST_PEAK "1.5"  # in times to drift to the bound; later peaks get no wider
    const double LEAKY_TAIL "2.0"  # extra weight on change, where the mode carries a leak's mass
    const double KERNEL_FADING "6.0"  # the squared `lead` that takes an e-fold off a kernel's need

    # Values of `lead`
    const double NEAR "6.0"  # within this, a leak's paths reach a bound
    const double FAR_FOR_CDFS "5.5"  # beyond this, too few trials end for a CDF to show
    const double FAR_FOR_DENSITIES "8.5"  # log densities are wanted further out
    const double FAR_UNDER_LEAK "8.5"  # paths that linger get many chances at the bound

    # Values of `mixing`, which is 3π²τ/8 with no leak
    const double MIXED "13.5"  # the slowest mode takes over
    const double NEARLY_MIXED "11.5"  # a kink after this has not died away by then
    const double KERNELS_END "1.26"  # in units of MIXED: the kernels' needs fade past the hand-over
    const double LATEST_KINK "100.0"  # the integral equation is not carried on to later ones
    const double WAKE "7.0"  # a kink takes this much longer to die away

    # Values of `decay`
    const double FEW_LEFT "7.0"  # a kink after this touches under one trial in 1,000
    const double EXHAUSTED "14.5"  # no CDF would miss the rest
    const double UNDERFLOWED "800.0"  # and no density would

    # Rough rates under a leak
    const double MIXING_PER_LEAK "0.65"  # a leak hastens mixing
    const double MIXING_PER_DECAY "1.5"  # and the bounds still add to it
    const double ESCAPE_PER_BARRIER "0.6"  # escape over a barrier is slow, but less than e^-barrier

    # What the bound and drift do
    const double LATEST_START "1.0"  # seconds that the mesh may wait beyond a driftless start
    const double DRIFT_ERROR "2e-6"  # the most that one Gauss rule may lose of the drift's integral
    const double SPEED_MARGIN "1.8"  # on the constant drift, before all paths count as swept out
    const double RUNAWAY "3.0"  # b·b′ at which a rising bound leaves the paths behind
    const double KINK "100.0"  # `bend` × b² that no smooth bound reaches

    # When a probe interval is too wide to trust
    const double STEEPEST_FALL "0.6"  # the least share of the height that is left at its end
    const double WIDEST "0.6"  # in the points that its `bend` needs
    const double WIDEST_REFINED "0.85"  # more, or each seam would call for the next

    const double START_GAP "1.1"  # between start points, in SDs of the paths that a bound sweeps
    const double CROWDED "0.97"  # of their reach: beyond it, a rule's nearness to the bound decides


cdef struct Derivatives:
    # Element i of order k is taken over the probes from i to i + k.
    double* first
    double* second
    double* third


cdef struct Probes:
    # The process
    double leak, start_centre, start_reach, speed
    bint has_drift
    # What is asked of it
    double latest, effort
    bint integral_equation
    # The probe times, and the part of them that the mesh must cover
    Py_ssize_t n, first, last
    bint refined, resolved
    double log_start  # of the mesh, between probe `first` and the next
    # At each probe time
    const double* t
    double* x  # log t
    double* height
    double* drift
    double* kept  # the share of a path's position that the leak leaves, since the probe before
    double* gained  # what the drift adds to it in that time
    double* mean  # of a path from 0 that meets no bound
    double* spread  # its SD
    double* lead  # SDs between the nearer bound and the fastest mean path
    # At each that the mesh covers
    double* mixing  # -log of what the process remembers of its start
    double* decay  # -log of the share of trials that would still be running with no drift
    double* step  # of the mesh, in log t
    double* bend  # points per second that the bound's higher derivatives need
    Derivatives of_height, of_drift


cdef inline void follow_free_path(Probes* p) noexcept nogil:
    """Fill in `x`, `mean`, `spread` and `lead`."""
    cdef Py_ssize_t i
    cdef double leak = p.leak, speed = p.speed, start = p.start_centre + p.start_reach, h
    cdef In t = p.t, b = p.height, v = p.drift
    cdef Out x = p.x, mean = p.mean, spread = p.spread, lead = p.lead
    cdef Out kept = p.kept, gained = p.gained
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


cdef inline Py_ssize_t first_rough_drift(Probes* p, Py_ssize_t stop) noexcept nogil:
    """The last probe, up to `stop`, to which one Gauss rule can integrate the drift from time 0."""
    cdef Py_ssize_t i
    cdef double h
    divide_differences(p.t, p.drift, p.of_drift.first, 1, 0, stop + 3)
    divide_differences(p.t, p.of_drift.first, p.of_drift.second, 2, 0, stop + 2)
    divide_differences(p.t, p.of_drift.second, p.of_drift.third, 3, 0, stop + 1)
    for i in range(PROBES_BEFORE, stop + 1):
        h = (p.t[i + 3] - p.t[i]) / 3
        if not fabs(p.of_drift.third[i]) * h * h * h * p.t[i] < DRIFT_ERROR:
            return i - 1 if i > PROBES_BEFORE else i
    return stop


cdef inline void find_start(Probes* p, double far) noexcept nogil:
    """Set `first` and `log_start`, just before trials begin to end."""
    cdef double share, latest_start = LATEST_START + square(p.height[0] / far)
    cdef Py_ssize_t latest_first = p.n - PROBES_AFTER - FEWEST_PROBES
    cdef In t = p.t, lead = p.lead
    p.first = PROBES_BEFORE
    while p.first < latest_first and lead[p.first + 1] > far and t[p.first] < latest_start:
        p.first += 1
    if p.has_drift:
        p.first = first_rough_drift(p, p.first)
    share = (lead[p.first] - far) / (lead[p.first] - lead[p.first + 1])
    share = at_most(share, 1) if share > 0 else 0
    p.log_start = p.x[p.first] + share * (p.x[p.first + 1] - p.x[p.first])


cdef inline void find_end(Probes* p, double far) noexcept nogil:
    """Set `last`, just after trials cease to end, and fill in `mixing` and `decay`."""
    cdef Py_ssize_t i, stop = p.n - PROBES_AFTER, last_near = stop - 1
    cdef double barrier, rate, forgetting, h, reach
    cdef double out_of_reach = FAR_UNDER_LEAK if p.leak > 0 else far
    cdef In t = p.t, b = p.height, lead = p.lead
    while last_near > p.first + 2 and lead[last_near - 1] > out_of_reach:
        last_near -= 1

    p.mixing[p.first] = p.decay[p.first] = 0
    for i in range(p.first + 1, stop):
        p.last = i
        h = t[i] - t[i - 1]
        rate = M_PI * M_PI / 8 / (b[i] * b[i - 1])
        forgetting = 3 * rate  # the second mode decays 4 times as fast as the first
        if p.leak > 0:  # a leak hastens mixing, and holds paths back from the bounds
            forgetting = at_least(MIXING_PER_LEAK * p.leak + MIXING_PER_DECAY * rate, forgetting)
            forgetting *= lead[i] < NEAR
            barrier = p.leak * square(at_least(b[i] - fabs(p.mean[i]), 0))
            rate *= (1 + ESCAPE_PER_BARRIER * barrier) * exp(-barrier)
        p.mixing[i] = p.mixing[i - 1] + h * forgetting
        p.decay[i] = p.decay[i - 1] + h * (rate + at_least(-p.leak, 0) / 2)
        if p.decay[i] > UNDERFLOWED or not b[i] > 0:
            break
        if t[i] >= p.latest:
            reach = (
                b[i] + p.start_centre + p.start_reach
                + SPEED_MARGIN * p.speed * t[i] + far * p.spread[i]
            )
            if p.decay[i] > EXHAUSTED or i >= last_near or fabs(p.mean[i]) > reach:
                break


cdef inline void find_span(Probes* p) noexcept nogil:
    """Find the probes that the mesh must cover."""
    cdef double far = FAR_FOR_DENSITIES if p.latest > 0 else FAR_FOR_CDFS
    find_start(p, far)
    find_end(p, far)


cdef inline void measure_bend(Probes* p) noexcept nogil:
    """Fill in `bend`, and the derivatives of the height and drift."""
    cdef Py_ssize_t i, first = p.first, before = p.first - PROBES_BEFORE, stop = p.last + 1
    cdef double* bend = p.bend
    cdef Derivatives b = p.of_height, v = p.of_drift
    divide_differences(p.t, p.height, b.first, 1, before, stop + 1)
    divide_differences(p.t, b.first, b.second, 2, before, stop)
    divide_differences(p.t, b.second, b.third, 3, before, stop - 1)
    divide_differences(p.t, b.third, bend + 2, 4, before, stop - 2)  # centred on its probes
    divide_differences(p.t, p.drift, v.first, 1, before, stop + 1)
    if p.has_drift:  # a step in the drift acts as a kink in the bound
        divide_differences(p.t, v.first, v.second, 2, before, stop)
        divide_differences(p.t, v.second, v.third, 3, before, stop - 1)
        for i in range(first, stop):
            bend[i] = fabs(bend[i]) + (fabs(v.third[i - 2]) + fabs(v.third[i - 1])) / 2
    # b⁗·h⁴ stands out from the noise, √h, over times h of about |b⁗|^(-2/7).
    for i in range(first, stop):
        bend[i] = PER_BEND * exp(2 / 7. * log(fabs(bend[i])))


cdef inline void put_off_hand_over(Probes* p) noexcept nogil:
    """Slow `mixing`, so that the slowest mode takes over neither in the wake of a kink, nor where
    bounds will run away from the paths. `measure_bend` comes first."""
    cdef Py_ssize_t i
    cdef double settled = NEARLY_MIXED
    cdef bint kink
    for i in range(p.first, p.last):
        if p.mixing[i] > NEARLY_MIXED and p.height[i] * p.of_height.first[i] > RUNAWAY:
            settled = INFINITY
        kink = p.refined and p.bend[i] * square(p.height[i]) > KINK
        if kink and p.decay[i] < FEW_LEFT and p.mixing[i] < LATEST_KINK:
            settled = at_least(settled, p.mixing[i] + WAKE)
    for i in range(p.first, p.last + 1):
        p.mixing[i] *= NEARLY_MIXED / settled


cdef inline double fading(double x) noexcept nogil:
    """1 / (1 + x¹⁶): a smooth step from 1 to 0, at x = 1."""
    return 1 / (1 + square(square(square(square(x)))))


cdef inline void choose_steps(Probes* p) noexcept nogil:
    """Fill in `step`. Each need is a number of points per second, and their squares add."""
    cdef Py_ssize_t i
    cdef double leak = p.leak, start = p.start_centre + p.start_reach, fastest = p.speed
    cdef double effort = p.effort, has_kernels = p.integral_equation, leaky = leak != 0
    cdef double pull, slope, velocity, arrival, speed, gap, curvature, early
    cdef double change, reading, solving
    measure_bend(p)
    put_off_hand_over(p)
    cdef In t = p.t, b = p.height, v = p.drift, mean = p.mean, spread = p.spread, lead = p.lead
    cdef In b1 = p.of_height.first, b2 = p.of_height.second, v1 = p.of_drift.first
    cdef In bend = p.bend, mixing = p.mixing
    cdef Out step = p.step

    for i in range(p.first, p.last + 1):
        slope = b1[i - 1] + b2[i - 1] * (t[i] - t[i - 1]) / 2
        pull = fabs(v[i]) + fabs(leak) * b[i]  # the most that paths between the bounds can feel
        velocity = at_most(at_least(v[i] - leak * mean[i], -pull), pull)
        # Paths meet the bound no faster than the fastest drift, nor than those that arrive now.
        arrival = (fabs(b[i] - t[i] * slope) + fabs(mean[i] - t[i] * velocity) + start) / t[i]
        speed = at_most(fabs(slope) + fabs(velocity) + fastest, arrival)
        gap = at_least(b[i] - fabs(mean[i]), 0) if lead[i] < NEAR else 0
        early = fading(mixing[i] / (KERNELS_END * MIXED))

        # What it takes to interpolate the log density, and to step the slowest mode. Under a leak,
        # that mode carries most of the mass.
        change = (
            square(PER_SHRINKING * slope / b[i])
            + square(bend[i])
            + square(PER_BARRIER * leak * gap * (fabs(slope) + fabs(velocity)))
        )
        reading = (
            square(PER_E_FOLD / t[i])
            + square(PER_SD * speed) * at_least(1 / square(spread[i]), speed / (LATEST_PEAK * b[i]))
            + change * (1 + LEAKY_TAIL * leaky * (1 - early))
        )
        # What the integral equation's kernels take, until the slowest mode has taken over.
        # A kernel is 1/speed² wide and as tall as the curvature, and its error falls as h^4.5.
        # Where a leak keeps the bounds out of reach, they hardly count.
        curvature = fabs(b2[i - 1]) + fabs(v1[i]) + fabs(leak) * pull
        speed += 1 / spread[i] + fabs(leak) * b[i] / 2
        solving = (
            square(PER_TAU / square(b[i]))
            + square(PER_LEAK * leak)
            + square(PER_KERNEL) * exp(
                4 / 9. * log(curvature * square(speed * speed * speed))
                - leaky * square(at_least(lead[i], 0)) / KERNEL_FADING
            )
        )
        solving = 0 if leaky * lead[i] > NEAR else solving
        solving *= has_kernels * early
        step[i] = 1 / (effort * t[i] * sqrt(reading + solving))


cdef inline bint mark_coarse(Probes* p, unsigned char* coarse) noexcept nogil:
    """Mark the probe intervals that are too wide to show what the bound and drift do in them."""
    cdef Py_ssize_t i
    cdef bint resolved = True
    cdef double points, widest = WIDEST_REFINED if p.refined else WIDEST
    cdef In t = p.t, b = p.height, bend = p.bend
    for i in range(p.first, p.last):
        points = (t[i + 1] - t[i]) * at_least(bend[i], bend[i + 1])
        coarse[i] = not ((b[i + 1] > STEEPEST_FALL * b[i]) & (points < widest))
        resolved &= not coarse[i]
    return resolved


cdef inline double start_spacing(Probes* p) noexcept nogil:
    """The spacing of start points that resolves a bound which sweeps through their range."""
    cdef Py_ssize_t i
    cdef double spacing = INFINITY, front
    if p.start_reach > 0:
        for i in range(p.first, p.last):
            front = 1 + (p.lead[i] - 1) * p.spread[i] / p.start_reach  # 1 at the outermost start
            if front < CROWDED:  # Gauss nodes crowd towards the ends
                spacing = at_most(
                    spacing, START_GAP * p.spread[i] / sqrt(1 - square(at_least(front, 0)))
                )
            if front < 0:
                break
    return spacing
