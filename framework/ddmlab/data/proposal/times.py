"""Which column holds the response times, and in which unit."""

import numpy as np

from ddmlab.data import roles
from ddmlab.data.guards.units import SLOWEST_TYPICAL_RT
from ddmlab.data.proposal.columns import Column, first_of_each_kind
from ddmlab.data.proposal.draft import Draft, Option
from ddmlab.data.timing import are_signed

_FEWEST = 8  # times
_CLEARLY_SECONDS, _CLEARLY_MS = (0.03, 10), (200, 20_000)  # typical times, as the file has them


def choose(draft: Draft) -> bool:
    """Whether there is a column to go on with."""
    numeric = [each for each in draft.columns if len(_times(each)) >= _FEWEST]
    numeric.sort(key=lambda x: (-len(_times(x)), len(x.name)))
    varied = list(filter(_varies_as_times_do, numeric))
    rivals = first_of_each_kind(_rivals(varied), _is_copy)
    is_clear = len(rivals) == 1 and not rivals[0].hints(roles.TIMING, roles.SUMMARY)
    if not is_clear:  # a column that looks less likely may be the one all the same
        rest = [x for x in numeric if x.hints(roles.RT)] + varied
        rivals = list(dict.fromkeys(rivals + rest))
        # There is nothing to ask about a lone constant, which a guard will explain.
        is_clear = len(rivals) == 1 and rivals[0].count_levels(draft.kept) == 1
    options = [Option({"rt": each.name}, each.examples(draft.kept), each) for each in rivals]
    text = "Which column holds the response times?"
    if (column := draft.proposal.settle("rt", text, options, is_clear)) is None:
        return False
    draft.outcome_columns.append(column)
    draft.rt = column.numbers
    if _is_signed(draft, column):
        draft.rt = np.abs(column.numbers)
        if "rt" in draft.proposal.keys:
            draft.proposal.keys["rt"] = f"abs({column.term})"
    return bool(draft.timed.any())


def choose_unit(draft: Draft) -> None:
    """A typical time of 80 may be a saccade's in ms, or a slow judgement's in seconds."""
    typical, column = _typical(draft), draft.outcome_columns[0]
    if _CLEARLY_SECONDS[0] < typical < _CLEARLY_SECONDS[1]:
        return
    ms, seconds = _unit("ms", 1000, typical), _unit("s", 1, typical)
    options = [ms, seconds] if typical > SLOWEST_TYPICAL_RT else [seconds, ms]
    if _CLEARLY_MS[0] < typical < _CLEARLY_MS[1] or column.hints(r"\b(ms|msec)\b"):
        options = [ms]
    elif column.hints(r"\b(s|secs?|seconds)\b"):
        options = [seconds]
    text = f"In which unit is `{column.name}` ({column.examples(draft.timed)})?"
    draft.per_second = draft.proposal.settle("rt_unit", text, options, len(options) == 1)


def _unit(name: str, per_second: int, typical: float) -> Option:
    seconds = typical / per_second
    allow = {"allow": ["time_unit", "limit_unit"]} if seconds > SLOWEST_TYPICAL_RT else {}
    return Option({"rt_unit": name, **allow}, f"typically {seconds:.3g} s", per_second)


def _typical(draft: Draft) -> float:
    """Of the distinct times, so that a placeholder counts only once."""
    return float(np.median(np.unique(draft.rt[draft.timed])))


def _rivals(varied: list[Column]) -> list[Column]:
    """The columns that look like response times, less those that a name or their gaps rule out."""
    named = [x for x in varied if x.hints(roles.RT) and not x.hints(roles.SUMMARY)]
    named = [x for x in named if not x.hints(roles.PRACTICE)] or named
    unnamed = [x for x in varied if not x.hints(roles.RT, roles.SUMMARY) and _is_shaped_as_times(x)]
    if any(x.hints(f"^{roles.RT}$") for x in named):
        unnamed = []
    elif named:
        unnamed = [x for x in unnamed if not x.hints(roles.TIMING, roles.SEQUENCE)]
    rivals = [x for x in named if not any(_is_delayed(x, each) for each in named)] + unnamed
    most = max((len(_times(x)) for x in rivals), default=0)
    return [x for x in rivals if 4 * len(_times(x)) > most]  # instructions have a time or two


def _times(column: Column) -> np.ndarray:
    """The sizes of its numbers, in order, without those that can only stand for a missing one."""
    numbers = column.numbers[np.isfinite(column.numbers)]
    if 2 * len(numbers) < np.count_nonzero(column.filled):
        return numbers[:0]
    return np.abs(numbers[numbers != 0])


def _varies_as_times_do(column: Column) -> bool:
    """A clock only rises, a running mean creeps, and a fixed duration barely moves."""
    times = _times(column)
    values, counts = np.unique(times, return_counts=True)
    if len(values) < min(_FEWEST, len(times)):
        return False
    times = np.log(times[times != values[counts.argmax()]])  # the commonest may be a placeholder
    steps, spread = np.diff(times), np.quantile(times, 0.9) - np.quantile(times, 0.1)
    is_erratic = min((steps > 0).mean(), (steps < 0).mean()) > 0.2
    return bool(is_erratic and spread > 0.1 and np.quantile(np.abs(steps), 0.75) > 0.15 * spread)


def _is_shaped_as_times(column: Column) -> bool:
    """With many values, a floor above 0 and a tail, unlike a uniform jitter or an item's number."""
    times = _times(column)
    low, q25, median, q75, high = np.quantile(times, [0.05, 0.25, 0.5, 0.75, 0.95])
    is_many = len(np.unique(times)) >= min(len(times) / 3, 25)
    has_tail = high - q75 > 0.55 * (q75 - q25)
    return bool(is_many and low > 0.2 * median and has_tail)


def _is_copy(a: Column, b: Column) -> bool:
    """Programs write a time twice, or in two units."""
    both = (a.numbers > 0) & (b.numbers > 0)
    if np.count_nonzero(both) < 0.8 * len(_times(a)):
        return False
    ratio = a.numbers[both] / b.numbers[both]
    return any(np.isclose(ratio, scale, rtol=0.01).mean() > 0.8 for scale in (1, 1e3, 1e-3))


def _is_delayed(a: Column, b: Column) -> bool:
    """Whether `a` is `b` measured from a fixed moment before, such as the start of the trial."""
    both = np.isfinite(a.numbers + b.numbers)
    if np.count_nonzero(both) < 0.8 * len(_times(a)) or (b.numbers < 0).mean() > 0.1:
        return False
    low, high = np.quantile((a.numbers - b.numbers)[both], [0.1, 0.9])
    return bool(low > 0 and high - low < 0.05 * np.median(_times(b)))


def _is_signed(draft: Draft, column: Column) -> bool:
    rows = draft.kept & np.isfinite(column.numbers)
    if not (column.numbers[rows] < 0).any():
        return False
    pairs = [x.codes + 1 for x in draft.other_columns if x.count_levels(rows) == 2]
    return any(are_signed(column.numbers[rows], x[rows]) for x in [*pairs, 0 * column.codes])
