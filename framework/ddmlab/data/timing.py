"""Signs that some of a column's numbers are not plain response times."""

import math
import re

import numpy as np

_MS_CODES = (-0.001, -0.009, -0.099, -0.999, -9.999)
_NEIGHBOURS = 5
_EARLIEST = -10  # seconds; an earlier time is a missing one less the reading of a clock


def slowest_quarter(rt: np.ndarray) -> np.ndarray:
    """In ascending order."""
    start = len(rt) * 3 // 4
    return np.sort(np.partition(rt, start)[start:]) if len(rt) else rt


def find_placeholder(tail: np.ndarray) -> float | None:
    """A value among the slowest quarter of the times that must stand for "no response"."""
    if len(tail) < 5:
        return None
    starts = np.flatnonzero(np.append(True, tail[1:] != tail[:-1]))
    values, counts = tail[starts], np.diff(starts, append=len(tail))
    for i in range(max(1, len(values) - _NEIGHBOURS), len(values)):
        if values[i] > 3 * values[i - 1] and (counts[i] > 1 or is_nines(values[i])):
            return float(values[i])
        # A tail thins out, even on a coarse clock, so it cannot pile up at its end.
        if i > 2 and counts[i] >= 3 * counts[max(0, i - _NEIGHBOURS) : i].max() + 4:
            return float(values[i])
    top = counts.argmax()
    is_spike = len(values) > 20 and counts[top] >= 3 * np.delete(counts, top).max() + 4
    if is_spike and is_nines(values[top]):
        return float(values[top])
    # If placeholders are over a quarter of the times, they are the whole tail.
    return float(values[0]) if len(values) == 1 else None


def is_nines(seconds: float) -> bool:
    """Whether a time is written with nothing but nines, as 999 is, in seconds or in ms."""
    return re.fullmatch(r"0?9{2,}", f"{seconds:.8g}".replace(".", "")) is not None


def are_signed(rt: np.ndarray, response: np.ndarray) -> bool:
    """Whether negative times are real ones, with a minus sign for one response or one side."""
    negative, positive = rt < 0, rt > 0
    if len(np.unique(rt[negative])) < 3 or not positive.any():
        return False
    fast, slow = np.quantile(rt[positive], [0.05, 0.95])
    if not fast <= np.median(-rt[negative]) <= 3 * slow:
        return False  # they are anticipations, or a missing time less the reading of a clock
    own = response == np.bincount(response[negative]).argmax()
    return bool(negative.mean() > 0.1 or (negative & own).sum() > 9 * (positive & own).sum())


def are_anticipations(rt: np.ndarray, answered: np.ndarray) -> np.ndarray:
    """The responses that came before the stimulus. A time such as -1 or -999 only means "none"."""
    early = answered & (rt < 0) & (rt > _EARLIEST)
    if early.any():
        early &= rt % 1 != 0
    if early.any():
        values, counts = np.unique(rt[early], return_counts=True)
        usual = values[counts.argmax()]
        if np.isclose(usual, _MS_CODES).any() and (counts.max() > 1 or len(values) == 1):
            early &= rt != usual
    return early


def find_cut_off(tail: np.ndarray) -> float | None:
    """The round limit under which the slowest quarter of the times crowd, if they do."""
    if len(tail) < 50:
        return None
    q75, q90, tenth, slowest = tail[[0, len(tail) * 3 // 5, -10, -1]]
    limit = min(math.ceil(slowest / step - 0.02) * step for step in (0.1, 0.25))
    # In an exponential tail, the ten slowest span about three times the gap from q75 to q90.
    crowded = slowest - tenth < 0.5 * (q90 - q75)
    at_limit = limit - slowest <= (slowest - tenth) / 2 + 0.002
    return round(limit, 2) if crowded and at_limit else None
