"""Settings, from a study file or from Python keywords, read strictly into frozen attrs classes."""

import functools
import math
import os
import re
import reprlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePath
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import attrs

from ddmlab.errors import Key, UserError, suggestion

T = TypeVar("T")
Reader = Callable[[Any], Any]

_LISTS = (list, tuple, range)
_READ_AS: list[tuple[Any, tuple[type, ...]]] = [  # what a plain value can become, best first
    (bool, (bool, str)),
    (int, (int, float, str)),
    (float, (float, int, str)),
    (str, (str, Path)),
    (os.PathLike, (Path, str)),
    (Mapping, (dict,)),
    (_LISTS, (tuple,)),
]
_WORDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    Path: "a path",
    tuple: "a list",
    dict: "keys with values (`key: value`)",
}


def structure(cls: type[T], mapping: Any) -> T:
    """Build `cls` from plain values, or raise the first mistake with the keys that lead to it."""
    return _kept_reader(cls)(mapping)


def unstructure(value: Any) -> Any:
    """Settings as plain values that YAML can hold, with every default filled in."""
    value = _plain(value)
    if attrs.has(type(value)):
        fields = attrs.fields(type(value))
        return {each.alias: unstructure(getattr(value, each.name)) for each in fields if each.init}
    if isinstance(value, Mapping):
        return {_plain(key): unstructure(each) for key, each in value.items()}
    if isinstance(value, _LISTS):
        return [unstructure(each) for each in value]
    return value.as_posix() if isinstance(value, PurePath) else value


def _plain(value: Any) -> Any:
    """NumPy's and pandas' arrays and scalars as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


def _shape(kind: Any) -> Any:
    """The class of plain value that `kind` is written as."""
    origin = get_origin(kind) or kind
    if origin is Literal:
        return type(get_args(kind)[0])
    if origin is Mapping or attrs.has(origin):
        return dict
    return tuple if origin is Sequence else origin


def _wrong(value: Any, *kinds: Any) -> UserError:
    shapes = dict.fromkeys(_shape(kind) for kind in kinds)
    wanted = " or ".join(_WORDS.get(shape) or f"a {shape.__name__}" for shape in shapes)
    if value is None:
        return UserError(f"No value is given. Write {wanted}.")
    shown = _text(value) if isinstance(value, bool) else reprlib.repr(value)
    if isinstance(value, str) and shapes.keys() & {int, float} and re.search("[0-9]", value):
        return UserError(f"Expected {wanted}, not the text {shown}. Write it bare, as in 2 or 0.5.")
    return UserError(f"Expected {wanted}, not {shown}.")


def _under(key: Key, read: Reader, value: Any) -> Any:
    try:  # not `located`, which would cost more than most readers do
        return read(value)
    except UserError as error:
        error.at = (key, *error.at)
        raise


def _number(value: Any) -> float:
    value = _plain(value)
    if type(value) not in (int, float) or value != value:
        raise _wrong(value, float)
    try:
        return float(value)
    except OverflowError:
        raise UserError("This number is too large. Write a smaller one.") from None


def _whole_number(value: Any) -> int:
    value = _plain(value)
    if type(value) is int or (type(value) is float and math.isfinite(value) and value % 1 == 0):
        return int(value)
    raise _wrong(value, int)


def _text(value: Any) -> str:
    value = _plain(value)
    if not isinstance(value, (str, int, float, os.PathLike)) or value != value:
        raise _wrong(value, str)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _instance_reader(kind: Any) -> Reader:
    origin = get_origin(kind) or kind

    def read(value: Any) -> Any:
        if kind is Any or isinstance(value, origin) or isinstance(value := _plain(value), origin):
            return value
        raise _wrong(value, kind)

    return read


def _choice_reader(kind: Any) -> Reader:
    choices = get_args(kind)

    def read(value: Any) -> Any:
        if (value := _plain(value)) in choices:
            return value
        raise UserError(f"{reprlib.repr(value)} is not a choice. {suggestion(value, choices)}")

    return read


def _list_reader(kind: Any) -> Reader:
    members = get_args(kind) or (Any, ...)
    any_length = get_origin(kind) is Sequence or members[-1] is ...
    readers = [_reader(each) for each in members if each is not ...]

    def read(value: Any) -> tuple[Any, ...]:
        value = _plain(value)
        if value is None:
            raise _wrong(value, tuple)
        if any_length and not isinstance(value, _LISTS):
            return (readers[0](value),)
        if not (any_length or (isinstance(value, _LISTS) and len(value) == len(readers))):
            raise UserError(f"Expected a list of {len(readers)} values, not {reprlib.repr(value)}.")
        return tuple(_under(i, readers[i % len(readers)], each) for i, each in enumerate(value))

    return read


def _entries(value: Any) -> Mapping[Any, Any]:
    if value is None:  # a heading with nothing under it
        return {}
    if not isinstance(value, Mapping):
        raise _wrong(value, dict)
    return value


def _dict_reader(kind: Any) -> Reader:
    read_key, read_value = map(_reader, get_args(kind) or (Any, Any))

    def read(value: Any) -> dict[Any, Any]:
        result = {}
        for key, each in _entries(value).items():
            if (name := _under(key, read_key, key)) in result:
                raise UserError(f"`{name}` is given twice. Keep one.", (key,))
            result[name] = _under(key, read_value, each)
        return result

    return read


@functools.cache
def _class_reader(cls: Any) -> Reader:
    fields = [each for each in attrs.fields(cls) if each.init]
    required = [each.alias for each in fields if each.default is attrs.NOTHING]

    @functools.cache  # on first use, so that a class may contain itself
    def readers() -> dict[str, Reader]:
        kinds = get_type_hints(cls)
        return {f.alias: _reader(kinds.get(f.name, Any)) for f in fields}

    def read(value: Any) -> Any:
        if isinstance(value, cls):
            return value
        known, given = readers(), {}
        for key, each in _entries(value).items():
            if key not in known:
                raise UserError(f"Unknown key `{key}`. {suggestion(key, known)}", (key,))
            given[key] = _under(key, known[key], each)
        for key in required:
            if key not in given:
                raise UserError(f"The key `{key}` is missing. Add it.")
        return cls(**given)

    return read


def _holds(kind: Any, written: type) -> bool:
    origin = get_origin(kind) or kind
    return isinstance(origin, type) and issubclass(written, origin)


def _union_reader(kind: Any) -> Reader:
    """Read a value as the member that it is written as, or failing that one that it can become."""
    members = [each for each in get_args(kind) if each is not NoneType]
    optional = NoneType in get_args(kind)

    @functools.cache
    def readers_for(written: Any) -> list[Reader]:
        shapes = next((to for source, to in _READ_AS if issubclass(written, source)), ())
        fitting = [m for m in members if m is Any or (not shapes and _holds(m, written))]
        fitting = fitting or [m for shape in shapes for m in members if _shape(m) is shape]
        if not fitting and written is not NoneType:
            fitting = [m for m in members if _shape(m) is tuple]
        return [_reader(each) for each in fitting]

    def read(value: Any) -> Any:
        if value is None and optional:
            return None
        value, first_error = _plain(value), None
        for read_member in readers_for(value.__class__):
            try:
                return read_member(value)
            except UserError as error:
                first_error = first_error or error
        raise first_error or _wrong(value, *members)

    return read


_SCALAR_READERS: dict[Any, Reader] = {
    float: _number,
    int: _whole_number,
    str: _text,
    Path: lambda value: Path(_text(value)),
}


def _reader(kind: Any) -> Reader:
    """The function that reads a plain value as a `kind`."""
    if get_origin(kind) in (Union, UnionType):
        return _union_reader(kind)
    if get_origin(kind) is Literal:
        return _choice_reader(kind)
    if attrs.has(kind):
        return _class_reader(kind)
    if _shape(kind) is dict:
        return _dict_reader(kind)
    if _shape(kind) is tuple:
        return _list_reader(kind)
    return _SCALAR_READERS.get(kind) or _instance_reader(kind)


# Not for inner types: `A | B` and `B | A` would share a reader, and their order matters.
_kept_reader: Callable[[Any], Reader] = functools.cache(_reader)
