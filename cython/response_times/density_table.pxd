"""A solver's log densities, as polynomials that can be read and integrated at any time.

See "From densities to response times" in docs/numerics.md. Log densities are interpolated, in
log t, to the five Lobatto points of each interval. Through these goes a quartic in y, which runs
from -1 to 1 across the interval.
"""

from libc.math cimport INFINITY

from vector cimport In, LANES, Out, at_least, at_most, exp, log, padded


cdef enum:
    STENCIL = 8  # points that each log density is interpolated from
    OVERHANG = 3  # of a stencil, on either side of its interval
    INNER = 3  # Lobatto points inside an interval
    COEFFICIENTS = 5  # of a quartic


cdef extern from *:
    const double RINGING "1.0"  # how far an interpolated log density may stray beyond its ends
    const double EARLY_FALL "2.0"  # the slowest fall, in e-folds, between the first point and t/2


cdef struct Table:
    Py_ssize_t n  # points
    Py_ssize_t stride  # between the rows of an array that has several values for each interval
    # For each point
    double* t
    double* log_t  # these two are wrapped for the stencil: see `wrap`
    double* log_density
    double* density
    # For each interval
    double* radius
    double* inverse_radius
    double* inner_log_t  # inner point, interval
    double* inner_log_density
    double* inner_density
    double* weights  # of Lagrange's formula: inner point, stencil point, interval
    double* products  # of an inner point's distances from all of the stencil
    double* spans  # the product of one stencil point's distances from the others
    double* log_quartic  # coefficients of the log density
    double* quartic  # and of the density
    double* left_mass  # of each half
    double* right_mass
    double* left_moment  # of each half's mass, about the interval's end
    double* right_moment
    double* opening  # mass before it
    double* before  # mass before its middle
    double* after  # mass after its middle
    double* integral  # of `before`, up to its middle
    # For the whole
    double total, peak_time, late_slope
    double early[3]


cdef inline Py_ssize_t refined_size(Py_ssize_t n) noexcept nogil:
    """n points, and the inner points between them."""
    return n + INNER * (n - 1)


cdef inline double inner_point(Py_ssize_t p) noexcept nogil:
    return (p - 1) * 0.6546536707079771  # ±√(3/7) and 0


cdef inline void wrap(double* values, Py_ssize_t n) noexcept nogil:
    """Pad both ends so that every interval's stencil is values[i - 3 : i + 5].

    Lagrange's formula takes its points in any order, so the padding holds the inner points that a
    one-sided stencil needs.
    """
    cdef Py_ssize_t k
    for k in range(1, OVERHANG + 1):
        values[-k] = values[STENCIL - k]
    for k in range(n, n + OVERHANG + LANES):
        values[k] = values[k - STENCIL]


cdef inline void set_times(Table* table, Py_ssize_t n) noexcept nogil:
    """Prepare to interpolate between the first n of `table.t`."""
    cdef Py_ssize_t count = padded(n - 1), stride = table.stride, i, j, k, p
    cdef Out t = table.t, x = table.log_t, radius = table.radius, inverse = table.inverse_radius
    cdef Out targets = table.inner_log_t, products = table.products, spans = table.spans, weights
    cdef double product
    table.n = n
    for i in range(n, n + LANES):
        t[i] = 2 * t[i - 1]
    for i in range(padded(n)):
        x[i] = log(t[i])
    wrap(x, n)
    for i in range(count):
        radius[i] = (t[i + 1] - t[i]) / 2
        inverse[i] = 1 / radius[i]
    for p in range(INNER):
        for i in range(count):
            targets[p * stride + i] = log(t[i] + radius[i] * (1 + inner_point(p)))
        for i in range(count):
            product = 1
            for j in range(STENCIL):
                product *= targets[p * stride + i] - x[i - OVERHANG + j]
            products[p * stride + i] = product
    for k in range(STENCIL):
        for i in range(count):
            product = 1
            for j in range(1, STENCIL):  # every other point of the stencil
                product *= x[i - OVERHANG + k] - x[i - OVERHANG + (k + j & STENCIL - 1)]
            spans[i] = product
        for p in range(INNER):
            weights = table.weights + (p * STENCIL + k) * stride
            for i in range(count):
                weights[i] = products[p * stride + i] / (
                    (targets[p * stride + i] - x[i - OVERHANG + k]) * spans[i]
                )


cdef inline double between_points(const double* values, const double* weights,
                                  Py_ssize_t stride) noexcept nogil:
    """A value between values[0] and values[1], from the stencil about them."""
    cdef Py_ssize_t k
    cdef double change = 0, rise = values[1] - values[0]
    for k in range(STENCIL):
        if k != OVERHANG:
            change += weights[k * stride] * (values[k - OVERHANG] - values[0])
    # A solver's noise, where its density is negligible, must not ring into a spike.
    change = at_most(at_least(change, at_most(rise, 0) - RINGING), at_least(rise, 0) + RINGING)
    return values[0] + change


cdef inline void interpolate_points(In values, In weights, Py_ssize_t stride, Py_ssize_t count,
                                    Out left, Out middle, Out right) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count & -LANES):
        left[i] = between_points(values + i, weights + i, stride)
        middle[i] = between_points(values + i, weights + STENCIL * stride + i, stride)
        right[i] = between_points(values + i, weights + 2 * STENCIL * stride + i, stride)


cdef inline void interpolate(Table* table) noexcept nogil:
    """Fill in `inner_log_density` from `log_density`."""
    cdef Py_ssize_t s = table.stride
    cdef double* inner = table.inner_log_density
    wrap(table.log_density, table.n)
    interpolate_points(table.log_density, table.weights, s, padded(table.n - 1),
                       inner, inner + s, inner + 2 * s)


cdef inline void fit_quartics(In ends, In left, In middle, In right, Py_ssize_t count,
                              Out c0, Out c1, Out c2, Out c3, Out c4) noexcept nogil:
    cdef Py_ssize_t i
    cdef double even, odd
    for i in range(count & -LANES):
        even, odd = (ends[i + 1] + ends[i]) / 2 - middle[i], (ends[i + 1] - ends[i]) / 2
        c0[i] = middle[i]
        c4[i] = 7 / 4. * (even - 7 / 3. * ((right[i] + left[i]) / 2 - middle[i]))
        c3[i] = 7 / 4. * (odd - (right[i] - left[i]) * (0.5 / inner_point(2)))
        c2[i], c1[i] = even - c4[i], odd - c3[i]


cdef inline void fit(Table* table, In ends, const double* inner, double* c) noexcept nogil:
    cdef Py_ssize_t s = table.stride
    fit_quartics(ends, inner, inner + s, inner + 2 * s, padded(table.n - 1),
                 c, c + s, c + 2 * s, c + 3 * s, c + 4 * s)


cdef inline double quartic_at(const double* c, Py_ssize_t s, double y) noexcept nogil:
    return c[0] + y * (c[s] + y * (c[2 * s] + y * (c[3 * s] + y * c[4 * s])))


cdef inline double first_integral(const double* c, Py_ssize_t s, double y) noexcept nogil:
    """Of a quartic, from 0 to y."""
    return y * (c[0] + y * (c[s] * (1 / 2.) + y * (
        c[2 * s] * (1 / 3.) + y * (c[3 * s] * (1 / 4.) + y * c[4 * s] * (1 / 5.)))))


cdef inline double second_integral(const double* c, Py_ssize_t s, double y) noexcept nogil:
    return y * y * (c[0] * (1 / 2.) + y * (c[s] * (1 / 6.) + y * (
        c[2 * s] * (1 / 12.) + y * (c[3 * s] * (1 / 20.) + y * c[4 * s] * (1 / 30.)))))


cdef inline void integrate_halves(In c, Py_ssize_t s, In radius, Py_ssize_t count, Out left,
                                  Out right) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count & -LANES):
        left[i] = -radius[i] * first_integral(c + i, s, -1)
        right[i] = radius[i] * first_integral(c + i, s, 1)


cdef inline void integrate_halves_twice(In c, Py_ssize_t s, In radius, Py_ssize_t count,
                                        Out left_moment, Out right_moment) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count & -LANES):
        left_moment[i] = radius[i] * radius[i] * second_integral(c + i, s, -1)
        right_moment[i] = radius[i] * radius[i] * second_integral(c + i, s, 1)


cdef inline void exponentiate(In logs, Py_ssize_t count, Out values) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        values[i] = exp(logs[i])


cdef inline void integrate(Table* table) noexcept nogil:
    """Fill in the density's quartics and the masses."""
    cdef Py_ssize_t n = table.n, s = table.stride, i, p
    cdef In radius = table.radius
    exponentiate(table.log_density, padded(n - 1), table.density)
    table.density[padded(n - 1)] = exp(table.log_density[padded(n - 1)])
    for p in range(INNER):
        exponentiate(table.inner_log_density + p * s, padded(n - 1), table.inner_density + p * s)
    fit(table, table.density, table.inner_density, table.quartic)

    cdef double* left = table.left_mass
    cdef double* right = table.right_mass
    cdef double mass = 0
    integrate_halves(table.quartic, s, radius, padded(n - 1), left, right)
    for i in range(n - 1):
        table.opening[i] = mass
        table.before[i] = mass + left[i]
        mass += left[i] + right[i]
    table.total = mass


cdef inline void integrate_again(Table* table) noexcept nogil:
    """Fill in `integral`, after `integrate`."""
    cdef Py_ssize_t n = table.n, i
    cdef In radius = table.radius
    cdef double* left_moment = table.left_moment
    cdef double* right_moment = table.right_moment
    cdef double integral = 0, middle
    integrate_halves_twice(
        table.quartic, table.stride, radius, padded(n - 1), left_moment, right_moment
    )
    for i in range(n - 1):
        middle = table.before[i]
        table.integral[i] = integral + (middle * radius[i] - left_moment[i])
        integral += 2 * middle * radius[i] - left_moment[i] + right_moment[i]


cdef inline void integrate_backwards(Table* table) noexcept nogil:
    """Fill in `after`, after `integrate`. It keeps the tail that `before` rounds off."""
    cdef Py_ssize_t i
    cdef double mass = 0
    for i in range(table.n - 2, -1, -1):
        table.after[i] = mass + table.right_mass[i]
        mass += table.left_mass[i] + table.right_mass[i]


cdef inline void refine_times(Table* coarse, Table* fine) noexcept nogil:
    """Make the coarse table's Lobatto points the fine table's times."""
    cdef Py_ssize_t i, p
    for i in range(coarse.n - 1):
        fine.t[4 * i] = coarse.t[i]
        for p in range(INNER):
            fine.t[4 * i + p + 1] = coarse.t[i] + coarse.radius[i] * (1 + inner_point(p))
    fine.t[refined_size(coarse.n) - 1] = coarse.t[coarse.n - 1]
    set_times(fine, refined_size(coarse.n))


cdef inline void refine(Table* coarse, Table* fine) noexcept nogil:
    cdef Py_ssize_t i, p
    for i in range(coarse.n - 1):
        fine.log_density[4 * i] = coarse.log_density[i]
        for p in range(INNER):
            fine.log_density[4 * i + p + 1] = coarse.inner_log_density[p * coarse.stride + i]
    fine.log_density[fine.n - 1] = coarse.log_density[coarse.n - 1]
    interpolate(fine)


cdef inline void fit_logs(Table* coarse, Table* fine) noexcept nogil:
    """Fill in the log density's quartics, and how it continues beyond the table's ends.

    The two tables may be one.
    """
    cdef Py_ssize_t n = coarse.n, i, peak = 0
    cdef const double* t = coarse.t
    cdef const double* logs = coarse.log_density
    cdef double y[3]
    fit(fine, fine.log_density, fine.inner_log_density, fine.log_quartic)
    for i in range(n):
        peak = i if logs[i] > logs[peak] else peak
    fine.peak_time = t[peak]
    fine.late_slope = at_most((logs[n - 1] - logs[n - 2]) / (t[n - 1] - t[n - 2]), -1 / t[n - 1])

    # Early on, t·log(density·t^1.5) is a quadratic in t, exactly so for one start and one drift.
    for i in range(3):
        y[i] = t[i] * (logs[i] + 1.5 * coarse.log_t[i])
    cdef double slope = (y[1] - y[0]) / (t[1] - t[0])
    fine.early[2] = ((y[2] - y[1]) / (t[2] - t[1]) - slope) / (t[2] - t[0])
    fine.early[1] = slope - fine.early[2] * (t[0] + t[1])
    fine.early[0] = y[0] - t[0] * (fine.early[1] + t[0] * fine.early[2])
    if not fine.early[0] < -EARLY_FALL * t[0]:  # it would not fall away
        fine.early[0] = -EARLY_FALL * t[0]
        fine.early[1] = y[0] / t[0] + EARLY_FALL
        fine.early[2] = 0


cdef inline Py_ssize_t locate(Table* table, double t, Py_ssize_t i) noexcept nogil:
    """The interval that holds t, walking from interval i. The ends stand for all beyond them."""
    while i < table.n - 2 and t >= table.t[i + 1]:
        i += 1
    while i > 0 and t < table.t[i]:
        i -= 1
    return i


cdef inline double position(Table* table, Py_ssize_t i, double t) noexcept nogil:
    return at_most(at_least((t - table.t[i]) * table.inverse_radius[i] - 1, -1), 1)


cdef inline double log_density_at(Table* table, Py_ssize_t i, double t) noexcept nogil:
    cdef Py_ssize_t last = table.n - 1
    if t > table.t[last]:
        return table.log_density[last] + table.late_slope * (t - table.t[last])
    if t >= table.t[0]:
        return quartic_at(table.log_quartic + i, table.stride, position(table, i, t))
    if t > 0:
        return table.early[0] / t + table.early[1] + table.early[2] * t - 1.5 * log(t)
    return -INFINITY


cdef inline double mass_from_middle(Table* table, Py_ssize_t i, double t) noexcept nogil:
    return table.radius[i] * first_integral(table.quartic + i, table.stride, position(table, i, t))


cdef inline double cdf_at(Table* table, Py_ssize_t i, double t) noexcept nogil:
    return table.before[i] + mass_from_middle(table, i, t)


cdef inline double integrated_cdf_at(Table* table, Py_ssize_t i, double t) noexcept nogil:
    cdef double y = position(table, i, t), radius = table.radius[i]
    return table.integral[i] + table.total * at_least(t - table.t[table.n - 1], 0) + radius * (
        table.before[i] * y + radius * second_integral(table.quartic + i, table.stride, y)
    )
