"""A table's declaration: its name, and which of its own columns are text."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import attrs

if TYPE_CHECKING:
    import pandas as pd

TablePart: TypeAlias = "pd.DataFrame | Callable[[], pd.DataFrame]"
"""Part of a table, or a function that makes it if it is ever asked for."""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


@attrs.frozen
class Table:
    """Columns are given as one string, with spaces between their names.

    Further columns, such as the conditions, are typed by what they hold.
    """

    name: str
    labels: tuple[str, ...] = attrs.field(converter=_words)
    values: tuple[str, ...] = attrs.field(default="", converter=_words)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.labels + self.values

    def called(self, name: str) -> Table:
        return Table(name, " ".join(self.labels), " ".join(self.values))


def made(rows: TablePart) -> pd.DataFrame:
    return rows() if callable(rows) else rows
