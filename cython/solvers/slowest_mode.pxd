"""The late decay of the densities. See "The tail" in docs/numerics.md.

Late on, the integral equation's terms cancel, but the surviving paths have forgotten their start.
Their density p, over y = x/b, obeys the forward equation. With c = v − (λb + b′)y the drift relative
to the bounds, and p = exp(γ)φ where γ′ = bc, that is

    ∂p/∂t = exp(γ) (φ″/2b² − Wφ),      W = c²/2 + b′/2b − λ/2.

It is collocated at Chebyshev nodes and stepped along the mesh by BDF4. p is kept at unit sum, and
the rate σ at which it would shrink is integrated apart, so that long steps lose nothing.
"""

from libc.math cimport INFINITY, M_PI, fabs

from vector cimport In, LANES, Out, at_least, exp, log, padded, square


cdef enum:
    MOST_NODES = 40  # with the right-hand side, a row of the largest system
    ATTEMPTS = 4  # at σ, in each step
    SETTLING = 7  # steps in which the mode of an unchanging process is found


cdef extern from *:
    const double SUM_TOLERANCE "0.01"  # how far from 1 a wrong σ may leave the sum of p
    const double LEAKY_SUM_TOLERANCE "1e-4"  # a leak leaves more of the mass to the mode
    const double SLOW_DECAY "0.01"  # per second; a slower one is better told by the flux than by σ


cdef struct Basis:
    # As chebyshev.py packs it
    double size
    double y[MOST_NODES]
    double first_guess[MOST_NODES]
    double integral[MOST_NODES]
    double slope[2][MOST_NODES]  # of φ, inwards at the upper and the lower bound
    double curvature[MOST_NODES][MOST_NODES]


cdef struct Course:
    # A process along its mesh
    Py_ssize_t size
    double leak
    const double* t
    const double* w  # dt/du
    double* height
    double* slope
    double* drift
    double* step  # the time since the point before
    double* kept  # the share of a path's position that the leak leaves over that step
    double* mean  # of a path from 0 that meets no bound


cdef struct Mode:
    double* log_flux[2]  # through each bound, at each point
    double* shrinkage  # σ·dt/du, at each point
    double* matrix  # of one step


cdef inline void subtract_row(Out target, In source, double factor, Py_ssize_t first,
                              Py_ssize_t width) noexcept nogil:
    """A function, as only of its arguments does Clang believe that they do not overlap."""
    cdef Py_ssize_t vector, j
    for vector in range(first // LANES, width // LANES):
        for j in range(LANES):
            target[vector * LANES + j] -= factor * source[vector * LANES + j]


cdef inline void solve_linear(double* matrix, Py_ssize_t n, Py_ssize_t width,
                              Out solution) noexcept nogil:
    """Gaussian elimination, with the right-hand side in column n."""
    cdef Py_ssize_t row, pivot
    cdef double inverse
    cdef const double* source
    cdef double* target
    for pivot in range(n):
        source = matrix + pivot * width
        solution[pivot] = inverse = 1 / source[pivot]
        for row in range(pivot + 1, n):
            target = matrix + row * width
            subtract_row(target, source, target[pivot] * inverse, pivot, width)
    for pivot in range(n - 1, -1, -1):
        solution[pivot] *= matrix[pivot * width + n]
        for row in range(pivot):
            matrix[row * width + n] -= matrix[row * width + pivot] * solution[pivot]


cdef inline bint is_steady(Course* c, Py_ssize_t first) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(first, c.size):
        if c.height[i] != c.height[first] or c.drift[i] != c.drift[first]:
            return False
    return True


cdef inline double follow_slowest_mode(Course* c, const Basis* basis, Py_ssize_t first,
                                       Py_ssize_t marked, bint steady, bint rough,
                                       Mode* mode) noexcept nogil:
    """Fill in the log flux through each bound from point `first` on, up to a constant.

    Returns the log of the mass between the bounds at the point `marked`, up to that constant.
    """
    cdef Py_ssize_t n = <Py_ssize_t>basis.size, width = padded(n + 1), i, j, k, attempt
    cdef double history[4][MOST_NODES]
    cdef double gauge[MOST_NODES]
    cdef double potential[MOST_NODES]
    cdef double known[MOST_NODES]
    cdef double phi[MOST_NODES]
    cdef double b, w, v, squeeze, total, flux_up, flux_down, amplitude = 0, sigma = 0
    cdef double mass = 0, free_decay, last_free_decay = 0
    cdef In y = &basis.y[0]
    cdef double* matrix = mode.matrix
    cdef double* shrinkage = mode.shrinkage
    cdef Out upper = mode.log_flux[0], lower = mode.log_flux[1]
    cdef double tolerance = LEAKY_SUM_TOLERANCE if c.leak > 0 and not rough else SUM_TOLERANCE

    for i in range(first, c.size):
        b, w, v = c.height[i], c.w[i], c.drift[i]
        if steady and i > marked:
            upper[i] = upper[i - 1] + sigma * (c.t[i] - c.t[i - 1])
            lower[i] = lower[i - 1] + sigma * (c.t[i] - c.t[i - 1])
            continue
        if steady:  # only the limit matters, and ever longer steps reach it soonest
            w = b * b / 8 * (1 << 2 * (i - first))
        squeeze = c.leak * b + c.slope[i]
        for j in range(width):
            gauge[j] = exp(b * y[j] * (v - squeeze * y[j] / 2))
            potential[j] = (square(v - squeeze * y[j]) + c.slope[i] / b - c.leak) / 2
        if i == first:
            total, sigma = 0, -INFINITY  # from above, σ meets the slowest mode first
            for j in range(n):
                total += gauge[j] * basis.first_guess[j]
                sigma = at_least(sigma, -potential[j])
            for k in range(4):
                for j in range(width):
                    history[k][j] = gauge[j] * basis.first_guess[j] / total
        for j in range(width):
            known[j] = (
                4 * history[(i - 1) & 3][j] - 3 * history[(i - 2) & 3][j]
                + 4 / 3. * history[(i - 3) & 3][j] - 0.25 * history[i & 3][j]
            ) / gauge[j]

        free_decay = M_PI * M_PI / (8 * b * b)
        sigma, last_free_decay = sigma - free_decay + last_free_decay, free_decay
        for attempt in range(ATTEMPTS):  # a wrong σ shows as a sum other than 1
            for k in range(n):
                for j in range(width):
                    matrix[k * width + j] = -w / (2 * b * b) * basis.curvature[k][j]
            for k in range(n):
                matrix[k * width + k] += 25 / 12. + w * (potential[k] + sigma)
                matrix[k * width + n] = known[k]
            solve_linear(matrix, n, width, phi)
            total = 0
            for j in range(n):
                total += gauge[j] * phi[j]
            sigma += 25 / 12. * (1 - 1 / total) / w
            if fabs(total - 1) < tolerance:
                break

        flux_up = flux_down = 0
        for j in range(n):
            history[i & 3][j] = gauge[j] * phi[j] / total
            flux_up += basis.slope[0][j] * phi[j]
            flux_down += basis.slope[1][j] * phi[j]
        shrinkage[i] = sigma * w
        if i >= first + 5 and not steady:  # Adams-Moulton
            amplitude += (
                475 * shrinkage[i] + 1427 * shrinkage[i - 1] - 798 * shrinkage[i - 2]
                + 482 * shrinkage[i - 3] - 173 * shrinkage[i - 4] + 27 * shrinkage[i - 5]
            ) / 1440
        elif i > first and not steady:
            amplitude += (shrinkage[i] + shrinkage[i - 1]) / 2
        upper[i] = amplitude + b * (v - squeeze / 2) + log(fabs(flux_up / (2 * b * total)))
        lower[i] = amplitude - b * (v + squeeze / 2) + log(fabs(flux_down / (2 * b * total)))
        if i == marked:
            for j in range(n):
                mass += basis.integral[j] * history[i & 3][j]
            mass = amplitude + log(b * mass)
            if steady and sigma > -SLOW_DECAY:
                sigma = -exp(upper[i] - mass) - exp(lower[i] - mass)
    return mass
