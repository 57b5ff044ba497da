"""Picking rows and columns out of result tables."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from ddmlab.errors import UserError, check_choice
from ddmlab.language.labels import same_label
from ddmlab.report.words import level
from ddmlab.results.columns import OWN_COLUMN

_QUANTILE = re.compile(r"q\d+(\.\d+)?")


def distinct(table: pd.DataFrame, column: str) -> list[Any]:
    """A column's values, in the order in which they first appear."""
    return table[column].unique().tolist() if column in table else []


def select(table: pd.DataFrame, **wanted: Any) -> pd.DataFrame:
    """The rows with these values. None takes every row, and a list takes any of its values."""
    for column, values in wanted.items():
        if values is None:
            continue
        if column not in table:
            raise UserError(f"There is no `{column}` to choose by in this result.")
        known, chosen = distinct(table, column), []
        for value in values if isinstance(values, list | tuple) else [values]:
            matches = [value] if value in known else [k for k in known if same_label(k, value)]
            if not matches:
                check_choice("parameter" if column == "label" else column, value, known)
            chosen += matches
        table = table[table[column].isin(chosen)]
    return table


def first(table: pd.DataFrame, **wanted: Any) -> pd.DataFrame:
    """As `select`, but None takes the column's first value."""
    for column, value in wanted.items():
        table = select(table, **{column: table[column].iloc[0] if value is None else value})
    return table


def condition_columns(table: pd.DataFrame) -> list[str]:
    """The columns that name a condition. One that only another scenario uses is blank."""
    columns = list(table.columns)
    start = columns.index("generating") if "generating" in columns else 0  # past the grid's keys
    own = [name for name in columns[start:] if not OWN_COLUMN.fullmatch(name)]
    return [name for name in own if table[name].notna().any() and table[name].iloc[0] != ""]


def scenario_column(table: pd.DataFrame) -> list[str]:
    """A table has one only if the study has scenarios."""
    return ["scenario"] if "scenario" in table else []


def quantile_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table if _QUANTILE.fullmatch(name) and table[name].notna().any()]


def condition_label(condition: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {level(value)}" for name, value in condition.items())


def split(table: pd.DataFrame, columns: list[str]) -> Iterator[tuple[tuple, pd.DataFrame]]:
    yield from table.groupby(columns, sort=False) if columns else [((), table)]
