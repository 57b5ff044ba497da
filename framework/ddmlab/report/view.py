"""One way to read any result: a fit, a comparison, a sweep, or a study's folder."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from ddmlab.errors import UserError, suggestion
from ddmlab.language.labels import BASE, same_label
from ddmlab.report.words import OBJECTIVES, level

PAIR = ["model_a", "model_b"]

_QUANTILE = re.compile(r"q\d+(\.\d+)?")
_NOT_A_CONDITION = re.compile(
    r"generating|replicate|model|subject|response|n|(probability|mean_rt)(_se)?|q[\d.]+"
    r"|rt(_low|_high)?|observed|predicted|cdf|pdf"
)


class View:
    """The tables of one scenario. A table that the result lacks is empty."""

    def __init__(self, result: Any, scenario: str = BASE) -> None:
        self.result, self.scenario = result, scenario
        self.study: Mapping[str, Any] = getattr(result, "study", {})
        self.run: Mapping[str, Any] = getattr(result, "run", {})
        self._tables: dict[str, pd.DataFrame] = {}
        self.scenarios = [BASE, *(self.study.get("scenarios") or ())]
        check_choice("scenario", scenario, self.scenarios)

    @classmethod
    def of(cls, result: Any, scenario: str = BASE) -> "View":
        return result if isinstance(result, cls) else cls(result, scenario)

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            table = self.in_all_scenarios(name)
            if "scenario" in table:
                table = table[table["scenario"] == self.scenario].drop(columns="scenario")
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

    def sweep_setting(self, key: str) -> Any:
        """A key of the sweep, which a study's scenario may have changed."""
        if not self.study:
            return getattr(self.result.settings, key)
        changes = (self.study.get("scenarios") or {}).get(self.scenario, {})
        return (changes.get("sweep") or {}).get(key) or self.setting("sweep", key)

    def sweep_table(self, name: str) -> str:
        """The name of a sweep's table, where a fit to data may have taken the plain one."""
        return f"sweep_{name}" if f"sweep_{name}" in self.run.get("tables", ()) else name

    @cached_property
    def fitted(self) -> bool:
        """Whether data were fitted. This does not read a sweep's long tables."""
        return self.has("observed")

    @property
    def simulated(self) -> bool:
        return bool(self.run.get("simulated"))

    @property
    def skipped(self) -> Mapping[str, str]:
        return self.run["skipped"] if self.run else getattr(self.result, "skipped", {})

    @property
    def failures(self) -> list[str]:
        return list(map(str, self.run["failures"] if self.run else self.result.failures))

    @cached_property
    def averaged(self) -> bool:
        if fitted := getattr(self.result, "fitted", None):
            return fitted[0].settings.level == "average"
        return self.setting("fit", "level") == "average"

    @property
    def objective(self) -> str:
        return OBJECTIVES[self["fits"]["objective"].iloc[0]]

    @property
    def tolerance(self) -> str:
        return f"{100 * self.sweep_setting('tolerance'):g}%"

    @property
    def estimate(self) -> str:
        """What a sweep judges each parameter by."""
        return "median estimate" if self.sweep_setting("replicates") > 1 else "estimate"

    @property
    def unit(self) -> str:
        """What one fit is a fit to."""
        return "group average" if self.averaged else "subject"

    def title_of(self, subject: str) -> str:
        return f"{'Group' if self.averaged else 'Subject'} {subject}"

    @cached_property
    def subjects(self) -> list[str]:
        return distinct(self["observed"], "subject")

    @cached_property
    def models(self) -> list[str]:
        """Those fitted to the data, then those that a sweep fitted, then the others."""
        tables = ["fits", "bias"] if self.fitted else ["bias"]
        names = [name for each in tables for name in distinct(self[each], "model")]
        names += self.study.get("models") or distinct(self["predictions"], "model")
        return list(dict.fromkeys(names))

    @cached_property
    def moving_models(self) -> list[str]:
        """The fitted models whose bounds are not fixed."""
        if self.study:
            bounds = {name: model["bound"] for name, model in self.study["models"].items()}
        else:
            bounds = {each.name: each.model.bound.written() for each in self.result.fitted}
        return [name for name in distinct(self["collapse"], "model") if bounds.get(name) != "fixed"]

    @cached_property
    def grid_keys(self) -> list[str]:
        columns = list(self["bias"].columns)
        return columns[1 : columns.index("generating")] if columns else []

    @cached_property
    def points(self) -> list[int]:
        return distinct(self["bias"], "point")


def check_choice(what: str, value: Any, known: Collection[Any]) -> None:
    if value not in known:
        raise UserError(f"There is no {what} `{value}`. {suggestion(value, known)}")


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
    own = [name for name in columns[start:] if not _NOT_A_CONDITION.fullmatch(name)]
    return [name for name in own if table[name].notna().any() and table[name].iloc[0] != ""]


def quantile_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table if _QUANTILE.fullmatch(name) and table[name].notna().any()]


def condition_label(condition: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {level(value)}" for name, value in condition.items())


def split(table: pd.DataFrame, columns: list[str]) -> Iterator[tuple[tuple, pd.DataFrame]]:
    yield from table.groupby(columns, sort=False) if columns else [((), table)]
