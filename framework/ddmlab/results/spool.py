"""Tables that arrive in parts, held on disk until all of their columns are known."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


class Spool:
    """Scenarios may differ in their columns, and a sweep's tables may not fit in memory."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._columns: dict[str, list[str]] = {}
        self._offsets: dict[str, list[int]] = {}
        self._empty: list[str] = []

    @property
    def empty_names(self) -> list[str]:
        return [name for name in dict.fromkeys(self._empty) if name not in self._columns]

    @property
    def names(self) -> list[str]:
        return list(self._columns)

    def add(self, name: str, part: pd.DataFrame) -> None:
        if part.empty:
            self._empty.append(name)
            return
        columns, place = self._columns.setdefault(name, []), 0
        for column in part.columns:
            if column not in columns:
                columns.insert(place, column)
            place = columns.index(column) + 1
        self._offsets.setdefault(name, []).append(self._scratch.tell())
        pickle.dump(part, self._scratch)

    def parts(self, name: str) -> Iterator[pd.DataFrame]:
        """The table's parts, each with every column. Nothing may be added after this."""
        for offset in self._offsets[name]:
            self._scratch.seek(offset)
            yield pickle.load(self._scratch).reindex(columns=self._columns[name])
