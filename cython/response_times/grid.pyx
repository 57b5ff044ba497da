"""Interpolates readings from a grid of Chebyshev nodes, to each time's own place in the grid."""

from libc.math cimport INFINITY, fabs

import numpy as np

from vector cimport In, Out, at_least, cloned

include "scratch.pxi"

cdef enum:
    RUN = 64  # times that are worked out together, within the fastest cache


cdef struct Grid:
    Py_ssize_t axes, count, nodes  # `count` on each axis, and `nodes` in all
    const double* node_places
    const double* scales  # of each node: 1 over the product of its distances from the others
    Py_ssize_t estimates
    const double* to_errors  # estimate, node
    double allowed
    # A run of times is the last axis of each
    double* readings  # node. Each axis is interpolated in place, from the last
    double* places  # axis
    double* weights  # node of one axis
    double* errors  # axis


cdef inline void set_weights(Grid* g, In places) noexcept nogil:
    """What each node of an axis counts for at each place, by Lagrange's formula."""
    cdef double product[RUN]
    cdef Out weights = g.weights
    cdef Py_ssize_t k, j
    for j in range(RUN):
        product[j] = 1
    for k in range(g.count):
        for j in range(RUN):
            weights[k * RUN + j] = g.scales[k] * product[j]
            product[j] *= places[j] - g.node_places[k]
    for j in range(RUN):
        product[j] = 1
    for k in range(g.count - 1, -1, -1):
        for j in range(RUN):
            weights[k * RUN + j] *= product[j]
            product[j] *= places[j] - g.node_places[k]


cdef inline void reduce_line(Grid* g, const double* line, double* result,
                             Out errors) noexcept nogil:
    """Interpolate along one line of nodes, and raise `errors` to its own."""
    cdef double total[RUN]
    cdef In weights = g.weights
    cdef Py_ssize_t estimate, k, j
    cdef double factor
    for estimate in range(g.estimates):
        for j in range(RUN):
            total[j] = 0
        for k in range(g.count):
            factor = g.to_errors[estimate * g.count + k]
            for j in range(RUN):
                total[j] += factor * line[k * RUN + j]
        for j in range(RUN):
            errors[j] = at_least(errors[j], fabs(total[j]))
    for j in range(RUN):
        total[j] = 0
    for k in range(g.count):
        for j in range(RUN):
            total[j] += weights[k * RUN + j] * line[k * RUN + j]
    for j in range(RUN):
        result[j] = total[j]


cdef cloned interpolate_run(Grid* g, In readings, Py_ssize_t stride, In faint, Py_ssize_t size,
                            Out found, Out worst, Py_ssize_t axis_stride) noexcept nogil:
    """Fill in `found`, and raise each axis's `worst` to its errors, as shares of those allowed."""
    cdef double allowed[RUN]
    cdef double largest[RUN]
    cdef Py_ssize_t lines = g.nodes, axis, k, j
    cdef Out errors
    cdef double share
    for j in range(size):
        largest[j] = readings[j]
    for k in range(g.nodes):
        for j in range(size):
            g.readings[k * RUN + j] = readings[k * stride + j]
            largest[j] = at_least(largest[j], readings[k * stride + j])
    for axis in range(g.axes - 1, -1, -1):
        lines, errors = lines // g.count, g.errors + axis * RUN
        for j in range(RUN):
            errors[j] = 0
        set_weights(g, g.places + axis * RUN)
        for k in range(lines):
            reduce_line(g, g.readings + k * g.count * RUN, g.readings + k * RUN, errors)
    for j in range(size):
        found[j] = -INFINITY if largest[j] == -INFINITY else g.readings[j]
        allowed[j] = g.allowed * at_least(1 + faint[j] - found[j], 1)
    for axis in range(g.axes):
        for j in range(size):
            share = g.errors[axis * RUN + j] / allowed[j] if fabs(found[j]) < INFINITY else INFINITY
            share = 0 if largest[j] == -INFINITY else share
            worst[axis * axis_stride + j] = at_least(worst[axis * axis_stride + j], share)


def interpolate(
    const double[:, :, ::1] readings,  # row, node, time
    const double[:, :, ::1] places,  # axis, row, member: from -1 to 1
    const Py_ssize_t[::1] member,  # time
    const double[::1] node_places,
    const double[::1] scales,
    const double[:, ::1] to_errors,
    double allowed,  # error
    const double[::1] faint,  # time: each unit of a reading below this allows as much again
    Py_ssize_t block,  # of rows
):
    """The reading for each row and time, and for each axis, block and time the largest estimated
    error, as a share of what is allowed. A reading of -inf at every node has no error."""
    cdef Py_ssize_t times = readings.shape[2], row, run, first, size, axis, j
    cdef Py_ssize_t rows = readings.shape[0], blocks = rows // block
    result = np.empty((rows, times)), np.zeros((max(places.shape[0], 1), blocks, times))
    cdef double[:, ::1] found = result[0]
    cdef double[:, :, ::1] worst = result[1]
    cdef Grid g
    g.axes, g.count, g.nodes = places.shape[0], to_errors.shape[1], readings.shape[1]
    g.estimates = to_errors.shape[0]
    g.node_places, g.scales = &node_places[0], &scales[0]
    g.to_errors, g.allowed = &to_errors[0, 0], allowed
    cdef Scratch scratch = Scratch()
    while scratch.carving():
        g.readings = scratch.zeros(g.nodes * RUN)
        g.places = scratch.zeros(g.axes * RUN)
        g.weights = scratch.doubles(g.count * RUN)
        g.errors = scratch.doubles(g.axes * RUN)
    with nogil:
        for row in range(rows):
            for run in range((times + RUN - 1) // RUN):
                first = run * RUN
                size = min(<Py_ssize_t>RUN, times - first)
                for axis in range(g.axes):
                    for j in range(size):
                        g.places[axis * RUN + j] = places[axis, row, member[first + j]]
                interpolate_run(&g, &readings[row, 0, first], times, &faint[first], size,
                                &found[row, first], &worst[0, row // block, first], blocks * times)
    scratch.verify()
    return result
