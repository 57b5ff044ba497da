"""Fitting models to one data set."""

from collections.abc import Sequence

import attrs
import numpy as np

from ddmlab.fitting.objectives import Dataset, Objective, make_objective
from ddmlab.fitting.remembering import remembered
from ddmlab.fitting.search.nesting import contains, embed, flattened
from ddmlab.fitting.search.race import DESCEND, POLISH, RACE, Optimum, Search
from ddmlab.fitting.search.reduced import reduced
from ddmlab.fitting.search.starts import blind_starts
from ddmlab.fitting.settings import FitSettings
from ddmlab.model.engine.layout import Layout
from ddmlab.model.spec.model import Model

_SAME_MODEL = 0.05  # two solvers, or two meshes, may differ by this much over one model's value
_MISLED = 0.5  # a search whose own value is off by more has overlooked something in the process


@attrs.frozen(eq=False)
class Estimate:
    """The best fit of one model to one data set. Arrays follow the free slots of its Layout."""

    free: np.ndarray
    at_limit: np.ndarray
    value: float
    converged: bool
    solvers: frozenset[str]
    runner_up: float = np.inf
    """The value of the best optimum that the search found elsewhere, or infinity."""


class Fitter:
    """Fits models to one data set, each of them once however often it is asked for."""

    def __init__(self, dataset: Dataset, settings: FitSettings) -> None:
        self.dataset, self.settings = dataset, settings
        self._done: list[tuple[Layout, Estimate]] = []

    def fit(self, model: Model, others: Sequence[Model] = ()) -> Estimate:
        """The fit from blind starts. It is never worse than any of `others` that it contains."""
        return self._fit(model, others)[1]

    def fit_from(self, model: Model, layout: Layout, values: np.ndarray) -> Estimate:
        """The fit from the point nearest to another model's values, and from nowhere else."""
        objective = make_objective(model, self.dataset, self.settings)
        if not objective.layout.free:
            return _unfitted(objective)
        with np.errstate(all="ignore"):
            search = Search(objective)
            return _estimate(search, search.finish(embed(search.space, layout, values), DESCEND))

    def fit_near(self, model: Model, others: Sequence[tuple[Layout, np.ndarray]]) -> Estimate:
        """The best fit from the points nearest to other models' values, found on coarse grids."""
        with np.errstate(all="ignore"):
            search = Search(make_objective(model, self.dataset, self.settings))
            starts = np.concatenate([embed(search.space, *each) for each in others])
            return _estimate(search, search.finish(search.finish(starts, RACE).point[None]))

    def _fit(self, model: Model, others: Sequence[Model]) -> tuple[Layout, Estimate]:
        for layout, estimate in self._done:
            if layout.model == model:
                return layout, estimate
        objective = make_objective(model, self.dataset, self.settings)
        with np.errstate(all="ignore"):
            estimate = self._search(objective, others) if model.free else _unfitted(objective)
        self._done.append((objective.layout, estimate))
        return objective.layout, estimate

    def _search(self, objective: Objective, others: Sequence[Model]) -> Estimate:
        model, search = objective.layout.model, Search(objective)
        flat = [each] if (each := remembered(flattened, model)) else []
        contained = [other for other in others if remembered(contains, model, other)]
        inner = flat + [other for other in contained if other not in flat]
        nested = [self._fit(each, others) for each in inner]
        embedded = [
            embed(search.space, layout, layout.values(fit.free[None])) for layout, fit in nested
        ]

        racing = on_reduced_sample(search, self.dataset, self.settings)
        flat_values = racing.space.decode(embedded[0])[1] if flat else None
        starts = blind_starts(racing.objective, racing.space, flat_values)
        finalists, lead = racing.race(np.concatenate([starts, *embedded]))
        found = search.past_cusps(search.finish(finalists))

        pairs = zip(embedded, (fit for _, fit in nested), strict=True)
        for point, fit in sorted(pairs, key=lambda pair: -pair[1].value):  # the best has last say
            if fit.value < found.value + _SAME_MODEL:
                again = search.finish(point)
                if fit.value < again.value < fit.value + _SAME_MODEL:
                    again = Optimum(point[0], fit.value, fit.converged)
                if again.value < found.value + POLISH.tolerance:  # a tie goes to the simpler
                    found = again
                if found.value > fit.value + _SAME_MODEL:  # it could not be solved there
                    found = attrs.evolve(found, converged=False)
        return _estimate(search, found, found.value + (lead if racing is search else np.inf))


def on_reduced_sample(search: Search, dataset: Dataset, settings: FitSettings) -> Search:
    """The search in which to race."""
    if search.objective.squared:
        return search
    model, (sample,) = search.layout.model, dataset.samples
    if (smaller := reduced(sample, model)) is sample:
        return search
    rough = Search(make_objective(model, Dataset.of([smaller], settings.binning), settings))
    same = [slot.label for slot in rough.layout.free] == [s.label for s in search.layout.free]
    return rough if same else search


def _estimate(search: Search, found: Optimum, runner_up: float = np.inf) -> Estimate:
    (free,), values = search.space.decode(found.point[None])
    if search.layout.course:
        value = search.objective.checked_value(values)
        if abs(value - found.value) > _MISLED:
            found = Optimum(found.point, value, converged=False)
    at_limit = (found.point < 1e-9) | (found.point > 1 - 1e-9)
    solvers = frozenset(search.objective.predictor.solvers_used)
    return Estimate(free, at_limit, found.value, found.converged, solvers, runner_up)


def _unfitted(objective: Objective) -> Estimate:
    value = float(objective(objective.layout.known_values())[0])
    solvers = frozenset(objective.predictor.solvers_used)
    return Estimate(np.empty(0), np.empty(0, bool), value, converged=True, solvers=solvers)
