"""Response times on a coarse clock, such as one that ticks once per screen frame."""

import attrs
import numpy as np

from ddmlab.data.sample import Window

_MILLISECOND = 0.001
_FINE = 0.002  # a clock this fine or finer needs no care
_SAME_TICK = 0.0015  # times this close may be one tick, saved with jitter or rounded to a ms
_ROUGH_BARS, _BARS = 512, 2048  # of histograms; a clock too fine for the first does not matter
_LEAST_COHERENCE = 0.4  # that of times whose SD about their ticks is 22% of a tick
_LEAST_SURPRISE = 21  # -log of a chance of one in a million, at any of a thousand rates
_MANY_TICKS = 8  # fewer humps than this may be the modes of a distribution


def find_tick(sorted_rt: np.ndarray) -> float:
    """The step of the clock behind these ascending times, or 0 if it is fine or cannot be told."""
    tail = len(sorted_rt) // 25
    rt = sorted_rt[tail : len(sorted_rt) - tail]
    if len(rt) < 16 or not (tick := _longest_period(rt)):
        return 0.0
    for _ in range(2):  # a better tick puts a few more times in the right frame
        frames = _frames(rt, tick)
        if frames[0] == frames[-1]:
            return 0.0
        tick, offset = np.polyfit(frames, rt, 1)
    jitter = rt - offset - tick * frames
    coherence = min(np.cos(2 * np.pi * jitter / tick).mean(), 1 - 1e-12)
    surprise = len(rt) * (coherence**2 - np.log1p(-(coherence**2))) / 2
    shares = np.unique(frames, return_counts=True)[1] / len(rt)
    is_clock = shares @ shares < 1 / _MANY_TICKS or np.quantile(abs(jitter), 0.9) < _SAME_TICK
    if is_clock and coherence > _LEAST_COHERENCE and surprise > _LEAST_SURPRISE:
        return round(float(tick), 9) if tick > 1.02 * _FINE else 0.0
    return 0.0


def _longest_period(rt: np.ndarray) -> float:
    """Of the strong peaks of the times' periodogram, or 0. The others are its harmonics."""
    # Most times are on no clock, which a rough look past their own slow waves is enough to show.
    rough = np.fft.rfft(_histogram(rt, _ROUGH_BARS)[0], _ROUGH_BARS)[_MANY_TICKS:]
    if np.abs(rough).max() < _LEAST_COHERENCE * len(rt) / 2:
        return 0.0
    (counts, bar), size = _histogram(rt, _BARS), 4 * _BARS
    if 1 < np.count_nonzero(counts) < 5:  # too few ticks to make a wave
        return float(np.diff(counts.nonzero()[0]).min() * bar)
    strength = np.abs(np.fft.rfft(counts, size)[: round(0.49 * size)])
    rise = strength - np.minimum.accumulate(strength)  # past the distribution's own peak at 0
    if rise.max() < 0.75 * _LEAST_COHERENCE * len(rt):
        return 0.0
    first = np.argmax(rise > 0.75 * rise.max())
    peak = first + rise[first : first + 1 + first // 2].argmax()
    return float(size * bar / peak)


def _histogram(rt: np.ndarray, most_bars: int) -> tuple[np.ndarray, float]:
    """Counts, and the width of their bars: whole milliseconds, so that rounding makes no waves."""
    bar = _MILLISECOND * (1 + int((rt.item(-1) - rt.item(0)) / (_MILLISECOND * most_bars)))
    return np.bincount(((rt - (rt.item(0) - bar / 2)) * (1 / bar)).astype(np.intp)), bar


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
    step = _MILLISECOND if np.allclose(rt, rt.round(3), rtol=0, atol=1e-7) else 0.0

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

    moved = window.moved(edge(window.earliest, -1), edge(window.latest, 1))
    return attrs.evolve(moved, clock=(float(origin), tick)) if window.varies else moved


def read_clock(rt: np.ndarray, tick: float, window: Window) -> np.ndarray:
    """True times as a clock would give them, if its ticks fill the window."""
    ends = [end for end in (window.earliest, window.latest) if 0 < end < np.inf]
    origin = ends[0] + tick / 2 if ends else 0.0
    origin = window.clock[0] if window.clock else origin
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
