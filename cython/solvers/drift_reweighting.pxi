# One solve serves every constant drift. See "Drift and start" in docs/numerics.md.
#
# For a bound at displacement d, a drift v multiplies the density by exp(v·d − v²t/2). Over a
# normal drift with SD η, that averages to exp((η²d² + 2vd − v²t) / 2q) / √q, with q = 1 + η²t.

import numpy as np

from linked_groups cimport link
from vector cimport In, LANES, Out, at_least, cloned, exp, log, padded, take


cdef struct Solved:
    # A process, solved for each start. Arrays over time are `n` long, a whole number of vectors.
    Py_ssize_t n, starts
    const double* t
    double frame  # a constant drift that was left out of the solve, and is added to each problem's
    double* position[2]  # of the upper and lower bound, less the mean of any drift solved with them
    double* start
    double* start_weight
    double* log_density  # start, bound, time
    double* work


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
    cdef Out half_over_q = s.work, largest = s.work + n, total = s.work + 2 * n, term
    while weights[count - 1] == 0:
        count -= 1

    for i in range(n):
        half_over_q[i], largest[i], total[i] = 0.5 / (1 + variance * t[i]), -1e300, 0
    for k in range(count):
        for z in range(s.starts):
            v, start = drifts[k] + s.frame, s.start[z]
            solved, term = s.log_density + (2 * z + bound) * n, s.work + (3 + k * s.starts + z) * n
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
            weight, term = weights[k] * s.start_weight[z], s.work + (3 + k * s.starts + z) * n
            for i in range(n):
                total[i] += weight * exp(term[i] - largest[i])
    for i in range(n):
        result[i] = largest[i] + 0.5 * log(total[i] * total[i] * 2 * half_over_q[i])


cdef cloned reweight(Solved* s, In drifts, In weights, Py_ssize_t count, double sd,
                     double* result, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t bound
    for bound in range(2):
        reweight_bound(s, drifts, weights, count, sd, bound, result + bound * width)


cdef class Batch:
    """Problems on their meshes. A solver `load`s each process, fills in `solved` and `emit`s it."""

    cdef readonly object log_densities  # problem, bound, point
    cdef Py_ssize_t processes, width
    cdef Solved solved
    cdef const double[:, ::1] times, starts, start_weights, drifts, drift_weights
    cdef const double[:] drift_sds
    cdef const Py_ssize_t[:, ::1] marks
    cdef const Py_ssize_t[::1] mesh
    cdef double[:, :, ::1] out
    cdef Py_ssize_t[::1] links
    cdef double[::1] scratch

    def __init__(self, problems, meshes):
        cdef const Py_ssize_t[::1] process = problems.process
        self.times, self.marks, self.mesh = meshes.times, meshes.marks, problems.processes.leader
        self.starts, self.start_weights = meshes.starts, meshes.start_weights
        self.drifts, self.drift_weights = problems.drifts, problems.drift_weights
        self.drift_sds = problems.drift_sd
        self.processes, self.width = self.mesh.shape[0], self.times.shape[1]
        self.out = self.log_densities = np.empty((process.shape[0], 2, self.width))
        self.links = np.empty(self.processes + process.shape[0], np.intp)
        link(&process[0], process.shape[0], self.processes, &self.links[0],
             &self.links[self.processes])

        cdef Py_ssize_t n = self.width, starts = self.starts.shape[1]
        cdef Py_ssize_t terms = starts * self.drifts.shape[1]
        self.scratch = np.zeros((5 + 2 * starts + terms) * n + 2 * starts + 6 * LANES)
        cdef double* memory = &self.scratch[0]
        cdef Solved* s = &self.solved
        s.position[0], s.position[1] = take(&memory, n), take(&memory, n)
        s.start, s.start_weight = take(&memory, starts), take(&memory, starts)
        s.log_density, s.work = take(&memory, 2 * starts * n), take(&memory, (3 + terms) * n)

    cdef Py_ssize_t load(self, Py_ssize_t process) noexcept nogil:
        """Set the times and starts of `solved`. Returns the size of the mesh, 0 if it has none."""
        cdef Py_ssize_t mesh = self.mesh[process], z
        cdef Solved* s = &self.solved
        s.n, s.t, s.starts, s.frame = padded(self.marks[mesh, 0]), &self.times[mesh, 0], 0, 0
        for z in range(self.starts.shape[1]):
            if self.start_weights[process, z] > 0:
                s.start[s.starts] = self.starts[process, z]
                s.start_weight[s.starts] = self.start_weights[process, z]
                s.starts += 1
        return self.marks[mesh, 0]

    cdef void emit(self, Py_ssize_t process) noexcept nogil:
        cdef Py_ssize_t i = self.links[process]
        while i >= 0:
            reweight(&self.solved, &self.drifts[i, 0], &self.drift_weights[i, 0],
                     self.drifts.shape[1], self.drift_sds[i], &self.out[i, 0, 0], self.width)
            i = self.links[self.processes + i]
