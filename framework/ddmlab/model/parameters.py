"""The model's own parameters, and the ways in which a study may write any parameter."""

import math
from collections.abc import Mapping
from typing import Any

import attrs

from ddmlab.errors import UserError
from ddmlab.settings import structure

TIME = "t"


@attrs.frozen
class Standard:
    """A parameter of every model: its value if not named (None is free), and its default range."""

    default: float | None
    low: float
    high: float
    in_evidence_units: bool = False  # if so, the range is for noise 1, and scales with the noise


STANDARD = {
    "a": Standard(None, 0.1, 10, in_evidence_units=True),
    "v": Standard(None, -20, 20, in_evidence_units=True),
    "eta": Standard(0, 0, 6, in_evidence_units=True),
    "zr": Standard(0.5, 0.05, 0.95),
    "sz": Standard(0, 0, 9.5, in_evidence_units=True),
    "sb": Standard(0, 0, 9.5, in_evidence_units=True),
    "ter": Standard(None, 0, 5),
    "st": Standard(0, 0, 2),
    "lapse": Standard(0, 0, 0.5),
    "leak": Standard(0, 0, 20),
}

FOREIGN = {
    "z": "`zr`, the start as a share of `a` (0.5 is unbiased)",
    "w": "`zr`, the start as a share of `a` (0.5 is unbiased)",
    "x0": "`zr`, the start as a share of `a` (0.5 is unbiased)",
    "t0": "`ter`, the mean non-decision time (if yours is the shortest, add half of `st`)",
    "t": "`ter`, the mean non-decision time",
    "ndt": "`ter`, the mean non-decision time",
    "sv": "`eta`, the SD of the drift across trials",
    "st0": "`st`, the full range of the non-decision time, which is centred on `ter`",
    "sw": "`sz`, the full range of the start in the units of `a` (your share times `a`)",
    "szr": "`sz`, the full range of the start in the units of `a` (your share times `a`)",
    "B": "`a`, the full separation of the bounds (twice the distance from the midpoint)",
    "s": "`noise`, beside `parameters` and not inside it",
    "noise": "`noise` beside `parameters`, not inside it",
}


@attrs.frozen
class Parameter:
    """A parameter as written. It is free where it has no `value`; a text value is an expression."""

    value: float | str | dict[Any, Any] | None = None
    by: tuple[str, ...] = ()
    range: tuple[float, float] | None = None
    start: float | None = None
    sd: float = 0.0

    @classmethod
    def read(cls, written: Any) -> "Parameter":
        if isinstance(written, list | tuple):
            raise UserError(
                "A parameter cannot be a list. Write {range: [low, high]} to estimate it, or "
                "{by: column, value: {level: number, ...}} to fix it for each level."
            )
        if written is None:
            raise UserError("This is blank. Write a number, `free` or an expression.")
        if isinstance(written, Mapping | cls):
            return structure(cls, written)
        if isinstance(written, str) and written.strip().casefold() == "free":
            return cls()
        try:
            return structure(cls, {"value": written})
        except UserError as error:
            raise UserError("Write a number, `free` or an expression.") from error

    def __attrs_post_init__(self) -> None:
        if self.range and not -math.inf < self.range[0] < self.range[1] < math.inf:
            raise UserError("Give two finite numbers, the lower one first.", ("range",))
        if not self.free and (self.range or self.start is not None):
            raise UserError(
                "A parameter with a `value` is not estimated, so it has no `range` or `start`. "
                "Remove one or the other."
            )
        if self.sd < 0 or (self.sd and (self.free or self.expression)):
            raise UserError("Give a positive `sd` beside a `value` that is a number.", ("sd",))
        if self.expression and self.by:
            raise UserError("An expression takes no `by`: name the column in it.", ("by",))
        if isinstance(self.value, dict) and not self.by:
            raise UserError("Say with `by` which column these levels belong to.", ("value",))

    @property
    def free(self) -> bool:
        return self.value is None

    @property
    def expression(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    def written(self) -> Any:
        """The shortest plain form that reads back as this parameter."""
        keys = {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in attrs.asdict(self, recurse=False).items()
            if value != attrs.fields_dict(Parameter)[key].default
        }
        return keys.get("value", "free") if set(keys) <= {"value"} else keys
