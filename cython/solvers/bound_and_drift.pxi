# Where to sample a process's bound and drift, and its Course along the mesh from those samples.

import numpy as np

from slowest_mode cimport Course
from vector cimport In, Out, cloned, exp, mean_decay, padded

cdef enum:
    GAUSS_POINTS = 4  # in each step of the mesh
    HEIGHT_SAMPLES = 3  # for each point: at it, just before and just after

cdef extern from *:
    const double NUDGE "2e-3"  # of a step, for b′: small beside a bend, and large beside rounding

cdef double[GAUSS_POINTS] GAUSS_NODES = [
    0.06943184420297371, 0.33000947820757187, 0.6699905217924281, 0.9305681557970262
]
cdef double[GAUSS_POINTS] GAUSS_WEIGHTS = [
    0.17392742256872679, 0.3260725774312732, 0.3260725774312732, 0.17392742256872679
]


cdef cloned integrate_drift(Course* c, In drifts, Py_ssize_t width) noexcept nogil:
    """m(t) = ∫ v(s) exp(−λ(t − s)) ds, from v at the `drift_samples`."""
    cdef Py_ssize_t i, k
    cdef double h, change, leak = c.leak
    cdef Out step = c.step, kept = c.kept, mean = c.mean
    for i in range(padded(c.size)):
        c.drift[i], step[i] = drifts[i], c.t[i] - (c.t[i - 1] if i else 0)
    for i in range(padded(c.size)):
        h, change = step[i], 0
        for k in range(GAUSS_POINTS):  # the constant part is exact however long the step
            change += GAUSS_WEIGHTS[k] * (drifts[(k + 1) * width + i] - drifts[i]) * exp(
                -leak * h * (1 - GAUSS_NODES[k])
            )
        mean[i], kept[i] = h * (drifts[i] * mean_decay(leak * h) + change), exp(-leak * h)
    for i in range(1, padded(c.size)):
        mean[i] += mean[i - 1] * kept[i]


cdef cloned set_heights(Course* c, In samples, In heights, Py_ssize_t width) noexcept nogil:
    """b and b′, from b at the `height_samples`. A width of 0 stands for a fixed bound."""
    cdef Py_ssize_t i
    cdef Out height = c.height, slope = c.slope
    if width == 0:
        for i in range(padded(c.size)):
            height[i], slope[i] = heights[0], 0
        return
    for i in range(padded(c.size)):
        height[i] = heights[i]
        slope[i] = (heights[2 * width + i] - heights[width + i]) / (
            samples[2 * width + i] - samples[width + i]
        )


def height_samples(const double[:, ::1] times, const double[:, ::1] weights,
                   const Py_ssize_t[::1] mesh):
    """For each process: its mesh, then times a little before it, then times a little after."""
    cdef Py_ssize_t width = times.shape[1], g, i
    result = np.empty((mesh.shape[0], HEIGHT_SAMPLES * width))
    cdef double[:, ::1] out = result
    cdef double t, nudge
    for g in range(mesh.shape[0]):
        for i in range(width):
            t, nudge = times[mesh[g], i], NUDGE * weights[mesh[g], i]
            out[g, i] = t
            out[g, width + i] = t - nudge
            out[g, 2 * width + i] = t + nudge
    return result


def drift_samples(const double[:, ::1] times, const Py_ssize_t[::1] mesh):
    """For each process: its mesh, then each Gauss node of the steps that lead to its points."""
    cdef Py_ssize_t width = times.shape[1], g, i, k
    result = np.empty((mesh.shape[0], (1 + GAUSS_POINTS) * width))
    cdef double[:, ::1] out = result
    cdef double before
    for g in range(mesh.shape[0]):
        for i in range(width):
            out[g, i] = times[mesh[g], i]
            before = times[mesh[g], i - 1] if i else 0
            for k in range(GAUSS_POINTS):
                out[g, (k + 1) * width + i] = before + GAUSS_NODES[k] * (out[g, i] - before)
    return result
