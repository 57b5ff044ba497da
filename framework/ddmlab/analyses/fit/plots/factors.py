"""The part that each column of the conditions can play in a plot."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from ddmlab.analyses.fit.view import FitView
from ddmlab.report.rows import condition_columns

_MOST_LEVELS = 40


def is_scale(column: pd.Series) -> bool:
    """Whether its levels are numbers that a line may join, as coherences are."""
    return pd.api.types.is_numeric_dtype(column) and column.nunique() > 2


def needs_bins(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and column.nunique() > _MOST_LEVELS


def varying(table: pd.DataFrame) -> list[str]:
    return [name for name in condition_columns(table) if table[name].nunique() > 1]


def main_factor(view: FitView, table: pd.DataFrame, taken: Collection[str] = ()) -> str | None:
    """The column for the x axis: a scale if there is one, and the stimulus's side only at need."""

    def claim(name: str) -> tuple[bool, bool, int]:
        return name != view.run.get("side"), is_scale(table[name]), table[name].nunique()

    return max((name for name in varying(table) if name not in taken), key=claim, default=None)


def combinations(view: FitView, table: pd.DataFrame, columns: list[str]) -> list[dict[str, Any]]:
    """Those that the table has, in the order that a reader expects."""
    rows = table[columns].drop_duplicates().to_dict("records") if columns else [{}]
    return sorted(rows, key=lambda row: [view.order(each) for each in row.values()])
