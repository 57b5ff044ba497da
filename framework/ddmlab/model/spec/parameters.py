"""The ways in which a study may write a parameter."""

import math
from collections.abc import Mapping
from typing import Any

import attrs

from ddmlab.errors import UserError
from ddmlab.language.structuring import structure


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

    @classmethod
    def by_level(
        cls, by: tuple[str, ...], values: Mapping[tuple, Any], sd: float = 0
    ) -> "Parameter":
        """From a value for each combination of the levels of `by`, which may be no column."""
        nested: dict[Any, Any] = {}
        for levels, value in values.items():
            inner, keys = nested, ("value", *levels)
            for key in keys[:-1]:
                inner = inner.setdefault(key, {})
            inner[keys[-1]] = value
        return cls(nested["value"], by, sd=sd)

    def __attrs_post_init__(self) -> None:
        if self.value == "":
            raise UserError("This is blank. Write a number or an expression.", ("value",))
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
