"""Small symmetric systems of equations."""

from libc.math cimport sqrt


cdef inline bint cholesky_solve(double* matrix, Py_ssize_t n, double* vector) noexcept nogil:
    """Solve in place, from the lower triangle. False if the matrix is not positive definite.

    That triangle is left as the Cholesky factor, with the inverses of its diagonal.
    """
    cdef Py_ssize_t i, j, k
    cdef double total
    for i in range(n):
        for j in range(i + 1):
            total = matrix[i * n + j]
            for k in range(j):
                total -= matrix[i * n + k] * matrix[j * n + k]
            if j < i:
                matrix[i * n + j] = total * matrix[j * n + j]
            elif total > 0:
                matrix[i * n + i] = 1 / sqrt(total)
            else:
                return False
        for k in range(i):
            vector[i] -= matrix[i * n + k] * vector[k]
        vector[i] *= matrix[i * n + i]
    for i in range(n - 1, -1, -1):
        vector[i] *= matrix[i * n + i]
        for k in range(i):
            vector[k] -= matrix[i * n + k] * vector[i]
    return True
