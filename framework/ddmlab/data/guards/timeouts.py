"""Whether the timeouts are all there, and are trials rather than instructions or fixations."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ddmlab.data import roles
from ddmlab.data.factors import Factor
from ddmlab.data.rows import Rows
from ddmlab.data.sample import TIMEOUT, Sample
from ddmlab.data.table import RawTable
from ddmlab.errors import UserError
from ddmlab.language.labels import is_numeric

_MOST_LISTED = 8
_FEWEST_IN_TAIL = 25
_TAIL_PER_TIMEOUT = 100  # beside a tail this much larger, the timeouts are as good as none
_FALSE_ALARMS = 1e-3  # a bound for the bluntest tail that ends of itself; real ones are far thinner


def check_are_trials(rows: Rows, *_: object) -> None:
    """Stop if a timeout may be no trial. A real one differs only in the response's columns."""
    table, timeouts = rows.table, rows.timeout & rows.ledger.used
    if not (timeouts.any() and rows.responded.any()):
        return
    exempt = rows.origins["rt"] | rows.origins["response"] | rows.origins["response_columns"]
    unlike = {
        name: timeouts & unlike_answered(table, name, rows.responded)
        for name, origins in table.origins.items()
        if origins == {name} and name not in exempt and not roles.names_outcome(name)
    }
    counts = {name: int(np.count_nonzero(odd)) for name, odd in unlike.items()}
    if not (most := max(counts.values(), default=0)):
        return
    levels = {
        name: Factor.of(table.cells(name)[rows.responded]).levels.tolist()
        for name, count in counts.items()
        if count == most
    }
    name = min(levels, key=lambda name: len(levels[name]))
    # A blank is not equal even to itself, so `x == x` keeps the rows that have an `x`.
    test = f"in {levels[name]}" if len(levels[name]) <= _MOST_LISTED else f"== {name}"
    raise UserError(
        f"This row ({most:,} in all) would count as a timeout, but its `{name}` is unlike that "
        "of any answered trial. If such rows are not trials, but instructions or fixations, "
        f"drop them with `keep: {name} {test}`. If they are trials, and `{name}` only records "
        "the response, list it under `response_columns`.",
        ("data", "deadline"),
        table.place(int(unlike[name].argmax())),
    )


def check_none_missing(rows: Rows, _: object, samples: Mapping[str, Sample]) -> None:
    """Stop if the times crowd up to the deadline, yet the trials that missed it are absent."""
    if not (window := rows.settings.window).has_timeouts or window.untimed:
        return
    parts = [("", list(samples.values()), _FALSE_ALARMS)]
    if len(samples) > 1:
        risk = _FALSE_ALARMS / len(samples)
        parts += [(f" of subject {name}", [each], risk) for name, each in samples.items()]
    for whose, own, risk in parts:
        timeouts = sum(np.count_nonzero(each.outcome == TIMEOUT) for each in own)
        if _ends_abruptly(own, max(_FEWEST_IN_TAIL, _TAIL_PER_TIMEOUT * int(timeouts)), risk):
            remedy = f"write `rt_range: [{window.earliest:g}, {window.latest:g}]` in place of"
            if window.varies:
                remedy = "end `rt_range` at the shortest deadline, and remove"
            raise UserError(
                f"The response times{whose} crowd up to the deadline, so many trials must have "
                f"missed it, yet the data hold {timeouts or 'none'}. That would look like a "
                f"collapsing bound. If the timeouts were not saved, {remedy} `deadline`. "
                "If truly no trial ran out of time, just remove `deadline`.",
                ("data", "deadline"),
            )


def _ends_abruptly(samples: Sequence[Sample], size: int, risk: float) -> bool:
    """Whether some tail of at least `size` times is too blunt to end at the deadline of itself.

    If the density falls to zero there at least linearly, then -2 ln(gap / width) is at most a unit
    exponential for each time within `width` of the deadline. Chernoff's bound is put on their mean.
    """
    gaps = np.concatenate([_times_to_spare(each) for each in samples])
    gaps = np.sort(gaps) + 0.0005  # a time may have been rounded up to the millisecond
    tick = max(each.tick for each in samples)
    while 3 * size <= len(gaps):
        width = gaps[size] - tick / 2
        if width > 2 * tick and len(tail := gaps[gaps < width]):
            mean = -2 * np.log(np.maximum(tail / width, 0.05)).mean()
            is_blunt = mean > 1 and len(tail) * (1 + math.log(mean) - mean) < math.log(risk)
            # A steep collapse is blunt too, but leaves the last moments before the deadline empty.
            if is_blunt and gaps[9] < 3 * 10 * width / len(tail) + max(tick, 0.002):
                return True
        size = size * 3 // 2
    return False


def _times_to_spare(sample: Sample) -> np.ndarray:
    """By how much each response beat its deadline, where a timeout would have been counted."""
    window, conditions = sample.window, sample.conditions
    judged = (sample.rt > 0) & window.counts_timeouts(conditions)[sample.condition]
    return np.maximum(window.deadlines(conditions)[sample.condition] - sample.rt, 0)[judged]


def unlike_answered(table: RawTable, name: str, answered: np.ndarray) -> np.ndarray:
    """The rows that are blank where no answered row is, or lack a label that they all share."""
    if is_numeric(cells := table.cells(name)):
        blank = np.isnan(cells)
    else:
        codes = table.factor(name).codes
        if (shared := codes[answered].min()) == codes[answered].max() >= 0:
            return codes != shared
        blank = codes < 0
    return blank & ~blank[answered].any()
