"""Result tables as CSV in which a spreadsheet keeps text as text and numbers as numbers."""

from __future__ import annotations

import codecs
import functools
import io
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from ddmlab.errors import UserError
from ddmlab.language.labels import FORMULA, unescaped
from ddmlab.results.loaded import LoadedFile

if TYPE_CHECKING:
    import pandas as pd

_LARGEST_HELD = 4_000_000  # bytes
_ROWS_AT_A_TIME = 50_000
_FLOAT = "%.10g"
_NUMBER = re.compile(r"-?((0|[1-9][0-9]*)(\.[0-9]+)?(e[-+][0-9]+)?|inf)")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_BOOLEANS = {"True": True, "False": False}


def write_csv(path: Path, parts: Iterable[pd.DataFrame]) -> None:
    """In UTF-8, with the byte-order mark that Excel needs to read anything beyond ASCII.

    A table in ASCII goes without, as some programs take the mark for part of the first heading.
    """
    is_marked = False
    with path.open("w+b") as file:
        for text in _csv_text(parts):
            if not (is_marked or text.isascii()):
                file.seek(0)
                written = file.read()
                file.seek(0)
                file.writelines([codecs.BOM_UTF8, written])
                is_marked = True
            file.write(text.encode())


def _csv_text(parts: Iterable[pd.DataFrame]) -> Iterator[str]:
    """A table, from parts with like columns. `DataFrame.to_csv` takes several times as long."""
    for index, part in enumerate(parts):
        if index == 0:
            yield ",".join(map(_cell, part.columns)) + "\n"
        for start in range(0, len(part), _ROWS_AT_A_TIME):
            rows = part.iloc[start : start + _ROWS_AT_A_TIME]
            columns = [_cells(column) for _, column in rows.items()]
            yield "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"


def _cells(column: pd.Series) -> list[str]:
    if column.dtype == object:  # factorising would take True for 1
        cell = functools.lru_cache(maxsize=None, typed=True)(_cell)
        return list(map(cell, column.where(column.notna(), "").tolist()))
    codes, distinct = column.factorize()
    cells = map(_FLOAT.__mod__ if column.dtype.kind == "f" else _cell, distinct.tolist())
    return np.array([*cells, ""], dtype=object)[codes].tolist()  # a missing value's code is -1


def _cell(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return _FLOAT % value
    text = str(value)
    if FORMULA.match(text) and (text == "-inf" or not _NUMBER.fullmatch(text)):
        text = "'" + text  # text that looks disarmed already gets one more
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def read_table(
    path: str | Path, labels: Collection[str], content: IO[bytes] | None = None
) -> pd.DataFrame:
    """A result table as it was written. Its `labels` are text, in which a blank is ""."""
    import pandas as pd

    try:
        frame = pd.read_csv(content or path, dtype=object, na_filter=False, skip_blank_lines=False)
    except (OSError, ValueError) as error:
        message = f"Could not read this table ({str(error).strip()}). Run the study again."
        raise UserError(message, source=str(path)) from None
    columns = {unescaped(name): _typed(cells, name in labels) for name, cells in frame.items()}
    return pd.DataFrame(columns)


def _typed(column: pd.Series, is_label: bool) -> pd.Series:
    distinct = [cell for cell in column.unique() if cell]
    if not is_label:
        if all(map(_NUMBER.fullmatch, distinct)):
            try:
                return column.astype(np.int64)
            except (ValueError, OverflowError):
                return column.where(column != "").astype(float)
        if _BOOLEANS.keys() >= set(distinct):
            return column.map(_BOOLEANS)
    return column.map({"": ""} | {cell: unescaped(cell) for cell in distinct}).astype(str)


class TableFile(LoadedFile):
    """A small table is held in memory, and so outlasts its file."""

    def __init__(self, path: Path, labels: Collection[str]) -> None:
        super().__init__(path)
        self._labels = labels
        self._content = path.read_bytes() if path.stat().st_size <= _LARGEST_HELD else None

    def read(self) -> pd.DataFrame:
        if self._content is not None:
            return read_table(self.path, self._labels, io.BytesIO(self._content))
        self.check_unchanged()
        return read_table(self.path, self._labels)
