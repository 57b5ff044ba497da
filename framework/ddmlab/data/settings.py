"""The keys of a study's `data` section, which are also the keywords of `read_trials`."""

import math
from typing import Literal

import attrs

from ddmlab.data.guards import GUARDS, SETTINGS, run_guards
from ddmlab.data.sample import Window
from ddmlab.errors import UserError, suggestion
from ddmlab.language.labels import same_label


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
    stimulus: str | None = None
    subject: str | tuple[str, ...] | None = None
    group: str | None = None
    names: tuple[str, ...] | None = None
    sheet: str | None = None
    rt_unit: Literal["s", "ms"] = "s"
    columns: dict[str, str] = attrs.Factory(dict)
    keep: str | None = None
    rt_range: tuple[float, float | None] | None = attrs.field(default=None, converter=_open_ended)
    deadline: float | str | None = None
    untimed: Literal["upper", "lower"] | None = None
    response_columns: tuple[str, ...] = ()
    encoding: str | None = None
    separator: str | None = None
    allow: tuple[str, ...] = ()

    def __attrs_post_init__(self) -> None:
        if same_label(self.upper, self.lower):
            raise UserError("`upper` and `lower` must be two different responses.", ("lower",))
        if self.separator is not None and len(self.separator) != 1:
            raise UserError('Give one character, as in ";", or "\\t" for a tab.', ("separator",))
        _ = self.window  # which refuses impossible limits
        for name in self.allow:
            if name not in GUARDS:
                hint = suggestion(name, GUARDS, len(GUARDS))
                raise UserError(f"There is no guard `{name}`. {hint}", ("allow",))
        run_guards(SETTINGS, self.allow, self)

    @property
    def subject_columns(self) -> tuple[str, ...]:
        return (self.subject,) if isinstance(self.subject, str) else self.subject or ()

    @property
    def window(self) -> Window:
        return Window(_open_ended(self.rt_range), self.deadline, self.untimed)
