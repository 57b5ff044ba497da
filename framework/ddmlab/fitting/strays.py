"""Trials so far from the rest that, by likelihood, one of them would decide a fit."""

import numpy as np

_LEAP = 15  # mean gaps between the slowest times of an exponential tail


def has_fast_guess(rts: np.ndarray) -> bool:
    """Whether the fastest of these ascending times, or the fastest few, stand far from the rest."""
    edge, median = rts[len(rts) // 10], rts[len(rts) // 2]
    fastest_is_alone = rts[0] < edge / 2 and edge - rts[0] > 0.9 * (median - edge)
    few = rts[: 2 + len(rts) // 100]
    before, after = few[:-1], few[1:]
    is_leap = (after > 2 * before) & (after - before > edge - after)
    return bool(fastest_is_alone or (len(rts) >= 100 and is_leap.any()))


def has_straggler(rts: np.ndarray) -> bool:
    """Whether the slowest of these ascending times, or the slowest few, stand far from the rest."""
    few = rts[-2 - len(rts) // 100 :]
    before, after = few[:-1], few[1:]
    tail = (before - rts[len(rts) // 2]) / np.log(len(rts) / 2)
    return bool(((after > 2 * before) & (after - before > _LEAP * tail)).any())
