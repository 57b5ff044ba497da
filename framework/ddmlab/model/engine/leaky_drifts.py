"""With a leak, no solve can be reweighted to another drift. So a process is solved at a few drifts,
and its log densities are interpolated to all that `eta` and the conditions ask for."""

import math

import attrs
import numpy as np

from ddmlab.interfaces.solver import Solution
from ddmlab.model.engine import solutions
from ddmlab.model.engine.batch import Batch, Solve
from ddmlab.model.engine.interpolation import chebyshev, place
from ddmlab.model.engine.layout import ETA, LEAK, A, V
from ddmlab.model.engine.problems import ProblemBuilder
from ddmlab.model.engine.shapes import Rules

_FIRST_NODES, _FIRST_ROUGH_NODES = 9, 4
MOST_NODES = 40
_MASS_ERROR, _LOG_ERROR = 4e-6, 2e-4  # that the estimates may reach
_ROUGH_TOLERANCE = 1e4  # in units of those
_FAINT = 1e-5  # of the probability, in an e-fold of time: fainter densities may be less accurate
_WIDE_ENOUGH_TO_RACE = 1.1  # SDs between drifts, which leaves about ten of them
_MOST_DRIFTS = 10_000  # that are held at once


@attrs.frozen
class LeakyDrifts:
    builder: ProblemBuilder
    solve_parts: Solve
    """It takes batches that have no `eta`, and a process for each cell."""

    def __call__(self, batch: Batch) -> Solution:
        count = _FIRST_NODES if batch.effort >= 1 else _FIRST_ROUGH_NODES
        if not self.builder.has["eta"] and len(batch.cells) <= count * len(batch.examples):
            return self.solve_parts(batch.apart())
        return batch.in_chunks(lambda chunk: self._refined(chunk, count), _MOST_DRIFTS // 20)

    def _refined(self, batch: Batch, count: int) -> Solution:
        """From `count` solves of each process, and from more wherever that is too few."""
        drifts, weights = self._drifts(batch)
        if count > MOST_NODES or count * len(batch.examples) >= drifts.size:
            return self._direct(batch.apart(), drifts, weights)
        solution, errors = self._interpolated(batch, drifts, weights, count)
        failed = np.isin(batch.follows, batch.follows[~(errors <= 1)])
        if not failed.any():
            return solution
        # Each node takes about as much off the error as those before it, from where it is 1e5.
        gained = math.log(1e5 / np.fmin(errors[failed].max(), 9e4))
        count = max(math.ceil(count * math.log(3e5) / gained), count + 3)
        again = np.flatnonzero(failed)
        pieces = [
            (np.arange(len(failed)), solution),
            (again, self._refined(batch.only(again), count)),
        ]
        return solutions.joined(pieces)

    def _direct(self, batch: Batch, drifts: np.ndarray, weights: np.ndarray) -> Solution:
        if drifts.shape[1] == 1 and not batch.cells[:, ETA].any():
            return self.solve_parts(batch)
        return solutions.mixed(self._solved_at(batch, drifts), weights)

    def _interpolated(
        self, batch: Batch, drifts: np.ndarray, weights: np.ndarray, count: int
    ) -> tuple[Solution, np.ndarray]:
        """The solution, and each cell's estimated error as a share of what is allowed."""
        polynomial, family, processes = chebyshev(count), batch.family, batch.one_of_each_process()
        low, high = np.full((2, len(batch.leaders)), [[np.inf], [-np.inf]])
        np.minimum.at(low, family, drifts.min(axis=1))
        np.maximum.at(high, family, drifts.max(axis=1))
        # The fastest drifts must be followed for as long as trials last at the slowest.
        lasting = np.fmin(self.builder.after(processes.cells, tau=10)[0], 1e5).max()
        processes.latest = max(batch.latest, lasting)
        nodes = self._solved_at(processes, polynomial.between(low, high)[batch.leader])

        logs = nodes.log_densities.reshape(len(batch.examples), count, -1)
        shares = polynomial.weights(place(drifts, low[family, None], high[family, None]))
        parts = (shares @ logs[batch.process]).reshape(*drifts.shape, 2, -1)
        solution = Solution(
            nodes.times, nodes.sizes, family, solutions.log_of_mixture(parts, weights)
        )
        errors = _relative_errors(solution, polynomial.error(logs)[batch.process])
        return solution, errors if batch.effort >= 1 else errors / _ROUGH_TOLERANCE

    def _solved_at(self, batch: Batch, drifts: np.ndarray) -> Solution:
        parts = batch.cells[:, None].repeat(drifts.shape[1], axis=1)
        parts[..., V], parts[..., ETA] = drifts, 0
        return solutions.on_common_meshes(self.solve_parts(batch.split_into(parts)), batch.family)

    def _drifts(self, batch: Batch) -> Rules:
        """Each cell's drifts across trials, and their weights."""
        cells, effort, rough = batch.cells, batch.node_effort, batch.effort < 1
        if not self.builder.has["eta"]:
            return cells[:, V, None], np.ones((len(cells), 1))
        # What counts is how far apart the bounds are by the time that trials end.
        ending = self.builder.after(cells[batch.examples[batch.leaders]], tau=1)[0][batch.family]
        apart = np.minimum(2 * np.sqrt(ending), cells[:, A])
        barrier = np.clip(cells[:, LEAK] * apart**2 / 12, 0, 1)
        spacing = 1.5 / (apart * cells[:, ETA] * (1 + barrier) * effort)
        spacing = np.maximum(spacing, _WIDE_ENOUGH_TO_RACE if rough else 0)
        shapes = self.builder.drift_shapes
        nodes, weights = shapes.rules(cells, lambda shape, i: shape.rules(spacing[i]))
        weights[weights < (1e-4 if rough else 1e-7)] = 0
        used = weights.any(axis=0)
        nodes, weights = np.where(weights > 0, nodes, 0)[:, used], weights[:, used]
        return cells[:, V, None] + cells[:, ETA, None] * nodes, weights / weights.sum(1)[:, None]


def _relative_errors(solution: Solution, errors: np.ndarray) -> np.ndarray:
    """From errors in log densities: each problem's worst, as a share of what is allowed."""
    times, sizes = solution.times[solution.mesh, None], solution.sizes[solution.mesh]
    errors = errors.reshape(solution.log_densities.shape)
    per_e_fold = np.exp(np.maximum(solution.log_densities + errors.clip(max=5), -600)) * times
    per_e_fold *= np.arange(times.shape[-1]) < sizes[:, None, None]
    in_mass = (errors * per_e_fold)[..., 1:] * np.diff(np.log(times))
    in_logs = errors * np.minimum(per_e_fold / _FAINT, 1)
    worst = np.maximum(
        in_mass.sum(axis=(1, 2)) / _MASS_ERROR, in_logs.max(axis=(1, 2)) / _LOG_ERROR
    )
    return np.where(sizes > 0, worst, np.inf)
