"""Finding plugins by name, among installed packages and the files and classes that users add.

A broken package, or a name that two plugins share, is an error only once that name is asked for.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

import attrs

from ddmlab.errors import UserError, located, suggestion
from ddmlab.registry.files import import_file
from ddmlab.registry.offers import INTERFACES, kind_of, offers
from ddmlab.registry.plugin import Plugin, raised

PluginSource = str | os.PathLike | ModuleType


@attrs.frozen
class Installed:
    """The plugins of installed packages, and why any package could not be loaded."""

    plugins: list[Plugin]
    broken: list[str]


_added: dict[object, list[Plugin]] = {}  # by what registering again would replace


@cache
def installed() -> Installed:
    found = Installed([], [])
    for point in entry_points(group="ddmlab"):
        origin = point.dist.name if point.dist else point.module
        try:
            found.plugins.extend(offers(point.load(), origin))
        except UserError as error:
            found.broken.append(error.message)
        except (Exception, SystemExit) as error:
            found.broken.append(f"The package {origin} {raised(error, point.module)}.")
    return found


def available(kind: str | None = None) -> list[Plugin]:
    every = (each for group in (installed().plugins, *_added.values()) for each in group)
    return list(dict.fromkeys(each for each in every if kind in (None, each.kind)))


def choose(kind: str, choice: Any) -> tuple[Plugin, dict[str, Any]]:
    """The plugin and options meant by a name, a class, an instance or {name: ..., option: ...}."""
    if isinstance(choice, Mapping):
        if "name" not in choice:
            raise UserError(f"Say which {kind} these options are for, with `name`.")
        with located("name"):
            plugin = _find(kind, choice["name"])
        return plugin, plugin.read({key: each for key, each in choice.items() if key != "name"})
    if isinstance(choice, INTERFACES[kind]):
        plugin = _find(kind, type(choice))
        if not attrs.has(plugin.cls):
            return plugin, plugin.read(vars(choice))
        fields = (each for each in attrs.fields(plugin.cls) if each.init)
        return plugin, plugin.read({each.alias: getattr(choice, each.name) for each in fields})
    plugin = _find(kind, choice)
    return plugin, plugin.read({})


def _find(kind: str, choice: Any) -> Plugin:
    plugins = available(kind)
    if isinstance(choice, type):
        if not issubclass(choice, INTERFACES[kind]):
            raise UserError(
                f"`{choice.__name__}` is not a {kind}. Make it a subclass of "
                f"ddmlab.{INTERFACES[kind].__name__}."
            )
        known = (each for each in plugins if each.cls is choice)
        return next(known, Plugin(kind, choice.__name__, choice, choice.__module__))
    matches = [each for each in plugins if each.name == choice]
    matches = [each for each in matches if not each.gives_way] or matches
    if len(matches) > 1:
        raise _clash(*matches[:2])
    if not matches:
        hint = suggestion(choice, (each.name for each in plugins))
        raise UserError(" ".join([f"There is no {kind} `{choice}`.", hint, *installed().broken]))
    return matches[0]


def register(*sources: PluginSource, **classes: type) -> None:
    """Make plugins known by name: all that a file or module offers, or classes as `name=Class`.

    Registering a file, module or name again replaces what it gave before.
    """
    new: dict[object, list[Plugin]] = dict(map(_load, sources))
    for name, cls in classes.items():
        new[kind_of(cls), name] = [Plugin(kind_of(cls), name, cls, cls.__module__)]
    # These would hide a name for the rest of the process, with no way to take them back.
    kept = (each for key, group in _added.items() if key not in new for each in group)
    for old in (each for each in (*installed().plugins, *kept) if not each.gives_way):
        for plugin in (each for group in new.values() for each in group):
            if (old.kind, old.name) == (plugin.kind, plugin.name) and old != plugin:
                raise _clash(old, plugin)
    _added.update(new)


@contextmanager
def registered(sources: Iterable[PluginSource]) -> Iterator[None]:
    """Add plugins for the length of the block, as a study's `plugins` list does."""
    before = dict(_added)
    try:
        for index, source in enumerate(sources):
            with located(index):
                _added.update([_load(source)])
        yield
    finally:
        _added.clear()
        _added.update(before)


def _load(source: PluginSource) -> tuple[object, list[Plugin]]:
    if isinstance(source, ModuleType):
        return source.__name__, offers(source, source.__name__)
    if not isinstance(source, str | os.PathLike):
        raise UserError(
            "Give the path of a file, a module, or a class with its name, as in "
            "ddmlab.register(mine=MyBound)."
        )
    path = Path(source)
    return path.resolve(), offers(import_file(path), path.name)


def _clash(one: Plugin, other: Plugin) -> UserError:
    return UserError(
        f"Both {one.origin} and {other.origin} offer a {one.kind} named `{one.name}`. "
        "Rename or remove one of them."
    )
