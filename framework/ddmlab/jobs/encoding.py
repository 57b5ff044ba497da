"""Results as bytes that are safe to read from someone else's results folder.

A result is made of None, booleans, numbers, text, bytes, tuples, lists, sets, dicts, NumPy arrays
and scalars, and ddmlab's attrs classes. The bytes are a pickle that can call only the builders
below, none of which runs a constructor.
"""

import importlib
import io
import pickle
from typing import Any

import attrs
import numpy as np

from ddmlab.jobs.sources import OWN_PACKAGES


def encode(result: Any) -> bytes:
    buffer = io.BytesIO()
    _Encoder(buffer, protocol=5).dump(result)
    return buffer.getvalue()


def decode(encoded: bytes) -> Any:
    return _Decoder(io.BytesIO(encoded)).load()


def _array(dtype: str, shape: tuple[int, ...], content: bytes) -> np.ndarray:
    return np.ndarray(shape, _numeric_or_text(dtype), bytearray(content))


def _numeric_or_text(name: str) -> np.dtype:
    if (dtype := np.dtype(name)).hasobject:
        raise pickle.UnpicklingError("Bytes cannot stand for Python objects")
    return dtype


def _scalar(array: np.ndarray) -> Any:
    return array[()]


def _object_array(shape: tuple[int, ...], items: list[Any]) -> np.ndarray:
    return np.fromiter(items, dtype=object).reshape(shape)


def _instance(module: str, name: str, values: list[Any]) -> Any:
    if not _is_own(module):
        raise pickle.UnpicklingError(f"{module} is not part of ddmlab")
    cls = vars(importlib.import_module(module))[name]
    instance = object.__new__(cls)
    for field, value in zip(attrs.fields(cls), values, strict=True):
        object.__setattr__(instance, field.name, value)
    return instance


def _is_own(module: str) -> bool:
    return module.partition(".")[0] in OWN_PACKAGES and "__" not in module


_BUILDERS = {each.__name__: each for each in (_array, _scalar, _object_array, _instance)}


class _Encoder(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        cls = type(value)
        if cls is np.ndarray and value.dtype == object:
            return _object_array, (value.shape, list(value.flat))
        if cls is np.ndarray and value.dtype.kind in "biufcmMSU":
            return _array, (value.dtype.str, value.shape, value.tobytes())
        if isinstance(value, np.generic):
            return _scalar, (np.asarray(value),)
        if attrs.has(cls) and _is_own(cls.__module__):
            values = [getattr(value, field.name) for field in attrs.fields(cls)]
            return _instance, (cls.__module__, cls.__qualname__, values)
        if any(value is builder for builder in _BUILDERS.values()):
            return NotImplemented
        raise TypeError(
            f"A job's result cannot hold a {cls.__name__}. "
            "Use plain values, arrays and ddmlab's attrs classes."
        )


class _Decoder(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module != __name__ or name not in _BUILDERS:
            raise pickle.UnpicklingError(f"A result cannot call {module}.{name}")
        return _BUILDERS[name]
