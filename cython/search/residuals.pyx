"""G² and χ² as sums of squared residuals."""

from libc.math cimport sqrt

import numpy as np

from vector cimport WIDEST_CLONE, In, Out, at_least, at_most, cloned, log, square

include "scratch.pxi"  # for `active_checks`

cdef extern from *:
    const double FEWEST_EXPECTED "1e-12"  # keeps an impossible bin's residual finite
    const double NEAR_FIT "1e-5"  # a squared excess below which the log cancels, unlike its series
    const double STRAY_MASS "0.005"  # the most probability that a coarse mesh may gain or lose


cdef cloned deviance(In observed, Out values, Py_ssize_t count) noexcept nogil:
    """±√(2(O·ln(O/E) − O + E)). The last two terms cancel over a condition's bins."""
    cdef Py_ssize_t i
    cdef double expected, excess, near, far
    for i in range(count):
        expected = values[i]
        excess = (observed[i] - expected) / expected
        near = square(excess) * (1 - excess * (1 / 3. - excess * (1 / 6. - excess * (1 / 10.))))
        far = 2 * ((1 + excess) * log(1 + excess) - excess)
        values[i] = sqrt(expected * (near if square(excess) < NEAR_FIT else far)) * (
            1 if excess > 0 else -1
        )


def rescale(double[:, :, :, ::1] cdfs):  # row, condition, response, edge; the last is infinity
    """Divide out the total probability that a coarse mesh has gained or lost, and return it."""
    cdef Py_ssize_t last = cdfs.shape[3] - 1, row, c, side, k
    result = np.empty((cdfs.shape[0], cdfs.shape[1]))
    cdef double[:, ::1] totals = result
    cdef double factor
    for row in range(cdfs.shape[0]):
        for c in range(cdfs.shape[1]):
            totals[row, c] = at_most(
                at_least(cdfs[row, c, 0, last] + cdfs[row, c, 1, last], 1 - STRAY_MASS),
                1 + STRAY_MASS,
            )
            factor = 1 / totals[row, c]
            for side in range(2):
                for k in range(last + 1):
                    cdfs[row, c, side, k] *= factor
    return result


def residuals(
    const double[:, :, :, ::1] cdfs,  # row, condition, response, edge; any spare edges come last
    const double[:, :] timeouts,  # row, condition
    const double[:, :] seen,  # the probability of all that is counted
    const double[:, ::1] observed,  # condition: the upper bins, the lower bins, the timeouts
    const unsigned char[:, ::1] kept,  # condition, response
    bint pearson,
):
    """A residual for each observed count, with a row for each set of parameters."""
    cdef Py_ssize_t rows = cdfs.shape[0], conditions = cdfs.shape[1], width = observed.shape[1]
    cdef Py_ssize_t bins = width // 2, count = conditions * width, row, c, side, k
    result = np.empty((rows, count))
    cdef double[:, ::1] out = result
    cdef const double* counts = &observed[0, 0]
    cdef double* expected
    cdef double trials, share
    with nogil:
        for c in range(conditions):
            trials = 0
            for k in range(width):
                trials += observed[c, k]
            for row in range(rows):
                expected, share = &out[row, c * width], seen[row, c]
                for side in range(2):
                    if not kept[c, side]:
                        share -= cdfs[row, c, side, bins] - cdfs[row, c, side, 0]
                share = trials / at_least(share, FEWEST_EXPECTED)
                for side in range(2):
                    for k in range(bins):
                        expected[side * bins + k] = kept[c, side] * share * (
                            cdfs[row, c, side, k + 1] - cdfs[row, c, side, k]
                        )
                expected[2 * bins] = share * timeouts[row, c]
        for row in range(rows):
            expected = &out[row, 0]
            for k in range(count):
                expected[k] = at_least(expected[k], 0) + FEWEST_EXPECTED
            if pearson:
                for k in range(count):
                    expected[k] = (counts[k] - expected[k]) / sqrt(expected[k])
            else:
                deviance(counts, expected, count)
    return result


def widest_clone():
    """The widest instruction set of this build, or "" if it has only the compiler's default."""
    return WIDEST_CLONE.decode()
