"""The plugins that a model names, looked up and checked before any work is done with them."""

from collections.abc import Callable
from typing import Any

import attrs

from ddmlab import registry
from ddmlab.errors import UserError
from ddmlab.jobs import fingerprint
from ddmlab.language.structuring import unstructure
from ddmlab.registry.checks import bounds, distributions, solvers
from ddmlab.registry.plugin import Plugin


@attrs.frozen
class Choice:
    """A plugin with its options."""

    plugin: Plugin
    options: dict[str, Any]

    def written(self) -> Any:
        name = self.plugin.name
        return {"name": name, **unstructure(self.options)} if self.options else name


def chosen(kind: str, written: Any) -> Choice:
    return _checked(Choice(*registry.choose(kind, written)))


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
