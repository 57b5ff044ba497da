"""Simulated trials, drawn by inverting the very CDFs that predictions and fits use."""

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ddmlab import limits
from ddmlab.data.clock import read_clock
from ddmlab.data.sample import TIMEOUT, Conditions, Sample
from ddmlab.errors import UserError, located
from ddmlab.jobs import seeded
from ddmlab.language.expressions import Expression
from ddmlab.language.labels import as_numbers
from ddmlab.model.engine import validity
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.response_times import Predictor, ResponseTimes

if TYPE_CHECKING:
    import pandas as pd

_MOST_DRAWS = 200  # of one subject's values, or rounds of redrawing trimmed trials


@attrs.frozen
class Design:
    """The conditions, trials and subjects of an experiment that has no data."""

    factors: dict[str, tuple[Any, ...]] = attrs.field(factory=dict)
    trials: int | str | None = None
    subjects: int = 1

    def __attrs_post_init__(self) -> None:
        if self.subjects < 1:
            raise UserError("Give at least 1.", ("subjects",))
        for name in self.factors.keys() & {"subject", "response", "rt"}:
            raise UserError(f"Trials have their own `{name}`. Rename it.", ("factors", name))

    @property
    def conditions(self) -> Conditions:
        with located("factors"):
            return Conditions.crossed(self.factors)

    def counts(self, conditions: Conditions) -> np.ndarray:
        """The number of trials in each condition, for one subject."""
        if self.trials is None:
            raise UserError("Say how many trials each condition has, as in `trials: 200`.")
        with located("trials"):
            expression = Expression.parse(str(self.trials), conditions.columns)
            counts = as_numbers(expression.evaluate(conditions.columns), "trials").round()
            counts = np.broadcast_to(counts, len(conditions))
            if not (counts >= 0).all() or not counts.any():
                raise UserError("Give a positive number of trials for each condition.")
            if (total := counts.sum() * self.subjects) > limits.SIMULATED_TRIALS:
                raise UserError(
                    f"This makes {total:,.0f} trials, and the limit is "
                    f"{limits.SIMULATED_TRIALS:,}. Use fewer trials or subjects."
                )
        return counts.astype(np.intp)


def subject_values(layout: Layout, free: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One subject's row of values: the model's own, but drawn wherever a parameter has an `sd`.

    The draw is normal, and is made again if it is impossible. All levels of a parameter move
    together.
    """
    values = layout.values(free[None])
    validity.check(layout, values)
    varying = [name for name, each in layout.model.parameters.items() if each.sd]
    if not varying:
        return values
    means = np.array([slot.value for slot in layout.fixed])
    for _ in range(_MOST_DRAWS):
        scores = dict(zip(varying, rng.standard_normal(len(varying)), strict=True))
        moves = [slot.parameter.sd * scores.get(slot.name, 0) for slot in layout.fixed]
        values = layout.values(free[None], means + moves)
        declared = layout.model.bound_parameters
        within = all(
            _keeps_within(declared[slot.name].low, declared[slot.name].high, slot.value, move)
            for slot, move in zip(layout.fixed, moves, strict=True)
            if slot.name in declared
        )
        if within and validity.faults(layout, values) is None:
            return values
    raise UserError(
        "Nearly every subject drawn has impossible values. Make each `sd` smaller.",
        ("parameters", varying[0], "sd"),
    )


def _keeps_within(low: float, high: float, mean: Any, move: float) -> bool:
    return not low <= mean <= high or low <= mean + move <= high


def draw_sample(
    solved: ResponseTimes, counts: np.ndarray, rng: np.random.Generator, tick: float = 0.0
) -> Sample:
    """Exactly `counts` trials for each condition, as the window and the clock would leave them."""
    conditions, window = solved.predictor.layout.conditions, solved.predictor.window
    condition = np.arange(len(counts)).repeat(counts)

    # A trial that never ends is a timeout even with no deadline, unless `rt_range` trims it.
    deadline = np.minimum(window.deadlines(conditions), 1e300)
    if window.latest < np.inf:
        deadline[~window.counts_timeouts(conditions)] = np.inf

    def draw(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        def on_each_trial(values: np.ndarray) -> np.ndarray:
            return values.repeat(counts) if window.varies else values[0]

        with np.errstate(all="ignore"):
            outcome, rt = solved.draw(counts[None], rng)
        unanswered = rt > on_each_trial(deadline)
        if window.untimed:
            unanswered |= outcome == window.untimed_outcome
        outcome[unanswered], rt[unanswered] = TIMEOUT, np.nan
        if window.rt_range is None:
            return outcome, rt, np.empty(0, np.intp)
        return outcome, rt, np.flatnonzero((rt < window.earliest) | (rt > window.latest))

    outcome, rt, trimmed = draw(counts)
    for _ in range(_MOST_DRAWS):
        if not len(trimmed):
            rt = read_clock(rt, tick, window) if tick else rt
            return Sample(conditions, condition, outcome, rt, window, tick)
        # A few trials in a narrow window get many tries at once, and keep their first success.
        tries = trimmed.repeat(max(1, min(50, 2000 // len(trimmed))))
        new_outcome, new_rt, failed = draw(np.bincount(condition[tries], minlength=len(counts)))
        passed = np.delete(np.arange(len(tries)), failed)
        filled, first = np.unique(tries[passed], return_index=True)
        outcome[filled], rt[filled] = new_outcome[passed[first]], new_rt[passed[first]]
        trimmed = np.setdiff1d(trimmed, filled, assume_unique=True)
    raise UserError(
        f"In the condition {conditions.describe(condition[trimmed[0]])}, almost no response falls "
        "within `rt_range`. Widen it, or check the model's values."
    )


def draw_like(
    predictor: Predictor, counts: np.ndarray, subject: str, seed: int, tick: float = 0.0
) -> "pd.DataFrame":
    """Trials that stand for one real subject's, who had these `counts`."""
    own_seed = int(seeded(seed, subject).integers(2**63))
    return _draw(predictor, counts, 1, own_seed, tick).assign(subject=subject)


def draw_trials(predictor: Predictor, design: Design, seed: int) -> "pd.DataFrame":
    """The design's trials and subjects, in the predictor's conditions."""
    return _draw(predictor, design.counts(predictor.layout.conditions), design.subjects, seed)


def _draw(
    predictor: Predictor, counts: np.ndarray, subjects: int, seed: int, tick: float = 0.0
) -> "pd.DataFrame":
    import pandas as pd

    layout, values = predictor.layout, predictor.layout.known_values()
    for name in {"response", "rt"}.intersection(layout.conditions.columns):
        raise UserError(f"Simulated trials have their own `{name}`. Rename yours under `columns`.")
    samples, solved = [], None
    for subject in range(subjects):
        rng = seeded(seed, "subject", subject)
        own = subject_values(layout, np.empty(0), rng)
        if solved is None or not np.array_equal(own, values):
            solved, values = predictor.solved(own), own
        samples.append(draw_sample(solved, counts, rng, tick))

    outcome = np.concatenate([sample.outcome for sample in samples])
    table = {"subject": np.arange(1, subjects + 1).repeat(counts.sum())}
    for name, levels in layout.conditions.columns.items():
        table[name] = np.tile(levels.repeat(counts), subjects)
    table["response"] = predictor.window.responses(outcome)
    table["rt"] = np.concatenate([sample.rt for sample in samples])
    return pd.DataFrame(table, copy=False)
