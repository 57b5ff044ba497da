"""What each estimate could have been, which tells whether it can be tested against 0.

An estimate that has only one sign is away from 0 on average, whatever the truth.
"""

from collections.abc import Sequence

import numpy as np

from ddmlab.analyses.fit.rows import derived_places
from ddmlab.data.sample import Conditions, union
from ddmlab.fitting.levels import (
    MOST_VALUES,
    columns_behind_bound,
    discrete_columns,
    levels_in,
)
from ddmlab.jobs import seeded
from ddmlab.language.parameters import SHARE_LOST, parameter_label
from ddmlab.model.engine.layout import Layout
from ddmlab.model.spec.model import Model

Possible = dict[str, np.ndarray]
"""Each estimate by label, at random points within the ranges of the free parameters."""

_POINTS = 500


def layout_for_all(model: Model, each: Sequence[Conditions]) -> Layout:
    """The model over every level that any subject has, with just a few values of a covariate."""
    distinct = list({id(own): own for own in each}.values())
    by = {column for parameter in model.parameters.values() for column in parameter.by}
    columns = list(by.union(discrete_columns(distinct)))
    few: list[Conditions] = []
    for own in distinct:
        rows = [members[0] for members in levels_in(own, columns).values()]
        if not few:  # enough for a covariate to be known for one
            for name in own.columns.keys() - columns:
                rows += list(np.unique(own.columns[name], return_index=True)[1][: MOST_VALUES + 1])
        kept = np.unique(rows)
        few.append(Conditions({name: x[kept] for name, x in own.columns.items()}, len(kept)))
    return Layout(model, union(few)[0])


def level_columns(layout: Layout) -> dict[str, tuple[str, ...]]:
    """The columns whose levels each estimated quantity has."""
    columns = {slot.name: slot.parameter.by for slot in layout.free}
    if not layout.model.bound.plugin.cls.is_fixed:
        columns[SHARE_LOST] = tuple(columns_behind_bound(layout))
    return columns


def possible_values(layout: Layout) -> Possible:
    """Values that no free parameter moves are left out, as they are not estimates."""
    low, high = np.array([slot.parameter.range for slot in layout.free]).reshape(-1, 2).T
    free = seeded("possible").uniform(low, high, (_POINTS, len(low)))
    values = layout.values(free)
    possible = dict(zip((slot.label for slot in layout.free), free.T, strict=True))
    for name, level, condition in derived_places(layout):
        if np.ptp(own := values[:, condition, layout.column[name]]) != 0:
            possible[parameter_label(name, level)] = own
    if (columns := level_columns(layout).get(SHARE_LOST)) is not None:
        bound = [layout.column[name] for name in layout.model.bound_parameters]
        for level, members in levels_in(layout.conditions, columns).items():
            # It is taken to be positive, and to be its own only where the bound's parameters are.
            rng = seeded(values[0, members[0], bound])
            possible[parameter_label(SHARE_LOST, level)] = rng.random(_POINTS)
    return possible


def has_both_signs(values: np.ndarray) -> bool:
    return bool((values < 0).any() and (values > 0).any())
