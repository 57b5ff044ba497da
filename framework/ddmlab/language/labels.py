"""When two cells mean the same, and what a cell is worth as a number."""

import math
import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np

from ddmlab.errors import UserError

Label = int | float | str

BASE = "base"  # the scenario that is the study as written
Matcher = Callable[[Any], Label | None]

# What experiment software writes for "nothing". As the level of a condition, each is a label.
PLACEHOLDERS = frozenset({"none", "null", "undefined", "[]", "-", "--", "–", ".", "?"})

_MISSING = frozenset(
    {"", "na", "n/a", "<na>", "nan", "#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!"}
)
_TRUTHS = {"true": 1, "false": 0}
_NUMBER = re.compile(r"[+-]?(\d{1,30}\.?\d*|\.\d+)(e[+-]?\d{1,2})?", re.ASCII)
_PADDED = re.compile(r"0\d+(\.\d*)?", re.ASCII)
_WHOLE = re.compile(r"[-+−]?\d+(\.0*)?|true|false")
# A spreadsheet runs text that begins so, unless an apostrophe is put in front.
FORMULA = re.compile(r"'*[-=+@\t\r]")


def unescaped(cell: Any) -> Any:
    """A cell without the apostrophe that kept a spreadsheet from taking it for a formula."""
    return cell.removeprefix("'") if isinstance(cell, str) and FORMULA.match(cell) else cell


def tidy(text: str) -> str:
    """Text without padding, and with one spelling of each accent."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", " ").split())


def fold(text: str) -> str:
    """The form under which names match, whatever their case or padding."""
    return tidy(unicodedata.normalize("NFKC", text).casefold())


def label_key(label: Any) -> Label | None:
    """The form under which labels match, whatever their case or padding. 1, 1.0 and TRUE are 1.

    A missing value gives None, and `010` is a label of its own.
    """
    if isinstance(label, str) and _PADDED.fullmatch(text := fold(label)):
        return text
    return value_key(label)


def value_key(label: Any) -> Label | None:
    """As `label_key`, but for what a label is worth: `010` is 10."""
    if label is None:
        return None
    if isinstance(label, int | np.integer | np.bool_):
        return int(label)
    if isinstance(label, float | np.floating):
        if math.isnan(label):
            return None
        number = float(label if label.is_integer() else f"{label:.14g}")  # so 0.07 * 100 is 7
        return int(number) if number.is_integer() else number
    text = fold(str(label))
    if _NUMBER.fullmatch(digits := text.replace("−", "-")):
        return int(digits) if digits.isdigit() else value_key(float(digits))
    return None if text in _MISSING else _TRUTHS.get(text, text.rstrip(".") or text)


def number_key(cell: Any) -> Label | None:
    """As `value_key`, where a number is needed. PsychoPy writes a time as a list, `[0.512]`."""
    key = value_key(cell)
    is_list = isinstance(key, str) and key.startswith("[") and key.endswith("]")
    return value_key(str(key)[1:-1]) if is_list else key


def name_key(label: Any) -> str | None:
    """The form under which subjects match. `1.1` and `1.10` are two, but `1` and `1.0` are one."""
    key = label_key(label)
    if isinstance(key, int | float) and isinstance(label, str):
        return str(key) if _WHOLE.fullmatch(fold(label)) else fold(label)
    return None if key is None else str(key)


def as_name(label: Any) -> str:
    """A subject's label as results show it."""
    return tidy(str(label)) if isinstance(label_key(label), str) else str(name_key(label))


def same_label(a: Any, b: Any) -> bool:
    return value_key(a) == value_key(b)


def as_level(label: Any) -> Label | None:
    """A label as results show it: a number if it is one, else its own text. `010` stays text."""
    key = label_key(label)
    return tidy(str(label)) if isinstance(key, str) else key


def natural_order(label: Any) -> tuple:
    """A sort key: numbers by size, then text, with `s2` before `s10`."""
    key = value_key(label)
    if not isinstance(key, str):
        return (0, key, str(label))
    parts = re.split(r"([0-9]{1,30})", key)
    return (1, [int(part) if i % 2 else part for i, part in enumerate(parts)], key)


def is_numeric(cells: np.ndarray) -> bool:
    return cells.dtype.kind in "fiub"


def keys_of(cells: np.ndarray, key: Matcher) -> np.ndarray:
    return _each_distinct(key, cells, object)


def as_numbers(cells: Any, name: str) -> np.ndarray:
    """Cells as floats, NaN where missing. `name` says whose they are if one is not a number."""
    cells = np.asarray(cells)
    if is_numeric(cells):
        return cells.astype(float, copy=False)

    def as_number(cell: Any) -> float:
        key = number_key(cell)
        if key is None or key in PLACEHOLDERS:
            return math.nan
        if isinstance(key, str):
            raise not_a_number(name, cell)
        return key

    return _each_distinct(as_number, cells, float)


def not_a_number(name: str, cell: Any, source: str = "") -> UserError:
    return UserError(
        f"{name} holds `{tidy(str(cell))[:60]}` where a number is needed. Correct it, or give such "
        "text a number, as in `where(x == 'none', 0, x)`.",
        source=source,
    )


def _each_distinct(convert: Callable[[Any], Any], cells: np.ndarray, dtype: type) -> np.ndarray:
    flat = cells.ravel().tolist()
    converted = {cell: convert(cell) for cell in dict.fromkeys(flat)}
    return np.array([converted[cell] for cell in flat], dtype).reshape(cells.shape)
