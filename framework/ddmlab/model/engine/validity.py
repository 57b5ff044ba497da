"""Parameter values that no model can have, and what to say about them."""

import numpy as np

from ddmlab.errors import UserError
from ddmlab.model.engine import _cells
from ddmlab.model.engine.layout import LAPSE, Layout


def faults(layout: Layout, values: np.ndarray) -> np.ndarray | None:
    """The column at fault in each row and condition, or -1. None if all is well."""
    found = _cells.faults(values.reshape(-1, values.shape[-1]), *layout.reaches)
    if found is not None:
        found = found.reshape(values.shape[:-1])
    if layout.has["guess"]:
        column = layout.column["guess"]
        impossible = (values[..., column] < 0) | (values[..., column] + values[..., LAPSE] > 1)
        if impossible.any():
            of_guess = np.where(impossible, column, -1)
            return of_guess if found is None else np.where(found < 0, of_guess, found)
    return found


def check(layout: Layout, values: np.ndarray) -> None:
    """Raise an error that names the first parameter and condition at fault."""
    found = faults(layout, values)
    if found is None:
        return
    row, condition = np.argwhere(found >= 0)[0]
    cell = dict(zip(layout.column, values[row, condition], strict=True))
    name = list(cell)[found[row, condition]].removesuffix(" in v")
    value = cell[name]
    if not np.isfinite(value):
        rule = "Look in its expression for a missing value, a division by 0 or a log of 0 or less."
    elif value < 0 and name not in ("a", "zr"):
        rule = "It cannot be negative."
    else:
        rule = layout.model.standard[name].rule.format(**cell)
    place = f" in the condition {layout.conditions.describe(condition)}"
    where = place if layout.conditions.columns else ""
    raise UserError(f"`{name}` is {value:g}{where}. {rule}", ("parameters", name))
