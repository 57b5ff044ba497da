"""The model as a plain random walk, against which the solvers and the sampler are tested."""

import numpy as np


def walk(upper, lower, drift, start, rng, step=1e-3, leak=0.0):
    """The response (1 upper, 0 lower) and decision time of a walk from each start, at unit noise.

    `upper`, `lower` and `drift` take a time and give a number, or one for each walk. A walk also
    ends with the chance that a Brownian bridge crossed within the step, which removes the bias.
    """
    count = len(start)
    response, time = np.zeros(count, int), np.zeros(count)
    running, x, t = np.arange(count), np.array(start, float), 0.0

    def at(function, t):
        return np.broadcast_to(function(t), count)[running]

    while len(running):
        pull = at(drift, t + step / 2) - leak * x
        moved = x + pull * step + np.sqrt(step) * rng.standard_normal(len(x))
        above = (at(upper, t) - x) * (at(upper, t + step) - moved)
        below = (x - at(lower, t)) * (moved - at(lower, t + step))
        ended = np.minimum(above, below) < rng.exponential(step / 2, len(x))
        response[running[ended]], time[running[ended]] = (above < below)[ended], t + step / 2
        running, x, t = running[~ended], moved[~ended], t + step
    return response, time


def assert_agrees(prediction, condition, response, rt):
    """The walks' CDFs lie within four standard errors of those predicted for one condition."""
    times = np.quantile(rt[np.isfinite(rt)], [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98])
    for own, cdf in zip((1, 0), prediction.cdf(times)[condition], strict=True):
        walked = ((response == own)[:, None] & (rt[:, None] <= times)).mean(axis=0)
        error = np.sqrt(np.maximum(cdf * (1 - cdf), 1e-3) / len(rt))
        np.testing.assert_array_less(np.abs(walked - cdf), 4 * error)
