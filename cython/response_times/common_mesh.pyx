"""Puts problems that were solved on unlike meshes onto one, and mixes them there."""

from libc.math cimport INFINITY

import numpy as np

from density_table cimport STENCIL, Table, fit_logs, locate, log_density_at
from linked_groups cimport Groups, link
from vector cimport In, LOG_OF_ZERO, Out, at_least, at_most, cloned, exp, log

include "scratch.pxi"
include "solution_tables.pxi"

cdef extern from *:
    const double GRADE "0.2"  # by which a mesh's step may grow, as a share of the way past its ends
    const double SHORTEST_STEP "1e-14"  # in log t; a shorter one might be lost in rounding


cdef struct Member:
    const double* x  # the logs of its times
    Py_ssize_t n
    Py_ssize_t i  # the interval that was last asked about


cdef inline double step_of(Member* m, double x) noexcept nogil:
    """A mesh's step in log t, as a continuous function of x, which must only rise between calls."""
    cdef const double* own = m.x
    cdef Py_ssize_t last = m.n - 2
    if x < own[0]:
        return own[1] - own[0] + GRADE * (own[0] - x)
    if x >= own[last]:
        return own[last + 1] - own[last] + GRADE * at_least(x - own[last + 1], 0)
    while x >= own[m.i + 1]:
        m.i += 1
    cdef double width = own[m.i + 1] - own[m.i], following = own[m.i + 2] - own[m.i + 1]
    return width + (following - width) * (x - own[m.i]) / width


cdef Py_ssize_t merge(Member* members, Py_ssize_t count, double* times) noexcept nogil:
    """The size of a mesh that spans the members, with steps as short as any of theirs. It is
    written to `times`, unless that is NULL."""
    cdef double start = INFINITY, end = -INFINITY, x, step
    cdef Py_ssize_t size = 1, k
    for k in range(count):
        if members[k].n == 0:
            return 0
        members[k].i = 0
        start, end = at_most(start, members[k].x[0]), at_least(end, members[k].x[members[k].n - 1])
    if not 0 < end - start < INFINITY:
        return 0
    x = start
    while x < end:
        if times != NULL:
            times[size - 1] = x
        step = (end - start) / STENCIL
        for k in range(count):
            step = at_most(step, step_of(members + k, x))
        x += at_least(step, SHORTEST_STEP)
        size += 1
    if times != NULL:
        times[size - 1] = x
        for k in range(size):  # squeezed to end where the members do
            times[k] = exp(start + (times[k] - start) * ((end - start) / (x - start)))
    return size


cdef cloned take_logs(In times, Py_ssize_t n, Out logs) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        logs[i] = log(times[i])


cdef cloned load_times(Table* table, In times, Py_ssize_t n) noexcept nogil:
    take_times(table, times, n)


cdef cloned read_at(Table* table, In logs, In times, Py_ssize_t n, Out result) noexcept nogil:
    cdef Py_ssize_t i = 0, j
    take_log_densities(table, logs)
    fit_logs(table, table)
    for j in range(n):
        i = locate(table, times[j], i)
        result[j] = at_least(log_density_at(table, i, times[j]), LOWEST_LOG)


def resample(
    const double[:, ::1] times,  # mesh, point
    const Py_ssize_t[:] sizes,  # mesh
    const Py_ssize_t[::1] mesh,  # problem
    const double[:, :, ::1] log_densities,  # problem, bound, point
    const Py_ssize_t[::1] family,  # problem
    const Py_ssize_t[::1] member_meshes,  # those of each family in turn
    const Py_ssize_t[::1] firsts,  # where each family's begin, and where the last end
):
    """The times and size of each family's common mesh, and each problem's log densities there.

    The size is 0 if any problem of the family is unsolved. Rows are padded with times of 1.
    """
    check(times, sizes, mesh, log_densities, family)
    cdef Py_ssize_t meshes = sizes.shape[0], families = firsts.shape[0] - 1, width = times.shape[1]
    cdef Py_ssize_t widest = STENCIL, own, f, i, bound
    cdef double* log_times = NULL
    cdef Member* members = NULL
    cdef Groups problems_of_mesh = Groups(NULL, NULL)
    cdef Table table
    cdef Scratch scratch = Scratch()
    while scratch.carving():
        log_times = scratch.doubles(meshes * width)
        members = <Member*>scratch.take(member_meshes.shape[0] * sizeof(Member))
        problems_of_mesh.first = scratch.indices(meshes)
        problems_of_mesh.following = scratch.indices(mesh.shape[0])
        carve_table(&table, scratch, width)
    for own in range(meshes):
        take_logs(&times[own, 0], sizes[own], log_times + own * width)
    for i in range(member_meshes.shape[0]):
        members[i].x, members[i].n = log_times + member_meshes[i] * width, sizes[member_meshes[i]]
    for f in range(families):
        widest = max(widest, merge(members + firsts[f], firsts[f + 1] - firsts[f], NULL))

    result = (
        np.ones((families, widest)),
        np.empty(families, np.intp),
        np.zeros((mesh.shape[0], 2, widest)),
    )
    cdef double[:, ::1] common = result[0]
    cdef Py_ssize_t[::1] common_sizes = result[1]
    cdef double[:, :, ::1] out = result[2]
    with nogil:
        for f in range(families):
            common_sizes[f] = merge(members + firsts[f], firsts[f + 1] - firsts[f], &common[f, 0])
        link(problems_of_mesh, &mesh[0], mesh.shape[0], meshes)
        for own in range(meshes):
            i = problems_of_mesh.first[own] if sizes[own] else -1
            if i >= 0:
                load_times(&table, &times[own, 0], sizes[own])
            while i >= 0:
                for bound in range(2):
                    read_at(&table, &log_densities[i, bound, 0], &common[family[i], 0],
                            common_sizes[family[i]], &out[i, bound, 0])
                i = problems_of_mesh.following[i]
    scratch.verify()
    return result


cdef struct Mixture:
    # Part d's log density is the sum over k of shares[d, k] times that of the node nodes[d, k].
    Py_ssize_t parts, terms
    const Py_ssize_t* nodes
    const double* shares
    const double* weights


cdef cloned mix_bound(Mixture* m, In logs, Py_ssize_t stride, Py_ssize_t n, Out parts, Out total,
                      Out result) noexcept nogil:
    cdef Py_ssize_t d, k, i
    cdef double share
    cdef In node
    for i in range(n):
        result[i], total[i] = LOG_OF_ZERO, 0
    for d in range(m.parts):
        for i in range(n):
            parts[d * n + i] = 0 if m.weights[d] > 0 else LOG_OF_ZERO
        for k in range(m.terms):
            node, share = logs + m.nodes[d * m.terms + k] * stride, m.shares[d * m.terms + k]
            for i in range(n):
                parts[d * n + i] += share * node[i]
        for i in range(n):
            result[i] = at_least(parts[d * n + i], result[i])
    for d in range(m.parts):
        share = m.weights[d]
        for i in range(n):
            total[i] += share * exp(parts[d * n + i] - result[i])
    for i in range(n):
        result[i] += log(total[i])


def mix(
    const double[:, :, :, ::1] log_densities,  # source, node, bound, point
    const Py_ssize_t[::1] sizes,  # source
    const Py_ssize_t[::1] source,  # mixture
    const Py_ssize_t[:, :, ::1] nodes,  # mixture, part, term
    const double[:, :, ::1] shares,
    const double[:, ::1] weights,  # mixture, part
):
    """Each mixture's log densities. Those of its parts are interpolated from its source's nodes."""
    cdef Py_ssize_t width = log_densities.shape[3], i, bound
    result = np.zeros((source.shape[0], 2, width))
    cdef double[:, :, ::1] out = result
    cdef double* parts = NULL
    cdef double* total = NULL
    cdef Mixture m
    m.parts, m.terms = nodes.shape[1], nodes.shape[2]
    cdef Scratch scratch = Scratch()
    while scratch.carving():
        parts = scratch.doubles(m.parts * width)
        total = scratch.doubles(width)
    with nogil:
        for i in range(source.shape[0]):
            m.nodes, m.shares, m.weights = &nodes[i, 0, 0], &shares[i, 0, 0], &weights[i, 0]
            for bound in range(2):
                mix_bound(&m, &log_densities[source[i], 0, bound, 0], 2 * width, sizes[source[i]],
                          parts, total, &out[i, bound, 0])
    scratch.verify()
    return result
