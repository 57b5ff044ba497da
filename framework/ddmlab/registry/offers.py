"""Asking a module, through its hooks, which plugins it offers."""

from collections.abc import Mapping
from types import ModuleType

import pluggy

from ddmlab.errors import UserError, suggestion
from ddmlab.interfaces import hooks
from ddmlab.interfaces.bound import Bound
from ddmlab.interfaces.distribution import VariabilityDistribution
from ddmlab.interfaces.selector import Selector
from ddmlab.interfaces.solver import Solver
from ddmlab.registry.plugin import Plugin, raised

INTERFACES: dict[str, type] = {
    "bound": Bound,
    "distribution": VariabilityDistribution,
    "solver": Solver,
    "selector": Selector,
}
_HOOKS = {f"ddmlab_{kind}s": kind for kind in INTERFACES}


def kind_of(cls: object) -> str:
    for kind, interface in INTERFACES.items():
        if isinstance(cls, type) and issubclass(cls, interface):
            return kind
    names = ", ".join(f"ddmlab.{interface.__name__}" for interface in INTERFACES.values())
    raise UserError(f"{cls!r} is not a plugin's class. Give a subclass of one of {names}.")


def offers(module: ModuleType, origin: str) -> list[Plugin]:
    """Each module has a manager of its own, so that its faults cannot touch another's plugins."""
    manager = _manager(module, origin)
    plugins = []
    for hook, kind in _HOOKS.items():
        caller = getattr(manager.hook, hook)
        if not caller.get_hookimpls():
            if hasattr(module, hook):
                raise UserError(f"In the plugin {origin}, put @ddmlab.hookimpl above `{hook}`.")
            continue
        try:
            classes = next(iter(caller()), None)
        except Exception as error:
            cause = raised(error, module.__name__)
            raise UserError(f"The plugin {origin} {cause}. Mend it.") from error
        if not isinstance(classes, Mapping) or not all(
            isinstance(name, str) and isinstance(cls, type) and issubclass(cls, INTERFACES[kind])
            for name, cls in classes.items()
        ):
            raise UserError(
                f"In the plugin {origin}, `{hook}` must return a dict of names to subclasses of "
                f'ddmlab.{INTERFACES[kind].__name__}, such as {{"mine": Mine}}.'
            )
        plugins += [Plugin(kind, name, cls, origin) for name, cls in classes.items()]
    if not plugins:
        raise UserError(
            f"The plugin {origin} offers nothing. Put @ddmlab.hookimpl above a function with one "
            f"of the names {', '.join(_HOOKS)}."
        )
    return plugins


def _manager(module: ModuleType, origin: str) -> pluggy.PluginManager:
    manager = pluggy.PluginManager("ddmlab")
    manager.add_hookspecs(hooks)
    try:
        manager.register(module, origin)
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        for stray in sorted(vars(manager.hook).keys() - _HOOKS):
            raise UserError(
                f"In the plugin {origin}, `{stray}` is not a hook. {suggestion(stray, _HOOKS)}"
            ) from error
        raise UserError(f"In the plugin {origin}, a hook has arguments. Remove them.") from error
    return manager
