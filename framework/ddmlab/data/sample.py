"""One subject's trials as plain arrays: what is fitted, simulated and sent to workers."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import attrs
import numpy as np

from ddmlab import limits
from ddmlab.errors import UserError, located
from ddmlab.language.expressions import Expression
from ddmlab.language.labels import as_level, as_numbers, label_key, natural_order

UPPER, LOWER, TIMEOUT = 0, 1, 2
A_DEADLINE = "a time after 0 and the start of `rt_range`"
_ON_A_TICK = 0.00075  # a deadline this near a tick falls on it, as times are rounded to a ms


@attrs.frozen
class Window:
    """The response times that could be seen: those within `rt_range` and by the `deadline`.

    An `untimed` response is the withholding of the other. It cannot be told from a timeout, and so
    stands as one among the outcomes.
    """

    rt_range: tuple[float, float] | None = None
    deadline: float | str | None = None
    """As text, it is an expression of the conditions' columns."""
    untimed: Literal["upper", "lower"] | None = attrs.field(default=None, repr=False)
    clock: tuple[float, float] | None = attrs.field(default=None, repr=False)
    """The time of one tick, and the step, of a coarse clock that reads a deadline of that kind."""

    def __attrs_post_init__(self) -> None:
        if self.rt_range and not 0 <= self.rt_range[0] < self.rt_range[1]:
            raise UserError("Give two rising times from 0, as in [0.2, 2.5].", ("rt_range",))
        if isinstance(self.deadline, int | float) and self.deadline <= self.earliest:
            raise UserError(f"Give {A_DEADLINE}.", ("deadline",))

    @cached_property
    def varies(self) -> bool:
        return isinstance(self.deadline, str)

    @cached_property
    def earliest(self) -> float:
        return self.rt_range[0] if self.rt_range else 0.0

    @cached_property
    def latest(self) -> float:
        """For all conditions. A deadline that `varies` may end some sooner: see `ends`."""
        deadline = None if isinstance(self.deadline, str) else self.deadline
        return min(self.rt_range[1] if self.rt_range else math.inf, deadline or math.inf)

    @cached_property
    def has_timeouts(self) -> bool:
        """Whether any are counted. An `rt_range` that ends before the deadline trims them."""
        return self.deadline == self.latest or self.varies or self.untimed is not None

    @cached_property
    def untimed_outcome(self) -> int | None:
        return {"upper": UPPER, "lower": LOWER, None: None}[self.untimed]

    def deadlines(self, conditions: "Conditions") -> np.ndarray:
        """Each condition's, or infinity."""
        if not isinstance(self.deadline, str):
            return np.full(len(conditions), self.deadline or math.inf, float)
        with located("deadline"):
            expression = Expression.parse(self.deadline, conditions.columns, any_case=True)
            times = as_numbers(expression.evaluate(conditions.columns), "The deadline")
            times = np.broadcast_to(times, len(conditions))
            for i in np.flatnonzero(~(times > self.earliest)).tolist():
                raise UserError(
                    f"It is {times[i]:g} for {conditions.describe(i)}. Give {A_DEADLINE}."
                )
        if self.clock is None:
            return times
        origin, tick = self.clock  # it lets whole ticks through, and none that falls on it
        return origin + (np.ceil((times - origin - _ON_A_TICK) / tick) - 0.5) * tick

    def ends(self, conditions: "Conditions") -> np.ndarray:
        """Each condition's earliest and latest time."""
        ends = np.empty((len(conditions), 2))
        ends[:, 0] = self.earliest
        ends[:, 1] = self.latest
        if self.varies:
            ends[:, 1] = self.deadlines(conditions).clip(max=self.latest)
        return ends

    def counts_timeouts(self, conditions: "Conditions") -> np.ndarray:
        """`has_timeouts`, for each condition."""
        if self.varies and not self.untimed:
            return self.deadlines(conditions) <= self.latest
        return np.full(len(conditions), self.has_timeouts)

    def pooled(self, conditions: "Conditions") -> "Window":
        """One that holds all of these conditions' times."""
        if not self.varies:
            return self
        counted = self.counts_timeouts(conditions)
        last = self.deadlines(conditions).max() if counted.all() else self.latest
        return Window(self.rt_range, float(last) if counted.any() else None, self.untimed)

    def moved(self, earliest: float, latest: float) -> "Window":
        """A window of the same kind between other ends."""
        if self.deadline != self.latest:
            deadline = self.deadline if self.has_timeouts else None
            rt_range = self.rt_range and (earliest, latest)
            return attrs.evolve(self, rt_range=rt_range, deadline=deadline)
        rt_range = self.rt_range and (earliest, max(self.rt_range[1], latest))
        return attrs.evolve(self, rt_range=rt_range, deadline=latest)

    def responses(self, outcome: np.ndarray) -> np.ndarray:
        """As tables of trials have them: 1 (upper), 0 (lower), or blank for a timeout."""
        if self.untimed_outcome is not None:
            return 1 - np.where(outcome == TIMEOUT, self.untimed_outcome, outcome)
        timeouts = outcome == TIMEOUT
        return np.where(timeouts, np.nan, 1 - outcome) if timeouts.any() else 1 - outcome

    def with_withheld(self, responses: np.ndarray, timeouts: np.ndarray) -> np.ndarray:
        """Counts or shares by condition and response, with the timeouts as any untimed one's."""
        if self.untimed_outcome is None:
            return responses
        return responses + np.outer(timeouts, np.arange(2) == self.untimed_outcome)


@attrs.frozen(eq=False)
class Conditions:
    """The level of each column in each condition. With no columns there is one condition."""

    columns: dict[str, np.ndarray]
    count: int

    @classmethod
    def crossed(cls, factors: Mapping[str, Sequence]) -> "Conditions":
        """Every combination of the levels, in the order given, with the last factor fastest."""
        shape = [len(levels) for levels in factors.values()]
        count = math.prod(shape)
        if count > limits.DESIGN_CONDITIONS:
            raise UserError(
                f"These factors cross into {count:,} conditions, and the limit is "
                f"{limits.DESIGN_CONDITIONS:,}. Use fewer levels."
            )
        columns, run = {}, count
        for name, levels in factors.items():
            keys = {label_key(level) for level in levels}
            if not keys or None in keys or len(keys) < len(levels):
                raise UserError("List at least one level, with none blank or repeated.", (name,))
            run //= len(levels)
            columns[name] = level_array(levels)[np.arange(count) // run % len(levels)]
        return cls(columns, count)

    def __len__(self) -> int:
        return self.count

    def describe(self, index: int) -> str:
        levels = [f"{name} {levels[index]}" for name, levels in self.columns.items()]
        return ", ".join(levels) or "all trials"

    @cached_property
    def keys(self) -> list[tuple]:
        """For each condition, what identifies it among another subject's conditions."""
        columns = [map(label_key, levels.tolist()) for levels in self.columns.values()]
        return list(zip(*columns, strict=True)) or [()]


def level_array(labels: Sequence[Any]) -> np.ndarray:
    """Labels as integers if all are whole numbers, floats if all are numbers, or else objects."""
    levels = [as_level(label) for label in labels]
    return np.array(levels, object if any(isinstance(x, str) for x in levels) else None)


def union(each: Sequence[Conditions]) -> tuple[Conditions, list[int]]:
    """The conditions that any subject has, and where each subject's own stand among them."""
    if all(own is each[0] or own.keys == each[0].keys for own in each):
        return each[0], list(range(len(each[0]))) * len(each)
    holders = {key: (own, i) for own in each for i, key in enumerate(own.keys)}
    keys = sorted(holders, key=lambda key: [natural_order(level) for level in key])
    columns = {
        name: level_array([own.columns[name][i] for own, i in map(holders.__getitem__, keys)])
        for name in each[0].columns
    }
    place = {key: i for i, key in enumerate(keys)}
    return Conditions(columns, len(keys)), [place[key] for own in each for key in own.keys]


@attrs.frozen(eq=False)
class Sample:
    """One subject's trials. `condition`, `outcome`, `rt` and `rows` have an entry for each.

    `outcome` is UPPER, LOWER or TIMEOUT, and a timeout's `rt` is NaN. `tick` is the step of a
    coarse clock, or 0; with one, `window` runs to the outer edges of the ticks that were kept.
    `rows` are the trials' indices for `Trials.place`.
    """

    conditions: Conditions
    condition: np.ndarray
    outcome: np.ndarray
    rt: np.ndarray
    window: Window
    tick: float = 0.0
    group: str | None = None
    rows: np.ndarray | None = attrs.field(default=None, eq=False)  # no part of a stored fit's key

    @property
    def counts(self) -> np.ndarray:
        """The number of trials in each condition."""
        return np.bincount(self.condition, minlength=len(self.conditions))

    def only(self, trials: np.ndarray) -> "Sample":
        """The trials at these positions."""
        condition, outcome, rt = self.condition[trials], self.outcome[trials], self.rt[trials]
        return attrs.evolve(self, condition=condition, outcome=outcome, rt=rt, rows=None)

    def resampled(self, rng: np.random.Generator) -> "Sample":
        """A bootstrap replicate: each trial is replaced by a draw from its own condition."""
        counts = self.counts
        starts = np.cumsum(counts) - counts
        by_condition = np.argsort(self.condition, kind="stable")
        drawn = by_condition[starts[self.condition] + rng.integers(counts[self.condition])]
        rows = None if self.rows is None else self.rows[drawn]
        return attrs.evolve(self, outcome=self.outcome[drawn], rt=self.rt[drawn], rows=rows)
