"""Conformance checks for the authors of plugins. A failed check raises `ddmlab.UserError`.

Each function takes a class, or {"name": Class, "option": value}, as a model does.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import attrs

from ddmlab import registry
from ddmlab.registry.offers import kind_of
from ddmlab.testing import bounds, distributions, selectors, solvers

__all__ = [
    "check_bound",
    "check_distribution",
    "check_selector",
    "check_solver",
    "parametrize_with_checks",
]


def check_bound(bound: Any) -> None:
    """Apply every check of a bound, over the whole of its parameters' ranges."""
    _apply("bound", bound)


def check_distribution(distribution: Any) -> None:
    """Apply every check of a distribution."""
    _apply("distribution", distribution)


def check_solver(solver: Any, *, tolerance: float = solvers.PROMISE) -> None:
    """Apply every check of a solver, on those problems that it supports.

    `tolerance` is the largest error of a CDF. A log density may be out by 100 times as much.
    """
    _apply("solver", solver, tolerance)


def check_selector(selector: Any) -> None:
    """Apply every check of a selector."""
    _apply("selector", selector)


def parametrize_with_checks(plugins: Iterable[Any], *, tolerance: float = solvers.PROMISE) -> Any:
    """A pytest decorator that makes a test of each check of each plugin, of whatever kind.

    Put it above `def test_conforms(plugin, check): check(plugin)`. `tolerance` is for solvers.
    """
    import pytest

    cases = []
    for plugin in plugins:
        named = plugin.get("name") if isinstance(plugin, Mapping) else plugin
        cls = named if isinstance(named, type) else type(named)
        for check in _checks(kind_of(cls), tolerance):
            cases.append(pytest.param(plugin, check, id=f"{cls.__name__}-{check.name}"))
    return pytest.mark.parametrize(("plugin", "check"), cases)


@attrs.frozen
class _Check:
    kind: str
    function: Callable[[Any], None]
    tolerance: float

    @property
    def name(self) -> str:
        return self.function.__name__

    def __call__(self, written: Any) -> None:
        plugin, options = registry.choose(self.kind, written)
        stated = {"tolerance": self.tolerance} if self.kind == "solver" else {}
        self.function(_KINDS[self.kind].probe(plugin, options, **stated))


_KINDS = {"bound": bounds, "distribution": distributions, "solver": solvers, "selector": selectors}


def _checks(kind: str, tolerance: float) -> list[_Check]:
    return [_Check(kind, function, tolerance) for function in _KINDS[kind].CHECKS]


def _apply(kind: str, plugin: Any, tolerance: float = solvers.PROMISE) -> None:
    for check in _checks(kind, tolerance):
        check(plugin)
