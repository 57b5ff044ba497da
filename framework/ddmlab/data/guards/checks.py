"""Signs that the data would give a wrong answer: those that stop a study, and those to note."""

import math

import numpy as np

from ddmlab.data.factors import Factor, select
from ddmlab.data.sample import LOWER, UPPER
from ddmlab.data.settings import SLOWEST_TYPICAL_RT
from ddmlab.data.table import RawTable
from ddmlab.errors import UserError

_FASTEST_TYPICAL_RT = 0.02


def check_unit(
    table: RawTable, rt: np.ndarray, timed: np.ndarray, subject: np.ndarray, unit: str
) -> None:
    """Stop if most of the `timed` rows of any file or subject are a thousand times off."""

    def first_in_bad_part(odd: np.ndarray, part: np.ndarray) -> int | None:
        if not (odd := odd & timed).any():
            return None
        bad = 2 * np.bincount(part, odd) > np.bincount(part, timed)
        return next(map(int, np.flatnonzero(odd & bad[part])), None)

    slow, fast = rt > SLOWEST_TYPICAL_RT, rt < _FASTEST_TYPICAL_RT
    other = "ms" if unit == "s" else "s"
    for odd, part, how in (
        (slow, table.file, "slow"),
        (slow, subject + 1, "slow"),
        (fast, table.file, "fast"),
    ):
        if (row := first_in_bad_part(odd, part)) is not None:
            helps = (how == "slow") == (unit == "s")
            remedy = f"Set `rt_unit: {other}`" if helps else "Convert them to seconds in `rt`"
            if np.count_nonzero(timed & (part == part[row])) == 1:
                remedy = f"If this row is a total, delete it. Otherwise: {remedy.lower()}"
            raise UserError(
                f"Most response times here are too {how} to be real: this one is {rt[row]:g} s. "
                f"{remedy}, and use one unit in all the data.",
                ("rt_unit",),
                table.place(row),
            )
    if unit == "ms" and (tiny := timed & (rt >= 0.001) & (rt < 0.01)).any():
        whole = np.isclose(rt * 1000, np.rint(rt * 1000), rtol=0, atol=1e-6)
        if not whole[tiny].all() and whole[timed & ~tiny].all() and rt[timed].max() < 1:
            row = int((tiny & ~whole).argmax())
            raise UserError(
                f"The point in {rt[row] * 1000:.3f} ms seems to mark thousands. "
                "Save the file without thousands separators.",
                source=table.place(row),
            )


def check_both_responses_kept(
    condition: np.ndarray, outcome: np.ndarray, used: np.ndarray, fewest: int
) -> None:
    """Stop if `keep` left one response in each condition, by removing `fewest` or more others."""
    cell, size = 3 * condition + outcome, 3 * (condition.max() + 1)
    left, removed = (
        np.bincount(cell[rows], minlength=size).reshape(-1, 3)[:, [UPPER, LOWER]]
        for rows in (used, ~used)
    )
    lost = removed[(left == 0) & left.any(axis=1, keepdims=True)].sum()
    if lost >= fewest and not left.all(axis=1).any() and 2 * len(left) <= left.sum():
        raise UserError(
            "This drops one of the two responses, and the model needs both, errors included. "
            "Keep trials whatever their response.",
            ("keep",),
        )


def trimming_note(
    rt: np.ndarray, subject: np.ndarray, kept: np.ndarray, removed: np.ndarray
) -> str | None:
    """Whether subjects' most extreme times were removed more often than chance would have it."""
    size = subject.max() + 1
    staying = np.bincount(subject[kept], minlength=size)
    removed = removed & (staying > 0)[subject]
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


def cut_off_note(rt: np.ndarray, known_limit: float, deadline: float | None) -> str | None:
    """Whether the slowest times crowd under a round limit, where a tail should thin out."""
    count = len(rt)
    if count < 200:
        return None
    start = count * 3 // 4
    tail = np.sort(np.partition(rt, start)[start:])
    q75, q90, tenth, slowest = tail[[0, count * 9 // 10 - start, -10, -1]]
    limit = min(math.ceil(slowest / step - 0.02) * step for step in (0.1, 0.25))
    # In an exponential tail, the ten slowest span about three times the gap from q75 to q90.
    crowded = slowest - tenth < 0.5 * (q90 - q75)
    at_limit = limit - slowest <= (slowest - tenth) / 2 + 0.002
    if not (crowded and at_limit and limit < 0.99 * known_limit):
        return None
    otherwise = f"; if they timed out and are in the data, set `deadline: {limit:g}`"
    if deadline and limit >= 0.99 * deadline:
        otherwise = ", and remove `deadline`"
    return (
        f"The response times seem to be cut off at {limit:g} s, which looks like a collapsing "
        f"bound. If slower trials were removed, end `rt_range` at {limit:g}{otherwise}."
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
