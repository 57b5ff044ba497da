"""Descending from many starts to the best optimum. See "The search" in docs/numerics.md."""

from typing import NoReturn

import attrs
import numpy as np

from ddmlab.errors import UserError
from ddmlab.fitting.objectives import Objective
from ddmlab.fitting.remembering import remembered
from ddmlab.fitting.search._descent import Descent, Status
from ddmlab.fitting.search.rugged import crossed, dips_along_steps, wide_starts, wide_starts_needed
from ddmlab.fitting.search.space import Space, spread_evenly
from ddmlab.model.engine import validity

MOST_ROUNDS = 200
LAST_ROUNDS = 3  # in which a failed solve may be what stopped a descent
MOST_CHALLENGES, CROSSES = 4, 16  # heats of crosses with the winner, and the crosses in each
ROUGH, ROUGHEST = 0.42, 0.33  # efforts, without and with the total probability divided out
NEAR = 0.3  # coarse grids cannot be trusted to order optima that are this close


@attrs.frozen
class Pace:
    rough: bool
    tolerance: float
    """A start has converged when it foresees a smaller gain."""
    margin: float
    """A start is dropped when it cannot hope to come this near the best."""
    damping: float


RACE = Pace(rough=True, tolerance=0.02, margin=1, damping=0.1)
CHALLENGE = attrs.evolve(RACE, margin=6)
DESCEND = Pace(rough=False, tolerance=0.001, margin=0.02, damping=0.1)
POLISH = attrs.evolve(DESCEND, damping=0.001)
PAST_CUSPS = attrs.evolve(POLISH, tolerance=0.01, margin=np.inf)


@attrs.frozen(eq=False)
class Optimum:
    point: np.ndarray
    value: float
    converged: bool


class Search:
    """Call its methods with numpy's errors ignored."""

    def __init__(self, objective: Objective) -> None:
        self.objective, self.layout = objective, objective.layout
        self.space = remembered(
            Space, self.layout, objective.time_scale, conditions=len(self.layout.conditions)
        )
        self._blocked = False

    def race(self, points: np.ndarray) -> tuple[np.ndarray, float]:
        """The optima worth finishing, and by how much the best beat any other, on coarse grids."""
        raced = self.descend(points, RACE, rematches=True)
        if not np.isfinite(raced.values_reached).any():
            raced = self.descend(self._feasible(points), RACE, rematches=True)
        heats = [raced]
        if count := wide_starts_needed(self.objective):
            self._challenge(heats, count)
        reached, values, states = (
            np.concatenate([getattr(heat, name) for heat in heats])
            for name in ("points_reached", "values_reached", "states_reached")
        )
        behind = values - values.min()
        order = behind.argsort()
        best = order[0]
        distance = np.abs(reached - reached[best]) / self.space.moves_near(reached[best])
        is_rival = (distance.max(axis=1) > 1) & (states == int(Status.CONVERGED))
        rivals = order[is_rival[order]].tolist()
        near = [i for i in rivals[:2] if behind[i] < NEAR]
        return reached[[best, *near]], float(behind[rivals[0]]) if rivals else np.inf

    def finish(self, points: np.ndarray, pace: Pace = POLISH) -> Optimum:
        """The best optimum from these points, at full accuracy."""
        finished = self.descend(points, pace)
        if not np.isfinite(finished.values_reached).any():
            finished = self.descend(self._feasible(points), DESCEND)
        best = finished.values_reached.argmin()
        converged = bool(finished.states_reached[best] == Status.CONVERGED) and not self._blocked
        return Optimum(
            finished.points_reached[best], float(finished.values_reached[best]), converged
        )

    def past_cusps(self, found: Optimum) -> Optimum:
        """The best optimum nearby, where a step in the drift gives each trial a cusp."""
        if not len(dips := dips_along_steps(self.objective, self.space, found.point)):
            return found
        return min(found, self.finish(dips, PAST_CUSPS), key=lambda each: each.value)

    def _challenge(self, heats: list[Descent], count: int) -> None:
        """Add a heat of wide starts, and then of crosses between them and the winner so far."""
        starts = wide_starts(self.objective, self.space, count + CROSSES * MOST_CHALLENGES)
        heats.append(self.descend(starts[:count], CHALLENGE))
        for donors in np.split(starts[count:], MOST_CHALLENGES):
            winner, value = _winner(heats)
            heats.append(self.descend(crossed(self.space, winner, donors), CHALLENGE))
            if _winner(heats)[1] > value - NEAR:
                break

    def descend(
        self,
        points: np.ndarray,
        pace: Pace,
        rematches: bool = False,
        most_rounds: int = MOST_ROUNDS,
    ) -> Descent:
        objective, (colours, touched) = self.objective, self.space.colouring
        effort = (ROUGHEST if objective.knows_total else ROUGH) if pace.rough else 1
        rematches = rematches and "sz" in self.space.names
        descent = Descent(
            points,
            self.space.moves_near(points[0]),
            colours,
            touched[objective.group_conditions],
            objective.offsets,
            objective.squared,
            pace.tolerance,
            pace.margin,
            pace.damping,
            spare=rematches,
        )
        failed_solves = []
        while descent.running and descent.rounds < most_rounds:
            failed_solves.append(objective.predictor.failed_solves)
            values = self.space.decode(descent.points())[1]
            descent.update(objective.terms(values, descent.block, effort))
            if rematches and (leader := descent.new_leader()) is not None:
                descent.enter(self._rematch(leader))
        self._blocked = objective.predictor.failed_solves > min(failed_solves[-LAST_ROUNDS:])
        return descent

    def _rematch(self, leader: np.ndarray) -> np.ndarray:
        """The leader, with `sz` at the other end of its room.

        A start can lose its wide range of starts before the other parameters have arrived.
        """
        return np.where(self.space.names == "sz", np.where(leader < 0.3, 0.7, 0.02), leader)

    def _feasible(self, points: np.ndarray) -> np.ndarray:
        """When every start is impossible: the best of many, each partly moved across the box."""
        count, size = 256, points.shape[1]
        anywhere, chance = np.split(spread_evenly(count, 2 * size), 2, axis=1)
        tried = np.where(chance < 0.4, anywhere, points[np.arange(count) % len(points)])
        values = self.objective(self.space.decode(tried)[1])
        if not np.isfinite(values).any():
            self._refuse(points[:1])
        return tried[values.argsort()[:4]]

    def _refuse(self, point: np.ndarray) -> NoReturn:
        values = self.space.decode(point)[1]
        validity.check(self.layout, values)
        self.objective.predictor.solved(values)
        fastest = self.objective.bins.rt_extent.fastest
        raise UserError(
            "No values within the ranges make every trial possible. If `ter` is fixed, some "
            f"responses (the fastest is {fastest:g} s) may come before "
            "it: free `ter`, add `lapse: free`, or trim them with `rt_range`."
        )


def _winner(heats: list[Descent]) -> tuple[np.ndarray, float]:
    heat = min(heats, key=lambda each: each.values_reached.min())
    best = heat.values_reached.argmin()
    return heat.points_reached[best], heat.values_reached[best]
