"""Times and limits that seem to be a thousand times off."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ddmlab.data.rows import Rows
from ddmlab.errors import UserError

if TYPE_CHECKING:
    from ddmlab.data.settings import DataSettings

SLOWEST_TYPICAL_RT = 50.0  # seconds; a typical time beyond this is in milliseconds
_FASTEST_TYPICAL_RT = 0.02
_IN_SECONDS = "This looks like milliseconds. Give it in seconds, whatever the `rt_unit`."


def check_limits(settings: "DataSettings") -> None:
    if settings.window.rt_range:
        start, end = settings.window.rt_range
        # With a start in seconds, a huge end only says that there is no upper limit.
        if start >= SLOWEST_TYPICAL_RT or (
            start == 0 and settings.rt_unit == "ms" and SLOWEST_TYPICAL_RT < end < math.inf
        ):
            raise UserError(_IN_SECONDS, ("rt_range",))
    if isinstance(settings.deadline, int | float) and settings.deadline > 2 * SLOWEST_TYPICAL_RT:
        raise UserError(_IN_SECONDS, ("deadline",))


def check_deadlines(rows: Rows) -> None:
    if isinstance(rows.deadline, np.ndarray) and rows.ledger.used.any():
        shortest = rows.deadline[rows.ledger.used].min()
        if shortest > 2 * SLOWEST_TYPICAL_RT:
            message = f"{_IN_SECONDS} Write `deadline: ({rows.settings.deadline}) / 1000`."
            raise UserError(message, ("deadline",))


def check_times(rows: Rows) -> None:
    """Stop if most times of any file or subject are too slow or too fast to be real."""
    table, rt, unit, timed = rows.table, rows.rt, rows.settings.rt_unit, rows.timed & rows.kept

    def first_in_bad_part(odd: np.ndarray, part: np.ndarray) -> int | None:
        if not (odd := odd & timed).any():
            return None
        bad = 2 * np.bincount(part + 1, odd) > np.bincount(part + 1, timed)  # a part may be -1
        return next(map(int, np.flatnonzero(odd & bad[part + 1])), None)

    slow, fast = rt > SLOWEST_TYPICAL_RT, rt < _FASTEST_TYPICAL_RT
    other = "ms" if unit == "s" else "s"
    for odd, part, how in (
        (slow, table.file, "slow"),
        (slow, rows.ledger.subject, "slow"),
        (fast, table.file, "fast"),
    ):
        if (row := first_in_bad_part(odd, part)) is not None:
            helps = (how == "slow") == (unit == "s")
            remedy = f"Set `rt_unit: {other}`" if helps else "Convert them to seconds in `rt`"
            if np.count_nonzero(timed & (part == part[row])) == 1:
                remedy = f"If this row is a total, delete it. Otherwise: {remedy.lower()}"
            raise UserError(
                f"Most response times here are too {how} to be likely: this one is {rt[row]:g} s. "
                f"{remedy}, and use one unit in all the data.",
                ("rt_unit",),
                table.place(row),
            )


def check_thousands(rows: Rows) -> None:
    """Stop at `1.234` among whole milliseconds."""
    if rows.settings.rt_unit != "ms":
        return
    rt, timed = rows.rt, rows.timed & rows.kept
    if (tiny := timed & (rt >= 0.001) & (rt < 0.01)).any():
        whole = np.isclose(rt * 1000, np.rint(rt * 1000), rtol=0, atol=1e-6)
        if not whole[tiny].all() and whole[timed & ~tiny].all() and rt[timed].max() < 1:
            row = int((tiny & ~whole).argmax())
            raise UserError(
                f"The point in {rt[row] * 1000:.3f} ms seems to mark thousands. "
                "Save the file without thousands separators.",
                source=rows.table.place(row),
            )
