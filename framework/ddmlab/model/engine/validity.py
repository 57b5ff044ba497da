"""Parameter values that no model can have, and what to say about them."""

from collections.abc import Iterator

import numpy as np

from ddmlab.errors import UserError
from ddmlab.model.engine import _cells, nondecision
from ddmlab.model.engine.layout import LAPSE, SB, ST, SZ, TER, ZR, A, Layout

_SLACK = 1 + 1e-12  # lets a range that just fits its room pass despite rounding


def faults(layout: Layout, values: np.ndarray) -> np.ndarray | None:
    """The column at fault in each row and condition, or -1. None if all is well."""
    reaches = (0, 0, 0) if layout.linked else layout.reaches(values)
    found = _cells.faults(values.reshape(-1, values.shape[-1]), *reaches)
    if found is not None:
        found = found.reshape(values.shape[:-1])
    if not (layout.linked or layout.has["guess"] or layout.has["ter_gap"]):
        return found
    for column, impossible in _further_faults(layout, values):
        if impossible.any():
            own = np.where(impossible, column, -1)
            found = own if found is None else np.where(found < 0, own, found)
    return found


def _further_faults(layout: Layout, values: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """The columns that only some models can have at fault, and where they are."""
    if layout.has["guess"]:
        guess = values[..., layout.column["guess"]]
        yield layout.column["guess"], (guess < 0) | (guess + values[..., LAPSE] > 1)
    if layout.linked:
        for shapes in layout.linked:
            yield from ((shapes.columns[0], own) for _, own in shapes.refusals(values))
        below, above, before = layout.reaches(values)
        down, up = values[..., A] * values[..., ZR], values[..., A] * (1 - values[..., ZR])
        sz, shift = values[..., SZ] / _SLACK, values[..., SB] / 2
        yield SZ, (sz * below > down - shift) | (sz * above > up - shift)
        yield ST, values[..., ST] * before > values[..., TER] * _SLACK
    if layout.has["ter_gap"]:
        needed = values[..., ST] * layout.reaches(values)[2]
        yield layout.column["ter_gap"], needed > nondecision.quicker_mean(layout, values) * _SLACK


def check(layout: Layout, values: np.ndarray) -> None:
    """Raise an error that names the first parameter and condition at fault."""
    found = faults(layout, values)
    if found is None:
        return
    row, condition = np.argwhere(found >= 0)[0]
    cell = dict(zip(layout.column, values[row, condition], strict=True))
    name = list(cell)[found[row, condition]].removesuffix(" in time")
    value = cell[name]
    if not np.isfinite(value):
        rule = "Look in its expression for a missing value, a division by 0 or a log of 0 or less."
    elif refusals := [x for each in layout.linked for x in each.refusals(values[row, condition])]:
        rule = f"It is an option of a shape. {refusals[0][0].message}"
    elif value < 0 and name not in ("a", "zr", "ter_gap"):
        rule = "It cannot be negative."
    else:
        rule = layout.model.standard[name].rule.format(**cell)
    place = f" in the condition {layout.conditions.describe(condition)}"
    where = place if layout.conditions.columns else ""
    raise UserError(f"`{name}` is {value:g}{where}. {rule}", ("parameters", name))
