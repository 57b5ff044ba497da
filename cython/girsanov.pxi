# One solve serves every constant drift. See "Drift and start" in docs/numerics.md.
#
# For a bound at displacement d, a drift v multiplies the density by exp(v·d − v²t/2). Over a
# normal drift with SD η, that averages to exp((η²d² + 2vd − v²t) / 2q) / √q, with q = 1 + η²t.

from vector cimport In, LANES, Out, at_least, cloned, exp, log, take


cdef struct Solved:
    # A process, solved for each start. Arrays over time are `n` long, a whole number of vectors.
    Py_ssize_t n, starts
    const double* t
    double frame  # a constant drift that was left out of the solve, and is added to each problem's
    double* position[2]  # of the upper and lower bound, less the mean of any drift solved with them
    double* start
    double* start_weight
    double* log_density  # start, bound, time
    double* work


cdef inline Py_ssize_t scratch_size(Py_ssize_t n, Py_ssize_t starts,
                                    Py_ssize_t drifts) noexcept nogil:
    return (2 + 2 * starts + 3 + starts * drifts) * n + 2 * starts + 8 * LANES


cdef inline void allocate(Solved* s, double** memory, Py_ssize_t n, Py_ssize_t starts,
                          Py_ssize_t drifts) noexcept nogil:
    s.frame = 0
    s.position[0], s.position[1] = take(memory, n), take(memory, n)
    s.start, s.start_weight = take(memory, starts), take(memory, starts)
    s.log_density = take(memory, 2 * starts * n)
    s.work = take(memory, (3 + starts * drifts) * n)


cdef inline void set_starts(Solved* s, In starts, In weights, Py_ssize_t count) noexcept nogil:
    """Take a row of start points, without its padding."""
    cdef Py_ssize_t z
    s.starts = 0
    for z in range(count):
        if weights[z] > 0:
            s.start[s.starts], s.start_weight[s.starts] = starts[z], weights[z]
            s.starts += 1


cdef inline double log_weight(double d, double t, double v, double variance,
                              double half_over_q) noexcept nogil:
    """The log of the factor, less its -½ log q."""
    return ((variance * d + 2 * v) * d - v * v * t) * half_over_q


cdef inline void reweight_bound(Solved* s, In drifts, In weights, Py_ssize_t count, double sd,
                                Py_ssize_t bound, Out result) noexcept nogil:
    """The log density at one bound, averaged over the starts and a mixture of normal drifts."""
    cdef Py_ssize_t n = s.n & -LANES, i, k, z
    cdef double variance = sd * sd, v, d, start, weight
    cdef In t = s.t, position = s.position[bound], solved
    cdef Out half_over_q = s.work, largest = s.work + n, total = s.work + 2 * n, term
    while weights[count - 1] == 0:
        count -= 1

    for i in range(n):
        half_over_q[i], largest[i], total[i] = 0.5 / (1 + variance * t[i]), -1e300, 0
    for k in range(count):
        for z in range(s.starts):
            v, start = drifts[k] + s.frame, s.start[z]
            solved, term = s.log_density + (2 * z + bound) * n, s.work + (3 + k * s.starts + z) * n
            for i in range(n):
                d = position[i] - start
                term[i] = solved[i] + log_weight(d, t[i], v, variance, half_over_q[i])
                largest[i] = at_least(term[i], largest[i])
    if count * s.starts == 1:
        for i in range(n):
            result[i] = largest[i] + 0.5 * log(2 * half_over_q[i])
        return
    for k in range(count):
        for z in range(s.starts):
            weight, term = weights[k] * s.start_weight[z], s.work + (3 + k * s.starts + z) * n
            for i in range(n):
                total[i] += weight * exp(term[i] - largest[i])
    for i in range(n):
        result[i] = largest[i] + 0.5 * log(total[i] * total[i] * 2 * half_over_q[i])


cdef cloned reweight(Solved* s, In drifts, In weights, Py_ssize_t count, double sd,
                     double* result, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t bound
    for bound in range(2):
        reweight_bound(s, drifts, weights, count, sd, bound, result + bound * width)
