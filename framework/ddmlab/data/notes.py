"""What a reader of the results should know of the data, though it does not stop the study."""

import math

import numpy as np

from ddmlab.data import roles
from ddmlab.data.factors import Factor, combine, select
from ddmlab.data.rows import Rows
from ddmlab.data.sample import Window
from ddmlab.data.timing import find_cut_off

_FEW_TYPICAL = 0.05  # as a share of the rows of one kind
_FEWEST_IN_TAIL, _FAR_SLOWER = 10, 9  # responses, and times as slow
_FARTHEST_TAIL = 6  # SDs of the log times, within which a trimmed tail begins


def pooling_note(rows: Rows) -> str | None:
    if rows.settings.subject_columns:
        return None
    table = rows.table
    sources = {x: table.codes(x) for x in table.names if roles.suggests(x, *roles.ANY_PERSON)}
    for name, codes in (sources | {"file": table.file}).items():
        if np.ptp(select(codes, rows.ledger.used)):
            return (
                "All trials are fitted together, as one subject's. "
                f"To fit each subject apart, set `subject: {name}`."
            )
    return None


def timeouts_note(rows: Rows) -> str | None:
    used = rows.ledger.used
    if not (count := np.count_nonzero(rows.timeout & used)):
        return None
    what = "withheld responses" if rows.settings.untimed else "timeouts"
    return f"{count:,} of the trials ({count / np.count_nonzero(used):.1%}) count as {what}."


def trimming_note(rows: Rows) -> str | None:
    """Whether subjects' most extreme times were removed more often than chance would have it."""
    if not rows.removed.any():
        return None
    rt, subject, kept = rows.rt, rows.ledger.subject, rows.responded
    size = subject.max() + 1
    staying = np.bincount(subject[kept], minlength=size)
    removed = _without_other_tasks(rows, rows.removed_responses & (staying > 0)[subject])
    odds = np.bincount(subject[removed], minlength=size) / np.maximum(staying, 1)
    by_chance = odds.sum() + 5 * math.sqrt((odds * (1 + odds)).sum()) + 2
    ends = []
    for name, times in (("fastest", -rt), ("slowest", rt)):
        extreme = np.full(size, -np.inf)
        np.maximum.at(extreme, subject[kept], times[kept])
        if np.count_nonzero(times[removed] > extreme[subject[removed]]) > by_chance:
            ends.append(name)
    if not ends:
        return None
    return (
        f"`keep` has in effect trimmed the {' and '.join(ends)} response times (those left run "
        f"from {rt[kept].min():g} to {rt[kept].max():g} s). Give the limits as `rt_range`, so that "
        "the model is trimmed to match: a missing tail looks like a collapsing bound."
    )


def _without_other_tasks(rows: Rows, removed: np.ndarray) -> np.ndarray:
    """Another monkey or block may be slower on the whole, but unlike a tail has typical times too.

    Removed rows are of one kind if they agree in the columns that `keep` uses.
    """
    if not removed.any():
        return removed
    kept, subject = rows.responded, rows.ledger.subject
    own, speed = subject[kept], np.log(rows.rt[kept])
    sizes = np.maximum(np.bincount(own), 1)
    mean = np.bincount(own, speed) / sizes
    sd = np.sqrt(np.bincount(own, (speed - mean[own]) ** 2) / sizes)
    gap, spread = np.abs(np.log(rows.rt[removed]) - mean[subject[removed]]), sd[subject[removed]]
    factors = [rows.table.factor(name).with_blank_level() for name in rows.origins["keep"]]
    kind, _ = combine(factors, removed)
    tails = removed.copy()
    has_few_typical = np.bincount(kind, gap < spread) < _FEW_TYPICAL * np.bincount(kind)
    begins_near = np.bincount(kind, gap < _FARTHEST_TAIL * spread) > 0  # unlike instructions
    is_small = 2 * np.bincount(kind) < len(own)  # unlike fixations
    tails[removed] = (has_few_typical & begins_near & is_small)[kind]
    for codes in (each.codes for each in factors):  # the fixations of practice are few
        is_screen = 2 * np.bincount(codes[removed], minlength=codes.max() + 1) >= len(own)
        is_screen[codes[kept]] = False
        tails &= ~is_screen[codes]
    return tails


def cut_off_note(rows: Rows) -> str | None:
    """Whether the slowest times crowd under a round limit, where a tail should thin out."""
    limit, deadline = find_cut_off(rows.tail), np.nanmax(rows.deadline)
    known = Window(rows.settings.window.rt_range).latest
    if (rows.timeout & rows.ledger.used).any():  # a deadline explains nothing if no trial missed it
        known = min(known, deadline)
    if limit is None or limit >= 0.99 * known:
        return None
    otherwise = f"; if they timed out and are in the data, set `deadline: {limit:g}`"
    if limit >= 0.99 * deadline:
        otherwise = ", and remove `deadline`"
    return (
        f"The response times seem to be cut off at {limit:g} s, which looks like a collapsing "
        f"bound. If slower trials were removed, end `rt_range` at {limit:g}{otherwise}."
    )


def slow_responses_note(rows: Rows) -> str | None:
    """Whether a few responses are so slow that their subject may have been away."""
    tail = rows.tail
    if len(tail) < _FEWEST_IN_TAIL:
        return None
    usual = tail[-2 - len(tail) // 5]  # under which lie about 95% of all
    if not (count := np.count_nonzero(tail > _FAR_SLOWER * usual)):
        return None
    subject = rows.ledger.subjects[rows.ledger.subject[rows.responded & (rows.rt == tail[-1])][0]]
    whose = "" if subject == "all" else f" of subject {subject}"
    others = f", and {count - 1:,} more took over {_FAR_SLOWER * usual:.3g} s" if count > 1 else ""
    return (
        f"A response{whose} took {tail[-1]:g} s{others}, though nearly all took {usual:.3g} s or "
        "less. If such trials are not decisions, drop them with `rt_range`."
    )


def rare_level_note(name: str, factor: Factor, used: np.ndarray) -> str | None:
    """Whether a label is so much rarer than the rest that it may be a slip."""
    if factor.levels.dtype != object:
        return None
    counts = np.bincount(select(factor.codes, used), minlength=len(factor.levels))
    rare = factor.levels[(counts > 0) & (counts <= 2)]
    if not len(rare) or 2 * len(rare) > np.count_nonzero(counts) or counts.max() < 20:
        return None
    return f"`{name}` is `{rare[0]}` in only a trial or two. It is fitted as a level of its own."
