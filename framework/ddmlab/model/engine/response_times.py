"""Response-time distributions: decision times from any solver, with all that is added to them."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from ddmlab.data.bins import Extent
from ddmlab.data.sample import Window
from ddmlab.errors import UserError
from ddmlab.interfaces.solver import Problems, Solution, Solver
from ddmlab.model.engine import _response_times, failures, mixtures, nondecision
from ddmlab.model.engine.contaminants import Contaminant, contaminants
from ddmlab.model.engine.layout import LEAK, Layout
from ddmlab.model.engine.problems import ProblemBuilder
from ddmlab.model.engine.times import Times

LOG_DENSITY, CDF, INTEGRATED_CDF = range(3)
_SOLVER_ERROR = 1e-5  # a lack of total probability up to this is not trials that never end
_NEVER = 1e5  # seconds


class Predictor:
    """Solves a model, over its conditions, for any batch of parameter values."""

    def __init__(self, layout: Layout, window: Window, observed: Extent | None = None) -> None:
        model = layout.model
        self.layout, self.window, self.builder = layout, window, ProblemBuilder(layout)
        self.solvers: list[Solver] = [each.plugin.build(each.options) for each in model.solvers]
        self.solvers_used: set[str] = set()
        self._efforts = _checking_efforts(layout)
        self.failed_solves = 0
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
        node_effort = min(effort, 1) * (1.7 if latest else 1)  # log densities need more than CDFs
        scaled = values * self.layout.to_unit_noise
        parts, weights = mixtures.split(self.builder, scaled, node_effort)
        cells = parts.reshape(-1, parts.shape[-1])
        row = len(cells) // len(values)
        problems, problem = self.builder.build(cells, row, row * block, latest, effort, node_effort)
        return ResponseTimes(self, values, cells, weights, problems, problem)

    def solved(self, values: np.ndarray, latest: float = 0.0) -> "ResponseTimes":
        """The distributions at full accuracy, or an error that says why there are none.

        Where they are checked, the effort rises until no probability is gained or lost.
        """
        with np.errstate(all="ignore"):
            if not self._efforts:
                return self(values, latest=latest).checked()
            for effort in self._efforts:
                solved = self(values, latest=latest, effort=effort).checked()
                if not len(unsound := solved.unsound):
                    return solved
            raise solved.refusal(unsound[0])

    def ask_solver(self, method: str, problems: Problems, *arguments: np.ndarray) -> Any:
        """Call the first solver that supports the problems, and name it in any fault."""
        for choice, solver in zip(self.layout.model.solvers, self.solvers, strict=True):
            try:
                if solver.supports(problems):
                    answer = getattr(solver, method)(problems, *arguments)
                    if method == "solve" and not isinstance(answer, Solution):
                        raise TypeError("`solve` must return a ddmlab.Solution")
                    self.solvers_used.add(choice.plugin.name)
                    return answer
            except UserError:
                raise
            except Exception as error:
                raise choice.plugin.fault(error) from error
        raise UserError(
            f"{self.layout.model.solvers[-1].plugin} cannot solve this model. Remove `solver`, "
            "and one that can will be chosen.",
            ("solver",),
        )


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
    cells: np.ndarray
    weights: np.ndarray | None
    problems: Problems
    problem: np.ndarray
    """Which of the problems is each cell's."""
    _solution: Solution | None = None

    @property
    def solution(self) -> Solution:
        if self._solution is None:
            self._solution = self.predictor.ask_solver("solve", self.problems)
            if 0 in self._solution.sizes.tolist():
                self.predictor.failed_solves += 1
                for cell in self.cells[self.unsolved[:1]]:
                    failures.check_functions(self.predictor.builder, cell, self.problems.latest)
        return self._solution

    def cdf(self, times: Times) -> np.ndarray:
        return self._if_timed(self._complete_cdf(times), times, 0)

    def _complete_cdf(self, times: Times) -> np.ndarray:
        result = self._mixed(self._read(times, CDF), times)
        return self._contaminated(result, times, Contaminant.cdf)

    def integrated_cdf(self, times: Times) -> np.ndarray:
        result = self._mixed(self._read(times, INTEGRATED_CDF), times)
        result = self._contaminated(result, times, Contaminant.integrated_cdf)
        return self._if_timed(result, times, 0)

    def log_density(self, times: Times) -> np.ndarray:
        result = self._pointwise(times)
        if result is None:
            result = self._read(times, LOG_DENSITY)
        if self.weights is not None:
            parts = result.reshape(*self.weights.shape[:2], len(times.rts))
            largest = np.maximum(parts.max(axis=1), -1e300)
            result = largest + np.log(self._mixed(np.exp(parts - largest[:, None]), times))
        if kinds := self.predictor.contaminants:
            share = sum(self.values[..., each.column] for each in kinds)
            result = result + np.log1p(-share)[:, times.condition]
            for each in kinds:
                log_share = np.log(self.values[..., each.column])[:, times.condition]
                result = np.logaddexp(result, log_share + each.log_density(times.rts))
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
        solution, layout = self.solution, self.predictor.layout
        each = counts[:, None]
        if self.weights is not None:
            shares = self.weights / self.weights.sum(axis=1, keepdims=True)
            each = rng.multinomial(counts, shares.transpose(0, 2, 1)).transpose(0, 2, 1)
        by_condition = self.problem.reshape(each.shape).transpose(0, 2, 1).ravel()
        response, rt = _response_times.draw(
            solution.times,
            solution.sizes,
            solution.mesh,
            solution.log_densities,
            by_condition,
            each.transpose(0, 2, 1).ravel(),
            rng.random(counts.sum()),
        )
        if self.weights is not None:  # or a condition's trials would come sorted by part
            order = np.lexsort((rng.random(len(rt)), np.arange(counts.size).repeat(counts.ravel())))
            response, rt = response[order], rt[order]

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

    @property
    def unsound(self) -> np.ndarray:
        """A cell of each condition whose probabilities do not add up as they must."""
        rows, conditions = self.values.shape[:2]
        ends = Times.grid(np.full((conditions, 2, 1), np.inf))
        excess = self._complete_cdf(ends).reshape(rows, conditions, 2).sum(axis=2) - 1
        if excess.min() < -_SOLVER_ERROR and self._may_never_end():
            excess = np.maximum(excess, 0)
        row, condition = np.nonzero(~(np.abs(excess) <= _SOLVER_ERROR))
        return row * (len(self.cells) // rows) + condition

    @property
    def unsolved(self) -> np.ndarray:
        """The cells that the solver could not solve to the promised accuracy."""
        return np.flatnonzero(self.solution.sizes[self.solution.mesh[self.problem]] == 0)

    def checked(self) -> "ResponseTimes":
        for cell in self.unsolved:
            raise self.refusal(cell)
        return self

    def refusal(self, cell: int) -> UserError:
        conditions = self.predictor.layout.conditions
        condition = conditions.describe(cell % len(conditions))
        return failures.refusal(
            self.predictor.builder, self.cells[cell], self.problems.latest, condition
        )

    def _may_never_end(self) -> bool:
        """Whether a leak or rising bounds may keep some paths from the bounds for ever."""
        last = self.solution.times.max()
        rises = self.predictor.builder.fraction(self.cells, np.full((1, 1), last)).max() > 1
        return bool(rises or self.cells[:, LEAK].max() > 0 or last > _NEVER)

    def _pointwise(self, times: Times) -> np.ndarray | None:
        """Log densities straight from the solver, where a solution would serve too few trials."""
        layout = self.predictor.layout
        rows = len(self.cells) // len(layout.conditions)
        if layout.has["st"] or not 0 < rows * len(times.rts) <= 8 * len(self.problems):
            return None
        if layout.has["sz"] and not layout.shapes["start"].bounded(self.cells):
            return None  # only a mesh can tell how close such starts must lie
        ter = nondecision.means(layout, self.cells).reshape(rows, -1)[:, times.cell]
        t = (times.rts - ter).ravel()
        problem = self.problem.reshape(rows, -1)[:, times.condition].ravel()
        points = problem, np.tile(times.cell % 2, rows), np.maximum(t, 1e-100)
        logs = self.predictor.ask_solver("log_densities", self.problems, *points)
        return None if logs is None else np.where(t > 0, logs, -np.inf).reshape(rows, -1)

    def _read(self, times: Times, reading: int) -> np.ndarray:
        layout = self.predictor.layout
        return nondecision.read(layout, self.solution, self.problem, self.cells, times, reading)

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

    def _mixed(self, parts: np.ndarray, times: Times) -> np.ndarray:
        if self.weights is None:
            return parts
        weights = self.weights[..., times.condition]
        return (parts.reshape(weights.shape) * weights).sum(axis=1)
