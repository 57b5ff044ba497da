"""Fitting models to one data set."""

from collections.abc import Sequence

import attrs
import numpy as np

from ddmlab.fitting import starts
from ddmlab.fitting.objectives import Dataset, Objective, make_objective
from ddmlab.fitting.search import Found, Search, T
from ddmlab.fitting.settings import FitSettings
from ddmlab.model.layout import Layout
from ddmlab.model.model import Model


@attrs.frozen(eq=False)
class Estimate:
    """The best fit of one model to one data set. Arrays follow the free slots of its Layout."""

    free: np.ndarray
    at_limit: np.ndarray
    value: float
    converged: bool
    runner_up: float = np.inf
    """The value of the best optimum that the search found elsewhere, or infinity."""


class Fitter:
    """Fits models to one data set, each of them once however often it is asked for."""

    def __init__(self, dataset: Dataset, settings: FitSettings) -> None:
        self.dataset, self.settings = dataset, settings
        self._done: list[tuple[Model, Layout, Estimate]] = []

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
            return _estimate(search, search.finish(_embed(search, layout, values), T["damping"]))

    def _fit(self, model: Model, others: Sequence[Model]) -> tuple[Layout, Estimate]:
        for done, layout, estimate in self._done:
            if done == model:
                return layout, estimate
        objective = make_objective(model, self.dataset, self.settings)
        with np.errstate(all="ignore"):
            estimate = self._search(objective, others) if model.free else _unfitted(objective)
        self._done.append((model, objective.layout, estimate))
        return objective.layout, estimate

    def _search(self, objective: Objective, others: Sequence[Model]) -> Estimate:
        model, search = objective.layout.model, Search(objective)
        flat = flattened(model)
        inner = [other for other in others if other != flat and contains(model, other)]
        nested = [self._fit(each, others) for each in ([flat] if flat else []) + inner]
        nested_values = [layout.values(fit.free[None]) for layout, fit in nested]
        embedded = [
            _embed(search, layout, values)
            for (layout, _), values in zip(nested, nested_values, strict=True)
        ]
        flat_values = _aligned(search.layout, nested[0][0], nested_values[0])[0] if flat else None
        found = search.explore(np.concatenate([search.blind_starts(flat_values), *embedded]))
        for point, (_, fit) in zip(embedded, nested, strict=True):
            if fit.value < found.value:
                again = search.finish(point)
                # Two solvers, or two meshes, may give one model values that differ by rounding.
                if fit.value < again.value < fit.value + 0.05:
                    again = Found(point[0], fit.value, fit.converged, np.inf)
                found = min(found, again, key=lambda each: each.value)
        return _estimate(search, found)


def flattened(model: Model) -> Model | None:
    """The model with fixed bounds, if it has them at some values within its ranges."""
    for name, declared in model.bound_ranges.items():
        limits = model.parameters[name].range
        if limits and declared.flat is not None and limits[0] <= declared.flat <= limits[1]:
            return model.with_fixed_bound()
    return None


def contains(model: Model, other: Model) -> bool:
    """Whether `other` is `model` with some of its free parameters fixed, tied or expressed."""
    if (model.noise, model.variability) != (other.noise, other.variability) or model == other:
        return False
    if model.bound != other.bound:
        flat = flattened(model)
        return flat is not None and (flat == other or contains(flat, other))
    for name, own in model.parameters.items():
        theirs = other.parameters.get(name)
        if theirs == own:
            continue
        if (
            theirs is None
            or not own.range
            or not (own.by if theirs.expression else set(theirs.by) <= set(own.by))
        ):
            return False
        low, high = theirs.range or (
            (theirs.value,) * 2 if isinstance(theirs.value, float | int) else own.range
        )
        if low < own.range[0] or high > own.range[1]:
            return False
    return True


def _aligned(layout: Layout, source: Layout, values: np.ndarray) -> np.ndarray:
    """Another model's values in this layout's columns. A bound that it lacks is made flat."""
    aligned = np.zeros((*values.shape[:2], len(layout.column)))
    for name, i in layout.column.items():
        if name in source.column:
            aligned[..., i] = values[..., source.column[name]]
    for name, declared in layout.model.bound_ranges.items():
        if name not in source.column and declared.flat is not None:
            aligned[..., layout.column[name]] = declared.flat
    return aligned


def _embed(search: Search, source: Layout, values: np.ndarray) -> np.ndarray:
    layout = search.layout
    flat = [name for name, each in layout.model.bound_ranges.items() if each.flat is not None]
    columns = [i for name, i in layout.column.items() if name in source.column or name in flat]
    scale = layout.model.noise / source.model.noise
    targets = _aligned(layout, source, values) * np.where(layout.in_evidence_units, scale, 1)
    centre = np.full((1, len(layout.free)), 0.5)
    return starts.nearest_points(search.space, targets, columns, centre)


def _estimate(search: Search, found: Found) -> Estimate:
    free = search.space.decode(found.point[None])[0][0]
    at_limit = (found.point < 1e-9) | (found.point > 1 - 1e-9)
    return Estimate(free, at_limit, found.value, bool(found.converged), found.runner_up)


def _unfitted(objective: Objective) -> Estimate:
    value = float(objective(objective.layout.known_values())[0])
    return Estimate(np.empty(0), np.empty(0, bool), value, converged=True)
