"""Trials that have been read, and their split into one sample per subject."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise, starmap
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
import numpy as np

from ddmlab.data.clock import find_tick, window_of_ticks
from ddmlab.data.factors import Factor, combine, renumber, select
from ddmlab.data.guards import checks, giveaways
from ddmlab.data.guards.timeouts import Timeouts, check_none_missing
from ddmlab.data.ledger import Ledger
from ddmlab.data.sample import TIMEOUT, Conditions, Sample, Window
from ddmlab.data.table import RawTable
from ddmlab.errors import UserError
from ddmlab.language.expressions import Expression

if TYPE_CHECKING:
    import pandas as pd


@attrs.frozen(eq=False, repr=False)
class Trials:
    """Trials from `read_trials`. `columns` are the names that models may use.

    The arrays have an entry for every row that was read, and `ledger` says which are used.
    """

    ledger: Ledger
    window: Window
    columns: tuple[str, ...]
    _source: RawTable
    _response: Factor
    _outcome: np.ndarray
    _rt: np.ndarray
    _groups: Sequence[str | None]  # by subject
    _filtered: np.ndarray  # sound responses that only `keep` removed
    _timeouts: Timeouts

    def __len__(self) -> int:
        return int(np.count_nonzero(self.ledger.used))

    def __repr__(self) -> str:
        return f"Trials: {self.ledger}"

    @property
    def files(self) -> Sequence[Path]:
        return self._source.paths

    @property
    def all_columns(self) -> list[str]:
        return self._source.names

    @cached_property
    def table(self) -> "pd.DataFrame":
        """The used rows. `response` is 1 (upper), 0 (lower) or blank, and `rt` is in seconds."""
        import pandas as pd

        used = self.ledger.used
        response = np.array([1, 0, np.nan])[self._outcome[used]]
        columns = {name: self._source.cells(name)[used] for name in self._source.names}
        columns |= {
            "subject": np.array(self.ledger.subjects, object)[self.ledger.subject[used]],
            "response": response if np.isnan(response).any() else response.astype(int),
            "rt": self._rt[used],
        }
        return pd.DataFrame(columns)

    @cached_property
    def digest(self) -> str:
        """A hash of the used rows and the window, whatever the format that they were read from."""
        import pandas as pd

        digest = hashlib.sha256(repr((sorted(self.table), self.window, self._groups)).encode())
        digest.update(pd.util.hash_pandas_object(self.table[sorted(self.table)]).to_numpy())
        return digest.hexdigest()

    def complete(self, columns: Sequence[str]) -> "Trials":
        """These trials without the rows that are blank in any of `columns`, and a ledger of it."""
        ledger, factors = self.ledger, []
        for name in map(self._find, columns):
            factors.append(factor := self._source.factor(name))
            ledger = ledger.dropping(factor.codes < 0, f"no value of {name} (blank or NA)")
            if not ledger.used.any():
                raise UserError(f"No trial has a value in `{name}`. Use another column.")
            ledger = ledger.noting(checks.rare_level_note(name, factor, ledger.used))
        self._timeouts.check_are_trials(self._source, ledger.used)
        if (note := self._timeouts.note(ledger.used)) not in ledger.notes:
            ledger = ledger.without_note(self._timeouts.note(self.ledger.used)).noting(note)
        if factors and self._filtered.any():
            known = np.logical_and.reduce([factor.codes >= 0 for factor in factors])
            rows = ledger.used | (self._filtered & known)
            condition, _ = combine(factors, rows)
            checks.check_both_responses_kept(condition, self._outcome[rows], ledger.used[rows], 10)
        return attrs.evolve(self, ledger=ledger)

    def samples(self, columns: Sequence[str]) -> dict[str, Sample]:
        """Each subject's trials, with a condition for each combination of `columns` they have.

        Rows that are blank in one of them are left out: `complete(columns).ledger` counts those.
        """
        ledger = self.complete(columns).ledger
        factors = [self._source.factor(self._find(name)) for name in columns]
        condition, levels = combine(factors, ledger.used)
        rows = np.flatnonzero(ledger.used)
        subject, outcome, rt = (
            select(each, ledger.used) for each in (ledger.subject, self._outcome, self._rt)
        )
        if (subject[1:] < subject[:-1]).any():
            order = subject.argsort(kind="stable")
            subject, condition, outcome, rt, rows = (
                each[order] for each in (subject, condition, outcome, rt, rows)
            )

        samples = {}
        shared: dict[bytes, Conditions] = {}
        starts = subject.searchsorted(np.arange(len(ledger.subjects) + 1)).tolist()
        spans = starmap(slice, pairwise(starts))
        for name, group, own in zip(ledger.subjects, self._groups, spans, strict=True):
            if own.start == own.stop:
                continue
            present, codes = renumber(condition[own])
            if (key := present.tobytes()) not in shared:
                named = {x: each[present] for x, each in zip(columns, levels, strict=True)}
                shared[key] = Conditions(named, len(present))
            times, window, tick = _on_own_clock(rt[own], self.window)
            samples[name] = Sample(
                shared[key], codes, outcome[own], times, window, tick, group, rows[own]
            )
        if self.window.has_timeouts:
            check_none_missing(samples, self.window)
        return samples

    def levels(self, name: str) -> np.ndarray:
        """A column's levels in all the rows that were read, used or not."""
        return self._source.factor(self._source.find(name)).levels

    def check_expression(self, expression: Expression) -> None:
        """Stop if a model's expression misspells a label, or takes text for a number."""
        columns = expression.names & set(self.columns)
        expression.check_labels({name: self.levels(name) for name in columns})
        if columns == expression.names & set(self.all_columns):
            self._source.check_arithmetic(expression, self.ledger.used)

    def checked_for_giveaways(self, columns: Sequence[str]) -> "Trials":
        """Stop if one of the `columns` is the response over again, and note any that may be."""
        rows = self.ledger.used & (self._outcome != TIMEOUT)
        factors = {name: self._source.factor(name) for name in columns}
        note = giveaways.check(factors, self._response, self.ledger.subject, rows)
        return attrs.evolve(self, ledger=self.ledger.noting(note))

    def place(self, row: int) -> str:
        """The file and the row number of one of a sample's `rows`."""
        return self._source.place(row)

    def _find(self, name: str) -> str:
        if (found := self._source.find(name)) not in self.columns:
            raise UserError(
                f"`{name}` comes from the response or its time, which the model has to predict. "
                "Use a column that describes the stimulus or the task."
            )
        return found


def _on_own_clock(rt: np.ndarray, window: Window) -> tuple[np.ndarray, Window, float]:
    """One subject's times, the window that holds for them, and the tick of their clock."""
    times = np.sort(rt)  # timeouts are NaN, and go last
    times = times[: times.searchsorted(np.nan)]
    if not (tick := find_tick(times)):
        return rt, window, tick
    window = window_of_ticks(window, times, tick)
    return rt.clip(window.earliest, window.latest), window, tick
