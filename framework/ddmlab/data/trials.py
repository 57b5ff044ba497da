"""Trials that have been read, and their split into one sample per subject."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import pairwise, starmap
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
import numpy as np

from ddmlab.data.clock import find_tick, window_of_ticks
from ddmlab.data.factors import Factor, combine, renumber, select
from ddmlab.data.guards import MODELS, SAMPLES, run_guards, stopped
from ddmlab.data.guards.giveaways import REMEDY, giveaway_note
from ddmlab.data.lags import with_lags
from ddmlab.data.ledger import Ledger
from ddmlab.data.notes import rare_level_note, timeouts_note
from ddmlab.data.response_names import response_names
from ddmlab.data.rows import Rows
from ddmlab.data.sample import LOWER, Conditions, Sample, Window
from ddmlab.data.table import RawTable
from ddmlab.errors import UserError
from ddmlab.language.expressions import Expression
from ddmlab.language.expressions.lags import lagged_terms
from ddmlab.language.labels import fold

if TYPE_CHECKING:
    import pandas as pd

_GIVEAWAY_GUARD = "response_as_condition"


@attrs.frozen(eq=False, repr=False)
class Trials:
    """Trials from `read_trials`. The `ledger` says which of the rows that were read are used."""

    _rows: Rows
    _groups: Sequence[str | None]  # by subject

    def __len__(self) -> int:
        return int(np.count_nonzero(self.ledger.used))

    def __repr__(self) -> str:
        return f"Trials: {self.ledger}"

    @property
    def ledger(self) -> Ledger:
        return self._rows.ledger

    @cached_property
    def window(self) -> Window:
        return self._rows.settings.window

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names that models may use: all but those made from the response or its time."""
        outcomes = [self._rows.origins[key] for key in ("rt", "response")]
        if _GIVEAWAY_GUARD in self._rows.settings.allow:
            outcomes = []
        origins = self._source.origins.items()
        return tuple(name for name, own in origins if not any(own >= each for each in outcomes))

    @property
    def design_columns(self) -> tuple[str, ...]:
        """Those that divide the trials into conditions whatever the models use."""
        return self._rows.design_columns

    @property
    def side(self) -> str | None:
        """The column that is +1 where the upper response is right, and -1 where the lower is."""
        return self._rows.side

    @property
    def response_names(self) -> tuple[str, str]:
        """What to call the upper and the lower response."""
        settings, response = self._rows.settings, self._rows.response
        given = response.codes[self._rows.responded & (self._rows.outcome == LOWER)]
        lower = response.levels[given[0]] if len(given) else settings.lower
        return response_names(settings.response, settings.upper, lower)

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
        columns = {name: self._source.cells(name)[used] for name in self._source.names}
        columns |= {
            "subject": np.array(self.ledger.subjects, object)[self.ledger.subject[used]],
            "response": self.window.responses(self._rows.outcome[used]),
            "rt": self._times(used),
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
        if lags := [x for x in columns if x not in self._source.origins and x in lagged_terms(x)]:
            return self.with_spellings(lags).complete(columns)
        ledger = self.ledger
        for name, factor in self._factors(list(map(self._source.find, columns))).items():
            ledger = ledger.dropping(factor.codes < 0, f"no value of {name} (blank or NA)")
            if not ledger.used.any():
                raise UserError(f"No trial has a value in `{name}`. Use another column.")
            ledger = ledger.noting(rare_level_note(name, factor, ledger.used))
        if ledger is self.ledger:
            return self
        trials = self._with(ledger)
        if (note := timeouts_note(trials._rows)) not in ledger.notes:
            return self._with(ledger.without_note(timeouts_note(self._rows)).noting(note))
        return trials

    def samples(self, columns: Sequence[str]) -> dict[str, Sample]:
        """Each subject's trials, with a condition for each combination of `columns` they have.

        Rows that are blank in one of them are left out: `complete(columns).ledger` counts those.
        """
        trials = self.complete(columns)
        complete, factors = trials._rows, trials._factors(columns)
        ledger = complete.ledger
        condition, levels = combine(list(factors.values()), ledger.used)
        rows, rt = np.flatnonzero(ledger.used), self._times(ledger.used)
        subject, outcome = (select(x, ledger.used) for x in (ledger.subject, complete.outcome))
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
        run_guards(SAMPLES, complete.settings.allow, complete, factors, samples)
        return samples

    def levels(self, name: str) -> np.ndarray:
        """A column's levels in all the rows that were read, used or not."""
        return self._source.factor(self._source.find(name)).levels

    def values_in(self, sample: Sample, name: str) -> list:
        """The levels that a column has in one of the `samples`, without any blank."""
        (factor,) = self._factors([name]).values()
        codes = np.unique(factor.codes[sample.rows])
        return factor.levels[codes[codes >= 0]].tolist()

    def varying_in(self, sample: Sample) -> list[str]:
        """The `columns` that differ between the trials of one of the `samples`.

        Those that differ only with the `side` are left out, since they are the stimulus.
        """
        assert sample.rows is not None
        parts = [sample.rows]
        if self.side:
            side = self._source.cells(self.side)[sample.rows]
            parts = [sample.rows[side == each] for each in np.unique(side)]
        codes = {name: self._source.factor(name).codes for name in self.columns}
        return [name for name, own in codes.items() if any(np.ptp(own[rows]) for rows in parts)]

    def check_expression(self, expression: Expression) -> None:
        """Stop if a model's expression misspells a label, or takes text for a number."""
        columns = expression.names & set(self.columns)
        expression.check_labels({name: self.levels(name) for name in columns})
        if columns == expression.names & set(self.all_columns):
            self._source.check_arithmetic(expression, self.ledger.used)

    def with_spellings(self, names: Iterable[str]) -> "Trials":
        """These trials with a column under each of `names` that matches one but for its case.

        A name such as `lag(x)` gets its column too.
        """
        table, folded = self._source, set(map(fold, self.all_columns))
        for name in names:
            table = with_lags(table, self._rows.settings, name)
            if name not in table.origins and fold(name) in folded:
                table = table.with_column(name, table.parse(name))
        return attrs.evolve(self, rows=attrs.evolve(self._rows, table=table))

    def checked_for_models(self, columns: Sequence[str], beside_drift: Collection[str]) -> "Trials":
        """Stop if models that use these `columns` would mislead, and note it if they may.

        `beside_drift` are those of them that set anything but the drift.
        """
        rows, factors = self._rows, self._factors(columns)
        run_guards(MODELS, rows.settings.allow, rows, factors, beside_drift)
        note = giveaway_note(rows, factors)
        return self._with(self.ledger.noting(note)) if note else self

    def place(self, row: int) -> str:
        """The file and the row number of one of a sample's `rows`."""
        return self._source.place(row)

    @property
    def _source(self) -> RawTable:
        return self._rows.table

    def _with(self, ledger: Ledger) -> "Trials":
        return attrs.evolve(self, rows=attrs.evolve(self._rows, ledger=ledger))

    def _times(self, rows: np.ndarray) -> np.ndarray:
        """A timeout has no time, whatever its row holds."""
        rt, timeout = select(self._rows.rt, rows), self._rows.timeout
        return np.where(timeout[rows], np.nan, rt) if timeout.any() else rt

    def _factors(self, columns: Sequence[str]) -> dict[str, Factor]:
        for name in columns:
            if self._source.find(name) not in self.columns:
                cause = f"`{name}` comes from the response or its time, which the model has to"
                raise stopped(_GIVEAWAY_GUARD, UserError(f"{cause} predict. {REMEDY}"))
        return {name: self._source.factor(self._source.find(name)) for name in columns}


def _on_own_clock(rt: np.ndarray, window: Window) -> tuple[np.ndarray, Window, float]:
    """One subject's times, the window that holds for them, and the tick of their clock."""
    times = np.sort(rt)  # timeouts are NaN, and go last
    times = times[: times.searchsorted(np.nan)]
    if not (tick := find_tick(times)):
        return rt, window, tick
    window = window_of_ticks(window, times, tick)
    return rt.clip(window.earliest, window.latest), window, tick
