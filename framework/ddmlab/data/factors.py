"""A column as levels and codes, and the combinations of several columns' levels."""

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from ddmlab.data.sample import level_array
from ddmlab.language.labels import Matcher, as_name, label_key, name_key, natural_order, value_key

_DECIMAL_COMMA = re.compile(r"\s*[-+−]?\d*,\d+([eE][-+]?\d+)?\s*")
_THOUSANDS = re.compile(r"\s*[-+−]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*")


@attrs.frozen(eq=False)
class Factor:
    """A column as its distinct `levels`, in order, and each row's index into them (-1 if blank)."""

    codes: np.ndarray
    levels: np.ndarray

    @classmethod
    def of(cls, cells: Any, key_of: Matcher = label_key) -> "Factor":
        """Cells that mean the same become one level, spelt as most of them are."""
        codes, distinct = _distinct(cells)
        labels = _without_commas(distinct.tolist())
        keys = [key_of(label) for label in labels]
        spelling = dict(zip(keys, labels, strict=True))
        if len(spelling) < len(keys):
            counts = np.bincount(codes + 1, minlength=len(keys) + 1)[1:]
            spelling = {keys[i]: labels[i] for i in np.argsort(-counts, kind="stable")[::-1]}
        in_order = sorted(spelling.keys() - {None}, key=natural_order)
        place = {key: i for i, key in enumerate(in_order)}
        recoded = np.array([*(place.get(key, -1) for key in keys), -1])
        levels = [spelling[key] for key in place]
        if not np.array_equal(recoded[:-1], np.arange(len(keys))):
            codes = recoded[codes]
        if key_of is name_key:
            return cls(codes, np.array(list(map(as_name, levels)), object))
        return cls(codes, level_array(levels))

    @property
    def twins(self) -> list[Any]:
        """The first two levels that are one number spelt in two ways, as `010` and `10` are."""
        first: dict[Any, Any] = {}
        for level in self.levels if self.levels.dtype == object else ():
            if (other := first.setdefault(value_key(level), level)) is not level:
                return [other, level]
        return []

    def with_blank_level(self) -> "Factor":
        """This factor with blank as its first level, so that every row has one."""
        return Factor(self.codes + 1, np.array([None, *self.levels], object))

    @property
    def cells(self) -> np.ndarray:
        if (self.codes >= 0).all():
            return self.levels[self.codes]
        return np.append(self.levels, np.nan)[self.codes]


def combine(factors: Sequence[Factor], rows: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """Number the marked rows' combinations, in order, and give each factor's level in each."""
    codes = np.zeros(np.count_nonzero(rows), np.intp)
    levels: list[np.ndarray] = []
    for factor in factors:
        size, own = len(factor.levels), select(factor.codes, rows)
        found, codes = renumber(codes * size + own if levels else own)
        levels = [*(each[found // size] for each in levels), factor.levels[found % size]]
    return codes, levels


def select(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The marked rows, with no copy if that is all of them."""
    return values if rows.all() else values[rows]


def renumber(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`numpy.unique` with its inverse, and without a sort where the codes are small."""
    size = codes.max(initial=0) + 1
    if size > 4 * len(codes):
        return np.unique(codes, return_inverse=True)
    present = np.zeros(size, bool)
    present[codes] = True
    found = present.nonzero()[0]
    return found, codes if len(found) == size else (present.cumsum() - 1)[codes]


def _distinct(cells: Any) -> tuple[np.ndarray, Any]:
    """`pandas.factorize`, without hashing what is numbered already."""
    import pandas as pd

    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.array.codes.astype(np.intp), cells.array.categories
    if cells.dtype == np.int64 and cells.min() >= 0:
        distinct, codes = renumber(np.asarray(cells))
        return codes, distinct
    return pd.factorize(cells)


def _without_commas(labels: list[Any]) -> list[Any]:
    """Read `0,5` as a decimal, and `1,234` as thousands where the column's other numbers say so."""
    marked = {x for x in labels if isinstance(x, str) and "," in x}
    if not marked:
        return labels
    plain = {x: value_key(x) for x in labels if x not in marked}
    large = any(isinstance(key, int | float) and key >= 100 for key in plain.values())
    if all(map(_THOUSANDS.fullmatch, marked)) and (large or any("." in x for x in marked)):
        return [x.replace(",", "") if x in marked else x for x in labels]
    if all(map(_DECIMAL_COMMA.fullmatch, marked)):
        return [x.replace(",", ".") if x in marked else x for x in labels]
    return labels


def numbered(keys: Iterable[Hashable]) -> tuple[np.ndarray, np.ndarray]:
    """The place of the first of each distinct key, and each key's number among those."""
    numbers: dict[Hashable, int] = {}
    codes = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    return np.unique(codes, return_index=True)[1], codes
