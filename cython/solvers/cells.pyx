"""Checks the parameter values of each cell, and finds the cells that can share a solve.

A cell is a row of values for one condition under one set of parameters.
"""

from libc.math cimport M_PI, acosh, hypot, isfinite
from libc.stdint cimport uint64_t

import numpy as np

from vector cimport Bits, square

cdef double SD_OF_RANGE = 0.28867513459481287


cpdef enum Column:
    # Ordered so that a problem is a run of columns from ETA, and its process a run from A or V.
    TER, ST, LAPSE, ETA, V, A, ZR, SZ, SB, SHIFT, LEAK, FIRST_EXTRA


cdef inline Py_ssize_t first_fault(const double* cell, Py_ssize_t width, double start_below,
                                   double start_above, double delay_below) noexcept nogil:
    cdef Py_ssize_t column
    cdef double a = cell[<int>A], zr = cell[<int>ZR], sz = cell[<int>SZ], sb = cell[<int>SB]
    cdef double below = a * zr - sb / 2, above = a * (1 - zr) - sb / 2, slack = 1 + 1e-12
    for column in range(width):
        if not isfinite(cell[column]):
            return column
    if a <= 0:
        return A
    if not 0 < zr < 1:
        return ZR
    if sb < 0 or below <= 0 or above <= 0:
        return SB
    if sz < 0 or sz * start_below > below * slack or sz * start_above > above * slack:
        return SZ
    if cell[<int>ETA] < 0:
        return ETA
    if cell[<int>TER] < 0:
        return TER
    if cell[<int>ST] < 0 or cell[<int>ST] * delay_below > cell[<int>TER] * slack:
        return ST
    return -1 if 0 <= cell[<int>LAPSE] <= 1 else LAPSE


def faults(const double[:, ::1] cells, double start_below, double start_above, double delay_below):
    """For each cell, the first column whose value is impossible, or -1. None if there is no fault.

    The other arguments say how far a bounded shape reaches from its mean, per unit of its range.
    """
    cdef Py_ssize_t count = cells.shape[0], width = cells.shape[1], i
    for i in range(count):
        if first_fault(&cells[i, 0], width, start_below, start_above, delay_below) >= 0:
            return np.array([
                first_fault(&cells[i, 0], width, start_below, start_above, delay_below)
                for i in range(count)
            ])
    return None


cdef Py_ssize_t number_distinct(const double[:, ::1] cells, Py_ssize_t first, Py_ssize_t stop,
                                Py_ssize_t block, Py_ssize_t[::1] slots, Py_ssize_t* numbers,
                                Py_ssize_t* examples) noexcept nogil:
    """Number the cells, alike if in one block and equal from column `first` to `stop`."""
    cdef Py_ssize_t mask = slots.shape[0] - 1, count = 0, start, i, j, slot, other
    cdef uint64_t hashed
    cdef Bits value
    for start in range(cells.shape[0] // block):
        slots[:] = -1
        for i in range(start * block, (start + 1) * block):
            hashed = 0
            for j in range(first, stop):
                value.real = cells[i, j]
                hashed = (hashed << 7 | hashed >> 57) ^ value.whole
            hashed = (hashed ^ hashed >> 32) * 0x9E3779B97F4A7C15ULL
            slot = hashed >> 32 & mask
            while slots[slot] >= 0:
                other, j = examples[slots[slot]], first
                while j < stop and cells[i, j] == cells[other, j]:
                    j += 1
                if j == stop:
                    break
                slot = slot + 1 & mask
            if slots[slot] < 0:
                slots[slot], examples[count] = count, i
                count += 1
            numbers[i] = slots[slot]
    return count


def share(const double[:, ::1] cells, Py_ssize_t process_first, Py_ssize_t stop, Py_ssize_t row,
          Py_ssize_t block):
    """Find the distinct problems and processes of each block of cells.

    A block's first `row` cells lead it: the others differ from them by finite-difference steps.
    Returns each cell's problem; each problem's example cell and process; each process's example
    cell and its leader's place among the leaders; and the leading processes.
    """
    cdef Py_ssize_t count = cells.shape[0], size = 4, problems, processes, leaders = 0, i, cell
    while size < 2 * block:
        size *= 2
    result = np.empty(7 * count + size, np.intp)
    cdef Py_ssize_t[::1] memory = result
    cdef Py_ssize_t[::1] slots = memory[7 * count :]
    cdef Py_ssize_t* problem_of_cell = &memory[0]
    cdef Py_ssize_t* problem_example = &memory[count]
    cdef Py_ssize_t* process_of_problem = &memory[2 * count]
    cdef Py_ssize_t* process_example = &memory[3 * count]
    cdef Py_ssize_t* leader = &memory[4 * count]
    cdef Py_ssize_t* leading = &memory[5 * count]
    cdef Py_ssize_t* process_of_cell = &memory[6 * count]
    with nogil:
        problems = number_distinct(cells, ETA, stop, block, slots, problem_of_cell, problem_example)
        processes = number_distinct(
            cells, process_first, stop, block, slots, process_of_cell, process_example
        )
        for i in range(problems):
            process_of_problem[i] = process_of_cell[problem_example[i]]
        for i in range(processes):
            cell = process_example[i]
            if cell % block < row:
                leader[i], leading[leaders] = leaders, i
                leaders += 1
            else:
                leader[i] = leader[process_of_cell[cell - cell % block + cell % row]]
    return (
        result[:count],
        result[count : count + problems],
        result[2 * count : 2 * count + problems],
        result[3 * count : 3 * count + processes],
        result[4 * count : 4 * count + processes],
        result[5 * count : 5 * count + leaders],
    )


def extents(const double[:, ::1] cells, double low, double high):
    """Each cell's initial height, start, and lowest and highest start.

    `low` and `high` are the ends of the start's shape, in SDs.
    """
    result = np.empty((cells.shape[0], 4))
    cdef double[:, ::1] out = result
    cdef Py_ssize_t i
    cdef double sd, inside, move
    for i in range(cells.shape[0]):
        out[i, 0] = cells[i, <int>A] / 2 + cells[i, <int>SHIFT]
        out[i, 1] = cells[i, <int>A] * (cells[i, <int>ZR] - 0.5)
        sd, move = cells[i, <int>SZ] * SD_OF_RANGE, cells[i, <int>SB] / 2
        inside = out[i, 0] * (1 - 1e-6)
        out[i, 2] = min(max(out[i, 1] + sd * low - move, -inside), out[i, 1])
        out[i, 3] = max(min(out[i, 1] + sd * high + move, inside), out[i, 1])
    return result


def gauss_starts(
    const double[:, ::1] extents,
    const double[:] ranges,
    const double[:] spacing,
    double effort,
    double half_width,  # of the shape, in SDs
    const double[:, :, ::1] table,  # (nodes, weights), rule, node
    const Py_ssize_t[::1] sizes,  # rule
):
    """Nodes about each start and their weights, from the smallest Gauss rule that is enough."""
    cdef Py_ssize_t count = ranges.shape[0], width = 1, i, k
    cdef Py_ssize_t[::1] rules = np.zeros(count, np.intp)
    cdef double reach, gap, needed
    effort *= max(1, 0.5 / (SD_OF_RANGE * half_width))  # a U shape puts its weight where it is hard
    for i in range(count):
        reach = ranges[i] * SD_OF_RANGE * half_width
        if reach > 0:
            # The CDF is analytic in the start within 45° of the real line, seen from a bound.
            gap = extents[i, 0] - max(-extents[i, 2], extents[i, 3])
            needed = 0.4 + effort * hypot(
                12 / acosh(square(1 + gap / reach)), M_PI * reach / spacing[i]
            )
            rules[i] = 1
            while rules[i] < sizes.shape[0] - 1 and sizes[rules[i]] < needed:
                rules[i] += 1
            width = max(width, sizes[rules[i]])
    result = np.empty((2, count, width))
    cdef double[:, :, ::1] out = result
    for i in range(count):
        for k in range(width):
            out[0, i, k] = extents[i, 1] + ranges[i] * SD_OF_RANGE * table[0, rules[i], k]
            out[1, i, k] = table[1, rules[i], k]
    return result[0], result[1]
