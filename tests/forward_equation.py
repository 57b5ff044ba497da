"""A slow reference solver, which uses neither the series nor the integral equation.

It collocates the forward equation at Chebyshev nodes between the bounds, and leaves time to a stiff
integrator. All is at unit noise, with the midpoint at 0.
"""

import numpy as np
from scipy.integrate import solve_ivp


def cdf(height, drift, leak, start, times, intervals=72):
    """The CDFs of decision time at the upper and lower bound, for one start.

    `height` and `drift` are functions of time, and `times` rise from about 10 ms.
    """
    y = np.cos(np.pi * np.arange(intervals + 1) / intervals)
    sign = np.r_[2, np.ones(intervals - 1), 2] * (-1.0) ** np.arange(intervals + 1)
    first = np.outer(sign, 1 / sign) / (y[:, None] - y + np.eye(intervals + 1))
    first -= np.diag(first.sum(axis=1))
    second, inner = (first @ first)[1:-1, 1:-1], y[1:-1]

    def operator(t, _=None):
        b = height(t)
        slope = (height(t * (1 + 1e-5)) - height(t * (1 - 1e-5))) / (2e-5 * t)
        velocity = (drift(t) - (leak * b + slope) * inner) / b
        matrix = np.zeros((intervals + 1, intervals + 1))
        matrix[:-2, :-2] = second / (2 * b * b) - first[1:-1, 1:-1] * velocity
        matrix[-2:, :-2] = -first[0, 1:-1] / (2 * b * b), first[-1, 1:-1] / (2 * b * b)
        return matrix

    # Until the paths near a bound, they are free, and so normal.
    t0 = ((height(0.0) - abs(start)) / 7) ** 2
    moments = solve_ivp(
        lambda t, m: [drift(t) - leak * m[0], 1 - 2 * leak * m[1]],
        (0, t0),
        [start, 0],
        rtol=1e-11,
        atol=1e-14,
    )
    mean, sd = moments.y[0, -1] / height(t0), np.sqrt(moments.y[1, -1]) / height(t0)
    density = np.exp(-(((inner - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))
    times = np.asarray(times, float)
    solved = solve_ivp(
        lambda t, state: operator(t) @ state,
        (t0, max(times[-1], 2 * t0)),
        np.r_[density, 0, 0],
        method="LSODA",
        jac=operator,
        dense_output=True,
        rtol=1e-9,
        atol=1e-10,
    )
    return solved.sol(np.maximum(times, t0))[-2:]
