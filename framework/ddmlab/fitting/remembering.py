"""What the thousands of fits of one design have in common is worked out once."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from ddmlab.data.sample import Conditions
from ddmlab.model.engine.layout import Layout
from ddmlab.model.spec.model import Model

Made = TypeVar("Made")

_MOST_CONDITIONS = 100  # what is made for more would take much memory, and saves little of a fit


def laid_out(model: Model, conditions: Conditions) -> Layout:
    return remembered(Layout, model, conditions, conditions=len(conditions))


def remembered(make: Callable[..., Made], *parts: Any, conditions: int = 0) -> Made:
    """`make(*parts)`, or what that lately gave for these very parts. It must never be changed."""
    if conditions > _MOST_CONDITIONS:
        return make(*parts)
    return _made(_Call(make, parts))


class _Call:
    """Equal to another only if they have the same objects, as models are slow to compare."""

    def __init__(self, make: Callable[..., Any], parts: tuple[Any, ...]) -> None:
        self.make, self.parts = make, parts
        self._key = make, *[part if type(part) is float else id(part) for part in parts]

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: Any) -> bool:
        return self._key == other._key


@lru_cache(maxsize=32)
def _made(call: _Call) -> Any:
    return call.make(*call.parts)
