"""How each trial ended: at the upper bound, at the lower, in a timeout, or out of range."""

import numpy as np

from ddmlab.data.factors import Factor, select
from ddmlab.data.ledger import Ledger
from ddmlab.data.rows import Rows
from ddmlab.data.sample import LOWER, TIMEOUT, UPPER, Window
from ddmlab.data.settings import DataSettings
from ddmlab.data.timing import are_anticipations
from ddmlab.errors import UserError, suggestion
from ddmlab.language.labels import PLACEHOLDERS, value_key

_NEAR_DEADLINE = 0.9  # as a share of it


def are_answers(response: Factor, settings: DataSettings) -> np.ndarray:
    blanks = PLACEHOLDERS - {value_key(settings.upper), value_key(settings.lower)}
    answered = response.codes >= 0
    for code, level in enumerate(response.levels):
        if value_key(level) in blanks:
            answered &= response.codes != code
    return answered


def apply_window(
    ledger: Ledger,
    rt: np.ndarray,
    timed: np.ndarray,
    answered: np.ndarray,
    deadline: np.ndarray | float,
    window: Window,
) -> tuple[Ledger, np.ndarray]:
    """Drop the rows that are neither a response within the window nor a timeout.

    A response that is withheld is not `answered`.
    """
    early = are_anticipations(rt, answered)
    ledger = ledger.dropping(early, "anticipation (negative time)")
    late = np.zeros(len(rt), bool)
    if window.untimed:
        late = ~answered | (timed & (rt >= deadline))
    elif window.deadline:
        # As the time of a missed response, programs write the deadline, or their last frame's.
        late = ~timed | (rt >= deadline) | (~answered & (rt >= _NEAR_DEADLINE * deadline))
    timeout = late & ~early & (bool(window.untimed) or deadline <= window.latest)
    untimed = ledger.used & ~timed & ~late
    if np.count_nonzero(untimed) > 0.02 * np.count_nonzero(ledger.used) and not window.untimed:
        ledger = ledger.noting(
            f"{np.count_nonzero(untimed):,} rows have no response time. If they are trials that "
            "timed out, set `deadline`: without them, the data look like a collapsing bound."
        )
    ledger = ledger.dropping(untimed, "no response time")
    ledger = ledger.dropping(~answered & ~late, "no response")
    ledger = ledger.dropping(~late & (rt < window.earliest), "faster than rt_range")
    slow = (late | (rt > window.latest)) & ~timeout
    return ledger.dropping(slow, "slower than rt_range"), timeout


def outcomes_of(response: Factor, responded: np.ndarray, settings: DataSettings) -> np.ndarray:
    """UPPER or LOWER for each row, and TIMEOUT for one that holds anything else."""
    keys = [value_key(level) for level in response.levels]
    upper, lower = value_key(settings.upper), value_key(settings.lower)
    if lower is None:  # if no trial in use has it, it may be among those that `keep` removed
        seen = [keys[i] for i in _commonest_first(response, responded)] if len(keys) > 2 else []
        lower = next((key for key in (*seen, *keys) if key != upper), None)
    outcomes = [UPPER if key == upper else LOWER if key == lower else TIMEOUT for key in keys]
    return np.array([*outcomes, TIMEOUT], np.intp)[response.codes]


def are_withheld(
    response: Factor, answered: np.ndarray, kept: np.ndarray, settings: DataSettings
) -> np.ndarray:
    """The rows that have the untimed response's label, or no response at all."""
    labelled = outcomes_of(response, kept & answered, settings) == settings.window.untimed_outcome
    labelled &= answered
    is_guessed = settings.untimed == "lower" and settings.lower is None
    if is_guessed and 0 < (labelled & kept).sum() < (~answered & kept).sum():
        label = response.levels[response.codes[(labelled & kept).argmax()]]
        raise UserError(
            f"Most withheld responses are blank, so `{label}` may be a wrong key. If so, drop "
            "those trials with `keep`. If it too stands for withholding, name it here.",
            ("lower",),
        )
    return labelled | ~answered


def check_two_responses(rows: Rows) -> None:
    """Stop if no response is the upper one, or if one in use belongs to neither bound."""
    response, settings = rows.response, rows.settings
    upper, keys = value_key(settings.upper), list(map(value_key, response.levels))
    is_third = rows.responded & (rows.outcome == TIMEOUT)
    if upper in keys and not is_third.any():
        return
    seen = _commonest_first(response, rows.responded)
    others = [keys[i] for i in seen if keys[i] != upper]
    is_blank = settings.untimed == "upper" and len(others) == 1  # as a withheld one may be
    if upper not in keys and others not in ([], [0], [value_key(settings.lower)]) and not is_blank:
        raise UserError(
            f"No response is `{settings.upper}`. Say which belongs to the upper bound. "
            + suggestion(settings.upper, response.levels[seen]),
            ("upper",),
        )
    if is_third.any():
        row = int(is_third.argmax())
        lower = others[0] if settings.lower is None else value_key(settings.lower)
        column = settings.response if settings.response.isidentifier() else f"({settings.response})"
        raise UserError(
            f"`{response.levels[response.codes[row]]}` is a third response, beside `{upper}` and "
            f"`{lower}`. Drop such trials with `keep: {column} in {[upper, lower]}`.",
            ("response",),
            rows.table.place(row),
        )


def _commonest_first(response: Factor, rows: np.ndarray) -> list[int]:
    counts = np.bincount(select(response.codes, rows))
    return [i for i in np.argsort(-counts, kind="stable") if counts[i]]
