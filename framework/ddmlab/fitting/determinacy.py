"""Which free parameters the data cannot determine."""

import numpy as np

from ddmlab.model.engine.drift import Drift
from ddmlab.model.engine.layout import FIRST_EXTRA, Layout, Slot

_STEP = 1e-5  # of a parameter's range
_EXACT = 1e-6
_COURSE_TIMES = np.geomspace(1e-4, 1, 200)[None]  # as shares of the slowest RT


def idle_slots(layout: Layout, values: np.ndarray, slots: list[Slot]) -> list[Slot]:
    """Those slots of a bound that another of its parameters has made fixed, wherever they hold."""
    ranges = layout.model.bound_parameters
    flat = {
        name: np.abs(values[0, :, layout.column[name]] - declared.flat) < 1e-8
        for name, declared in ranges.items()
        if declared.flat is not None
    }
    return [
        slot
        for slot in slots
        if slot.name in ranges.keys() - flat.keys()
        and flat
        and all(fixed[slot.conditions].all() for fixed in flat.values())
    ]


def exact_trade_offs(layout: Layout, free: np.ndarray, slowest: float) -> list[list[Slot]]:
    """Sets of slots that can move together and change no prediction. A set of one is unused.

    Only expressions can tie parameters in this way, so nothing needs to be solved.
    """
    if not (layout.free and (layout.expressions or layout.course or layout.fraction)):
        return []
    ranges = np.array([slot.parameter.range for slot in layout.free])
    steps = np.diag(_STEP * np.ptp(ranges, axis=1))
    with np.errstate(all="ignore"):
        above, below = (
            _process(layout, free + x, slowest * _COURSE_TIMES) for x in (steps, -steps)
        )
        effects = above - below
        sizes = np.linalg.norm(effects, axis=1)
        resting = idle_slots(layout, layout.values(free[None]), layout.free)
        unused = [
            [x]
            for x, size in zip(layout.free, sizes, strict=True)
            if size == 0 and x not in resting
        ]
        used = np.flatnonzero(np.isfinite(sizes) & (sizes > 0))
        directions = effects[used] / sizes[used, None]
        strengths, axes = np.linalg.eigh(directions @ directions.T)
        idle = axes[:, strengths < _EXACT**2]
        tied = np.abs(idle @ idle.T) > 1e-4
    sets = dict.fromkeys(tuple(used[row]) for row in tied if row.any())
    return unused + [[layout.free[i] for i in each] for each in sets]


def _process(layout: Layout, free: np.ndarray, times: np.ndarray) -> np.ndarray:
    """For each row, all the numbers from which predictions are made."""
    values = layout.values(free)
    direct = [*layout.model.standard, *layout.model.shape_parameters]
    parts = [values[..., [layout.column[name] for name in direct]]]
    if layout.fraction:
        known = layout.known_in_time(values.reshape(-1, values.shape[-1]), times)
        shares = np.broadcast_to(layout.fraction.evaluate(known), (values[..., 0].size, times.size))
        parts.append(shares.reshape(*values.shape[:2], -1))
    else:
        parts.append(values[..., FIRST_EXTRA : FIRST_EXTRA + len(layout.model.bound_parameters)])
    if layout.course:
        # Ramps in place of its steps let the drift at a few times show where those lie.
        course = Drift(layout).over_time(values.reshape(-1, values.shape[-1]), rough=True)[0]
        assert course
        parts.append(course(times, slice(None)).reshape(*values.shape[:2], -1))
    return np.concatenate(parts, axis=-1).reshape(len(free), -1)
