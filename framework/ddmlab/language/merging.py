"""Laying changes over settings, as `extends` and `scenarios` do, and finding such changes."""

from collections.abc import Mapping, Sequence
from typing import Any

from ddmlab.errors import Key

Content = Mapping[Any, Any]

_PLUGIN_KEYS = ("bound", "solver", "drift", "start", "nondecision")


def merged(
    base: Content, changes: Content, *, null_removes: bool = False, whole: bool = False
) -> dict[Any, Any]:
    """Merged key by key, but a parameter and a plugin that is named anew are replaced `whole`."""
    result = dict(base)
    for key, new in changes.items():
        if _merges_by_key(key, base.get(key), new) and not whole:
            new = merged(base[key], new, null_removes=null_removes, whole=key == "parameters")
        result[key] = new
        if new is None and null_removes and (whole or key in base):
            del result[key]
    return result


def changes_between(base: Content, changed: Content, whole: bool = False) -> dict[Any, Any]:
    """What `merged` needs to make `changed` from `base`, where null removes a key."""
    changes = dict.fromkeys(key for key in base if key not in changed)
    for key, new in changed.items():
        if key in base and repr(base[key]) == repr(new):
            continue
        if _merges_by_key(key, base.get(key), new) and not whole:
            new = changes_between(base[key], new, whole=key == "parameters")
        changes[key] = new
    return changes


def _merges_by_key(key: Any, old: Any, new: Any) -> bool:
    both_have_keys = isinstance(old, Mapping) and isinstance(new, Mapping)
    if both_have_keys and key in _PLUGIN_KEYS:
        return not ("name" in new or isinstance(new.get("fraction"), str))
    return both_have_keys


def depth_written(content: Any, keys: Sequence[Key]) -> int:
    """How many of `keys` lead on through `content`."""
    for depth, key in enumerate(keys):
        entries = dict(enumerate(content)) if isinstance(content, list) else content
        if not isinstance(entries, Mapping):
            return depth
        by_text = {str(each): value for each, value in entries.items()}
        if str(key) not in by_text:
            return depth
        content = by_text[str(key)]
    return len(keys)
