"""The minimum of a convex quadratic within the unit box, by active sets."""

from libc.math cimport fabs, sqrt

from cholesky cimport cholesky_solve


cdef enum:
    CHANGES_PER_COORDINATE = 3  # of the active set; the limit ends any cycle that rounding causes


cdef extern from *:
    const double WEAKEST_PULL "1e-12"  # away from a wall; a weaker one may be rounding


cdef struct ActiveSet:
    Py_ssize_t* held  # whether each coordinate is held at a wall
    Py_ssize_t* free  # the coordinates that are not
    double* matrix  # their curvature
    double* move  # and their move to its minimum


cdef inline bint minimise_in_box(
    const double* curvature,
    double* pull,  # minus the gradient: at `point` on entry, and at the minimum on return
    const double* point,
    Py_ssize_t n,
    double* step,  # out
    ActiveSet* active,  # scratch
) noexcept nogil:
    """False if the quadratic is not convex."""
    cdef Py_ssize_t count, blocked, attempt, i, j, p, released
    cdef Py_ssize_t* held = active.held
    cdef Py_ssize_t* free = active.free
    cdef double* matrix = active.matrix
    cdef double* move = active.move
    cdef double share, room, inwards, strongest
    for p in range(n):
        step[p] = 0
        held[p] = point[p] == (pull[p] > 0)  # at the wall that it is pulled towards
    for attempt in range(CHANGES_PER_COORDINATE * n):
        count = 0
        for p in range(n):
            free[count] = p
            count += not held[p]
        for i in range(count):
            move[i] = pull[free[i]]
            for j in range(i + 1):
                matrix[i * count + j] = curvature[free[i] * n + free[j]]
        if not cholesky_solve(matrix, count, move):
            return False

        share, blocked = 1, -1
        for i in range(count):
            room = (move[i] > 0) - point[free[i]] - step[free[i]]
            if fabs(move[i]) * share > fabs(room):
                share, blocked = fabs(room / move[i]), i
        for i in range(count):
            step[free[i]] += share * move[i]
            for p in range(n):
                pull[p] -= curvature[free[i] * n + p] * share * move[i]
        if blocked >= 0:
            p = free[blocked]
            held[p], step[p] = True, (move[blocked] > 0) - point[p]
            continue

        strongest, released = WEAKEST_PULL, -1
        for p in range(n):
            inwards = pull[p] / sqrt(curvature[p * n + p]) * (1 if point[p] + step[p] < 0.5 else -1)
            if held[p] and inwards > strongest:
                strongest, released = inwards, p
        if released < 0:
            break
        held[released] = False
    return True
