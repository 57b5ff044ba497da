"""With a leak, no solve can be reweighted to another drift. So a process is solved at a few drifts,
and its log densities are interpolated to all that `eta` and the conditions ask for."""

from functools import partial

import attrs
import numpy as np

from ddmlab.interfaces.solver import Solution
from ddmlab.model.engine import solutions
from ddmlab.model.engine.batch import Batch, Solve
from ddmlab.model.engine.interpolation import Panels, chebyshev, place
from ddmlab.model.engine.layout import ETA, LEAK, A, V
from ddmlab.model.engine.problems import ProblemBuilder
from ddmlab.model.engine.shapes import Rules

_NODES, _ROUGH_NODES = 9, 4  # of a panel
MOST_PANELS, _MOST_ROUGH_PANELS = 16, 3
_MOST_CUTS = 6  # of a panel, at one time
_MASS_ERROR, _LOG_ERROR = 2e-5, 4e-4  # that the estimates may reach
_ROUGH_TOLERANCE = 3e4  # in units of those
_FAINT = 1e-4  # of the probability, in an e-fold of time: fainter densities may be less accurate
_WIDE_ENOUGH_TO_RACE = 1.1  # SDs between drifts, which leaves about ten of them
_RAREST, _RAREST_TO_RACE = 1e-7, 2e-3  # weights of a drift
_COST_OF_INTERPOLATING = 8  # in solves
_MOST_SOLVES = 5000  # that are held at once


def solve(builder: ProblemBuilder, solve_parts: Solve, batch: Batch) -> Solution:
    """`solve_parts` takes batches that have no `eta`, and a process for each cell."""
    nodes = _NODES if batch.effort >= 1 else _ROUGH_NODES
    if not builder.has["eta"] and not _repays(batch, nodes, len(batch.cells)):
        return solve_parts(batch.apart())
    return _Drifts(builder, solve_parts).solve(batch, Panels(chebyshev(nodes), 1))


def _repays(batch: Batch, nodes: int, drifts: int) -> bool:
    """Whether so many nodes for each process are quicker than solving all the drifts."""
    cost_of_node = 1 if batch.latest else 1.5  # as a node is always solved for its log densities
    return cost_of_node * nodes * len(batch.examples) + _COST_OF_INTERPOLATING < drifts


@attrs.frozen
class _Drifts:
    builder: ProblemBuilder
    solve_parts: Solve

    def solve(self, batch: Batch, panels: Panels) -> Solution:
        return batch.in_chunks(partial(self._refined, panels=panels), _MOST_SOLVES // panels.nodes)

    def _refined(self, batch: Batch, panels: Panels) -> Solution:
        """From solves at the nodes of these panels, and of more wherever they are too few."""
        drifts, weights = self._drifts(batch)
        most = MOST_PANELS if batch.effort >= 1 else _MOST_ROUGH_PANELS
        if panels.count > most or not _repays(batch, panels.nodes, drifts.size):
            return self._direct(batch.apart(), drifts, weights)
        solution, errors = self._interpolated(batch, drifts, weights, panels)
        # Errors fall as a power of a panel's width.
        cuts = np.fmin(np.ceil(errors ** (1.4 / panels.polynomial.count)), _MOST_CUTS)
        counts = (panels.count * cuts[batch.family[batch.follows]]).astype(int)
        pieces = [(np.arange(len(counts)), solution)]
        for count in set(counts.tolist()) - {panels.count}:
            again, finer = np.flatnonzero(counts == count), attrs.evolve(panels, count=count)
            pieces.append((again, self.solve(batch.only(again), finer)))
        return solutions.joined(pieces)

    def _direct(self, batch: Batch, drifts: np.ndarray, weights: np.ndarray) -> Solution:
        if drifts.shape[1] == 1 and not batch.cells[:, ETA].any():
            return self.solve_parts(batch)
        return solutions.mixed(self._solved_at(batch, drifts), weights)

    def _interpolated(
        self, batch: Batch, drifts: np.ndarray, weights: np.ndarray, panels: Panels
    ) -> tuple[Solution, np.ndarray]:
        """The solution, and by how many times each family's estimated error is too large."""
        family, processes = batch.family, batch.one_of_each_process()
        low, high = np.full((2, len(batch.leaders)), [[np.inf], [-np.inf]])
        np.minimum.at(low, family, drifts.min(axis=1))
        np.maximum.at(high, family, drifts.max(axis=1))
        processes.latest = max(batch.latest, self._lasting(processes.cells))
        solved = self._solved_at(processes, panels.between(low, high)[batch.leader])
        places = place(drifts, low[family, None], high[family, None])
        _, nodes, shares = panels.shares(places)
        mixed = solutions.interpolated(solved, batch.process, nodes, shares, weights)

        rough, spans = batch.effort < 1, _spans(solved)
        lead, errors = np.unique(batch.follows), np.ones(len(batch.leaders))
        leading = attrs.evolve(
            solved,
            mesh=solved.mesh[batch.leaders],
            log_densities=solved.log_densities[batch.leaders],
        )
        highest = _highest(leading, panels, family[lead], places[lead], weights[lead])
        excess = _excess(mixed.log_densities[lead], highest, spans[family[lead]], batch.latest)
        np.maximum.at(errors, family[lead], excess / (_ROUGH_TOLERANCE if rough else 1))

        if rough:  # a search must gain nothing from probability that error has made up
            at_nodes = _masses(solved.log_densities, spans[batch.leader, None])
            of_drifts = np.vecdot(shares, at_nodes[batch.process[:, None, None], nodes])
            made_up = _masses(mixed.log_densities, spans[family]) / np.vecdot(weights, of_drifts)
            mixed.log_densities -= np.log(made_up)[:, None, None]
        return mixed, errors

    def _lasting(self, cells: np.ndarray) -> float:
        """How long trials last with no drift. Every node must be followed for that long."""
        unheld, lowest = self.builder.after(cells, tau=10)
        barrier = np.clip(cells[:, LEAK] * lowest**2, 0, 10)
        return np.fmin(unheld * np.exp(barrier) / (1 + barrier / 2), 1e5).max()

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
        weights[weights < (_RAREST_TO_RACE if rough else _RAREST)] = 0
        used = weights.any(axis=0)
        nodes, weights = np.where(weights > 0, nodes, 0)[:, used], weights[:, used]
        weights /= weights.sum(axis=1, keepdims=True)
        if rough:  # the rest must make up the variance of those that were dropped
            nodes -= np.vecdot(weights, nodes)[:, None]
            nodes /= np.sqrt(np.maximum(np.vecdot(weights, nodes**2), 0.5))[:, None]
        return cells[:, V, None] + cells[:, ETA, None] * nodes, weights


def _highest(
    solved: Solution, panels: Panels, source: np.ndarray, places: np.ndarray, weights: np.ndarray
) -> Solution:
    """The highest that interpolated mixtures may be. A panel's error counts as one more node."""
    logs, (panel, nodes, shares) = solved.log_densities, panels.shares(places)
    errors = panels.errors(logs.reshape(*logs.shape[:2], -1))
    logs = np.hstack([logs, errors.reshape(len(logs), -1, *logs.shape[2:])])
    terms = np.dstack([nodes, panels.nodes + panel]), np.dstack([shares, np.ones(panel.shape)])
    return solutions.interpolated(attrs.evolve(solved, log_densities=logs), source, *terms, weights)


def _spans(solution: Solution) -> np.ndarray:
    """The time that each point of each mesh stands for, or 0 past its end."""
    steps = np.diff(np.log(solution.times), append=0)
    steps *= np.arange(1, steps.shape[1] + 1) < solution.sizes[:, None]
    return solution.times * (steps + np.roll(steps, 1, axis=1)) / 2


def _masses(logs: np.ndarray, spans: np.ndarray) -> np.ndarray:
    return np.vecdot(np.exp(logs.clip(-600, 600)).sum(axis=-2), spans)


def _excess(logs: np.ndarray, highest: Solution, spans: np.ndarray, latest: float) -> np.ndarray:
    """By how much the highest that they may be exceeds each problem's log densities, at worst, as
    a share of what is allowed. It is infinite for a problem that is unsolved."""
    times, high = highest.times[highest.mesh] * (spans > 0), highest.log_densities
    in_mass = _masses(high, spans) - _masses(logs, spans)
    per_e_fold = np.exp(high.clip(-600, 50)) * (times * (times < 1.5 * latest))[:, None]
    in_logs = ((high - logs) * np.minimum(per_e_fold / _FAINT, 1)).max(axis=(1, 2))
    worst = np.maximum(in_mass / _MASS_ERROR, in_logs / _LOG_ERROR)
    return np.where(spans.any(axis=1), worst, np.inf)
