"""Adding non-decision time to a table of decision times.

A uniform time needs only a difference of two integrals. Any other shape comes as quartic pieces,
which are cut where they meet the table's intervals, so that no corner falls inside a Gauss rule.
"""

from libc.math cimport INFINITY

from density_table cimport (
    COEFFICIENTS, Table, cdf_at, first_integral, integrated_cdf_at, locate, log_density_at,
    mass_from_middle, position, quartic_at,
)
from vector cimport In, Out, at_least, at_most, exp, log


cdef extern from *:
    const double NEGLIGIBLE_SD "3e-7"  # seconds; below this, rounding would outweigh the spread
    const double EARLY_E_FOLDS "10.0"  # how far the density is followed down, before the table
    const double EARLIEST_SHARE "0.5"  # and the least share of the time to which it is followed
    const double FAINT_SHARE "1e-9"  # of the total: a smaller difference of masses is inaccurate
    const double FAINTEST_MASS "1e-280"  # and one this small is near to underflow


cdef enum Reading:
    LOG_DENSITY = 0
    CDF = 1
    INTEGRATED_CDF = 2


cdef enum:
    MOST_TERMS = 256  # of a convolution, that are summed together
    RTS_PER_POINT = 6  # of a table, from which they are quicker to read in runs


cdef struct Terms:
    Py_ssize_t count
    double values[MOST_TERMS]
    double weights[MOST_TERMS]


cdef struct Delay:
    double mean, sd
    double kept  # the share of it that comes after time 0
    bint uniform
    # The shape, at mean 0 and SD 1
    Py_ssize_t pieces
    const double* edges
    const double* quartics  # piece, coefficient


cdef inline bint is_constant(Delay* delay) noexcept nogil:
    return delay.sd < NEGLIGIBLE_SD


cdef inline double read(Table* table, Reading reading, Py_ssize_t i, double t) noexcept nogil:
    if reading == LOG_DENSITY:
        return log_density_at(table, i, t)
    return cdf_at(table, i, t) if reading == CDF else integrated_cdf_at(table, i, t)


cdef inline double share_above_zero(Delay* delay) noexcept nogil:
    """What is left of the shape when it is truncated at time 0."""
    cdef Py_ssize_t k
    cdef double cut = -delay.mean / delay.sd, lost = 0, radius, y
    for k in range(delay.pieces):
        if delay.edges[k] >= cut:
            break
        radius = (delay.edges[k + 1] - delay.edges[k]) / 2
        y = at_most((cut - delay.edges[k]) / radius - 1, 1)
        lost += radius * (
            first_integral(delay.quartics + COEFFICIENTS * k, 1, y)
            - first_integral(delay.quartics + COEFFICIENTS * k, 1, -1)
        )
    return 1 - lost


cdef inline void set_delay(Delay* delay, double mean, double sd) noexcept nogil:
    delay.mean, delay.sd = mean, sd
    delay.kept = 1 if delay.uniform or is_constant(delay) else share_above_zero(delay)


cdef inline double take_sum(Terms* terms, Reading reading, double shift) noexcept nogil:
    """The weighted sum of the terms, which are then cleared. Logs count as exp(log - shift)."""
    cdef double[4] sums = [0, 0, 0, 0]
    cdef Py_ssize_t j, k
    if reading == LOG_DENSITY:
        for j in range(terms.count):
            terms.values[j] = exp(terms.values[j] - shift)
    for j in range(terms.count // 4):
        for k in range(4):
            sums[k] += terms.weights[4 * j + k] * terms.values[4 * j + k]
    terms.count = 0
    return sums[0] + sums[1] + sums[2] + sums[3]


cdef inline double convolve(Table* table, Delay* delay, Reading reading, double rt,
                            Py_ssize_t* hint) noexcept nogil:
    """The mean, over non-decision times of any shape, of the table's reading at what is left."""
    cdef double[4] nodes = [
        -0.8611363115940526, -0.3399810435848563, 0.3399810435848563, 0.8611363115940526
    ]
    cdef double[4] weights = [
        0.34785484513745385, 0.6521451548625461, 0.6521451548625461, 0.34785484513745385
    ]
    cdef Terms terms
    cdef double[4] times
    cdef double[4] values
    cdef Py_ssize_t piece = delay.pieces - 1, last = table.n - 1, i, k
    cdef double centre = rt - delay.mean, sd = delay.sd, over_sd = 1 / sd, shift = 0
    cdef double low = centre - sd * delay.edges[delay.pieces]
    cdef double high = at_most(centre - sd * delay.edges[0], rt)
    cdef double end, piece_end, radius, scale, share, middle, total = 0
    if not high > 0:
        return -INFINITY if reading == LOG_DENSITY else 0
    if reading == LOG_DENSITY:
        end = at_most(high, table.t[0])
        share = at_least(1 + EARLY_E_FOLDS * end / table.early[0], EARLIEST_SHARE)
        low = at_least(low, end * share)
        middle = at_most(at_least(table.peak_time, low), high)
        shift = log_density_at(table, locate(table, middle, hint[0]), middle)
    else:
        low = at_least(low, table.t[0])
    hint[0] = i = locate(table, low, hint[0])
    terms.count = 0

    while low < high:
        piece_end = centre - sd * delay.edges[piece]
        if piece_end <= low and piece > 0:
            piece -= 1
            continue
        i = locate(table, low, i)
        end = at_most(piece_end, high) if piece > 0 else high
        if low < table.t[last]:
            end = at_most(end, table.t[0] if low < table.t[0] else table.t[i + 1])
        radius = (end - low) / 2
        for k in range(4):
            times[k] = low + radius * (1 + nodes[k])
        if reading == LOG_DENSITY and table.t[0] <= low < table.t[last]:  # the same, in one vector
            for k in range(4):
                values[k] = quartic_at(table.log_quartic + i, table.stride,
                                       (times[k] - table.t[i]) * table.inverse_radius[i] - 1)
        else:
            for k in range(4):
                values[k] = read(table, reading, i, times[k])
        scale = 2 * over_sd / (delay.edges[piece + 1] - delay.edges[piece])
        for k in range(4):
            terms.values[terms.count + k] = values[k]
            terms.weights[terms.count + k] = radius * weights[k] * quartic_at(
                delay.quartics + COEFFICIENTS * piece, 1, (piece_end - times[k]) * scale - 1
            )
        terms.count += 4
        if terms.count == MOST_TERMS:
            total += take_sum(&terms, reading, shift)
        low = end
    total = (total + take_sum(&terms, reading, shift)) * over_sd / delay.kept
    return shift + log(total) if reading == LOG_DENSITY else total


cdef inline void delayed_cdf(Table* table, Delay* delay, In rts, Py_ssize_t count,
                             Out result) noexcept nogil:
    cdef Py_ssize_t early = 0, late = 0, j
    cdef double t, reach = delay.sd * delay.edges[delay.pieces]
    cdef double end = table.t[table.n - 1]
    for j in range(count):
        t = rts[j] - delay.mean
        if t - reach >= end:
            result[j] = table.total
        elif t - delay.sd * delay.edges[0] <= table.t[0]:
            result[j] = 0
        elif is_constant(delay):
            early = locate(table, t, early)
            result[j] = cdf_at(table, early, t)
        elif delay.uniform:
            early = locate(table, t - reach, early)
            late = locate(table, t + reach, max(early, late))
            result[j] = (
                integrated_cdf_at(table, late, t + reach)
                - integrated_cdf_at(table, early, t - reach)
            ) / (2 * reach)
        else:
            result[j] = convolve(table, delay, CDF, rts[j], &early)


cdef inline void delayed_reading(Table* table, Delay* delay, Reading reading, In rts,
                                 Py_ssize_t count, Out result) noexcept nogil:
    cdef Py_ssize_t i = 0, j
    if is_constant(delay):
        for j in range(count):
            i = locate(table, rts[j] - delay.mean, i)
            result[j] = read(table, reading, i, rts[j] - delay.mean)
    else:
        for j in range(count):
            result[j] = convolve(table, delay, reading, rts[j], &i)


cdef inline void masses_one_by_one(Table* table, double mean, double reach, In rts,
                                   Py_ssize_t count, Out masses) noexcept nogil:
    """The mass within `reach` of each RT less `mean`. It is counted from the table's nearer end."""
    cdef Py_ssize_t early = 0, late = 0, j
    cdef double t, mass
    for j in range(count):
        t = rts[j] - mean
        early, late = locate(table, t - reach, early), locate(table, t + reach, late)
        mass = (
            table.before[late] - table.before[early] if t < table.peak_time
            else table.after[early] - table.after[late]
        )
        masses[j] = mass + (
            mass_from_middle(table, late, t + reach) - mass_from_middle(table, early, t - reach)
        )


cdef inline void add_masses_by_runs(Table* table, double mean, double past, double sign, In rts,
                                    Py_ssize_t count, Out masses) noexcept nogil:
    """One end of the same, for so many RTs that those in one interval fill vectors."""
    cdef double c[COEFFICIENTS]
    cdef Py_ssize_t i = 0, first = 0, stop, j
    cdef double peak = table.peak_time + mean, low, high, scale, radius, before, after, y
    while first < count:
        i = locate(table, rts[first] - mean + past, i)
        low, high = table.t[i] + mean - past, table.t[i + 1] + mean - past
        stop = first + 1
        while stop < count and low <= rts[stop] < high:
            stop += 1
        for j in range(COEFFICIENTS):
            c[j] = table.quartic[j * table.stride + i]
        scale, radius = table.inverse_radius[i], table.radius[i]
        before, after = table.before[i], table.after[i]
        for j in range(first, stop):
            y = at_most(at_least((rts[j] - low) * scale - 1, -1), 1)
            masses[j] += sign * (
                (before if rts[j] < peak else -after) + radius * first_integral(c, 1, y)
            )
        first = stop


cdef inline void uniformly_delayed_log_density(Table* table, Delay* delay, In rts, Py_ssize_t count,
                                               Out result) noexcept nogil:
    cdef Py_ssize_t early = 0, j
    cdef double reach = delay.sd * delay.edges[1], scale = 1 / (2 * reach)
    cdef double faint = at_least(FAINT_SHARE * table.total, FAINTEST_MASS)
    cdef double faint_log = log(faint * scale)
    if count < RTS_PER_POINT * table.n:
        masses_one_by_one(table, delay.mean, reach, rts, count, result)
    else:
        for j in range(count):
            result[j] = 0
        add_masses_by_runs(table, delay.mean, reach, 1, rts, count, result)
        add_masses_by_runs(table, delay.mean, -reach, -1, rts, count, result)
    for j in range(count):
        result[j] = log(result[j] * scale)
    for j in range(count):
        if result[j] <= faint_log:  # so far out, only the log density's quartics are accurate
            result[j] = convolve(table, delay, LOG_DENSITY, rts[j], &early)
