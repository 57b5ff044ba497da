"""Scenarios: a study under a set of changes, and the changes that turn one study into another."""

from collections.abc import Mapping
from typing import Any

from ddmlab.errors import UserError
from ddmlab.labels import BASE
from ddmlab.settings import merged
from ddmlab.study.models import depth_written

Content = Mapping[Any, Any]
_FOR_THE_WHOLE_STUDY = ("title", "plugins", "scenarios")
_PLUGIN_KEYS = ("bound", "solver", "drift", "start", "nondecision")


def check_changes(name: str, changes: Content) -> None:
    if name == BASE:
        message = f"`{BASE}` stands for the study as written. Choose another name."
        raise UserError(message, ("scenarios", name))
    for key in _FOR_THE_WHOLE_STUDY:
        if key in changes:
            message = f"A scenario cannot change `{key}`. Move it to the top level."
            raise UserError(message, ("scenarios", name, key))


def with_changes(content: Content, changes: Content) -> dict[Any, Any]:
    """Merged key by key. `null` removes a key, and a plugin named anew loses its old options."""
    result = merged(content, changes)
    for key, new in changes.items():
        old = content.get(key)
        if new is None and key in content:
            del result[key]
        elif not (isinstance(old, Mapping) and isinstance(new, Mapping)):
            continue
        elif key == "parameters":
            result[key] = {name: each for name, each in result[key].items() if each is not None}
        else:
            result[key] = new if _names_plugin(key, new) else with_changes(old, new)
    return result


def changes_between(content: Content, changed: Content, whole: bool = False) -> dict[Any, Any]:
    """What `with_changes` needs to make `changed` from `content`."""
    changes = dict.fromkeys(key for key in content if key not in changed)
    for key, new in changed.items():
        old: Any = content.get(key)
        if key in content and repr(old) == repr(new):
            continue
        by_key = isinstance(old, Mapping) and isinstance(new, Mapping)
        if by_key and not whole and not _names_plugin(key, new):
            new = changes_between(old, new, whole=key == "parameters")
        changes[key] = new
    return changes


def trace_scenario(error: UserError, name: str, content: Content, changes: Content) -> None:
    """Place a mistake in the scenario that wrote it, or else say under which one it arises."""
    if depth_written(changes, error.at) >= depth_written(content, error.at):
        error.at = ("scenarios", name, *error.at)
    else:
        error.message += f" (This arises under the scenario `{name}`.)"


def _names_plugin(key: Any, value: Content) -> bool:
    return key in _PLUGIN_KEYS and "name" in value
