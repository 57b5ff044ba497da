"""Which free parameters the data cannot determine."""

import numpy as np

from ddmlab.fitting.fitted import Fitted
from ddmlab.model.layout import FIRST_EXTRA, Layout, Slot, V
from ddmlab.model.model import TIME

_STEP = 1e-5  # of a parameter's range
_EXACT = 1e-6
_COURSE_TIMES = np.geomspace(0.01, 5, 24)[:, None, None]


def is_flat(fitted: Fitted, slot: Slot) -> bool:
    """Whether the bound is fixed in all of this slot's conditions, through another parameter."""
    values, column = fitted.values[0, slot.conditions], fitted.layout.column
    return any(
        name != slot.name and np.isclose(values[:, column[name]], declared.flat).all()
        for name, declared in fitted.model.bound_ranges.items()
        if declared.flat is not None
    )


def exact_trade_offs(fitted: Fitted) -> list[list[Slot]]:
    """Sets of slots that can move together and change no prediction. A set of one is unused.

    Only expressions can tie parameters in this way, so nothing needs to be solved.
    """
    layout, free = fitted.layout, fitted.estimate.free
    if not (layout.free and (layout.expressions or layout.course)):
        return []
    ranges = np.array([slot.parameter.range for slot in layout.free])
    steps = np.diag(_STEP * np.ptp(ranges, axis=1))
    with np.errstate(all="ignore"):
        effects = _process(layout, free + steps) - _process(layout, free - steps)
        sizes = np.linalg.norm(effects, axis=1)
        unused = [[layout.free[i]] for i in np.flatnonzero(sizes == 0)]
        used = np.flatnonzero(np.isfinite(sizes) & (sizes > 0))
        directions = effects[used] / sizes[used, None]
        strengths, axes = np.linalg.eigh(directions @ directions.T)
        idle = axes[:, strengths < _EXACT**2]
        tied = np.abs(idle @ idle.T) > 1e-4
    sets = dict.fromkeys(tuple(used[row]) for row in tied if row.any())
    return unused + [[layout.free[i] for i in each] for each in sets]


def _process(layout: Layout, free: np.ndarray) -> np.ndarray:
    """For each row, all the numbers from which predictions are made."""
    values = layout.values(free)
    parts = [values[..., : FIRST_EXTRA + len(layout.model.bound_ranges)]]
    if layout.course:
        known = {name: values[..., layout.column[name]] for name in layout.course_parameters}
        known |= {name: layout.conditions.columns[name] for name in layout.course_columns}
        drift = values[..., V] + layout.course.evaluate(known | {TIME: _COURSE_TIMES})
        parts.append(np.moveaxis(drift, 0, -1))
    return np.concatenate(parts, axis=-1).reshape(len(free), -1)
