"""The plugins that a model names, looked up and checked before any work is done with them."""

from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import product
from typing import Any

import attrs

from ddmlab import registry
from ddmlab.errors import UserError
from ddmlab.jobs import fingerprint
from ddmlab.language.parameters import STANDARD, TIME
from ddmlab.language.structuring import structure, unstructure
from ddmlab.model.spec.fraction import EXPRESSION, BoundExpression
from ddmlab.model.spec.naming import mentions
from ddmlab.model.spec.parameters import Parameter
from ddmlab.registry.checks import bounds, distributions, solvers
from ddmlab.registry.plugin import OptionLink, Plugin


@attrs.frozen
class Choice:
    """A plugin with its options."""

    plugin: Plugin
    options: dict[str, Any]

    @cached_property
    def expression(self) -> str:
        """The fraction of a bound that is written as one."""
        return self.options["fraction"] if self.plugin.cls is BoundExpression else ""

    @cached_property
    def links(self) -> dict[str, str]:
        """The options that name a parameter, and their parameters."""
        return {key: x.parameter for key, x in self.options.items() if isinstance(x, OptionLink)}

    def written(self) -> Any:
        if self.expression:
            return {"fraction": self.expression}
        name = self.plugin.name
        return {"name": name, **unstructure(self.options | self.links)} if self.options else name


def chosen(kind: str, written: Any) -> Choice:
    choice = Choice(*registry.choose(kind, written))
    return choice if choice.links else _checked(choice)


def chosen_bound(written: Any) -> Choice:
    if isinstance(written, Mapping) and "name" not in written and "fraction" in written:
        text = structure(BoundExpression, written).fraction
        if not mentions(text, TIME):
            raise UserError(
                f"This does not use `{TIME}`, the time in the decision. For bounds that do not "
                "move, remove `bound` and set their height with `a`.",
                ("fraction",),
            )
        return Choice(EXPRESSION, {"fraction": text})
    if isinstance(written, str) and mentions(written, TIME) and not written.isidentifier():
        raise UserError(f'For an expression, write `bound: {{fraction: "{written}"}}`.')
    return chosen("bound", written)


def check_links(choice: Choice, parameters: Mapping[str, Parameter]) -> None:
    """Refuse an option that names no parameter, or one whose range the shape cannot take."""
    ends = {}
    for key, name in choice.links.items():
        if name not in parameters or name in STANDARD:
            raise UserError(
                f"Give a number, or the name of a new parameter, as in `{key}: skew`, and then "
                "write `skew: {range: [low, high]}` under `parameters`.",
                (key,),
            )
        value = parameters[name].value
        ends[key] = parameters[name].range or ((value,) if isinstance(value, int | float) else ())
    for values in product(*ends.values()):
        try:
            _checked(Choice(choice.plugin, choice.options | dict(zip(ends, values, strict=True))))
        except UserError as error:
            names = " and ".join(f"`{name}`" for name in choice.links.values())
            error.message += f" (This arises from the value or the `range` of {names}.)"
            raise


def built_in(kind: str, name: str) -> Plugin:
    """Even if another plugin has taken its name."""
    return next(each for each in registry.available(kind) if each.built_in and each.name == name)


def chosen_solvers(written: Any) -> tuple[Choice, ...]:
    """The solver that is named, or else all that have a priority, the highest first."""
    if written is not None:
        return (chosen("solver", written),)
    ranked = []
    for plugin in registry.available("solver"):
        if plugin.cls.priority:
            try:
                ranked.append(_checked(Choice(plugin, plugin.read({}))))
            except UserError:  # nobody asked for an installed solver, so it is passed over
                if plugin not in registry.installed().plugins:
                    raise
    ranked.sort(key=lambda choice: -choice.plugin.cls.priority)
    return tuple(choice for choice in ranked if choice.plugin.cls.priority > 0)


def _check_bound(plugin: Plugin, options: dict[str, Any]) -> None:
    probe = bounds.BoundProbe.quick(plugin, options)
    for check in bounds.CHECKS:
        check(probe)


def _check_distribution(plugin: Plugin, options: dict[str, Any]) -> None:
    for check in distributions.CHECKS:
        check(distributions.DistributionProbe(plugin, options))


def _check_solver(plugin: Plugin, options: dict[str, Any]) -> None:
    solvers.says_what_it_supports(plugin, options)
    solvers.returns_a_solution(plugin, options)


_CHECKS: dict[str, Callable[[Plugin, dict[str, Any]], None]] = {
    "bound": _check_bound,
    "distribution": _check_distribution,
    "solver": _check_solver,
}
_passed: set[tuple[type, str]] = set()


def _checked(choice: Choice) -> Choice:
    plugin, options = choice.plugin, choice.options
    key = plugin.cls, fingerprint(options) if options else ""
    if key not in _passed:
        if not plugin.built_in:  # the tests check those, and users need not wait for scipy
            _CHECKS[plugin.kind](plugin, options)
        elif options:
            plugin.build(options)
        _passed.add(key)
    return choice
