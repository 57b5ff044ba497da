# The working memory of a kernel, as one block that is carved into aligned arrays.
#
#     cdef Scratch scratch = Scratch()
#     while scratch.carving():
#         heights = scratch.doubles(n)
#         order = scratch.indices(n + 1)
#     ...
#     scratch.verify()
#
# The loop runs twice: once to measure the block and once to hand it out. So each size is written
# once. Give the exact size, since slack would hide a mistake from the checked build.
#
# A checked build fills the block with guard words and leaves some on both sides of every array.
# A guard is a signalling NaN: reading one spoils the result, and any arithmetic on one changes it.

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport uint64_t, uintptr_t
from libc.string cimport memset

import numpy as np


cdef extern from *:
    const bint CHECKED "DDMLAB_CHECKED"  # set by setup.py
    const uint64_t GUARD "0x7FF4DEAD7FF4DEADULL"

cdef enum:
    ALIGNMENT = 64  # bytes, of the widest vector
    GUARD_SIZE = 8
    GAP = 2 * ALIGNMENT  # between checked arrays, as a loop may overrun by whole vectors
    LARGEST_SPARE = 1 << 22  # bytes

# The last block is kept for the next call, as a heap may go to the system for each large one.
cdef void* spare = NULL
cdef Py_ssize_t spare_capacity = 0


@cython.final
@cython.internal
@cython.no_gc
@cython.freelist(4)  # the shortest kernels take only a microsecond
cdef class Scratch:
    """Its arrays live as long as it does."""

    cdef void* allocation
    cdef char* block  # NULL while measuring
    cdef Py_ssize_t capacity, size, used, passes
    cdef list pieces  # in a checked build, the bytes at which each array starts and stops

    def __dealloc__(self):
        global spare, spare_capacity
        if spare_capacity < self.capacity <= LARGEST_SPARE:
            self.allocation, spare, spare_capacity = spare, self.allocation, self.capacity
        PyMem_Free(self.allocation)

    cdef bint carving(self) except -1:
        """True before the pass that measures and before the one that hands out, and then False."""
        self.passes += 1
        if self.passes == 2:
            self.allocate()
        if self.passes <= 2:
            self.used = GAP if CHECKED else 0
            return True
        if CHECKED and self.used != self.size:
            raise AssertionError("scratch memory was not carved as it was measured")
        return False

    cdef int allocate(self) except -1:
        global spare, spare_capacity
        cdef Py_ssize_t word
        self.size = self.used
        if self.size + ALIGNMENT <= spare_capacity:
            self.allocation, self.capacity, spare, spare_capacity = spare, spare_capacity, NULL, 0
        else:
            self.allocation = PyMem_Malloc(self.size + ALIGNMENT)
            if self.allocation == NULL:
                raise MemoryError
            self.capacity = self.size + ALIGNMENT
        self.block = <char*>self.allocation + (-<uintptr_t>self.allocation & (ALIGNMENT - 1))
        if CHECKED:
            self.pieces = []
            for word in range(self.size // GUARD_SIZE):
                (<uint64_t*>self.block)[word] = GUARD
        return 0

    cdef inline void* take(self, Py_ssize_t size) noexcept:
        cdef Py_ssize_t start = self.used
        self.used += (size + ALIGNMENT - 1) & -ALIGNMENT
        if CHECKED:
            self.used += GAP
        if self.block == NULL:
            return NULL
        if CHECKED:
            self.pieces.append((start, start + size))
        return self.block + start

    cdef inline double* doubles(self, Py_ssize_t count) noexcept:
        """An array that must be written before it is read."""
        return <double*>self.take(count * sizeof(double))

    cdef inline Py_ssize_t* indices(self, Py_ssize_t count) noexcept:
        return <Py_ssize_t*>self.take(count * sizeof(Py_ssize_t))

    cdef inline double* zeros(self, Py_ssize_t count) noexcept:
        cdef double* array = self.doubles(count)
        if array != NULL:
            memset(array, 0, count * sizeof(double))
        return array

    cdef inline int verify(self) except -1:
        """In a checked build, raise IndexError if anything was written outside the arrays."""
        cdef Py_ssize_t gap_start = 0, number = 0, start, stop
        if CHECKED:
            for start, stop in [*self.pieces, (self.size, self.size)]:
                if not self.is_guarded(gap_start, start):
                    raise IndexError(
                        f"a kernel wrote past the end of scratch array {number} or before the "
                        "start of the next, counting from 1 in the order of carving"
                    )
                gap_start = stop
                number += 1
        return 0

    cdef bint is_guarded(self, Py_ssize_t start, Py_ssize_t stop) noexcept:
        cdef uint64_t guard = GUARD
        cdef Py_ssize_t byte
        for byte in range(start, stop):
            if self.block[byte] != (<char*>&guard)[byte % GUARD_SIZE]:
                return False
        return True


def active_checks():
    """The mistakes that this build catches, found by making each where it can do no harm."""
    cdef double[::1] view = np.zeros(2)[:1]
    cdef Scratch scratch = Scratch()
    cdef double* array = NULL
    caught = set()
    while scratch.carving():
        array = scratch.doubles(1)
    try:
        array[1] = 0  # within the array's alignment
        scratch.verify()
    except IndexError:
        caught.add("scratch")
    try:
        view[1] = 0
    except IndexError:
        caught.add("memoryviews")
    return caught
