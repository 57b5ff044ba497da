"""Response times on a coarse clock, such as one that ticks once per screen frame."""

import numpy as np

from ddmlab.data.sample import Window

_FINE = 0.002  # a clock this fine or finer needs no care
_SAME_TICK = 0.0015  # times this close may be one tick, saved with jitter or rounded to a ms
_MOST_SCATTER = 0.15  # the SD of times about their ticks, as a share of a tick
_MOST_JITTER = 0.06  # the part of that which rounding to a ms does not explain
_ROUNDING = 0.001 / 12**0.5


def find_tick(sorted_rt: np.ndarray) -> float:
    """The step of the clock behind these ascending times, or 0 if it is fine or cannot be told."""
    tail = len(sorted_rt) // 10
    rt = sorted_rt[tail : len(sorted_rt) - tail]
    if len(rt) < 16:
        return 0.0
    gaps = rt[1:] - rt[:-1]
    apart = gaps > _SAME_TICK
    # On a coarse clock, many times share a tick, and most of the axis lies between ticks.
    if not 4 <= np.count_nonzero(apart) <= 0.6 * len(rt) or gaps @ apart < 0.6 * (rt[-1] - rt[0]):
        return 0.0
    cluster = np.concatenate([[0], apart.cumsum()])
    sizes = np.bincount(cluster)
    centres = np.bincount(cluster, rt) / sizes
    # Stray times make small clusters, so steps count by the size of the clusters that they join.
    steps = np.sort(np.repeat(np.diff(centres), np.minimum(sizes[1:], sizes[:-1])))
    usual = steps[len(steps) // 3]
    offsets = rt - centres[cluster]
    if offsets @ offsets > len(rt) * (_MOST_SCATTER * usual) ** 2:
        return 0.0
    tick = _period(centres - centres[0], sizes, usual)
    frames = _frames(rt, tick)
    if frames[0] == frames[-1]:
        return 0.0
    tick, offset = np.polyfit(frames, rt, 1)
    scatter = np.std(rt - tick * frames - offset) / tick
    # Roughly the chance that this many unrelated clusters would lie so near some lattice.
    log_chance = (len(sizes) - 2) * np.log(4.2 * scatter + 1e-9)
    on_ticks = scatter < min(_MOST_SCATTER, np.hypot(_MOST_JITTER, _ROUNDING / tick))
    if not on_ticks or log_chance > np.log(1e-6) or tick < 1.02 * _FINE:
        return 0.0
    return round(float(tick), 9)


def _period(centres: np.ndarray, sizes: np.ndarray, usual: float) -> float:
    """The peak of the clusters' periodogram, near the usual step between them."""
    cycles = min(centres[-1] / usual, 1000)
    rates = np.linspace(0.8, 1.25, int(4 * cycles) + 20) / usual
    power = np.abs(np.exp(2j * np.pi * np.outer(rates, centres)) @ sizes)
    return 1 / rates[power.argmax()]


def _frames(rt: np.ndarray, tick: float) -> np.ndarray:
    """The number of the tick that each time lies on. The clock need not have started at 0."""
    return np.rint((rt - _origin(rt, tick)) / tick)


def _origin(rt: np.ndarray, tick: float) -> float:
    """The time of the tick that is nearest to 0."""
    angles = 2 * np.pi * rt / tick
    return tick * np.arctan2(np.sin(angles).sum(), np.cos(angles).sum()) / (2 * np.pi)


def window_of_ticks(window: Window, rt: np.ndarray, tick: float) -> Window:
    """The true times that `window` lets through, when it is applied to the clock's readings."""
    origin, frames = _origin(rt, tick), _frames(rt, tick)
    jitter = rt - origin - frames * tick
    step = 0.001 if np.allclose(rt, rt.round(3), rtol=0, atol=1e-7) else 0.0

    def edge(limit: float, outwards: int) -> float:
        if not 0 < limit < np.inf:
            return limit
        frame = round((limit - origin) / tick)
        centre, own = origin + frame * tick, rt[frames == frame]
        room = outwards * (limit - centre)
        # A limit such as 0.4 s often falls on a tick, and only the data can say which way it went.
        if not len(own) or room > tick / 4:
            kept = float(room > _SAME_TICK / 2)
        elif np.ptp(own) < 1e-9 and abs(own[0] - centre) < _SAME_TICK / 2:
            kept = 1.0
        else:  # with jitter, the limit may let a part of the tick through
            reach = (outwards * (own - centre)).max()
            kept = np.mean(outwards * jitter <= (reach + step / 2 if step else room))
        return max(round(float(centre + outwards * (kept - 0.5) * tick), 6), 0.0)

    return window.moved(edge(window.earliest, -1), edge(window.latest, 1))


def read_clock(rt: np.ndarray, tick: float, window: Window) -> np.ndarray:
    """True times as a clock would give them, if its ticks fill the window."""
    ends = [end for end in (window.earliest, window.latest) if 0 < end < np.inf]
    origin = ends[0] + tick / 2 if ends else 0.0
    readings = origin + np.rint((rt - origin) / tick) * tick
    return readings.clip(max(window.earliest, tick / 2), window.latest)


def spread_ties(rt: np.ndarray, cell: np.ndarray, tick: float, window: Window) -> np.ndarray:
    """Spread times that share a cell and a tick evenly across it. They come sorted by both."""
    frames = _frames(rt, tick)
    opens = np.concatenate([[True], (frames[1:] != frames[:-1]) | (cell[1:] != cell[:-1])])
    run = opens.cumsum() - 1
    sizes = np.bincount(run)
    centres = np.bincount(run, rt) / sizes
    low = np.maximum(centres - tick / 2, window.earliest)
    width = np.minimum(centres + tick / 2, window.latest) - low
    rank = np.arange(len(rt)) - np.flatnonzero(opens)[run]
    spread = low[run] + (rank + 0.5) * (width / sizes)[run]
    return spread[np.lexsort((spread, cell))]  # with jitter, neighbouring ticks overlap
