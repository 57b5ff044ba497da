"""One way to read any result: a fit, a comparison, a sweep, or a study's folder."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from ddmlab.errors import UserError, suggestion
from ddmlab.labels import same_label

BASE = "base"

_QUANTILE = re.compile(r"q\d+(\.\d+)?")
_NOT_CONDITIONS = frozenset({"model", "subject", "group"})


class View:
    """The tables of one scenario. A table that the result lacks is empty."""

    def __init__(self, result: Any, scenario: str = BASE) -> None:
        self.result, self.scenario = result, scenario
        self.study: Mapping[str, Any] = getattr(result, "study", {})
        self.run: Mapping[str, Any] = getattr(result, "run", {})
        self._tables: dict[str, pd.DataFrame] = {}

    @classmethod
    def of(cls, result: Any, scenario: str = BASE) -> "View":
        return result if isinstance(result, cls) else cls(result, scenario)

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            table = self.in_all_scenarios(name)
            if "scenario" in table:
                table = select(table, scenario=self.scenario).drop(columns="scenario")
            self._tables[name] = table
        return self._tables[name]

    def in_all_scenarios(self, name: str) -> pd.DataFrame:
        table = getattr(self.result, name, None)
        return table if isinstance(table, pd.DataFrame) else pd.DataFrame()

    def has(self, name: str) -> bool:
        return not self[name].empty

    def need(self, name: str, source: str) -> pd.DataFrame:
        """A table that a plot cannot do without. `source` says where one comes from."""
        if not self.has(name):
            raise UserError(f"This result has no `{name}` table. It comes from {source}.")
        return self[name]

    def setting(self, section: str, key: str, default: Any = None) -> Any:
        value = (self.study.get(section) or {}).get(key)
        return default if value is None else value

    @cached_property
    def fitted(self) -> bool:
        """Whether data were fitted. This does not read a sweep's long tables."""
        return self.has("observed")

    @property
    def simulated(self) -> bool:
        return bool(self.run.get("simulated"))

    @cached_property
    def averaged(self) -> bool:
        if fitted := getattr(self.result, "fitted", None):
            return fitted[0].settings.level == "average"
        return self.setting("fit", "level") == "average"

    @property
    def unit(self) -> str:
        """What one fit is a fit to."""
        return "group average" if self.averaged else "subject"

    @cached_property
    def subjects(self) -> list[str]:
        return distinct(self["observed"], "subject")

    @cached_property
    def grid_keys(self) -> list[str]:
        columns = list(self["bias"].columns)
        return columns[1 : columns.index("generating")] if columns else []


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
                raise UserError(f"There is no {column} `{value}`. {suggestion(value, known)}")
            chosen += matches
        table = table[table[column].isin(chosen)]
    return table


def condition_columns(table: pd.DataFrame) -> list[str]:
    """The columns that name a condition. They stand just before `response`."""
    columns = list(table.columns)
    start = columns.index("generating") + 1 if {"point", "generating"} <= set(columns) else 0
    before = columns[start : columns.index("response")]
    return [name for name in before if name not in _NOT_CONDITIONS and table[name].notna().any()]


def quantile_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table if _QUANTILE.fullmatch(name) and table[name].notna().any()]
