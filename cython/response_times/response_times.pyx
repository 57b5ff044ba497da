"""Response-time CDFs, log densities and draws, from any solver's decision-time densities.

A cell is one condition under one set of parameters. Cells come condition by condition, and each
names its problem. Every problem is tabulated once, and then answers all of its cells.
"""

from libc.math cimport INFINITY, NAN, sqrt
from libc.string cimport memcpy

import numpy as np

from density_table cimport (
    COEFFICIENTS, Table, first_integral, fit_logs, integrate, integrate_again, integrate_backwards,
    quartic_at, refine, refine_times, refined_size,
)
from linked_groups cimport Groups, link
from nondecision cimport (
    CDF, Delay, INTEGRATED_CDF, LOG_DENSITY, Reading, delayed_cdf, delayed_reading, is_constant,
    set_delay, uniformly_delayed_log_density,
)
from sparse_reading cimport sparsely_read_log_density
from vector cimport In, Out, TINY, at_least, at_most, cloned

include "scratch.pxi"
include "solution_tables.pxi"

cdef enum:
    BATCH = 128  # draws that are inverted together
    NEWTON_STEPS = 5  # of each inversion, from a linear guess
    MANY_READINGS = 8  # of one problem, which repay the cost of a finer table

cdef extern from *:
    const double UNIFORM_TOLERANCE "1e-9"  # on the density that marks a one-piece shape as uniform
    const double SOLVER_ERROR "1e-4"  # a larger lack of mass is trials that never end


cdef cloned load_times(Table* table, Table* fine, In times, Py_ssize_t n) noexcept nogil:
    """`fine` is the table that will be read: a refinement of `table`, or the same."""
    take_times(table, times, n)
    if fine != table:
        refine_times(table, fine)


cdef cloned load_densities(Table* table, Table* fine, In logs, Reading reading) noexcept nogil:
    take_log_densities(table, logs)
    if fine != table:
        refine(table, fine)
    if reading == LOG_DENSITY:
        fit_logs(table, fine)
    if reading != LOG_DENSITY or fine != table:
        integrate(fine)
    if reading != LOG_DENSITY:
        integrate_again(fine)
    if fine != table:
        integrate_backwards(fine)


cdef cloned read_cell(Table* table, bint refined, Delay* delay, Reading reading, bint rough, In rts,
                      Py_ssize_t count, Out result) noexcept nogil:
    if reading == CDF:
        delayed_cdf(table, delay, rts, count, result)
    elif reading == INTEGRATED_CDF:
        delayed_reading(table, delay, INTEGRATED_CDF, rts, count, result)
    elif refined and not is_constant(delay):
        uniformly_delayed_log_density(table, delay, rts, count, result)
    elif not (delay.uniform or is_constant(delay)):
        sparsely_read_log_density(table, delay, rough, rts, count, result)
    else:
        delayed_reading(table, delay, LOG_DENSITY, rts, count, result)


cdef inline bint repeats(Py_ssize_t cell, Py_ssize_t earlier, Py_ssize_t conditions,
                         const double[:, :] delays) noexcept nogil:
    """Whether a cell has the same readings as an earlier one of its problem."""
    return (
        cell != earlier and (cell - earlier) % conditions == 0
        and delays[cell, 0] == delays[earlier, 0] and delays[cell, 1] == delays[earlier, 1]
    )


def read(
    const double[:, ::1] times,  # mesh, point
    const Py_ssize_t[:] sizes,  # mesh
    const Py_ssize_t[::1] mesh,  # problem
    const double[:, :, ::1] log_densities,  # problem, bound, point
    const Py_ssize_t[::1] problem,  # cell
    const double[:, :] delays,  # cell: mean and range of the non-decision time
    const double[::1] edges,  # of the pieces of its shape
    const double[:, ::1] quartics,
    const double[::1] rts,  # by condition, then by bound: once, or for each set of parameters
    const Py_ssize_t[::1] offsets,  # where each condition's bound begins in `rts`, and the end
    Reading reading,
    bint rough,  # less than full accuracy will do
):
    """The reading at every RT, with a row for each set of parameters. NaN where it is unsolved."""
    check(times, sizes, mesh, log_densities, problem)
    cdef Py_ssize_t problems = mesh.shape[0], cells = problem.shape[0], width = times.shape[1]
    cdef Py_ssize_t conditions = offsets.shape[0] // 2, each_row = offsets[2 * conditions]
    cdef Py_ssize_t stride = each_row if rts.shape[0] > each_row else 0
    cdef Py_ssize_t own, i, j, bound, cell, lead, row, first, count
    cdef Delay delay
    delay.pieces, delay.edges, delay.quartics = quartics.shape[0], &edges[0], &quartics[0, 0]
    delay.uniform = delay.pieces == 1 and abs(quartics[0, 0] ** 2 * 12 - 1) < UNIFORM_TOLERANCE
    # Differences of a finer table's CDF are the quickest log densities, if there are many to read.
    cdef bint many = each_row * cells > MANY_READINGS * conditions * problems
    cdef bint refined = reading == LOG_DENSITY and delay.uniform and many
    cdef bint pending
    result = np.empty((cells // conditions, each_row))
    cdef double[:, ::1] out = result
    cdef Groups cells_of_problem = Groups(NULL, NULL), problems_of_mesh = Groups(NULL, NULL)
    cdef Table coarse, finer
    cdef Table* fine = &finer if refined else &coarse
    cdef Scratch scratch = Scratch()
    while scratch.carving():
        cells_of_problem.first = scratch.indices(problems)
        cells_of_problem.following = scratch.indices(cells)
        problems_of_mesh.first = scratch.indices(sizes.shape[0])
        problems_of_mesh.following = scratch.indices(problems)
        carve_table(&coarse, scratch, width)
        if refined:
            carve_table(fine, scratch, refined_size(width))
    with nogil:
        link(cells_of_problem, &problem[0], cells, problems)
        link(problems_of_mesh, &mesh[0], problems, sizes.shape[0])
        for own in range(sizes.shape[0]):
            i = problems_of_mesh.first[own]
            if i >= 0 and sizes[own]:
                load_times(&coarse, fine, &times[own, 0], sizes[own])
            while i >= 0:
                for bound in range(2):
                    cell = lead = cells_of_problem.first[i]
                    pending = True
                    while cell >= 0:
                        row, first = cell // conditions, offsets[2 * (cell % conditions) + bound]
                        count = offsets[2 * (cell % conditions) + bound + 1] - first
                        if count and stride == 0 and repeats(cell, lead, conditions, delays):
                            memcpy(&out[row, first], &out[lead // conditions, first],
                                   count * sizeof(double))
                        elif count and sizes[own]:
                            if pending:
                                load_densities(&coarse, fine, &log_densities[i, bound, 0], reading)
                                pending = False
                            set_delay(&delay, delays[cell, 0], delays[cell, 1] / sqrt(12))
                            read_cell(fine, refined, &delay, reading, rough,
                                      &rts[row * stride + first], count, &out[row, first])
                        else:
                            for j in range(count):
                                out[row, first + j] = NAN
                        cell = cells_of_problem.following[cell]
                i = problems_of_mesh.following[i]
    scratch.verify()
    return result


cdef inline Py_ssize_t interval_of_mass(Table* table, double mass) noexcept nogil:
    """The last interval that begins at or before `mass`."""
    cdef Py_ssize_t i = 0, remaining = table.n - 1, half
    while remaining > 1:
        half = remaining >> 1
        i += half * (table.opening[i + half] <= mass)
        remaining -= half
    return i


cdef cloned invert(Table* tables, In shares, Py_ssize_t count, Py_ssize_t* bounds,
                   Out times) noexcept nogil:
    """The bound and time at which the two CDFs, laid end to end, reach each share."""
    cdef double c[COEFFICIENTS][BATCH]
    cdef double target[BATCH]
    cdef double middle[BATCH]
    cdef double radius[BATCH]
    cdef double y[BATCH]
    cdef Table* table
    cdef Py_ssize_t batch, first, size, bound, i, j, k
    cdef double mass, low, high, total = tables[0].total + tables[1].total
    cdef double scale = total if total > 1 - SOLVER_ERROR else 1
    for batch in range((count + BATCH - 1) // BATCH):
        first = batch * BATCH
        size = min(<Py_ssize_t>BATCH, count - first)
        for j in range(size):
            mass = shares[first + j] * scale
            bounds[first + j] = bound = mass >= tables[0].total
            table = tables + bound
            i = interval_of_mass(table, mass - bound * tables[0].total)
            for k in range(COEFFICIENTS):
                c[k][j] = table.quartic[k * table.stride + i]
            radius[j] = table.radius[i]
            middle[j] = table.t[i] + radius[j] if mass <= total else INFINITY
            target[j] = (mass - bound * tables[0].total - table.before[i]) * table.inverse_radius[i]
        for j in range(size):
            low, high = first_integral(&c[0][j], BATCH, -1), first_integral(&c[0][j], BATCH, 1)
            y[j] = 2 * (target[j] - low) / at_least(high - low, TINY) - 1
        for k in range(NEWTON_STEPS):
            for j in range(size):
                y[j] = at_most(at_least(y[j], -1), 1)
                y[j] -= (first_integral(&c[0][j], BATCH, y[j]) - target[j]) / at_least(
                    quartic_at(&c[0][j], BATCH, y[j]), TINY
                )
        for j in range(size):
            times[first + j] = middle[j] + radius[j] * at_most(at_least(y[j], -1), 1)


def draw(
    const double[:, ::1] times,
    const Py_ssize_t[:] sizes,
    const Py_ssize_t[::1] mesh,
    const double[:, :, ::1] log_densities,
    const Py_ssize_t[::1] problem,  # cell
    const Py_ssize_t[::1] counts,  # cell
    const double[::1] shares,  # uniform draws, cell by cell
):
    """The bound and decision time of each draw. The time is infinite if it never ends."""
    check(times, sizes, mesh, log_densities, problem)
    result = np.empty(shares.shape[0], np.intp), np.empty(shares.shape[0])
    cdef Py_ssize_t[::1] bounds = result[0]
    cdef double[::1] decisions = result[1]
    cdef Table tables[2]
    cdef Py_ssize_t first = 0, loaded = -1, cell, bound, i
    cdef Scratch scratch = Scratch()
    while scratch.carving():
        for bound in range(2):
            carve_table(&tables[bound], scratch, times.shape[1])
    with nogil:
        for cell in range(problem.shape[0]):
            if counts[cell] == 0:
                continue
            i = problem[cell]
            for bound in range(2):
                if mesh[i] != loaded:
                    load_times(tables + bound, tables + bound, &times[mesh[i], 0], sizes[mesh[i]])
                load_densities(tables + bound, tables + bound, &log_densities[i, bound, 0], CDF)
            loaded = mesh[i]
            invert(tables, &shares[first], counts[cell], &bounds[first], &decisions[first])
            first += counts[cell]
    scratch.verify()
    return result
