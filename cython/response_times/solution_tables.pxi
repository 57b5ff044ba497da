# Taking in a solver's solution: checking it, and putting it into a table.
#
# Include scratch.pxi before this file.

from density_table cimport COEFFICIENTS, INNER, OVERHANG, STENCIL, Table, interpolate, set_times
from vector cimport In, LANES, at_least, padded


cdef extern from *:
    const double LOWEST_LOG "(-1e200)"  # stands in for -inf, and stays finite when interpolated


cdef double* carve_wrapped(Scratch scratch, Py_ssize_t n) noexcept:
    """Room for n values, and for what `wrap` puts before and after them."""
    cdef double* array = scratch.doubles(OVERHANG + n + OVERHANG + LANES)
    return array + OVERHANG if array != NULL else NULL


cdef void carve_table(Table* table, Scratch scratch, Py_ssize_t n) noexcept:
    """Room for up to n points."""
    cdef Py_ssize_t intervals = n - 1, stride = padded(intervals)
    table.stride = stride
    table.t = scratch.doubles(n + LANES)
    table.log_t = carve_wrapped(scratch, n)
    table.log_density = carve_wrapped(scratch, n)
    table.density = scratch.doubles(stride + 1)
    table.radius = scratch.doubles(stride)
    table.inverse_radius = scratch.doubles(stride)
    table.inner_log_t = scratch.doubles(INNER * stride)
    table.inner_log_density = scratch.doubles(INNER * stride)
    table.inner_density = scratch.doubles(INNER * stride)
    table.weights = scratch.doubles(INNER * STENCIL * stride)
    table.products = scratch.doubles(INNER * stride)
    table.spans = scratch.doubles(stride)
    table.log_quartic = scratch.doubles(COEFFICIENTS * stride)
    table.quartic = scratch.doubles(COEFFICIENTS * stride)
    table.left_mass = scratch.doubles(stride)
    table.right_mass = scratch.doubles(stride)
    table.left_moment = scratch.doubles(stride)
    table.right_moment = scratch.doubles(stride)
    table.opening = scratch.doubles(intervals)
    table.before = scratch.doubles(intervals)
    table.after = scratch.doubles(intervals)
    table.integral = scratch.doubles(intervals)


cdef inline void take_times(Table* table, In times, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        table.t[i] = times[i]
    set_times(table, n)


cdef inline void take_log_densities(Table* table, In logs) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(table.n):
        table.log_density[i] = at_least(logs[i], LOWEST_LOG)
    interpolate(table)


cdef void check(const double[:, ::1] times, const Py_ssize_t[:] sizes, const Py_ssize_t[::1] mesh,
                const double[:, :, ::1] logs, const Py_ssize_t[::1] problem):
    """A plugin's solution must not lead the kernels outside its arrays."""
    cdef Py_ssize_t width = times.shape[1], i
    cdef bint sound = sizes.shape[0] == times.shape[0] and logs.shape[0] == mesh.shape[0]
    sound &= logs.shape[1] == 2 and logs.shape[2] == width
    for i in range(sizes.shape[0]):
        sound &= sizes[i] == 0 or STENCIL <= sizes[i] <= width
    for i in range(mesh.shape[0]):
        sound &= 0 <= mesh[i] < sizes.shape[0]
    for i in range(problem.shape[0]):
        sound &= problem[i] < mesh.shape[0]
    if not sound:
        raise ValueError("the solver's arrays do not fit together; build them with Solution.of")
