"""Numbers in the column of times that are not response times."""

import numpy as np

from ddmlab.data.factors import select
from ddmlab.data.rows import Rows
from ddmlab.data.timing import are_signed, find_placeholder
from ddmlab.errors import UserError

_FEWEST = 10  # trials; fewer could be alike, or lack a time, by chance
_MOST_JUDGED = 20_000  # rows; a fault of a whole column shows in so many


def check_unsigned(rows: Rows) -> None:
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
    judged = _some_answers(rows)
    response, rt = rows.response.codes[judged], rows.rt[judged]
    timed = rows.timed[judged] & ~rows.timeout[judged]
    counts = np.bincount(response)
    commonest = np.argsort(-counts)[: min(3, np.count_nonzero(counts))]
    untimed = [code for code in commonest if not _vary(rt[timed & (response == code)])]
    if len(commonest) - len(untimed) != 1 or not untimed:
        return
    if (count := counts[untimed[0]]) >= max(_FEWEST, 0.05 * len(judged)):
        raise UserError(
            f"The response `{rows.response.levels[untimed[0]]}` ({count / len(judged):.0%} of the "
            "trials) never has a time of its own, as in a go/no-go task. ddmlab cannot fit such a "
            "task: it has no `untimed` key yet, and the model would take it that this response is "
            "never made, or is always that slow. Use trials in which both responses are timed. If "
            "these trials only ran out of time, make their response blank and set `deadline`.",
            ("response",),
            rows.table.place(judged[(response == untimed[0]).argmax()]),
        )


def check_varied(rows: Rows) -> None:
    """Stop if nine in ten of a subject's responses have one and the same time."""
    subject, rt = (select(x, rows.responded) for x in (rows.ledger.subject, rows.rt))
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
