"""The keys of a study's `data` section, which are also the keywords of `read_trials`."""

import math
from typing import Literal

import attrs

from ddmlab.data.sample import Window
from ddmlab.errors import UserError
from ddmlab.language.labels import same_label

SLOWEST_TYPICAL_RT = 50.0  # seconds; a typical time beyond this is in milliseconds


def _open_ended(rt_range: tuple[float, float | None] | None) -> tuple[float, float] | None:
    return rt_range and (rt_range[0], math.inf if rt_range[1] is None else rt_range[1])


@attrs.frozen
class DataSettings:
    """Where the trials are, and how to read them. `rt_range` and `deadline` are in seconds."""

    file: str | tuple[str, ...] | None = None
    rt: str = "rt"
    response: str = "response"
    upper: bool | int | float | str = 1
    lower: bool | int | float | str | None = None
    subject: str | tuple[str, ...] | None = None
    group: str | None = None
    names: tuple[str, ...] | None = None
    sheet: str | None = None
    rt_unit: Literal["s", "ms"] = "s"
    columns: dict[str, str] = attrs.Factory(dict)
    keep: str | None = None
    rt_range: tuple[float, float | None] | None = attrs.field(default=None, converter=_open_ended)
    deadline: float | None = None
    response_columns: tuple[str, ...] = ()

    def __attrs_post_init__(self) -> None:
        if same_label(self.upper, self.lower):
            raise UserError("`upper` and `lower` must be two different responses.", ("lower",))
        in_seconds = "Give it in seconds, whatever the `rt_unit`."
        if self.window.rt_range:
            start, end = self.window.rt_range
            # With a start in seconds, a huge end only says that there is no upper limit.
            if start >= SLOWEST_TYPICAL_RT or (
                start == 0 and self.rt_unit == "ms" and SLOWEST_TYPICAL_RT < end < math.inf
            ):
                raise UserError(f"This looks like milliseconds. {in_seconds}", ("rt_range",))
        if self.deadline is not None and self.deadline > 2 * SLOWEST_TYPICAL_RT:
            raise UserError(f"This looks like milliseconds. {in_seconds}", ("deadline",))

    @property
    def subject_columns(self) -> tuple[str, ...]:
        return (self.subject,) if isinstance(self.subject, str) else self.subject or ()

    @property
    def window(self) -> Window:
        return Window(_open_ended(self.rt_range), self.deadline)
