"""Finding the best parameters with no starting values. See "The search" in docs/numerics.md."""

from collections.abc import Sequence

import attrs
import numpy as np

from ddmlab.errors import UserError
from ddmlab.fitting import starts
from ddmlab.fitting._descent import Descent, State
from ddmlab.fitting.objectives import Objective
from ddmlab.fitting.space import Space
from ddmlab.model import validity
from ddmlab.model.layout import FIRST_EXTRA, SHIFT, A, V

T = dict(
    effort=0.6,
    tol=0.02,
    margin=1.0,
    damping=0.1,
    fixed=3,
    moving=8,
    polish=0.001,
    near=0.3,
    ftol=1e-3,
)
STATS = []
MOST_ROUNDS = 200


@attrs.frozen(eq=False)
class Found:
    point: np.ndarray
    value: float
    converged: bool
    runner_up: float
    """The value of the best optimum found elsewhere, or infinity."""


class Search:
    def __init__(self, objective: Objective) -> None:
        self.objective, self.layout = objective, objective.layout
        self.space = Space(self.layout)
        self._moves = self.space.ordinary_moves()
        self._colouring = self.space.colouring(objective.group_conditions)

    def explore(self, points: np.ndarray) -> Found:
        """Race the points on coarse grids, and finish those that come near the best."""
        rough = self._descend(points, T["effort"], T["tol"], T["margin"], T["damping"])
        if not np.isfinite(rough.values_reached).any():
            rough = self._descend(
                self._feasible(points), T["effort"], T["tol"], T["margin"], T["damping"]
            )
        values = rough.values_reached
        order = values.argsort()
        rivals = [i for i in order[1:] if self._is_rival(rough, i, order[0])]
        near = [i for i in rivals[:2] if values[i] < values[order[0]] + T["near"]]
        found = self.finish(rough.points_reached[[order[0], *near]])
        return attrs.evolve(found, runner_up=float(values[rivals[0]]) if rivals else np.inf)

    def finish(self, points: np.ndarray, damping: float | None = None) -> Found:
        """Descend from the points at full accuracy."""
        fine = self._descend(points, 1.0, T["ftol"], 0.02, damping or T["polish"])
        best = fine.values_reached.argmin()
        if not np.isfinite(fine.values_reached[best]):
            self._refuse(points)
        converged = fine.states_reached[best] == State.CONVERGED
        return Found(fine.points_reached[best], float(fine.values_reached[best]), converged, np.inf)

    def blind_starts(self, flat: np.ndarray | None) -> np.ndarray:
        """Starts from the data alone and, if given, the values of the fit with fixed bounds."""
        layout, objective = self.layout, self.objective
        fastest = (
            np.inf if objective.squared or layout.has["lapse"] else objective.bins.rt_extent[0]
        )
        guessed = starts.guess(layout, objective.bins, 0.9 * fastest)
        targets = starts.varied(layout, guessed, T["fixed"] + (flat is None and self._open > 0))
        if flat is not None:
            targets = np.concatenate([flat[None], targets])
        if self._open:
            targets = targets[np.arange(max(T["moving"], 2 * self._open)) % len(targets)]
        standard = [i for i in range(FIRST_EXTRA) if i != SHIFT and not (i == V and layout.course)]
        rest = np.full((len(targets), len(layout.free)), 0.5)
        rest[:, self._is_open] = 0.1 + 0.8 * starts.spread_evenly(len(targets), self._open)
        points = starts.nearest_points(self.space, targets, standard, rest)
        if not layout.model.bound.plugin.cls.is_fixed:
            targets[..., A] *= self._widening(points, guessed)
            points = starts.nearest_points(self.space, targets, standard, points)
        given = [i for i, slot in enumerate(layout.free) if slot.parameter.start is not None]
        if given:
            free = self.space.decode(points[:1])[0]
            free[0, given] = [layout.free[i].parameter.start for i in given]
            points = np.concatenate([self.space.encode(free), points])
        return points

    @property
    def _is_open(self) -> np.ndarray:
        """Which coordinates the data's moments say nothing of."""
        layout = self.layout
        told = set().union(
            *(layout.inputs(name) for name in layout.has if name != "v" or not layout.course)
        )
        return np.array([slot.name not in told for slot in layout.free], bool)

    @property
    def _open(self) -> int:
        return int(self._is_open.sum())

    def _widening(self, points: np.ndarray, guessed: np.ndarray) -> np.ndarray:
        """How much wider bounds must begin, to stand at the fixed ones' height in mid-decision."""
        values = self.space.decode(points)[1]
        cells = values.reshape(-1, values.shape[-1])
        middle = np.full((1, 1), np.mean(guessed[:, A] ** 2) / 8)
        fraction = self.objective.predictor.poser.fraction(cells, middle).reshape(values.shape[:2])
        return 1 / np.clip(np.nan_to_num(fraction, nan=1), 0.3, 2)

    def _descend(
        self, points: np.ndarray, effort: float, tolerance: float, margin: float, damping: float
    ) -> Descent:
        objective = self.objective
        descent = Descent(
            points, self._moves, *self._colouring, objective.offsets, objective.squared,
            tolerance, margin, damping,
        )  # fmt: skip
        lanes = 0
        while descent.running and descent.rounds < MOST_ROUNDS:
            lanes += descent.running
            values = self.space.decode(descent.points())[1]
            descent.update(objective.terms(values, descent.block, effort))
        if T.get("stats"):
            STATS.append((descent.rounds, lanes))
        return descent

    def _is_rival(self, descent: Descent, i: int, best: int) -> bool:
        distance = np.abs(descent.points_reached[i] - descent.points_reached[best]) / self._moves
        return descent.states_reached[i] == State.CONVERGED and distance.max() > 0.5

    def _feasible(self, points: np.ndarray) -> np.ndarray:
        """The best of many points between the starts and all over the box, when no start will do."""
        anywhere = starts.spread_evenly(256, points.shape[1])
        moved = starts.spread_evenly(256 + 97, points.shape[1])[97:, ::-1] < 0.4
        tried = np.where(moved, anywhere, points[np.arange(256) % len(points)])
        values = self.objective(self.space.decode(tried)[1])
        if not np.isfinite(values).any():
            self._refuse(points)
        return tried[values.argsort()[:4]]

    def _refuse(self, points: Sequence | np.ndarray) -> None:
        values = self.space.decode(np.asarray(points[:1]))[1]
        validity.check(self.layout, values)
        self.objective.predictor(values).check_solved()
        raise UserError(
            "No values within the ranges make every trial possible. If `ter` is fixed, some "
            f"responses (the fastest is {self.objective.bins.rt_extent[0]:g} s) may come before "
            "it: free `ter`, add `lapse: free`, or trim them with `rt_range`."
        )
