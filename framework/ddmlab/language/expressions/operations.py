"""What each operator and function does to arrays. NaN is a missing value; truth is 0 or 1."""

import ast
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from ddmlab.language.labels import is_numeric, keys_of, label_key, value_key


def unless_missing(result: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(a) | np.isnan(b), np.nan, result)


def _equal(a: Any, b: Any) -> np.ndarray:
    a, b = np.asarray(a), np.asarray(b)
    if is_numeric(a) and is_numeric(b):
        a, b = a.astype(float), b.astype(float)
        return unless_missing(np.isclose(a, b, rtol=1e-15, atol=0), a, b)
    is_quoted = "U" in (a.dtype.kind, b.dtype.kind)  # '010' is that label, and 10 is that number
    a, b = (keys_of(each, label_key if is_quoted else value_key) for each in (a, b))
    missing = np.array(None)
    return np.where((a == missing) | (b == missing), np.nan, a == b)


def among(value: Any, *options: Any) -> np.ndarray:
    return _disjunction(*(_equal(value, option) for option in options))


def negation(x: np.ndarray) -> np.ndarray:
    return 1 - np.abs(np.sign(x))


def _disjunction(*terms: np.ndarray) -> np.ndarray:
    """True if any term is, even beside a missing one, as in R and SQL."""
    truths = [np.abs(np.sign(term)) for term in terms]
    return np.where(reduce(np.fmax, truths) == 1, 1.0, reduce(np.maximum, truths))


def conjunction(*terms: np.ndarray) -> np.ndarray:
    return terms[0] if len(terms) == 1 else negation(_disjunction(*map(negation, terms)))


def _where(test: np.ndarray, then: Any, otherwise: Any) -> np.ndarray:
    then, otherwise = np.asarray(then), np.asarray(otherwise)
    kind = float if is_numeric(then) and is_numeric(otherwise) else object
    chosen = np.where(test != 0, then.astype(kind), otherwise.astype(kind))
    return np.where(np.isnan(test), np.nan, chosen)


def _blank(x: Any) -> np.ndarray:
    return np.isnan(_equal(x, x)).astype(float)


def _power(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return unless_missing(np.power(a, b), a, b)  # in IEEE arithmetic, NaN ** 0 is 1


OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: _power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Not: negation,
    ast.And: conjunction,
    ast.Or: _disjunction,
}
ORDERS = {ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal}
FUNCTIONS: dict[str, tuple[Callable[..., Any], int, float, str]] = {
    "abs": (np.abs, 1, 1, "x"),
    "exp": (np.exp, 1, 1, "x"),
    "log": (np.log, 1, 1, "x"),
    "sqrt": (np.sqrt, 1, 1, "x"),
    "sign": (np.sign, 1, 1, "x"),
    "tanh": (np.tanh, 1, 1, "x"),
    "logistic": (lambda x: 1 / (1 + np.exp(-x)), 1, 1, "x"),
    "min": (lambda *terms: reduce(np.minimum, terms), 2, np.inf, "x, y"),
    "max": (lambda *terms: reduce(np.maximum, terms), 2, np.inf, "x, y"),
    "where": (_where, 3, 3, "test, if_true, if_false"),
    "blank": (_blank, 1, 1, "column"),
}
