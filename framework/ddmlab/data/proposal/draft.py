"""What has been settled so far, and the questions that settle the rest."""

from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from ddmlab.data.proposal.columns import Column
from ddmlab.data.table import RawTable

_MOST_OPTIONS = 12


@attrs.frozen
class Option:
    """The `keys` to write if it is chosen. `meaning` is for the step that asked."""

    keys: dict[str, Any]
    remark: str
    meaning: Any = None


@attrs.frozen
class Question:
    key: str
    text: str
    options: Sequence[Option]


Asker = Callable[[Question], Option | None]


@attrs.define
class Proposal:
    """Only what is clear or was answered. The keys of the `open` questions are missing."""

    ask: Asker
    keys: dict[str, Any] = attrs.Factory(dict)
    open: list[Question] = attrs.Factory(list)
    columns: list[str] = attrs.Factory(list)
    drift_by: list[str] = attrs.Factory(list)
    caution_by: list[str] = attrs.Factory(list)
    unused: list[str] = attrs.Factory(list)
    """Columns that might be conditions, but were left out."""
    is_accuracy: bool = True
    """Whether the bounds are right and wrong, and not the two choices."""
    side: str | None = None
    """The column that signs the drift, where a stimulus says which choice is right."""
    has_small_cells: bool = False

    def settle(self, key: str, text: str, options: Sequence[Option], is_clear: bool = False) -> Any:
        """The meaning of the first option if it is clear, and otherwise of the one that is chosen.

        With no answer the key stays open, and later steps go by the first option.
        """
        question = Question(key, text, options[:_MOST_OPTIONS])
        if option := options[0] if is_clear else self.ask(question) if options else None:
            self.write(option.keys)
            return option.meaning
        self.open.append(question)
        return options[0].meaning if options else None

    def write(self, keys: dict[str, Any]) -> None:
        for key, value in keys.items():
            self.keys[key] = [*self.keys.get(key, []), *value] if key == "allow" else value


@attrs.define
class Draft:
    """A proposal, and what it makes of each row. Each step fills in more of it."""

    proposal: Proposal
    table: RawTable
    columns: list[Column]
    kept: np.ndarray
    subject: np.ndarray
    rt: np.ndarray
    """In the file's unit, or NaN."""
    upper: np.ndarray
    """1 for the upper response, 0 for the lower, and NaN for neither."""
    outcome_columns: list[Column] = attrs.Factory(list)
    """The time's first, then those that record the response."""
    stray: list[int] = attrs.Factory(list)
    """The codes, in the response's column, that are neither response."""
    tests: dict[str, np.ndarray] = attrs.Factory(dict)
    """The parts of `keep`, and the rows that pass each."""
    per_second: int = 1
    has_dropped_practice: bool = False

    @classmethod
    def of(cls, proposal: Proposal, table: RawTable) -> "Draft":
        proposal.columns = table.names
        columns = [Column.of(table, name) for name in table.names]
        unknown = np.full(len(table), np.nan)
        return cls(proposal, table, columns, ~table.filler, table.file, unknown, unknown)

    @property
    def timed(self) -> np.ndarray:
        return self.kept & (self.rt > 0)

    @property
    def trials(self) -> np.ndarray:
        return self.timed & (self.upper >= 0)

    @property
    def other_columns(self) -> list[Column]:
        return [each for each in self.columns if each not in self.outcome_columns]

    def keep(self, test: str, rows: np.ndarray) -> None:
        """Use only these rows. An earlier test that drops no others is no longer written."""
        self.tests = {x: own for x, own in self.tests.items() if (rows & ~own).any()} | {test: rows}
        self.kept = self.kept & rows
        self._write_keep()

    def settle_keep(self, text: str, tests: dict[str, np.ndarray], is_clear: bool = False) -> bool:
        """Whether one of the `tests`, each with the rows that pass it, is to be applied."""
        passing = {test: np.count_nonzero(rows & self.timed) for test, rows in tests.items()}
        options = [Option({"keep": x}, f"leaves {n:,}", x) for x, n in passing.items()]
        asked = len(self.proposal.open)
        test = self.proposal.settle(
            "keep", text, [*options, Option({"keep": None}, "all")], is_clear
        )
        if len(self.proposal.open) > asked:
            self.kept = self.kept & tests[test]
        elif test:
            self.keep(test, tests[test])
        self._write_keep()
        return bool(test)

    def _write_keep(self) -> None:
        joined = [f"({x})" if " or " in x and len(self.tests) > 1 else x for x in self.tests]
        self.proposal.write({"keep": " and ".join(joined) or None})

    def test_without(self, column: Column, codes: Sequence[int]) -> str:
        """A test for the rows that have none of these levels, which blank rows pass too."""
        test = column.test(codes, negated=True)
        return f"{test} or blank({column.term})" if (column.codes[self.kept] < 0).any() else test
