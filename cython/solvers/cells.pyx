"""Checks the parameter values of each cell, and finds the cells that can share a solve.

A cell is a row of values for one condition under one set of parameters.
"""

from libc.math cimport M_PI, acosh, hypot, isfinite
from libc.stdint cimport uint64_t

import numpy as np

from vector cimport Bits, square

include "scratch.pxi"

cdef extern from *:
    const double SD_OF_RANGE "0.28867513459481287"  # of a uniform distribution: 1/√12
    const double SLACK "(1 + 1e-12)"  # lets a range that just fits its room pass despite rounding
    const double INSIDE "(1 - 1e-6)"  # of the height: a start on the bound itself has no density
    const double NODES_PER_GAP "12.0"  # Gauss nodes, times the rate at which their error falls
    const double SPARE_NODES "0.4"  # so that a count near a rule's size takes the next rule
    const uint64_t GOLDEN_RATIO "0x9E3779B97F4A7C15ULL"  # multiplying by it scatters a hash's bits

cdef enum ExtentColumn:  # the columns of `extents`
    HEIGHT, START, LOWEST, HIGHEST, EXTENTS


cpdef enum ValueColumn:
    # Ordered so that a problem is a run of columns from ETA, and its process a run from A.
    TER, ST, LAPSE, ETA, V, A, ZR, SZ, SB, SHIFT, LEAK, FIRST_EXTRA


cdef inline Py_ssize_t first_fault(const double* cell, Py_ssize_t width, double start_below,
                                   double start_above, double delay_below) noexcept nogil:
    cdef Py_ssize_t column
    cdef double a = cell[<int>A], zr = cell[<int>ZR], sz = cell[<int>SZ], sb = cell[<int>SB]
    cdef double below = a * zr - sb / 2, above = a * (1 - zr) - sb / 2
    for column in range(width):
        if not isfinite(cell[column]):
            return column
    if a <= 0:
        return A
    if not 0 < zr < 1:
        return ZR
    if sb < 0 or below <= 0 or above <= 0:
        return SB
    if sz < 0 or sz * start_below > below * SLACK or sz * start_above > above * SLACK:
        return SZ
    if cell[<int>ETA] < 0:
        return ETA
    if cell[<int>TER] < 0:
        return TER
    if cell[<int>ST] < 0 or cell[<int>ST] * delay_below > cell[<int>TER] * SLACK:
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


cdef inline Py_ssize_t slots_for(Py_ssize_t count) noexcept nogil:
    """The size of a hash table: a power of two, and at most half full."""
    cdef Py_ssize_t slots = 4
    while slots < 2 * count:
        slots *= 2
    return slots


cdef Py_ssize_t number_distinct(
    const double[:, ::1] cells,
    Py_ssize_t first,
    Py_ssize_t stop,
    Py_ssize_t block,
    Py_ssize_t* slots,  # scratch: a hash table
    Py_ssize_t slot_count,
    Py_ssize_t* numbers,  # out: for each cell
    Py_ssize_t* examples,  # out: for each number, its first cell
) noexcept nogil:
    """Number the cells, alike if in one block and equal from column `first` to `stop`."""
    cdef Py_ssize_t mask = slot_count - 1, count = 0, start, i, j, slot, other
    cdef uint64_t hashed
    cdef Bits value
    for start in range(cells.shape[0] // block):
        for slot in range(slot_count):
            slots[slot] = -1
        for i in range(start * block, (start + 1) * block):
            hashed = 0
            for j in range(first, stop):
                value.real = cells[i, j]
                hashed = (hashed << 7 | hashed >> 57) ^ value.whole
            hashed = (hashed ^ hashed >> 32) * GOLDEN_RATIO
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


def share(const double[:, ::1] cells, Py_ssize_t stop, Py_ssize_t row, Py_ssize_t block):
    """Find the distinct problems and processes of each block of cells.

    A block's first `row` cells lead it: the others differ from them by finite-difference steps.
    Returns each cell's problem and each problem's example cell, and then the numbers of a `Batch`.
    """
    cdef Py_ssize_t count = cells.shape[0], problems, processes, leaders = 0, i, cell
    cdef Py_ssize_t slot_count = slots_for(block)
    result = np.empty(7 * count, np.intp)  # flat, as its slices are the quickest to make
    cdef Py_ssize_t[::1] out = result
    cdef Py_ssize_t* problem_of_cell = &out[0]
    cdef Py_ssize_t* problem_example = &out[count]
    cdef Py_ssize_t* process_of_problem = &out[2 * count]
    cdef Py_ssize_t* process_example = &out[3 * count]
    cdef Py_ssize_t* leader = &out[4 * count]
    cdef Py_ssize_t* leading = &out[5 * count]
    cdef Py_ssize_t* follows = &out[6 * count]
    cdef Py_ssize_t* process_of_cell = NULL
    cdef Py_ssize_t* slots = NULL
    cdef Scratch scratch = Scratch()
    while scratch.carving():
        process_of_cell = scratch.indices(count)
        slots = scratch.indices(slot_count)
    with nogil:
        problems = number_distinct(
            cells, ETA, stop, block, slots, slot_count, problem_of_cell, problem_example
        )
        processes = number_distinct(
            cells, A, stop, block, slots, slot_count, process_of_cell, process_example
        )
        for i in range(problems):
            cell = problem_example[i]
            process_of_problem[i] = process_of_cell[cell]
            follows[i] = problem_of_cell[cell - cell % block + cell % row]
        for i in range(processes):
            cell = process_example[i]
            process_example[i] = problem_of_cell[cell]
            if cell % block < row:
                leader[i], leading[leaders] = leaders, i
                leaders += 1
            else:
                leader[i] = leader[process_of_cell[cell - cell % block + cell % row]]
    scratch.verify()
    return (
        result[:count],
        result[count : count + problems],
        result[6 * count : 6 * count + problems],
        result[2 * count : 2 * count + problems],
        result[3 * count : 3 * count + processes],
        result[4 * count : 4 * count + processes],
        result[5 * count : 5 * count + leaders],
    )


def alike(const double[:, :, :] values, const Py_ssize_t[::1] columns):
    """Number the conditions, alike if they are equal in these columns of every row of `values`."""
    cdef Py_ssize_t count = values.shape[1], slot_count = slots_for(count), row, i, j
    hashes, result = np.zeros((count, 1)), np.empty(count, np.intp)
    cdef double[:, ::1] hashed = hashes
    cdef Py_ssize_t[::1] numbers = result
    cdef Py_ssize_t* slots = NULL
    cdef Py_ssize_t* examples = NULL
    cdef Bits mixed, value
    cdef Scratch scratch = Scratch()
    while scratch.carving():
        slots = scratch.indices(slot_count)
        examples = scratch.indices(count)
    for row in range(values.shape[0]):
        for i in range(count):
            mixed.real = hashed[i, 0]
            for j in range(columns.shape[0]):
                value.real = values[row, i, columns[j]]
                mixed.whole = (mixed.whole ^ value.whole) * GOLDEN_RATIO
                mixed.whole ^= mixed.whole >> 32
            mixed.whole = mixed.whole >> 3 | 1ULL << 61  # an ordinary number, with 61 of the bits
            hashed[i, 0] = mixed.real
    number_distinct(hashed, 0, 1, count, slots, slot_count, &numbers[0], examples)
    scratch.verify()
    return result


def extents(const double[:, ::1] cells, double low, double high):
    """Each cell's initial height, start, and lowest and highest start.

    `low` and `high` are the ends of the start's shape, in SDs.
    """
    result = np.empty((cells.shape[0], EXTENTS))
    cdef double[:, ::1] out = result
    cdef Py_ssize_t i
    cdef double height, start, sd, inside, move
    for i in range(cells.shape[0]):
        height = cells[i, <int>A] / 2 + cells[i, <int>SHIFT]
        start = cells[i, <int>A] * (cells[i, <int>ZR] - 0.5)
        sd = cells[i, <int>SZ] * SD_OF_RANGE
        move = cells[i, <int>SB] / 2
        inside = height * INSIDE
        out[i, <int>HEIGHT] = height
        out[i, <int>START] = start
        out[i, <int>LOWEST] = min(max(start + sd * low - move, -inside), start)
        out[i, <int>HIGHEST] = max(min(start + sd * high + move, inside), start)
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
    cdef double reach, gap, needed, offset
    cdef Py_ssize_t* rules = NULL
    cdef Scratch scratch = Scratch()
    while scratch.carving():
        rules = scratch.indices(count)
    effort *= max(1, 0.5 / (SD_OF_RANGE * half_width))  # a U shape puts its weight where it is hard
    for i in range(count):
        reach = ranges[i] * SD_OF_RANGE * half_width
        rules[i] = 0
        if reach > 0:
            # The CDF is analytic in the start within 45° of the real line, seen from a bound.
            gap = extents[i, <int>HEIGHT] - max(-extents[i, <int>LOWEST], extents[i, <int>HIGHEST])
            needed = SPARE_NODES + effort * hypot(
                NODES_PER_GAP / acosh(square(1 + gap / reach)), M_PI * reach / spacing[i]
            )
            rules[i] = 1
            while rules[i] < sizes.shape[0] - 1 and sizes[rules[i]] < needed:
                rules[i] += 1
            width = max(width, sizes[rules[i]])
    scratch.verify()
    result = np.empty((2, count, width))
    cdef double[:, :, ::1] out = result
    for i in range(count):
        for k in range(width):
            offset = ranges[i] * SD_OF_RANGE * table[0, rules[i], k]
            out[0, i, k] = extents[i, <int>START] + offset
            out[1, i, k] = table[1, rules[i], k]
    return result[0], result[1]
