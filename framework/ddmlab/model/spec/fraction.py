"""A bound that a model writes as an expression, and the values at which it is fixed."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, ClassVar

import attrs
import numpy as np

from ddmlab.errors import UserError
from ddmlab.interfaces.description import Describable
from ddmlab.language.expressions import Expression
from ddmlab.language.parameters import TIME, ParameterRecord
from ddmlab.registry.plugin import Plugin

Ranges = Mapping[str, tuple[float, float] | None]
_TRIES = 400
_ANY_VALUE = 0.1, 0.9  # stands for the range of a parameter that has none


@attrs.frozen
class BoundExpression(Describable):
    """It stands where a bound's class would. The engine evaluates it, as it may use columns."""

    is_fixed: ClassVar[bool] = False
    fraction: str


EXPRESSION = Plugin("bound", "expression", BoundExpression, "the model")


@lru_cache(maxsize=256)
def records_of(text: str, ranges: tuple[tuple[str, Any], ...]) -> dict[str, ParameterRecord]:
    """What a plugin would declare of these parameters, which have their ranges or None."""
    try:
        flat = _flat_values(Expression.parse(text, None), dict(ranges))
    except UserError:  # which is raised again, in its place, once the columns are known
        flat = {}
    limits = {name: own or (-math.inf, math.inf) for name, own in ranges}
    return {x: ParameterRecord(low, high, flat=flat.get(x)) for x, (low, high) in limits.items()}


def _flat_values(fraction: Expression, ranges: Ranges) -> dict[str, float]:
    """Values at which it is 1 whatever else holds: one parameter's, or else 0 for several."""
    tried = _examples(fraction, ranges)

    def is_flat(values: Mapping[str, float]) -> bool:
        shares = fraction.evaluate(tried | dict(values)).astype(float)
        return bool(np.isfinite(shares).mean() > 0.5 and not (abs(shares - 1) > 1e-12).any())

    if is_flat({}):
        return {}
    for value in (0.0, 1.0):
        for name, limits in ranges.items():
            if (not limits or limits[0] <= value <= limits[1]) and is_flat({name: value}):
                return {name: value}
    zeros = {name: 0.0 for name, limits in ranges.items() if not limits or limits[0] <= 0}
    if not is_flat(zeros):
        return {}
    for name in list(zeros):
        if is_flat(fewer := {other: 0.0 for other in zeros if other != name}):
            zeros = fewer
    return zeros


def _examples(fraction: Expression, ranges: Ranges) -> dict[str, Any]:
    """Values for every name. A column takes those that the expression may compare it with."""
    rng, tried = np.random.default_rng(0), {}
    for name in sorted(fraction.names):
        if name == TIME:
            tried[name] = np.geomspace(1e-3, 1e3, _TRIES)
        elif name in ranges:
            tried[name] = rng.uniform(*(ranges[name] or _ANY_VALUE), _TRIES)
        else:
            tried[name] = rng.choice(fraction.telling_values(name), _TRIES)
    return tried
