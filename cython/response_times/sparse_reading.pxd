"""Log densities at many RTs, from convolutions at a few of them.

The log density is smooth in the log of the time since the earliest possible RT. It is convolved at
Chebyshev nodes there, whose number doubles until the last coefficients are small. A range that the
most nodes do not fit is split, and a few RTs are convolved one by one.
"""

from libc.math cimport INFINITY, fabs

from density_table cimport Table, locate
from nondecision cimport Delay, LOG_DENSITY, convolve, delayed_reading
from vector cimport In, Out, at_least, at_most, exp, log


cdef enum:
    FEWEST_GAPS = 6  # between nodes
    MOST_GAPS = 24
    POINTS_PER_GAP = 2  # of the table, at most: they crowd wherever the density has a corner
    RUN = 64  # RTs that are interpolated together
    MOST_WAITING = 128  # ranges; a split leaves at most 7/8 of the RTs on either side

cdef extern from *:
    const double LAST_COEFFICIENTS "2e-5"  # the most that they may be
    const double ROUGH_LAST_COEFFICIENTS "4e-3"


cdef struct Curve:
    # The log density over x = log(rt - earliest), from `middle - radius` to `middle + radius`
    double earliest, middle, radius
    Py_ssize_t gaps
    double at_nodes[MOST_GAPS + 1]  # with fewer gaps, only some are filled in
    double coefficients[MOST_GAPS + 1]


cdef inline double cosine(Py_ssize_t k) noexcept nogil:
    """cos(πk / MOST_GAPS)"""
    cdef double[13] quarter = [
        1, 0.9914448613738104, 0.9659258262890683, 0.9238795325112867, 0.8660254037844387,
        0.7933533402912352, 0.7071067811865476, 0.6087614290087207, 0.5, 0.3826834323650898,
        0.25881904510252074, 0.1305261922200517, 0,
    ]
    k = k % (2 * MOST_GAPS)
    k = min(k, 2 * MOST_GAPS - k)
    return quarter[k] if 2 * k <= MOST_GAPS else -quarter[MOST_GAPS - k]


cdef inline double coefficient(Curve* c, Py_ssize_t degree) noexcept nogil:
    cdef Py_ssize_t skip = MOST_GAPS // c.gaps, k
    cdef double total = (c.at_nodes[0] + c.at_nodes[<int>MOST_GAPS] * (1 - 2 * (degree & 1))) / 2
    for k in range(1, c.gaps):
        total += c.at_nodes[k * skip] * cosine(degree * k * skip)
    return total / c.gaps * (1 if degree == 0 or degree == c.gaps else 2)


cdef inline bint fit_curve(Curve* c, Table* table, Delay* delay, double tolerance,
                           Py_ssize_t fewest, Py_ssize_t most) noexcept nogil:
    """Fill in `gaps` and `coefficients`, if from `fewest` to `most` gaps will do."""
    cdef Py_ssize_t skip, k, hint = 0
    cdef double rt, error
    if fewest > MOST_GAPS:
        return False
    c.gaps = FEWEST_GAPS
    while c.gaps <= MOST_GAPS and c.gaps < most:
        skip = MOST_GAPS // c.gaps
        for k in range(c.gaps + 1):
            if k & 1 or c.gaps == FEWEST_GAPS:  # the others were the nodes before
                rt = c.earliest + exp(c.middle + c.radius * cosine(k * skip))
                c.at_nodes[k * skip] = convolve(table, delay, LOG_DENSITY, rt, &hint)
        error = fabs(coefficient(c, c.gaps)) + fabs(coefficient(c, c.gaps - 1))
        if error < tolerance and c.gaps >= fewest:
            for k in range(c.gaps + 1):
                c.coefficients[k] = coefficient(c, k)
            return True
        c.gaps *= 2
    return False


cdef inline void read_curve(Curve* c, In rts, Py_ssize_t count, Out result) noexcept nogil:
    """By Clenshaw's recurrence, for at most RUN times."""
    cdef double twice[RUN]
    cdef double odd[RUN]
    cdef double even[RUN]
    cdef double earliest = c.earliest, middle = c.middle, scale = 2 / c.radius, upper, lower
    cdef Py_ssize_t j, k
    for j in range(count):
        twice[j] = (log(rts[j] - earliest) - middle) * scale
        even[j], odd[j] = c.coefficients[c.gaps], 0
    for k in range(c.gaps - 1, 0, -2):
        upper, lower = c.coefficients[k], c.coefficients[k - 1]
        for j in range(count):
            odd[j] = upper + twice[j] * even[j] - odd[j]
            even[j] = lower + twice[j] * odd[j] - even[j]
    for j in range(count):
        result[j] = even[j] - twice[j] / 2 * odd[j]


cdef inline Py_ssize_t points_between(Table* table, Delay* delay, double earliest, double low,
                                      double high) noexcept nogil:
    """Those of the table that bear on a range of RTs, less the first, which the delay smooths."""
    cdef Py_ssize_t first = locate(table, at_least(low - delay.mean, delay.sd), 0)
    return locate(table, high - earliest, first) - first


cdef inline Py_ssize_t place_to_split(Curve* c, In rts, Py_ssize_t count) noexcept nogil:
    cdef double middle = c.earliest + exp(c.middle)
    cdef Py_ssize_t j = count // 8 + 1
    while j < count - count // 8 - 1 and rts[j] <= middle:
        j += 1
    return j


cdef inline void sparsely_read_log_density(Table* table, Delay* delay, bint rough, In rts,
                                           Py_ssize_t count, Out result) noexcept nogil:
    """This is quickest where the RTs are nearly in order."""
    cdef Py_ssize_t ends[MOST_WAITING]  # of the ranges that are still to be read, the next on top
    cdef Py_ssize_t waiting = 1, first = 0, size, points, run, j
    cdef double tolerance = ROUGH_LAST_COEFFICIENTS if rough else LAST_COEFFICIENTS, low, high
    cdef Curve c
    c.earliest = at_least(delay.mean + delay.sd * delay.edges[0], 0)
    while first < count and rts[first] <= c.earliest:
        result[first] = -INFINITY
        first += 1
    ends[0] = count
    while waiting:
        size = ends[waiting - 1] - first
        if size <= 2 * FEWEST_GAPS + 1 or waiting == MOST_WAITING:
            delayed_reading(table, delay, LOG_DENSITY, rts + first, size, result + first)
        else:
            low, high = INFINITY, 0
            for j in range(first, first + size):
                low, high = at_most(low, rts[j]), at_least(high, rts[j])
            points = 0 if rough else points_between(table, delay, c.earliest, low, high)
            low, high = log(low - c.earliest), log(high - c.earliest)
            c.middle, c.radius = (low + high) / 2, at_least((high - low) / 2, 1e-6)
            if not fit_curve(&c, table, delay, tolerance, points // POINTS_PER_GAP, size):
                ends[waiting] = first + place_to_split(&c, rts + first, size)
                waiting += 1
                continue
            for run in range((size + RUN - 1) // RUN):
                j = first + run * RUN
                read_curve(&c, rts + j, min(<Py_ssize_t>RUN, first + size - j), result + j)
        first += size
        waiting -= 1
