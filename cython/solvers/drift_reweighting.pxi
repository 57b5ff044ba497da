# One solve serves every constant drift. See "Drift and start" in docs/numerics.md.
#
# For a bound at displacement d, a drift v multiplies the density by exp(v·d − v²t/2). Over a
# normal drift with SD η, that averages to exp((η²d² + 2vd − v²t) / 2q) / √q, with q = 1 + η²t.
#
# Include scratch.pxi before this file.

from libc.math cimport fabs

import numpy as np

from linked_groups cimport Groups, link
from mesh_landmarks cimport SIZE
from vector cimport In, LANES, LOG_OF_ZERO, Out, at_least, cloned, exp, log, padded


cdef extern from *:
    const double WIDEST_EXPONENT "100.0"  # of a drift times the distance between two starts


cdef struct Solved:
    # A process, solved for each start. Arrays over time are `n` long, a whole number of vectors.
    Py_ssize_t n, starts
    const double* t
    double frame  # a constant drift that was left out of the solve, and is added to each problem's
    double* position[2]  # of the upper and lower bound, less the mean of any drift solved with them
    double* start
    double* start_weight
    double* log_density  # start, bound, time
    # While one bound is reweighted
    double* half_over_q
    double* log_terms  # drift, start, time
    double* largest  # of those at each time
    double* total  # of the terms, over exp(largest)
    double* over_starts  # the sum for one drift


cdef inline double log_weight(double d, double t, double v, double variance,
                              double half_over_q) noexcept nogil:
    """The log of the factor, less its -½ log q."""
    return ((variance * d + 2 * v) * d - v * v * t) * half_over_q


cdef inline void reweight_bound(Solved* s, In drifts, In weights, Py_ssize_t count, double sd,
                                Py_ssize_t bound, Out result) noexcept nogil:
    """The log density at one bound, averaged over the starts and a mixture of normal drifts."""
    cdef Py_ssize_t n = s.n & -LANES, i, k, z
    cdef double variance = sd * sd, v, d, start, weight
    cdef In t = s.t, position = s.position[bound], solved
    cdef Out half_over_q = s.half_over_q, largest = s.largest, total = s.total, term
    for i in range(n):
        half_over_q[i], largest[i], total[i] = 0.5 / (1 + variance * t[i]), LOG_OF_ZERO, 0
    for k in range(count):
        for z in range(s.starts):
            v, start = drifts[k] + s.frame, s.start[z]
            solved = s.log_density + (2 * z + bound) * n
            term = s.log_terms + (k * s.starts + z) * n
            for i in range(n):
                d = position[i] - start
                term[i] = solved[i] + log_weight(d, t[i], v, variance, half_over_q[i])
                largest[i] = at_least(term[i], largest[i])
    if count * s.starts == 1:
        for i in range(n):
            result[i] = largest[i] + 0.5 * log(2 * half_over_q[i])
        return
    for k in range(count):
        for z in range(s.starts):
            weight = weights[k] * s.start_weight[z]
            term = s.log_terms + (k * s.starts + z) * n
            for i in range(n):
                total[i] += weight * exp(term[i] - largest[i])
    for i in range(n):
        result[i] = largest[i] + 0.5 * log(total[i] * total[i] * 2 * half_over_q[i])


cdef inline void reweight_apart(Solved* s, In drifts, In weights, Py_ssize_t count,
                                Py_ssize_t bound, Out result) noexcept nogil:
    """The same, for drifts with no SD. Each factor is then one of time and drift, times one of
    start and drift. So exps are needed for each start and for each drift, and not for each pair."""
    cdef Py_ssize_t n = s.n & -LANES, i, k, z
    cdef double v, factor, origin = s.start[0]
    cdef In t = s.t, position = s.position[bound], solved
    cdef Out largest = s.largest, total = s.total, over_starts = s.over_starts, term
    for i in range(n):
        largest[i], result[i], total[i] = LOG_OF_ZERO, LOG_OF_ZERO, 0
    for z in range(s.starts):
        solved = s.log_density + (2 * z + bound) * n
        for i in range(n):
            largest[i] = at_least(solved[i], largest[i])
    for z in range(s.starts):
        solved, term = s.log_density + (2 * z + bound) * n, s.log_terms + z * n
        for i in range(n):
            term[i] = exp(at_least(solved[i] - largest[i], -4 * WIDEST_EXPONENT))
    for k in range(count):
        v = drifts[k] + s.frame
        for i in range(n):
            result[i] = at_least(log_weight(position[i] - origin, t[i], v, 0, 0.5), result[i])
    for k in range(count):
        v = drifts[k] + s.frame
        for i in range(n):
            over_starts[i] = 0
        for z in range(s.starts):
            factor = weights[k] * s.start_weight[z] * exp(v * (origin - s.start[z]))
            term = s.log_terms + z * n
            for i in range(n):
                over_starts[i] += factor * term[i]
        for i in range(n):
            total[i] += over_starts[i] * exp(
                log_weight(position[i] - origin, t[i], v, 0, 0.5) - result[i]
            )
    for i in range(n):
        result[i] += largest[i] + log(total[i])


cdef inline bint can_stand_apart(Solved* s, In drifts, Py_ssize_t count) noexcept nogil:
    """Whether `reweight_apart` is quicker, and its factors are sure not to overflow."""
    cdef Py_ssize_t k
    cdef double fastest = 0, furthest = 0
    for k in range(count):
        fastest = at_least(fabs(drifts[k] + s.frame), fastest)
    for k in range(s.starts):
        furthest = at_least(fabs(s.start[k] - s.start[0]), furthest)
    return s.starts > 1 and fastest * furthest < WIDEST_EXPONENT


cdef cloned reweight(Solved* s, In drifts, In weights, Py_ssize_t count, double sd,
                     double* result, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t bound
    while weights[count - 1] == 0:
        count -= 1
    cdef bint apart = count > 2 and sd == 0 and can_stand_apart(s, drifts, count)
    for bound in range(2):
        if apart:
            reweight_apart(s, drifts, weights, count, bound, result + bound * width)
        else:
            reweight_bound(s, drifts, weights, count, sd, bound, result + bound * width)


@cython.final
cdef class MeshedProblems:
    """Problems on their meshes.

    A solver has it `carve` its arrays and `group` the problems. It then `load`s each process,
    fills in `solved` and `emit`s it.
    """

    cdef readonly object log_densities  # problem, bound, point
    cdef Py_ssize_t processes, width
    cdef Solved solved
    cdef const double[:, ::1] times, starts, start_weights, drifts, drift_weights
    cdef const double[:] drift_sds
    cdef const Py_ssize_t[:, ::1] marks
    cdef const Py_ssize_t[::1] mesh, process
    cdef double[:, :, ::1] out
    cdef Groups problems_of_process

    def __init__(self, problems, meshes):
        self.process = problems.process
        self.times, self.marks, self.mesh = meshes.times, meshes.marks, problems.processes.leader
        self.starts, self.start_weights = meshes.starts, meshes.start_weights
        self.drifts, self.drift_weights = problems.drifts, problems.drift_weights
        self.drift_sds = problems.drift_sd
        self.processes, self.width = self.mesh.shape[0], self.times.shape[1]
        self.out = self.log_densities = np.empty((self.process.shape[0], 2, self.width))

    cdef void carve(self, Scratch scratch) noexcept:
        cdef Py_ssize_t n = self.width, starts = self.starts.shape[1], bound
        cdef Solved* s = &self.solved
        self.problems_of_process.first = scratch.indices(self.processes)
        self.problems_of_process.following = scratch.indices(self.process.shape[0])
        for bound in range(2):
            s.position[bound] = scratch.doubles(n)
        s.start = scratch.doubles(starts)
        s.start_weight = scratch.doubles(starts)
        s.log_density = scratch.doubles(starts * 2 * n)
        s.half_over_q = scratch.doubles(n)
        s.log_terms = scratch.doubles(self.drifts.shape[1] * starts * n)
        s.largest = scratch.doubles(n)
        s.total = scratch.doubles(n)
        s.over_starts = scratch.doubles(n)

    cdef void group(self) noexcept nogil:
        link(self.problems_of_process, &self.process[0], self.process.shape[0], self.processes)

    cdef Py_ssize_t load(self, Py_ssize_t process) noexcept nogil:
        """Set the times and starts of `solved`. Returns the size of the mesh, 0 if it has none."""
        cdef Py_ssize_t mesh = self.mesh[process], size = self.marks[mesh, <int>SIZE], z
        cdef Solved* s = &self.solved
        s.n = padded(size)
        s.t = &self.times[mesh, 0]
        s.starts = 0
        s.frame = 0
        for z in range(self.starts.shape[1]):
            if self.start_weights[process, z] > 0:
                s.start[s.starts] = self.starts[process, z]
                s.start_weight[s.starts] = self.start_weights[process, z]
                s.starts += 1
        return size

    cdef void emit(self, Py_ssize_t process) noexcept nogil:
        cdef Py_ssize_t i = self.problems_of_process.first[process]
        while i >= 0:
            reweight(&self.solved, &self.drifts[i, 0], &self.drift_weights[i, 0],
                     self.drifts.shape[1], self.drift_sds[i], &self.out[i, 0, 0], self.width)
            i = self.problems_of_process.following[i]
