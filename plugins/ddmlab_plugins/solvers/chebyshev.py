"""The collocation matrices with which `volterra` follows the slowest mode."""

import numpy as np

MOST_NODES = 40


def _basis(intervals: int, even: bool = False) -> np.ndarray:
    """For φ with φ(±1) = 0: the count of nodes, their y, a first guess at φ, the rows that give
    its integral and its inward slope at each bound, and the matrix that gives φ″.

    An even φ needs only half of the nodes.
    """
    y = np.cos(np.pi * np.arange(intervals + 1) / intervals)
    sign = np.r_[2, np.ones(intervals - 1), 2] * (-1.0) ** np.arange(intervals + 1)
    derivative = np.outer(sign, 1 / sign) / (y[:, None] - y + np.eye(intervals + 1))
    derivative -= np.diag(derivative.sum(axis=1))
    n = intervals // 2 if even else intervals - 1
    nodes = slice(1, n + 1)
    unfold = np.eye(intervals + 1)[:, nodes]
    unfold = np.maximum(unfold, unfold[::-1]) if even else unfold
    areas = [0 if k % 2 else 2 / (1 - k * k) for k in range(intervals + 1)]  # under each T_k
    integral = np.linalg.solve(np.polynomial.chebyshev.chebvander(y, intervals).T, areas) @ unfold
    slope = derivative @ unfold
    rows = np.zeros((5 + MOST_NODES, MOST_NODES))
    rows[:5, :n] = y[nodes], np.cos(np.pi / 2 * y[nodes]), integral, -slope[0], slope[-1]
    rows[5 : 5 + n, :n] = (derivative @ slope)[nodes]
    return np.r_[n, rows.ravel()]


BASES = np.array([_basis(10, even=True), _basis(12), _basis(16), _basis(24), _basis(40)])
