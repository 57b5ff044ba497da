"""Response-time distributions: decision times from any solver, with all that is added to them."""

from collections.abc import Callable
from functools import cached_property

import attrs
import numpy as np

from ddmlab.data.bins import Extent
from ddmlab.data.sample import Window
from ddmlab.errors import UserError
from ddmlab.model.engine import _response_times, failures, nondecision
from ddmlab.model.engine.contaminants import Contaminant, contaminants
from ddmlab.model.engine.covariates import Covariates
from ddmlab.model.engine.decisions import CDF, INTEGRATED_CDF, LOG_DENSITY, Decisions
from ddmlab.model.engine.interpolated import Interpolated
from ddmlab.model.engine.layout import LEAK, Layout
from ddmlab.model.engine.solving import Solving
from ddmlab.model.engine.times import Times

_FEW_CONDITIONS = 24  # which are all solved at once, each at its own values
_SOLVER_ERROR = 1e-5  # a lack of total probability up to this is not trials that never end
_SLIGHT_LACK = 1e-4
_NEVER = 1e5  # seconds


class Predictor:
    """Solves a model, over its conditions, for any batch of parameter values."""

    def __init__(self, layout: Layout, window: Window, observed: Extent | None = None) -> None:
        self.layout, self.window, self.solving = layout, window, Solving(layout)
        self.builder, self.solvers_used = self.solving.builder, self.solving.solvers_used
        self._efforts = _checking_efforts(layout)
        if window.untimed and layout.has["ter_gap"]:
            raise UserError(
                "A response that is withheld has no time, so there is no gap to tell. Remove it.",
                ("parameters", "ter_gap"),
            )
        self.ends = window.ends(layout.conditions)
        self.contaminants = contaminants(layout, window, observed)

    def __call__(
        self, values: np.ndarray, block: int = 1, latest: float = 0.0, effort: float = 1.0
    ) -> "ResponseTimes":
        """The distributions for each row of `values`, which must be valid.

        In each `block` of rows, all but the first differ from it by finite-difference steps.
        `latest` and `effort` are as for `Problems`. Call it with numpy's errors ignored.
        """
        if latest and self.interpolates:
            many = Interpolated(self.covariates, self.solving, values, block, latest, effort)
            return ResponseTimes(self, values, many)
        return ResponseTimes(self, values, Decisions(self.solving, values, block, latest, effort))

    def solved(self, values: np.ndarray, latest: float = 0.0) -> "ResponseTimes":
        """The distributions at full accuracy, or an error that says why there are none.

        Where they are checked, the effort rises until no probability is gained or lost.
        """
        with np.errstate(all="ignore"):
            for effort in self._efforts or (1,):
                solved = self(values, latest=latest, effort=effort)
                conditions, checked = self._to_check(solved)
                if len(faulty := checked.unsolved):
                    break
                if not self._efforts:
                    return solved
                faulty = _unsound(checked, len(conditions), is_last=effort == self._efforts[-1])
                if not len(faulty):
                    return solved
            condition = self.layout.conditions.describe(conditions[faulty[0] % len(conditions)])
            raise failures.refusal(self.builder, checked.cells[faulty[0]], latest, condition)

    def _to_check(self, solved: "ResponseTimes") -> tuple[np.ndarray, Decisions]:
        """The conditions that are checked, and their own decisions."""
        if isinstance(solved.decisions, Decisions):
            return np.arange(solved.values.shape[1]), solved.decisions
        some = self.covariates.representatives(solved.values)
        return some, solved.decisions.direct(solved.values.take(some, axis=1))

    @property
    def failed_solves(self) -> int:
        return self.solving.failures

    @cached_property
    def interpolates(self) -> bool:
        """Whether its decisions are `Interpolated` when it is given a `latest` time."""
        return len(self.layout.conditions) > _FEW_CONDITIONS and self.covariates.are_needed

    @cached_property
    def covariates(self) -> Covariates:
        return Covariates(self.layout)


def _unsound(decisions: Decisions, conditions: int, is_last: bool) -> np.ndarray:
    """The cells whose probabilities do not add up as they must.

    A slight lack may be error even where trials can be endless, until the last effort shows it too.
    """
    ends = Times.grid(np.full((conditions, 2, 1), np.inf))
    excess = decisions.read(ends, CDF).reshape(-1, 2).sum(axis=1) - 1
    if excess.min() < -_SOLVER_ERROR and _may_never_end(decisions):
        excess[excess < (0 if is_last else -_SLIGHT_LACK)] = 0
    return np.flatnonzero(~(np.abs(excess) <= _SOLVER_ERROR))


def _may_never_end(decisions: Decisions) -> bool:
    """Whether a leak or rising bounds may keep some paths from the bounds for ever."""
    last, cells = decisions.solution.times.max(), decisions.cells
    rises = decisions.solving.builder.fraction(cells, np.full((1, 1), last)).max() > 1
    return bool(rises or cells[:, LEAK].max() > 0 or last > _NEVER)


def _checking_efforts(layout: Layout) -> tuple[float, ...]:
    """The efforts to try in turn, unless the process is known to be solved well at once."""
    if not all(each.plugin.built_in for each in layout.model.solvers):
        return ()  # whose accuracy is their authors' to choose
    if layout.course:  # which may have a brief pulse that only a closer look would find
        return 1.25, 2.5, 5
    return (1, 2.5, 5) if layout.has["leak"] or not layout.model.bound.plugin.built_in else ()


@attrs.define(eq=False)
class ResponseTimes:
    """Each method gives a row for each row of `values`, with NaN where it could not be solved.

    The distributions are those before the window trims them: see `seen`. An untimed response has
    none, so its trials are left over with the timeouts.
    """

    predictor: Predictor
    values: np.ndarray
    decisions: Decisions | Interpolated

    @property
    def direct(self) -> Decisions:
        assert isinstance(self.decisions, Decisions), "these were solved only to be read"
        return self.decisions

    def cdf(self, times: Times) -> np.ndarray:
        result = self._contaminated(self.decisions.read(times, CDF), times, Contaminant.cdf)
        return self._if_timed(result, times, 0)

    def integrated_cdf(self, times: Times) -> np.ndarray:
        result = self.decisions.read(times, INTEGRATED_CDF)
        result = self._contaminated(result, times, Contaminant.integrated_cdf)
        return self._if_timed(result, times, 0)

    def log_density(self, times: Times) -> np.ndarray:
        result = self.decisions.read(times, LOG_DENSITY)
        if kinds := self.predictor.contaminants:
            share = sum(self.values[..., each.column] for each in kinds)
            result = result + np.log1p(-share)[:, times.condition]
            for each in kinds:
                log_share = np.log(self.values[..., each.column])[:, times.condition]
                result = np.logaddexp(result, log_share + each.log_density(times))
        return self._if_timed(result, times, -np.inf)

    def seen(self, at_earliest: np.ndarray, at_latest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The probability that a trial is in the data at all, and that it is there as a timeout.

        This is the one rule for `rt_range`, `deadline` and `untimed`. The arguments are the CDFs at
        the ends of the window, with the response on their last axis.
        """
        window, at_deadline = self.predictor.window, at_latest
        conditions = self.predictor.layout.conditions
        if window.untimed and window.rt_range:  # which may have trimmed some that beat the deadline
            deadlines = Times.grid(window.deadlines(conditions).repeat(2).reshape(-1, 2, 1))
            at_deadline = self.cdf(deadlines).reshape(at_latest.shape)
        unanswered = 1 - at_deadline[..., 0] - at_deadline[..., 1]
        if window.varies:
            timeouts = np.maximum(unanswered, 0) * window.counts_timeouts(conditions)
        elif window.has_timeouts:
            timeouts = np.maximum(unanswered, 0)
        elif window.latest < np.inf:
            timeouts = np.zeros_like(unanswered)
        else:
            timeouts = np.maximum(unanswered - _SOLVER_ERROR, 0)
        if window.rt_range is None:
            return np.ones(timeouts.shape), timeouts
        return (at_latest - at_earliest).sum(axis=-1) + timeouts, timeouts

    def draw(self, counts: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The response and RT of counts[row, condition] trials, in that order, untrimmed."""
        solution, layout = self.direct.solution, self.predictor.layout
        response, rt = _response_times.draw(
            solution.times,
            solution.sizes,
            solution.mesh,
            solution.log_densities,
            self.direct.problem,
            counts.ravel(),
            rng.random(counts.sum()),
        )

        def on_each_trial(values: np.ndarray) -> np.ndarray:
            return values.ravel().repeat(counts.ravel())

        nondecision.add_to_draws(rt, response, layout, self.values, counts, rng)
        if self.predictor.contaminants:
            lots = rng.random(len(rt))
            for kind in self.predictor.contaminants:
                share = on_each_trial(self.values[..., kind.column])
                flipped = np.flatnonzero((lots >= 0) & (lots < share))
                response[flipped] = rng.integers(2, size=len(flipped))
                rt[flipped] = rng.uniform(kind.low, kind.high, len(flipped))
                lots -= share
        return response, rt

    def _contaminated(
        self,
        decided: np.ndarray,
        times: Times,
        reading: Callable[[Contaminant, np.ndarray], np.ndarray],
    ) -> np.ndarray:
        """A reading of the decisions, with each contaminant's own in place of its share of them."""
        result = decided
        for each in self.predictor.contaminants:
            share = self.values[:, times.condition, each.column]
            result = result + share * (reading(each, times.rts) - decided)
        return result

    def _if_timed(self, result: np.ndarray, times: Times, otherwise: float) -> np.ndarray:
        if (untimed := self.predictor.window.untimed_outcome) is not None:
            result[:, times.cell % 2 == untimed] = otherwise
        return result
