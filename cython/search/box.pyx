"""Between points of the unit box and free parameters. See "The search" in docs/numerics.md."""

from libc.math cimport exp, log, sqrt

import numpy as np

from vector cimport TINY, at_least, at_most, square

include "scratch.pxi"  # for `active_checks`


cpdef enum Spacing:
    EVEN, LOGGED, SQUARED
    ROOMED  # the square of a share of the room that other parameters leave


cdef class Box:
    """A coordinate for each slot. Points and free parameters have a row for each set."""

    cdef const double[::1] low, high
    cdef const Py_ssize_t[::1] spacing, column
    cdef const unsigned char[:, ::1] members  # slot, condition

    def __init__(self, low, high, spacing, column, members):
        self.low, self.high, self.spacing = low, high, spacing
        self.column, self.members = column, members

    def free_at(self, const double[:, :] points):
        """A roomed slot is left at the low end of its range, for `fill`."""
        result = np.empty((points.shape[0], points.shape[1]))
        cdef double[:, ::1] free = result
        cdef Py_ssize_t row, i
        cdef double low, high, point
        for i in range(points.shape[1]):
            low, high = self.low[i], self.high[i]
            for row in range(points.shape[0]):
                point = points[row, i]
                if self.spacing[i] == EVEN:
                    free[row, i] = low + point * (high - low)
                elif self.spacing[i] == LOGGED:
                    free[row, i] = low * exp(point * log(high / low))
                elif self.spacing[i] == SQUARED:
                    free[row, i] = low + sqrt(point) * (high - low)
                else:
                    free[row, i] = low
        return result

    def points_at(self, const double[:, :] free):
        """The nearest points, as if each roomed slot had room for all of its range."""
        result = np.empty((free.shape[0], free.shape[1]))
        cdef double[:, ::1] points = result
        cdef Py_ssize_t row, i
        cdef double low, high, value
        for i in range(free.shape[1]):
            low, high = self.low[i], self.high[i]
            for row in range(free.shape[0]):
                value = at_most(at_least(free[row, i], low), high)
                if self.spacing[i] == EVEN:
                    points[row, i] = (value - low) / (high - low)
                elif self.spacing[i] == LOGGED:
                    points[row, i] = log(value / low) / log(high / low)
                else:
                    points[row, i] = square((value - low) / (high - low))
        return result

    def fill(
        self,
        list slots,  # roomed ones
        const double[:, :] room,  # row, condition
        const double[:, :] points,
        double[:, ::1] free,  # out
        double[:, :, ::1] values,  # out: row, condition, column
    ):
        """Set these slots to their shares of the room."""
        cdef Py_ssize_t row, i, condition
        for i in slots:
            for row in range(free.shape[0]):
                free[row, i] = self.low[i] + sqrt(points[row, i]) * self.width(i, room, row)
                for condition in range(room.shape[1]):
                    if self.members[i, condition]:
                        values[row, condition, self.column[i]] = free[row, i]

    def confine(self, list slots, const double[:, :] room, double[:, ::1] points):
        """Turn these slots' shares of their ranges into shares of the room."""
        cdef Py_ssize_t row, i
        cdef double stretch
        for i in slots:
            for row in range(points.shape[0]):
                stretch = (self.high[i] - self.low[i]) / at_least(self.width(i, room, row), TINY)
                points[row, i] = square(at_most(sqrt(points[row, i]) * stretch, 1))

    cdef inline double width(self, Py_ssize_t i, const double[:, :] room, Py_ssize_t row) noexcept:
        """Of the part of a slot's range that has room in all of its conditions."""
        cdef Py_ssize_t condition
        cdef double most = self.high[i]
        for condition in range(room.shape[1]):
            if self.members[i, condition]:
                most = at_most(most, room[row, condition])
        return at_least(most - self.low[i], 0)
