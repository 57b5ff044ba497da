"""Hashes of values by their content, the same in every process: keys for results, and seeds."""

import functools
import hashlib
import os
import sys
import types
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from ddmlab.jobs.sources import comes_with_installation, installation_digest, source_digest

_ATOMS = frozenset({type(None), type(...), bool, int, float, complex, str, bytes})
_CODE = (type, types.FunctionType, types.ModuleType)
_CALLS_REMEMBERED = 64


def fingerprint(*values: Any) -> str:
    """A hash that changes with the values, with any plugin code in them and with ddmlab's code.

    Fields that attrs leaves out of comparisons (`eq=False`) are left out here too.
    """
    return Fingerprinter()(*values)


def seeded(*key: Any) -> np.random.Generator:
    """The random stream that belongs to `key`: a study's seed, then what is being drawn."""
    return np.random.default_rng(int.from_bytes(_Hasher().digest(key)))


class _Hasher:
    """Hashes data by its content, and code by its name alone."""

    def __init__(self) -> None:
        # By id. Each entry holds its value, so that the id cannot pass to another.
        self._recent: dict[int, tuple[bytes, Any]] = {}
        self._older: dict[int, tuple[bytes, Any]] = {}
        self._code: dict[int, tuple[bytes, Any]] = {}
        self._depths: dict[int, int] = {}  # of the values now being hashed
        self._cycle_depth = sys.maxsize  # of the outermost of them that is found inside itself

    def digest(self, value: Any) -> bytes:
        if type(value) in _ATOMS:
            return repr(value).encode() + b"\0"
        if isinstance(value, np.generic) and type(value.item()) in _ATOMS:
            return self.digest(value.item())
        identity = id(value)
        memo = self._code if isinstance(value, _CODE) else self._recent
        if known := memo.get(identity) or self._older.get(identity):
            memo[identity] = known
            return known[0]
        if identity in self._depths:
            self._cycle_depth = min(self._cycle_depth, self._depths[identity])
            return b"^%d\0" % (len(self._depths) - self._depths[identity])

        depth = self._depths[identity] = len(self._depths)
        digest = b"#" + hashlib.sha256(b"".join(map(self.digest, self._parts(value)))).digest()
        del self._depths[identity]
        if self._cycle_depth >= depth:  # or else the digest lacks part of a value around it
            self._cycle_depth = sys.maxsize
            memo[identity] = (digest, value)
        return digest

    def _parts(self, value: Any) -> tuple[Any, ...]:
        cls = type(value)
        if cls in (tuple, list):
            return cls.__name__, *value
        if cls in (dict, types.MappingProxyType):
            return "dict", *value, *value.values()
        if cls in (set, frozenset):
            return "set", *sorted(map(self.digest, value))
        if cls is np.ndarray:
            if value.dtype.hasobject:
                return "array", value.shape, value.tolist()
            content = hashlib.sha256(value.tobytes()).digest()
            return "array", repr(value.dtype), *value.shape, content
        if isinstance(value, _CODE):
            return self._code_parts(value)
        if attrs.has(cls):
            fields = [getattr(value, field.name) for field in attrs.fields(cls) if field.eq]
            is_plain_subclass = "__attrs_attrs__" not in vars(cls)
            return cls, *fields, getattr(value, "__dict__", None) if is_plain_subclass else None
        return self._other_parts(value)

    def _code_parts(self, code: Any) -> tuple[Any, ...]:
        return "code", getattr(code, "__qualname__", code.__name__)

    def _other_parts(self, value: Any) -> tuple[Any, ...]:
        """What the value says that it is made of, when asked for a copy."""
        recipe = value.__reduce_ex__(4)
        if isinstance(recipe, str):
            return getattr(value, "__module__", None), recipe
        return tuple(list(part) if isinstance(part, Iterator) else part for part in recipe)


class Fingerprinter(_Hasher):
    """`fingerprint` for a run of jobs, which hashes the arguments that they share only once."""

    def __init__(self) -> None:
        super().__init__()
        self._calls = 0
        self._source_digest = functools.cache(source_digest)

    def __call__(self, *values: Any) -> str:
        self._calls += 1
        if self._calls % _CALLS_REMEMBERED == 0:
            self._older, self._recent = self._recent, {}
        return hashlib.sha256(installation_digest() + self.digest(values)).hexdigest()[:32]

    def _code_parts(self, code: Any) -> tuple[Any, ...]:
        if isinstance(code, types.ModuleType):
            known = comes_with_installation(code.__name__)
            return "module", code.__name__ if known else self._source_digest(code.__name__)
        is_class = isinstance(code, type)
        # A decorator's wrapper takes the `__module__` of what it wraps, but keeps its own globals.
        module = (code.__module__ if is_class else code.__globals__.get("__name__")) or "__main__"
        if not comes_with_installation(module):
            content = _class_parts(code) if is_class else (*_body(code), _globals_used(code))
            return "plugin", code.__qualname__, self._source_digest(module), *content
        if not is_class and "<" in code.__code__.co_qualname:  # a lambda or a closure
            return module, code.__qualname__, *_body(code)
        return module, code.__qualname__

    def _other_parts(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, types.CodeType):  # without its file or lines, which a notebook changes
            names = value.co_names, value.co_varnames, value.co_freevars
            return value.co_code, value.co_consts, value.co_exceptiontable, *names
        if isinstance(value, types.MethodType):
            return value.__func__, value.__self__
        if isinstance(value, property):
            return "property", value.fget
        if isinstance(value, functools.cached_property):
            return "property", value.func
        if hasattr(value, "__wrapped__"):  # static, class, cached and compiled functions
            return type(value), value.__wrapped__
        try:
            return super()._other_parts(value)
        except Exception:  # an open file, say: what it holds is unknown, so nothing can match it
            return (os.urandom(16),)


def _class_parts(cls: type) -> tuple[Any, ...]:
    fields = attrs.fields(cls) if attrs.has(cls) else ()
    declared = [(each.name, each.default, each.converter, each.metadata) for each in fields]
    members = {name: each for name, each in sorted(vars(cls).items()) if _is_written(name, each)}
    return cls.__bases__, declared, members


def _is_written(name: str, member: Any) -> bool:
    """Whether a class's author wrote this member, and not Python or attrs."""
    if name.startswith("__annotate"):  # Python 3.14's, which holds the class's whole namespace
        return False
    if isinstance(member, types.FunctionType):
        return not member.__code__.co_filename.startswith("<attrs generated")
    return not (name.startswith(("__", "_abc_")) or isinstance(member, types.MemberDescriptorType))


def _body(function: types.FunctionType) -> tuple[Any, ...]:
    closure = [
        each.cell_contents for each in function.__closure__ or () if each != types.CellType()
    ]
    return function.__code__, function.__defaults__, function.__kwdefaults__, closure


def _globals_used(function: types.FunctionType) -> dict[str, Any]:
    def names(code: types.CodeType) -> Iterator[str]:
        yield from code.co_names
        for constant in code.co_consts:
            if isinstance(constant, types.CodeType):
                yield from names(constant)

    scope = function.__globals__
    return {name: scope[name] for name in names(function.__code__) if name in scope}
