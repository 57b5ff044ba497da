"""From the parameters that a model names to all that it has."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import attrs

from ddmlab import registry
from ddmlab.errors import UserError, located, suggestion
from ddmlab.interfaces.bound import declared_parameters
from ddmlab.language.expressions.lags import lagged_terms
from ddmlab.language.parameters import FOREIGN, OPTIONAL, STANDARD, TIME, ParameterRecord
from ddmlab.model.spec.parameters import Parameter
from ddmlab.registry.plugin import Plugin


def mentions(expression: str, name: str) -> bool:
    return bool(expression and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", expression))


def names_behind(
    roots: Collection[str], parameters: Mapping[str, Parameter], fraction: str
) -> list[str]:
    """The words, other than parameters, that the `roots` and the bound's expression depend on."""
    used, names = [Parameter(fraction or None), *(parameters[name] for name in roots)], []
    seen = set(roots)
    for user in used:
        words = re.findall(r"[^\W\d][\w.]*", user.expression)
        names += [*user.by, *lagged_terms(user.expression)]
        names += [word for word in words if word not in parameters and word != TIME]
        used += [parameters[word] for word in words if word in parameters and word not in seen]
        seen.update(words)
    return names


def resolve(
    written: Mapping[str, Any],
    own: Collection[str],
    inherited: Collection[str],
    taken: Collection[str],
    bound: Plugin,
    noise: float,
    time_scales: Collection[float],
) -> tuple[dict[str, Parameter], dict[str, Parameter], dict[str, ParameterRecord]]:
    """The parameters that are named and used, all parameters, and the standard ones' records.

    `own` are the names that this model writes itself. `inherited` are those that were standard in
    the model which it extends. `taken` are those that its bound's expression or its shapes use.
    """
    ranges = declared_parameters(bound.cls)
    optional = [name for name in OPTIONAL if name in own or name in inherited]
    named = _used(written, own, [*STANDARD, *optional, *ranges, *taken], bound.name)
    standard = STANDARD | {
        name: OPTIONAL[name]
        for name in optional
        if name in named
        and name not in (*ranges, *taken)
        and not any(mentions(each.expression, name) for each in named.values())
    }
    return named, _with_defaults(named, standard, ranges, noise, time_scales), standard


def _used(
    written: Mapping[str, Any], own: Collection[str], roots: list[str], bound: str
) -> dict[str, Parameter]:
    """The parameters that something uses. Others are mistakes, unless they were inherited."""
    parameters = {}
    for name, each in written.items():
        with located(name):
            parameters[name] = Parameter.read(each)
    used = [name for name in roots if name in parameters]
    for user in used:
        text = parameters[user].expression
        used += [name for name in parameters if name not in used and mentions(text, name)]
    for name in parameters:
        if name == TIME or (name not in used and name in own):
            raise UserError(_unused(name, roots, bound), (name,))
    return {name: parameter for name, parameter in parameters.items() if name in used}


def _unused(name: str, roots: list[str], bound: str) -> str:
    if name in FOREIGN:
        return f"Tools differ in what they mean by `{name}`. Write {FOREIGN[name]}."
    owners = [
        each.name for each in registry.available("bound") if name in declared_parameters(each.cls)
    ]
    if owners:
        return f"The `{bound}` bound has no `{name}`. Remove it, or set `bound: {owners[0]}`."
    return f"Nothing uses `{name}`. {suggestion(name, [*roots, *OPTIONAL])}"


def _with_defaults(
    named: Mapping[str, Parameter],
    standards: Mapping[str, ParameterRecord],
    ranges: Mapping[str, ParameterRecord],
    noise: float,
    time_scales: Collection[float],
) -> dict[str, Parameter]:
    records = {**standards, **ranges}
    parameters = {name: Parameter(standard.default) for name, standard in standards.items()}
    parameters |= dict.fromkeys(ranges, Parameter()) | dict(named)
    for name, parameter in parameters.items():
        if parameter.free and parameter.range is None:
            if name not in records:
                raise UserError(
                    f"`{name}` is new, so it has no default range. Write {{range: [low, high]}}.",
                    (name,),
                )
            limits = records[name].range_for(time_scales, noise)
            parameters[name] = parameter = attrs.evolve(parameter, range=limits)
        if parameter.range and parameter.start is not None:
            low, high = parameter.range
            if not low <= parameter.start <= high:
                raise UserError(f"Start within the range, {low:g} to {high:g}.", (name, "start"))
    return parameters
