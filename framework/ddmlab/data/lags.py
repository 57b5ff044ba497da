"""Columns that hold each subject's previous row."""

import numpy as np

from ddmlab.data.settings import DataSettings
from ddmlab.data.subjects import open_ledger
from ddmlab.data.table import RawTable
from ddmlab.errors import UserError
from ddmlab.language.expressions.lags import lagged_terms


def with_lags(table: RawTable, settings: DataSettings, text: str) -> RawTable:
    """The table with a column for each `lag(...)` of an expression, named as it is written."""
    for term, inner in lagged_terms(text).items():
        if term not in table.origins:
            try:
                cells = table.evaluate(table.parse(inner))
            except UserError as error:
                error.message += f" (This arises in `{term}`, which takes only columns.)"
                raise
            previous = _previous_rows(table, settings)
            # It has no origins, since what an earlier trial did gives nothing away.
            table = table.with_cells(term, np.append(cells, _blank_like(cells))[previous])
    return table


def _previous_rows(table: RawTable, settings: DataSettings) -> np.ndarray:
    """The last earlier row of the same subject and file, or -1."""
    subject, rows = open_ledger(table, settings)[0].subject, np.flatnonzero(~table.filler)
    rows = rows[subject[rows].argsort(kind="stable")]
    before, after = rows[:-1], rows[1:]
    follows = (subject[before] == subject[after]) & (table.file[before] == table.file[after])
    previous = np.full(len(table), -1)
    previous[after[follows]] = before[follows]
    return previous


def _blank_like(cells: np.ndarray) -> np.ndarray:
    return np.array([np.nan], object if cells.dtype.kind in "OU" else float)
