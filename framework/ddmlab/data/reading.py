"""From a table's rows to trials: whose they are, which response, how fast, and which to use."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from ddmlab.data.factors import Factor, select
from ddmlab.data.guards import checks
from ddmlab.data.guards.timeouts import Timeouts
from ddmlab.data.ledger import REMOVED_BY_KEEP, Ledger
from ddmlab.data.outcomes import apply_window, are_answers, outcomes_of
from ddmlab.data.sample import TIMEOUT, Window
from ddmlab.data.settings import DataSettings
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
    rt_formula = _required(table, "rt", settings.rt)
    response_formula = _required(table, "response", settings.response)
    ledger, groups = open_ledger(table, settings)

    ledger = ledger.dropping(table.filler, "empty row or repeated header")
    candidates = ledger.used
    ledger, filter_origins = _apply_keep(ledger, table, settings.keep, rt_formula)
    filtered = candidates & ~ledger.used
    ledger = ledger.dropping(ledger.subject < 0, "no subject (blank or NA)")

    with located("rt"):
        rt = _seconds(table, rt_formula, ledger.used, settings)
    timed = (rt > 0) & (rt < np.inf)
    checks.check_unit(table, rt, timed & ledger.used, ledger.subject, settings.rt_unit)
    with located("response"):
        response = Factor.of(table.evaluate(response_formula))
    answered = np.append(are_answers(response, settings), False)[response.codes]
    ledger, timeout = apply_window(ledger, rt, timed, answered, settings)
    if not ledger.used.any():
        raise UserError(
            f"No trial is left. Check `keep`, `rt`, `response` and `rt_range`.\n{ledger}"
        )

    responded = ledger.used & ~timeout
    outcome = outcomes_of(table, response, responded, settings)
    on_response = bool(filter_origins & table.origins_of(response_formula))
    if on_response and (filtered & timeout).any() and not (ledger.used & timeout).any():
        raise UserError(
            "This drops the timeouts that `deadline` counts. Leave them in, or give `rt_range` "
            "in place of `deadline`.",
            ("keep",),
        )
    filtered &= timed & ~timeout & (outcome != TIMEOUT) & (ledger.subject >= 0)
    filtered &= (rt >= settings.window.earliest) & (rt <= settings.window.latest)
    if filtered.any():
        rows = responded | filtered
        checks.check_both_responses_kept(
            np.zeros(rows.sum(), int), outcome[rows], responded[rows], 1 if on_response else 10
        )
        ledger = ledger.noting(checks.trimming_note(rt, ledger.subject, responded, filtered))

    with located("response_columns"):
        listed = frozenset(map(table.find, settings.response_columns))
    response_columns = listed | table.origins_of(rt_formula) | table.origins_of(response_formula)
    timeouts = Timeouts.of(table, ledger.used & timeout, responded, response_columns)
    # A deadline explains no cut-off if the trials that missed it are not in the data.
    known = settings.window if timeouts.rows.any() else Window(settings.window.rt_range)
    cut_off = checks.cut_off_note(select(rt, responded), known.latest, settings.deadline)
    ledger = ledger.noting(timeouts.note(ledger.used), cut_off)

    outcome[timeout], rt[timeout] = TIMEOUT, np.nan
    columns = _predictors(table, rt_formula, response_formula)
    return Trials(
        ledger, settings.window, columns, table, response, outcome, rt, groups, filtered, timeouts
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
            table = table.with_column(name, table.parse(text))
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
        if keep.names - set(table.names) or table.origins_of(keep) >= table.origins_of(rt_formula):
            raise UserError(
                "This depends on the response time, and a missing tail looks like a collapsing "
                "bound. Use `rt_range`, which trims the model too. Blank and negative times need "
                "no filter."
            )
        verdict = table.numbers(keep, np.ones(len(table), bool))
    kept = ledger.dropping(verdict == 0, REMOVED_BY_KEEP)
    if (kept.used & np.isnan(verdict)).any() and re.search(r"!=|\bnot\b", text):
        kept = kept.noting(_blanks_note(table, keep, kept.used & np.isnan(verdict)))
    kept = kept.dropping(np.isnan(verdict), "blank in a column of keep")
    if np.array_equal(kept.used, ledger.used):
        kept = kept.noting("`keep` removed no rows. Check the spelling of its labels.")
    return kept, table.origins_of(keep)


def _blanks_note(table: RawTable, keep: Expression, undecided: np.ndarray) -> str:
    """Someone who names the rows to drop may expect all others to stay."""
    name = max(sorted(keep.names), key=lambda x: (table.factor(x).codes[undecided] < 0).sum())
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


def _predictors(table: RawTable, rt: Expression, response: Expression) -> tuple[str, ...]:
    """The columns that do not give away the response or its time."""
    outcomes = table.origins_of(rt), table.origins_of(response)
    return tuple(
        name for name, own in table.origins.items() if not any(own >= each for each in outcomes)
    )
