"""Numbers in the column of times that are not response times."""

import numpy as np

from ddmlab.data import roles
from ddmlab.data.factors import select
from ddmlab.data.rows import Rows
from ddmlab.data.sample import UPPER
from ddmlab.data.timing import are_signed, find_placeholder
from ddmlab.errors import UserError
from ddmlab.language.labels import same_label

_FEWEST = 10  # trials; fewer could be alike, or lack a time, by chance
_FEWEST_ALIKE = 50  # responses; fewer could all be right, even in a task with many timeouts
_MOST_JUDGED = 20_000  # rows; a fault of a whole column shows in so many


def check_unsigned(rows: Rows) -> None:
    if not (rows.rt < 0).any():
        return
    judged = _some_answers(rows)
    if are_signed(rows.rt[judged], rows.response.codes[judged]):
        row = judged[(rows.rt[judged] < 0).argmax()]
        raise UserError(
            f"This time is {rows.rt[row]:g} s, and the minus sign seems to mark a response, as "
            "some programs mark errors. All such trials would be dropped. Write "
            f"`rt: abs({rows.settings.rt})`.",
            ("rt",),
            rows.table.place(row),
        )


def check_both_responses_timed(rows: Rows) -> None:
    """Stop at a go/no-go task, in which one response has blanks or a placeholder for its times."""
    judged, untimed = _some_answers(rows), rows.settings.untimed
    if untimed:
        withheld = never = ~rows.timed[judged]
    else:
        _check_not_all_alike(rows)
        never = _never_timed(rows, judged)
        withheld = never | _right_without_time(rows, judged)
    if withheld.sum() < max(_FEWEST, 0.05 * len(judged)):
        return
    row = judged[withheld.argmax()]
    label = rows.response.levels[rows.response.codes[row]]
    own = "upper" if same_label(label, rows.settings.upper) else "lower"
    remedy = f"Write `untimed: {own}`."
    if untimed or not never.any():
        remedy = (
            "`response` must say whether a key was pressed, and not whether that was right. Then "
            "name the bound of the withheld response with `untimed`."
        )
    raise UserError(
        f"In {withheld.mean():.0%} of the trials the response is `{label}` with no time of its "
        "own, as when it is withheld in a go/no-go task. The model would take it that nobody "
        f"withholds, or that doing so takes that long. {remedy} If these trials only ran out of "
        "time, make their response blank and set `deadline`.",
        ("response",),
        rows.table.place(row),
    )


def _check_not_all_alike(rows: Rows) -> None:
    """Stop if the withheld responses are blank, and so have been taken for timeouts."""
    used = np.count_nonzero(rows.ledger.used)
    timeouts = np.count_nonzero(rows.timeout & rows.ledger.used)
    if timeouts < max(_FEWEST, 0.15 * used) or used - timeouts < _FEWEST_ALIKE:
        return
    outcomes = rows.outcome[rows.responded]
    if (outcomes == outcomes[0]).all():
        absent = "lower" if outcomes[0] == UPPER else "upper"
        raise UserError(
            f"No response is the {absent} one, and {timeouts / used:.0%} of the trials have none, "
            "as when it is withheld in a go/no-go task. The model would take them for timeouts. "
            f"Write `untimed: {absent}`.",
            ("response",),
        )


def _never_timed(rows: Rows, judged: np.ndarray) -> np.ndarray:
    """Those with a response that has no real times, where only one other response has any."""
    response, rt = rows.response.codes[judged], rows.rt[judged]
    timed, counts = rows.timed[judged] & ~rows.timeout[judged], np.bincount(response)
    commonest = np.argsort(-counts)[: min(3, np.count_nonzero(counts >= _FEWEST))]
    untimed = [code for code in commonest if not _vary(rt[timed & (response == code)])]
    return response == (untimed[0] if untimed and len(commonest) - len(untimed) == 1 else -1)


def _right_without_time(rows: Rows, judged: np.ndarray) -> np.ndarray:
    """Where the response is accuracy, those that are right though no key was pressed, if many."""
    is_upper = np.array([same_label(x, rows.settings.upper) for x in rows.response.levels], bool)
    timed = rows.timed[judged]
    withheld = is_upper[rows.response.codes[judged]] & (~timed | rows.timeout[judged])
    if withheld.sum() <= 0.15 * len(judged) or _vary(rows.rt[judged[withheld & timed]]):
        return np.zeros(len(judged), bool)
    return withheld & roles.suggests(rows.settings.response, roles.ACCURACY, roles.ERROR)


def check_varied(rows: Rows) -> None:
    """Stop if nine in ten of a subject's responses have one and the same time."""
    subject, rt = (select(x, rows.responded) for x in (rows.ledger.subject, rows.rt))
    repeats = rt[1:] == rt[:-1]
    if not (repeats[2:] & repeats[1:-1] & repeats[:-2]).any():  # a quick way out for most data
        return
    example = np.zeros(len(rows.ledger.subjects))
    example[subject[::-1]] = rt[::-1]
    alike = np.bincount(subject[rt == example[subject]], minlength=len(example))
    for each in np.flatnonzero(alike >= 2 * _FEWEST):
        if alike[each] >= 0.9 * np.count_nonzero(subject == each):
            raise UserError(
                f"The time is {example[each]:g} s on {alike[each]:,} trials, so it does not vary "
                "as response times do. Name the column that holds those.",
                ("rt",),
                rows.table.place(int((rows.responded & (rows.ledger.subject == each)).argmax())),
            )


def check_no_placeholder(rows: Rows) -> None:
    if (value := find_placeholder(rows.tail)) is None:
        return
    marked, real = rows.responded & (rows.rt == value), rows.rt[rows.responded & (rows.rt < value)]
    if len(real) >= _FEWEST:
        raise UserError(
            f"The time {value:g} s, here and in {np.count_nonzero(marked):,} rows in all, seems to "
            f"stand for no response. The times below it end at {real.max():g} s. If these trials "
            "timed out, set `deadline` to the time allowed. If not, drop them with `rt_range`.",
            ("rt",),
            rows.table.place(int(marked.argmax())),
        )


def _some_answers(rows: Rows) -> np.ndarray:
    """The numbers of rows that have a response, spread evenly over the table."""
    step = 1 + len(rows.rt) // _MOST_JUDGED
    return step * np.flatnonzero(rows.kept[::step] & rows.answered[::step])


def _vary(rt: np.ndarray) -> bool:
    """Programs write the deadline, or their last frame's time, for a response that never came."""
    return len(rt) > 0 and (len(rt) < _FEWEST or np.ptp(rt) > 0.03 * rt.max())
