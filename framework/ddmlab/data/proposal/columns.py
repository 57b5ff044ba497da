"""A column's values, as far as they show what it holds."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar

import attrs
import numpy as np

from ddmlab.data import roles
from ddmlab.data.factors import renumber
from ddmlab.data.people import count_runs
from ddmlab.data.table import RawTable
from ddmlab.language.expressions.tokens import KEYWORDS
from ddmlab.language.labels import PLACEHOLDERS, is_numeric, number_key, value_key

T = TypeVar("T")

_MOST_SHOWN, _LONGEST_SHOWN = 4, 26


@attrs.frozen(eq=False)
class Column:
    """`codes` index the `levels`, and are -1 in a blank row."""

    name: str
    codes: np.ndarray
    levels: np.ndarray

    @classmethod
    def of(cls, table: RawTable, name: str) -> "Column":
        cells = table.cells(name)
        if cells.dtype.kind != "f":
            return cls(name, table.factor(name).codes, table.factor(name).levels)
        return cls(name, table.codes(name), np.unique(cells[~np.isnan(cells)]))

    @cached_property
    def keys(self) -> list[Any]:
        return list(map(value_key, self.levels))

    @cached_property
    def filled(self) -> np.ndarray:
        """The rows that hold neither a blank nor a word for one, such as `None`."""
        if is_numeric(self.levels):
            return self.codes >= 0
        return self.where(key not in PLACEHOLDERS for key in self.keys)

    @cached_property
    def numbers(self) -> np.ndarray:
        """NaN where a row holds no number."""
        levels = self.levels
        if not is_numeric(levels):
            keys = map(number_key, levels)
            levels = np.array([np.nan if isinstance(key, str) else key for key in keys], float)
        return np.append(levels, np.nan)[self.codes]

    @property
    def term(self) -> str:
        """The name as an expression needs it."""
        is_plain = re.fullmatch(r"[^\W\d]\w*(\.\w+)*", self.name) and self.name not in KEYWORDS
        return self.name if is_plain else f"`{self.name}`"

    def hints(self, *patterns: str) -> bool:
        return roles.suggests(self.name, *patterns)

    @cached_property
    def has_words(self) -> bool:
        return self.levels.dtype == object and any(isinstance(key, str) for key in self.keys)

    def labels_hint(self, *patterns: str) -> bool:
        return all(roles.suggests(self.label(i), *patterns) for i in range(len(self.levels)))

    def where(self, by_level: Iterable[bool]) -> np.ndarray:
        """The rows whose level is marked."""
        return np.array([*by_level, False], bool)[self.codes]

    def having(self, codes: Iterable[int]) -> np.ndarray:
        return np.isin(self.codes, list(codes))

    def commonest(self, rows: np.ndarray) -> dict[int, int]:
        """How many of the filled `rows` have each code, the commonest first."""
        counts = np.bincount(self.codes[rows & self.filled])
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return dict(zip(order.tolist(), counts[order].tolist(), strict=True))

    def count_levels(self, rows: np.ndarray) -> int:
        return len(renumber(self.codes[rows & self.filled])[0])

    def mean_run(self, rows: np.ndarray) -> float:
        """How many of the `rows` in a row have one value, on average."""
        return np.count_nonzero(rows) / count_runs(self.codes[rows])

    def label(self, code: int) -> Any:
        level = self.levels.item(code)
        return int(level) if isinstance(level, float) and level.is_integer() else level

    def test(self, codes: Iterable[int], negated: bool = False) -> str:
        """An expression that is true for these levels, or for all others."""
        labels = [_quoted(self.label(code)) for code in codes]
        if len(labels) == 1:
            return f"{self.term} {'!=' if negated else '=='} {labels[0]}"
        return f"{self.term} {'not in' if negated else 'in'} [{', '.join(labels)}]"

    def examples(self, rows: np.ndarray) -> str:
        """The first few values."""
        codes = list(dict.fromkeys(self.codes[rows & self.filled].tolist()))
        labels = map(self.label, codes[:_MOST_SHOWN])
        shown = [f"{x:.6g}" if isinstance(x, float) else str(x)[:_LONGEST_SHOWN] for x in labels]
        more = f", … ({len(codes):,} values)" if len(codes) > _MOST_SHOWN else ""
        return ", ".join(shown) + more


def crossed(*codes: np.ndarray) -> np.ndarray:
    """A code from 0 for each combination. Blank counts as a value."""
    cells = np.zeros(len(codes[0]), np.intp)
    for each in codes:
        cells = renumber(cells * (each.max() + 2) + each + 1)[1]
    return cells


def determines(known: np.ndarray, other: np.ndarray) -> bool:
    return bool(crossed(known, other).max() == crossed(known).max())


def without_copies(columns: Iterable[Column], rows: np.ndarray) -> list[Column]:
    """The first of each set of columns that split the `rows` alike, whatever their labels."""

    def split_alike(one: Column, other: Column) -> bool:
        a, b = one.codes[rows], other.codes[rows]
        return determines(a, b) and determines(b, a)

    return first_of_each_kind(columns, split_alike)


def first_of_each_kind(items: Iterable[T], are_alike: Callable[[T, T], bool]) -> list[T]:
    """`are_alike` is given an item and then an earlier one."""
    distinct: list[T] = []
    for item in items:
        if not any(are_alike(item, earlier) for earlier in distinct):
            distinct.append(item)
    return distinct


def _quoted(label: Any) -> str:
    if not isinstance(label, str):
        return str(label)
    return f'"{label}"' if "'" in label else f"'{label}'"
