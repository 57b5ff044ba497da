"""From a table's rows to trials: whose they are, which response, how fast, and which to use."""

import re
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ddmlab.data.factors import Factor
from ddmlab.data.guards import ROWS, run_guards
from ddmlab.data.lags import with_lags
from ddmlab.data.ledger import REMOVED_BY_KEEP, Ledger
from ddmlab.data.notes import (
    cut_off_note,
    pooling_note,
    slow_responses_note,
    timeouts_note,
    trimming_note,
)
from ddmlab.data.outcomes import (
    apply_window,
    are_answers,
    are_withheld,
    check_two_responses,
    outcomes_of,
)
from ddmlab.data.rows import Rows
from ddmlab.data.sample import A_DEADLINE, TIMEOUT
from ddmlab.data.settings import DataSettings
from ddmlab.data.stimuli import check_stimuli, stimulus_notes, with_side
from ddmlab.data.subjects import open_ledger
from ddmlab.data.table import RawTable
from ddmlab.data.trials import Trials
from ddmlab.errors import UserError, located, suggestion
from ddmlab.language.expressions import Expression
from ddmlab.language.labels import fold
from ddmlab.language.structuring import structure


def read_trials(source: Any = None, **keys: Any) -> Trials:
    """Read trials from a file, a glob, a folder, a list of those, or a DataFrame.

    The keywords are the keys of a study's `data` section.
    """
    return load_trials(structure(DataSettings, keys), source)


def load_trials(settings: DataSettings, source: Any = None, folder: Path = Path()) -> Trials:
    """Read `source`, or else the `file` of the settings, which is relative to `folder`."""
    table = _load(settings, source, folder)
    sided, side = with_side(table, settings)
    for key in ("keep", "deadline"):
        with located(key):
            sided = with_lags(sided, settings, str(getattr(settings, key)))
    ledger, groups = open_ledger(table, settings)
    rows = _interpret(sided, ledger, settings, side)
    run_guards(ROWS, settings.allow, rows)
    if not rows.ledger.used.any():
        raise UserError(
            f"No trial is left. Check `keep`, `rt`, `response` and `rt_range`.\n{rows.ledger}"
        )
    check_two_responses(rows)
    check_stimuli(table, rows)
    notes = (
        pooling_note(rows),
        trimming_note(rows),
        timeouts_note(rows),
        cut_off_note(rows),
        slow_responses_note(rows),
        *stimulus_notes(rows),
    )
    return Trials(attrs.evolve(rows, ledger=rows.ledger.noting(*notes)), groups)


def _interpret(table: RawTable, ledger: Ledger, settings: DataSettings, side: str | None) -> Rows:
    """Each row's time and response, and whether it is used."""
    rt_formula = _required(table, "rt", settings.rt)
    response_formula = _required(table, "response", settings.response)
    ledger = ledger.dropping(table.filler, "empty row or repeated header")
    candidates = ledger.used
    ledger, keep_origins = _apply_keep(ledger, table, settings.keep, rt_formula)
    removed = candidates & ~ledger.used
    ledger = ledger.dropping(ledger.subject < 0, "no subject (blank or NA)")
    kept = ledger.used

    with located("rt"):
        rt = _seconds(table, rt_formula, kept, settings)
    timed = (rt > 0) & (rt < np.inf)
    deadline, design_columns = _deadlines(table, kept, settings)
    if settings.window.varies:
        ledger = ledger.dropping(np.isnan(deadline), "no deadline (blank or NA)")
    with located("response"):
        response = Factor.of(table.evaluate(response_formula))
    answered = are_answers(response, settings)
    labelled = answered
    if settings.untimed:
        answered = ~are_withheld(response, answered, kept, settings)
        timed &= answered
    ledger, timeout = apply_window(ledger, rt, timed, answered, deadline, settings.window)
    # Any label but the timed one must stay a third response, though the withheld are timeouts.
    judged = kept & labelled if settings.untimed else ledger.used & ~timeout
    outcome = outcomes_of(response, judged, settings)
    outcome[timeout] = TIMEOUT

    with located("response_columns"):
        listed = frozenset(map(table.find, settings.response_columns))
    origins = {
        "rt": table.origins_of(rt_formula),
        "response": table.origins_of(response_formula),
        "keep": keep_origins,
        "response_columns": listed,
    }
    return Rows(
        settings=settings,
        table=table,
        ledger=ledger,
        origins=origins,
        kept=kept,
        removed=removed,
        rt=rt,
        timed=timed,
        response=response,
        answered=answered,
        timeout=timeout,
        outcome=outcome,
        deadline=deadline,
        design_columns=design_columns + ((side,) if side else ()),
        side=side,
    )


def _load(settings: DataSettings, source: Any, folder: Path) -> RawTable:
    from ddmlab.data.read.files import load_table  # brings in pandas

    if source is None and settings.file is None:
        raise UserError("Say where the trials are, as in `file: trials.csv`.")
    source, folder = (settings.file, folder) if source is None else (source, Path())
    table = load_table(source, settings, folder, (settings.rt, settings.response))
    if table.filler.all():
        where = str(table.paths[0]) if table.paths else ""
        raise UserError("The table has no rows under its header.", source=where)
    if settings.deadline and len(table.names) <= 2 and table.filler.any():
        raise UserError(
            "This empty row could be a timeout or a gap. Remove it, or write 0 as its RT.",
            source=table.place(int(table.filler.argmax())),
        )
    for name, text in settings.columns.items():
        with located("columns", name):
            table = with_lags(table, settings, text)
            table = table.with_column(name, table.parse(text))
    for key in ("rt", "response", "stimulus"):
        with located(key):
            table = with_lags(table, settings, getattr(settings, key) or "")
    return table


def _required(table: RawTable, key: str, text: str) -> Expression:
    """The formula for the response or its time, whose columns every file must have."""
    with located(key):
        if text == key and key not in map(fold, table.names):
            hint = suggestion(key, table.names)
            raise UserError(f"The data have no column `{key}`, so name one with this key. {hint}")
        formula = table.parse(text)
        if not formula.names:
            raise UserError(f"Name a column. {suggestion(text, table.names)}")
        for path, names in zip(table.paths, table.names_by_file, strict=False):
            if lacking := sorted(table.origins_of(formula) - names):
                message = f"This file has no column `{lacking[0]}`. Add it, or leave the file out."
                raise UserError(message, source=str(path))
    return formula


def _apply_keep(
    ledger: Ledger, table: RawTable, text: str | None, rt_formula: Expression
) -> tuple[Ledger, frozenset[str]]:
    """The ledger without the rows that `keep` drops, and the files' columns that it depends on."""
    if text is None:
        return ledger, frozenset()
    with located("keep"):
        keep = Expression.parse(text, ["rt", *table.names], any_case=True)
        if "rt" in keep.names - set(table.names):
            table = table.with_column("rt", rt_formula)
        verdict = table.numbers(keep, np.ones(len(table), bool))
    kept = ledger.dropping(verdict == 0, REMOVED_BY_KEEP)
    kept = kept.noting(_blanks_note(table, keep, kept.used & np.isnan(verdict)))
    kept = kept.dropping(np.isnan(verdict), "blank in a column of keep")
    if np.array_equal(kept.used, ledger.used):
        kept = kept.noting("`keep` removed no rows. Check the spelling of its labels.")
    return kept, table.origins_of(keep)


def _blanks_note(table: RawTable, keep: Expression, undecided: np.ndarray) -> str | None:
    """Someone who names the rows to drop may expect all others to stay."""

    def is_negated(name: str) -> bool:
        term, text = re.escape(fold(name)), fold(keep.text).replace("`", "")
        negation = rf"{term} ?(!=|not\b)|(!=|\bnot)[ (]*{term}"
        return bool(re.search(negation, text)) and f"blank({fold(name)})" not in text

    names = sorted(filter(is_negated, keep.names)) if undecided.any() else []
    blanks = {name: np.count_nonzero(table.codes(name)[undecided] < 0) for name in names}
    if not any(blanks.values()):
        return None
    name = max(blanks, key=blanks.__getitem__)
    return (
        f"`keep` also drops the rows in which `{name}` is blank. To keep them, write "
        f"`keep: {keep.text} or blank({name})`."
    )


def _seconds(
    table: RawTable, formula: Expression, needed: np.ndarray, settings: DataSettings
) -> np.ndarray:
    try:
        rt = table.numbers(formula, np.ones(len(table), bool))
    except UserError:  # text does no harm in a row that is dropped anyway
        rt = np.full(len(table), np.nan)
        rt[needed] = table.numbers(formula, needed)
    return rt / (1000 if settings.rt_unit == "ms" else 1)


def _deadlines(
    table: RawTable, needed: np.ndarray, settings: DataSettings
) -> tuple[np.ndarray | float, tuple[str, ...]]:
    """Each row's deadline or the one for all, and the columns that it depends on."""
    if not isinstance(settings.deadline, str):
        return settings.deadline or np.inf, ()
    with located("deadline"):
        formula, deadline = table.parse(settings.deadline), np.full(len(table), np.nan)
        deadline[needed] = table.numbers(formula, needed)
        for row in np.flatnonzero(deadline <= settings.window.earliest).tolist():
            message = f"The deadline is {deadline[row]:g} here. Give {A_DEADLINE}."
            raise UserError(message, source=table.place(row))
    return deadline, tuple(sorted(formula.names))
