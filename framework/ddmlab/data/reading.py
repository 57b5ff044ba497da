"""From a table's rows to trials: whose they are, which response, how fast, and which to use."""

from pathlib import Path
from typing import Any

import numpy as np

from ddmlab.data import checks
from ddmlab.data.ledger import Ledger
from ddmlab.data.sample import LOWER, TIMEOUT, UPPER
from ddmlab.data.settings import DataSettings
from ddmlab.data.table import Factor, Table, combine
from ddmlab.data.trials import Trials
from ddmlab.errors import UserError, located, suggestion
from ddmlab.expressions import Expression
from ddmlab.labels import PLACEHOLDERS, fold, label_key
from ddmlab.settings import structure

SUBJECT_NAMES = (
    *("subject", "participant", "subject_id", "participant_id", "subject_nr", "subj_idx"),
    *("subj", "sub", "pid", "id", "monkey", "animal"),
)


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
    ledger, groups = _open_ledger(table, settings)

    ledger = ledger.dropping(table.filler, "empty row or repeated header")
    candidates, filter_origins = ledger.used, frozenset[str]()
    if settings.keep is not None:
        with located("keep"):
            keep = _filter(table, settings.keep, rt_formula)
            verdict = table.numbers(keep, np.arange(len(table)))
        ledger = ledger.dropping(verdict == 0, "removed by keep")
        ledger = ledger.dropping(np.isnan(verdict), "blank in a column of keep")
        filter_origins = table.origins_of(keep)
    filtered = candidates & ~ledger.used
    ledger = ledger.dropping(ledger.subject < 0, "no subject")

    with located("rt"):
        rt = _seconds(table, rt_formula, ledger.used, settings)
    timed = (rt > 0) & (rt < np.inf)
    checks.check_unit(table, rt, timed & ledger.used, ledger.subject, settings.rt_unit)
    with located("response"):
        response = Factor.of(table.evaluate(response_formula))
    answered = np.append(_are_answers(response, settings), False)[response.codes]
    ledger, timeout = _apply_window(ledger, rt, timed, answered, settings)
    if not ledger.used.any():
        raise UserError(
            f"No trial is left. Check `keep`, `rt`, `response` and `rt_range`.\n{ledger}"
        )

    responded = ledger.used & ~timeout
    outcome = _outcomes(table, response, responded, settings)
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
    ledger = ledger.noting(checks.cut_off_note(rt[responded], settings))

    outcome[timeout], rt[timeout] = TIMEOUT, np.nan
    columns = _predictors(table, rt_formula, response_formula)
    return Trials(ledger, settings.window, columns, table, outcome, rt, groups, filtered)


def _load(settings: DataSettings, source: Any, folder: Path) -> Table:
    from ddmlab.data.files import load_table  # brings in pandas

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


def _required(table: Table, key: str, text: str) -> Expression:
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


def _open_ledger(table: Table, settings: DataSettings) -> tuple[Ledger, list[str | None]]:
    """A ledger that knows each row's subject, and the group of each subject."""
    names = [settings.subject] if isinstance(settings.subject, str) else settings.subject or []
    with located("subject"):
        factors = [
            table.file_factor()
            if name == "file" and table.paths
            else table.factor(table.find(name))
            for name in names
        ]
    if settings.group is not None:
        with located("group"):
            factors.insert(0, table.factor(table.find(settings.group)))
    known = np.ones(len(table), bool)
    for factor in factors:
        known &= factor.codes >= 0
    subject = np.full(len(table), -1)
    subject[known], levels = combine(factors, np.flatnonzero(known))

    parts = [tuple(map(str, each)) for each in zip(*levels, strict=True)] or [("all",)]
    groups: list[str | None] = [each[0] if settings.group else None for each in parts]
    if settings.group and names and len({each[1:] for each in parts}) == len(parts):
        parts = [each[1:] for each in parts]
    ledger = Ledger([" ".join(each) for each in parts], subject, np.zeros(len(table), np.int16))
    return ledger.noting(None if names else _pooling_note(table)), groups


def _pooling_note(table: Table) -> str | None:
    names = [name for name in table.names if fold(name) in SUBJECT_NAMES]
    several = [name for name in names if len(table.factor(name).levels) > 1]
    if not several and len(table.paths) < 2:
        return None
    return (
        "All trials are fitted together, as one subject's. "
        f"To fit each subject apart, set `subject: {several[0] if several else 'file'}`."
    )


def _filter(table: Table, text: str, rt_formula: Expression) -> Expression:
    keep = Expression.parse(text, ["rt", *table.names], any_case=True)
    if keep.names - set(table.names) or table.origins_of(keep) >= table.origins_of(rt_formula):
        raise UserError(
            "This depends on the response time, and a missing tail looks like a collapsing bound. "
            "Use `rt_range`, which trims the model too. Blank and negative times need no filter."
        )
    return keep


def _seconds(
    table: Table, formula: Expression, needed: np.ndarray, settings: DataSettings
) -> np.ndarray:
    try:
        rt = table.numbers(formula, np.arange(len(table)))
    except UserError:  # text does no harm in a row that is dropped anyway
        rt = np.full(len(table), np.nan)
        rt[needed] = table.numbers(formula, np.flatnonzero(needed))
    return rt / (1000 if settings.rt_unit == "ms" else 1)


def _are_answers(response: Factor, settings: DataSettings) -> np.ndarray:
    blanks = PLACEHOLDERS - {label_key(settings.upper), label_key(settings.lower)}
    return np.array([label_key(level) not in blanks for level in response.levels], bool)


def _apply_window(
    ledger: Ledger, rt: np.ndarray, timed: np.ndarray, answered: np.ndarray, settings: DataSettings
) -> tuple[Ledger, np.ndarray]:
    """Drop the rows that are neither a response within the window nor a timeout."""
    window = settings.window
    # Some programs write the deadline itself as the time of a missed response.
    late = ~timed | (rt >= window.deadline) if window.deadline else np.zeros(len(rt), bool)
    timeout = late & window.has_timeouts
    untimed = ledger.used & ~timed & ~late
    if np.count_nonzero(untimed) > 0.02 * np.count_nonzero(ledger.used):
        ledger = ledger.noting(
            f"{np.count_nonzero(untimed):,} rows have no response time. If they are trials that "
            "timed out, set `deadline`: without them, the data look like a collapsing bound."
        )
    ledger = ledger.dropping(untimed, "no response time")
    ledger = ledger.dropping(~answered & ~late, "no response")
    ledger = ledger.dropping(timed & (rt < window.earliest), "faster than rt_range")
    slow = (late | (rt > window.latest)) & ~timeout
    return ledger.dropping(slow, "slower than rt_range"), timeout


def _outcomes(
    table: Table, response: Factor, responded: np.ndarray, settings: DataSettings
) -> np.ndarray:
    """UPPER or LOWER for each row, and TIMEOUT for the unused rows that hold anything else."""
    keys = [label_key(level) for level in response.levels]
    counts = np.bincount(response.codes[responded], minlength=len(keys))
    seen = [i for i in np.argsort(-counts, kind="stable") if counts[i]]
    upper, lower = label_key(settings.upper), label_key(settings.lower)
    others = [keys[i] for i in seen if keys[i] != upper]
    if upper not in keys and others not in ([], [0], [lower]):
        raise UserError(
            f"No response is `{settings.upper}`. Say which belongs to the upper bound. "
            + suggestion(settings.upper, response.levels[seen]),
            ("upper",),
        )
    if lower is None:  # if no trial in use has it, it may be among those that `keep` removed
        lower = next(iter(others or [key for key in keys if key != upper]), None)
    if third := [i for i in seen if keys[i] not in (upper, lower)]:
        column = settings.response if settings.response.isidentifier() else f"({settings.response})"
        raise UserError(
            f"`{response.levels[third[0]]}` is a third response, beside `{upper}` and `{lower}`. "
            f"Drop such trials with `keep: {column} in {[upper, lower]}`.",
            ("response",),
            table.place(int((responded & (response.codes == third[0])).argmax())),
        )
    outcomes = [UPPER if key == upper else LOWER if key == lower else TIMEOUT for key in keys]
    return np.array([*outcomes, TIMEOUT], np.intp)[response.codes]


def _predictors(table: Table, rt: Expression, response: Expression) -> tuple[str, ...]:
    """The columns that do not give away the response or its time."""
    outcomes = table.origins_of(rt), table.origins_of(response)
    return tuple(
        name for name, own in table.origins.items() if not any(own >= each for each in outcomes)
    )
