"""What became of the slowest trials, since a missing tail looks like a collapsing bound."""

import math

import numpy as np

from ddmlab.data import roles
from ddmlab.data.proposal.draft import Draft, Option
from ddmlab.data.timing import find_cut_off, find_placeholder, is_nines, slowest_quarter

_FEW_LOST = 0.002  # as a share of the trials


def choose(draft: Draft) -> None:
    rt = draft.rt / draft.per_second
    column = draft.outcome_columns[1]
    stray = draft.kept & column.having(draft.stray)
    disguised = _unanswered_errors(draft)
    if placeholder := find_placeholder(slowest_quarter(rt[draft.trials])):
        disguised |= draft.trials & (rt == placeholder)
    real = draft.trials & ~disguised
    if not real.any() or (np.ptp(draft.upper[real]) == 0 and disguised.sum() > 0.05 * real.sum()):
        return  # one response is never timed, which no limit mends and a guard explains
    slowest = rt[real].max()
    if deadline := _written_deadline(rt[draft.timed & ~real], slowest):
        draft.proposal.write({"deadline": deadline})
    elif disguised.any():
        deadline = _ask_for_deadline(draft, rt[disguised], slowest)
    elif (limit := find_cut_off(slowest_quarter(rt[real]))) or _has_lost_trials(draft, real):
        # Trimming the model where the data end is right whatever removed the slower trials.
        end = limit if limit and limit >= slowest else _rounded_up(slowest, 100)
        draft.proposal.write({"rt_range": [_lower_cut(rt[real]), end]})

    if (stray & (rt > 0) & (rt < (deadline or math.inf))).any():
        early = np.unique(column.codes[stray & (rt < (deadline or math.inf))]).tolist()
        draft.keep(draft.test_without(column, early), ~column.having(early))
    draft.upper = np.where(disguised, np.nan, draft.upper)


def _written_deadline(marks: np.ndarray, slowest: float) -> float | None:
    """Programs write the deadline as the time of a response that never came."""
    late = marks[marks > 0.98 * slowest]
    if 2 * len(late) <= len(marks) or np.ptp(late) > 0.05 * slowest:
        return None
    is_code = late.min() > (1.05 if is_nines(late.min()) else 2) * slowest
    return None if is_code else math.floor(late.min() * 100 + 1e-6) / 100


def _unanswered_errors(draft: Draft) -> np.ndarray:
    """Trials that count as errors, though the column of keys shows that none was pressed."""
    errors, right = (draft.trials & (draft.upper == each) for each in (0, 1))
    unanswered = np.zeros(len(errors), bool)
    for column in draft.other_columns if draft.proposal.is_accuracy and right.any() else ():
        if column.hints(roles.CHOICE) and column.filled[right].all():
            # Inquisit writes 0 for no key, and E-Prime and OpenSesame a blank.
            no_key = ~column.filled | ((column.numbers == 0) & ~(column.numbers[right] == 0).any())
            if (errors & ~no_key).any() or (draft.rt[errors] >= draft.rt[right].max()).all():
                unanswered |= errors & no_key
    return unanswered


def _ask_for_deadline(draft: Draft, marks: np.ndarray, slowest: float) -> float | None:
    limit = min(_rounded_up(slowest, 10), marks.min())
    options = [
        Option({"deadline": float(limit)}, "they timed out, at about this time", limit),
        Option({"rt_range": [0, float(min(limit, 0.999 * marks.min()))]}, "leave them out"),
    ]
    text = (
        f"{len(marks):,} trials seem to have no response, yet have a time such as {marks[0]:g} s. "
        f"The slowest response took {slowest:g} s. Did they time out?"
    )
    return draft.proposal.settle("deadline", text, options)


def _lower_cut(rt: np.ndarray) -> float:
    """The round limit above which the fastest times crowd, or 0."""
    fastest = np.sort(rt)[:10]
    limit = math.floor(fastest[0] * 20 + 1e-9) / 20
    return limit if limit and fastest[-1] < limit + 0.01 else 0


def _has_lost_trials(draft: Draft, real: np.ndarray) -> bool:
    is_other_answer = draft.timed & draft.outcome_columns[1].filled & np.isnan(draft.upper)
    lost = draft.kept & ~real & ~is_other_answer
    # A timeout may also be a row of its own kind, which was dropped with the other screens.
    ratio = np.where(draft.kept, np.nan, draft.rt / draft.rt[real].max())
    at_limit, near = (ratio > 1) & (ratio < 1.05), (ratio > 0.8) & (ratio < 1.25)
    if 2 * at_limit.sum() > near.sum():  # they pile up there, unlike another task's times
        lost |= at_limit
    return bool(lost.sum() > _FEW_LOST * real.sum())


def _rounded_up(seconds: float, steps: int) -> float:
    """To the next of so many steps in a second that lies beyond it."""
    return math.floor(seconds * steps + 1) / steps
