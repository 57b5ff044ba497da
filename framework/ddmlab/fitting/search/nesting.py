"""Which models are special cases of others, and carrying values from one model to another."""

from collections.abc import Iterable, Mapping

import numpy as np

from ddmlab.errors import UserError
from ddmlab.fitting.search.space import Space
from ddmlab.fitting.search.starts import nearest_points
from ddmlab.language.expressions import Expression
from ddmlab.language.parameters import OPTIONAL
from ddmlab.model.engine.layout import Layout
from ddmlab.model.spec.model import Model
from ddmlab.model.spec.parameters import Parameter


def flattened(model: Model) -> Model | None:
    """The model with fixed bounds, if it has them at some values within its ranges."""
    flat = [
        (model.parameters[name], declared.flat)
        for name, declared in model.bound_parameters.items()
        if declared.flat is not None
    ]
    is_free = any(parameter.free for parameter, _ in flat)
    reached = all(_covers(parameter, Parameter(value), {}) for parameter, value in flat)
    return model.with_fixed_bound() if is_free and reached else None


def contains(model: Model, other: Model) -> bool:
    """Whether `other` is `model` with some of its free parameters fixed, tied or expressed."""
    if (model.noise, model.variability) != (other.noise, other.variability) or model == other:
        return False
    if model.bound != other.bound:
        flat = flattened(model)
        return flat is not None and (flat == other or contains(flat, other))
    return _covers_all(model, other) and not _covers_all(other, model)


def nested_in(model: Model, others: Iterable[Model]) -> tuple[Model, ...]:
    return tuple(other for other in others if contains(model, other))


def _covers_all(model: Model, other: Model) -> bool:
    absent = dict.fromkeys(OPTIONAL, Parameter(0))
    ours, theirs = absent | model.parameters, absent | other.parameters
    return all(name in theirs and _covers(own, theirs[name], theirs) for name, own in ours.items())


def _covers(own: Parameter, theirs: Parameter, all_theirs: Mapping[str, Parameter]) -> bool:
    if own == theirs or not own.range:
        return own == theirs
    if theirs.expression:
        return bool(own.by) and _follows_only(own.by, theirs, all_theirs)
    fixed = theirs.value if isinstance(theirs.value, float | int) else own.range[0]
    low, high = theirs.range or (fixed, fixed)
    return set(theirs.by) <= set(own.by) and own.range[0] <= low and high <= own.range[1]


def _follows_only(
    columns: tuple[str, ...], parameter: Parameter, others: Mapping[str, Parameter]
) -> bool:
    """Whether a parameter depends on no other column, and not on time."""
    if not parameter.expression:
        return set(parameter.by) <= set(columns)
    try:
        names = Expression.parse(parameter.expression, {*others, *columns}).names
    except UserError:
        return False
    return all(_follows_only(columns, others[name], others) for name in names & others.keys())


def embed(space: Space, source: Layout, values: np.ndarray) -> np.ndarray:
    """The point nearest to another model's values. What the other lacks is made flat, or 0."""
    layout = space.layout
    flat = {name: each.flat for name, each in layout.model.bound_parameters.items()}
    flat |= dict.fromkeys(OPTIONAL.keys() & layout.model.standard.keys(), 0.0)
    targets, columns = np.zeros((*values.shape[:2], len(layout.column))), []
    for name, i in layout.column.items():
        own = values[..., source.column[name]] if name in source.column else flat.get(name)
        if own is not None:
            targets[..., i] = own
            columns.append(i)
    targets[..., layout.in_evidence_units] *= layout.model.noise / source.model.noise
    return nearest_points(space, targets, columns, np.full((1, len(layout.free)), 0.5))
