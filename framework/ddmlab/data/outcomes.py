"""How each trial ended: at the upper bound, at the lower, in a timeout, or out of range."""

import numpy as np

from ddmlab.data.factors import Factor, select
from ddmlab.data.ledger import Ledger
from ddmlab.data.sample import LOWER, TIMEOUT, UPPER
from ddmlab.data.settings import DataSettings
from ddmlab.data.table import RawTable
from ddmlab.errors import UserError, suggestion
from ddmlab.language.labels import PLACEHOLDERS, value_key

_NEAR_DEADLINE = 0.9  # as a share of it


def are_answers(response: Factor, settings: DataSettings) -> np.ndarray:
    blanks = PLACEHOLDERS - {value_key(settings.upper), value_key(settings.lower)}
    return np.array([value_key(level) not in blanks for level in response.levels], bool)


def apply_window(
    ledger: Ledger, rt: np.ndarray, timed: np.ndarray, answered: np.ndarray, settings: DataSettings
) -> tuple[Ledger, np.ndarray]:
    """Drop the rows that are neither a response within the window nor a timeout."""
    window = settings.window
    late = np.zeros(len(rt), bool)
    if deadline := window.deadline:
        # As the time of a missed response, programs write the deadline, or their last frame's.
        late = ~timed | (rt >= deadline) | (~answered & (rt >= _NEAR_DEADLINE * deadline))
    timeout = late & window.has_timeouts
    untimed = ledger.used & ~timed & ~late
    if np.count_nonzero(untimed) > 0.02 * np.count_nonzero(ledger.used):
        ledger = ledger.noting(
            f"{np.count_nonzero(untimed):,} rows have no response time. If they are trials that "
            "timed out, set `deadline`: without them, the data look like a collapsing bound."
        )
    ledger = ledger.dropping(untimed, "no response time")
    ledger = ledger.dropping(~answered & ~late, "no response")
    ledger = ledger.dropping(~late & (rt < window.earliest), "faster than rt_range")
    slow = (late | (rt > window.latest)) & ~timeout
    return ledger.dropping(slow, "slower than rt_range"), timeout


def outcomes_of(
    table: RawTable, response: Factor, responded: np.ndarray, settings: DataSettings
) -> np.ndarray:
    """UPPER or LOWER for each row, and TIMEOUT for the unused rows that hold anything else."""
    keys = [value_key(level) for level in response.levels]
    counts = np.bincount(select(response.codes, responded), minlength=len(keys))
    seen = [i for i in np.argsort(-counts, kind="stable") if counts[i]]
    upper, lower = value_key(settings.upper), value_key(settings.lower)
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
