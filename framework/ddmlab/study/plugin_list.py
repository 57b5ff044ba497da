"""The installed plugins, as `ddmlab plugins` lists them."""

from collections.abc import Iterator

import attrs

from ddmlab import registry
from ddmlab.interfaces.bound import declared_parameters
from ddmlab.registry.offers import INTERFACES


def plugin_lines() -> Iterator[str]:
    plugins = registry.available()
    names = max((len(plugin.name) for plugin in plugins), default=0)
    origins = max((len(plugin.origin) for plugin in plugins), default=0)
    for kind in INTERFACES:
        yield f"{kind.capitalize()}s"
        for plugin in registry.available(kind):
            fields = ", ".join(_fields(plugin.cls))
            yield f"  {plugin.name:{names}}  {plugin.origin:{origins}}  {fields}".rstrip()
    if broken := registry.installed().broken:
        yield "Not loaded"
        yield from (f"  {message}" for message in broken)


def _fields(cls: type) -> Iterator[str]:
    """Each parameter with its default range, and each option with its default."""
    ranges = declared_parameters(cls)
    for field in attrs.fields(cls) if attrs.has(cls) else ():
        if field.name in ranges:
            yield f"{field.name} ({ranges[field.name].low:g} to {ranges[field.name].high:g})"
        elif field.init:
            is_plain = isinstance(field.default, str | int | float | tuple)
            yield f"{field.alias} = {field.default}" if is_plain else field.alias
