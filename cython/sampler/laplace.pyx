"""Integrates each subject's site against the population's normal, by Laplace's method.

A site is a concave quadratic in warped coordinates: see sampler/sites.py.
"""

from libc.math cimport NAN, exp, log

import numpy as np

from cholesky cimport cholesky_solve

include "scratch.pxi"

cdef enum:
    MOST_STEPS = 8

cdef extern from *:
    const double SMALL_GAIN "0.003"  # the rise in log density that a further step would give
    const double LONGEST_STEP "1.5"  # of a warped coordinate, beyond which its slope has changed


cdef struct Warped:
    double value, slope
    double bend  # the slope of the slope's log


cdef inline Warped warp(double point, double power, double shift) noexcept nogil:
    """logistic(point − shift) to this power, which is 1 or 2. With a power of 0, the point."""
    if power == 0:
        return Warped(point, 1, 0)
    cdef double share = 1 / (1 + exp(shift - point))
    cdef double value = share if power == 1 else share * share
    return Warped(value, power * value * (1 - share), power * (1 - share) - share)


def warped(const double[:, ::1] points, const double[::1] powers, const double[::1] shifts):
    """The warped points, and the slopes of the warps there."""
    result = np.empty((2, points.shape[0], points.shape[1]))
    cdef double[:, :, ::1] out = result
    cdef Py_ssize_t row, i
    cdef Warped found
    for row in range(points.shape[0]):
        for i in range(points.shape[1]):
            found = warp(points[row, i], powers[i], shifts[i])
            out[0, row, i], out[1, row, i] = found.value, found.slope
    return result


cdef struct Subject:
    Py_ssize_t size, own
    const double* powers
    const double* shifts
    const double* site_precision
    const double* site_pull
    const double* mean
    const double* precision  # of the population
    double* point
    double* gradient  # of the site
    double* root  # the Cholesky factor of the whole curvature in the own coordinates
    double* inverse_root
    double* values  # scratch from here on: the warped point
    double* slopes
    double* curvature  # of the site
    double* covariance
    double* uphill  # the whole gradient in the own coordinates
    double* step


cdef double expand(Subject* x) noexcept nogil:
    """The log density at the point. It sets the gradients, and the Gauss-Newton curvature."""
    cdef Py_ssize_t size = x.size, own = x.own, i, j
    cdef double height = 0, rise, tug
    cdef Warped found
    for i in range(size):
        found = warp(x.point[i], x.powers[i], x.shifts[i])
        x.values[i], x.slopes[i] = found.value, found.slope
    for i in range(size):
        rise = x.site_pull[i]
        for j in range(size):
            rise -= x.site_precision[i * size + j] * x.values[j]
            x.curvature[i * size + j] = x.site_precision[i * size + j] * x.slopes[i] * x.slopes[j]
        height += x.values[i] * (x.site_pull[i] + rise) / 2
        x.gradient[i] = rise * x.slopes[i]
    for i in range(own):
        tug = 0
        for j in range(own):
            tug += x.precision[i * own + j] * (x.point[j] - x.mean[j])
        for j in range(i + 1):
            x.root[i * own + j] = x.curvature[i * size + j] + x.precision[i * own + j]
        height -= tug * (x.point[i] - x.mean[i]) / 2
        x.uphill[i] = x.step[i] = x.gradient[i] - tug
    return height


cdef double climb(Subject* x) noexcept nogil:
    """Move the point to the mode, and give the log density there."""
    cdef Py_ssize_t attempt, i
    cdef double height, gain, longest
    for attempt in range(MOST_STEPS):
        height = expand(x)
        if not cholesky_solve(x.root, x.own, x.step):
            return NAN
        gain, longest = 0, LONGEST_STEP
        for i in range(x.own):
            gain += x.uphill[i] * x.step[i] / 2
            longest = max(longest, abs(x.step[i]) * (x.powers[i] > 0))
        if gain < SMALL_GAIN or attempt == MOST_STEPS - 1:
            return height + min(gain, SMALL_GAIN)
        for i in range(x.own):
            x.point[i] += x.step[i] * LONGEST_STEP / longest


cdef double invert(Subject* x) noexcept nogil:
    """Finish the factor that `cholesky_solve` left, and invert it. Gives the log of the volume."""
    cdef Py_ssize_t n = x.own, i, j, k
    cdef double volume = 0
    for i in range(n):
        for k in range(i):
            for j in range(k + 1):
                x.inverse_root[i * n + j] -= x.root[i * n + k] * x.inverse_root[k * n + j]
        x.inverse_root[i * n + i] = 1
        for j in range(i + 1):
            x.inverse_root[i * n + j] *= x.root[i * n + i]
        volume += log(x.root[i * n + i])
        x.root[i * n + i] = 1 / x.root[i * n + i]
    for i in range(n * n):
        x.covariance[i] = 0
    for k in range(n):
        for i in range(k + 1):
            for j in range(k + 1):
                x.covariance[i * n + j] += x.inverse_root[k * n + i] * x.inverse_root[k * n + j]
    return volume


cdef void lean(Subject* x, double* squares) noexcept nogil:
    """Move the point from the mode towards the mean, as the volume grows where a warp levels off.

    The gradient becomes the evidence's in the population's mean, and `squares` gains the
    expected outer product of the residuals.
    """
    cdef Py_ssize_t n = x.own, i, j
    cdef double told, skew, residual
    for i in range(n):
        told = 0  # the share of the curvature that the site gives
        for j in range(n):
            told += x.covariance[i * n + j] * x.curvature[i * x.size + j]
        skew = -told * warp(x.point[i], x.powers[i], x.shifts[i]).bend
        x.uphill[i] += skew
        x.gradient[i] += skew
    for i in range(n):
        x.step[i] = 0
        for j in range(n):
            x.step[i] += x.covariance[i * n + j] * x.uphill[j]
        x.point[i] += x.step[i]
    for i in range(x.size):
        for j in range(n):
            x.gradient[i] -= x.curvature[i * x.size + j] * x.step[j]
    for i in range(n):
        residual = x.point[i] - x.mean[i]
        for j in range(n):
            squares[i * n + j] += x.covariance[i * n + j] + residual * (x.point[j] - x.mean[j])


def integrate(
    const double[:, :, ::1] site_precisions,  # subject, coordinate, coordinate
    const double[:, ::1] site_pulls,
    const double[:, ::1] anchors,  # where the search begins, so that it depends on nothing else
    const double[::1] powers,
    const double[::1] shifts,
    const double[:, :, ::1] means,  # chain, subject, coordinate
    const double[:, :, ::1] precisions,  # chain, and twice the subjects' own coordinates
):
    """The arrays of a `SubjectNormals` of sampler/surrogate.py."""
    cdef Py_ssize_t chains = means.shape[0], subjects = means.shape[1], size = means.shape[2]
    cdef Py_ssize_t own = precisions.shape[1], c, s, i
    arrays = (
        np.array(means),
        np.empty((chains, subjects)),
        np.zeros((chains, subjects, own, own)),
        np.zeros((chains, subjects, own, own)),
        np.zeros(chains),
        np.empty((chains, subjects, size)),
        np.zeros((chains, own, own)),
    )
    cdef double[:, :, ::1] points = arrays[0], gradients = arrays[5], squares = arrays[6]
    cdef double[:, ::1] heights = arrays[1]
    cdef double[:, :, :, ::1] roots = arrays[2], inverse_roots = arrays[3]
    cdef double[::1] evidence = arrays[4]
    cdef Subject x
    x.size, x.own, x.powers, x.shifts = size, own, &powers[0], &shifts[0]
    cdef Scratch scratch = Scratch()
    while scratch.carving():
        x.values, x.slopes = scratch.doubles(size), scratch.doubles(size)
        x.curvature, x.covariance = scratch.doubles(size * size), scratch.doubles(own * own)
        x.uphill, x.step = scratch.doubles(own), scratch.doubles(own)
    for c in range(chains):
        for s in range(subjects):
            x.site_precision, x.site_pull = &site_precisions[s, 0, 0], &site_pulls[s, 0]
            x.mean, x.precision = &means[c, s, 0], &precisions[c, 0, 0]
            x.point, x.gradient = &points[c, s, 0], &gradients[c, s, 0]
            x.root, x.inverse_root = &roots[c, s, 0, 0], &inverse_roots[c, s, 0, 0]
            for i in range(own):
                x.point[i] = anchors[s, i]
            heights[c, s] = climb(&x)
            evidence[c] += heights[c, s] + invert(&x)
            lean(&x, &squares[c, 0, 0])
    scratch.verify()
    return arrays
