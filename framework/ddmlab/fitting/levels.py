"""The levels at which a quantity is reported: the conditions among which it may differ."""

from collections.abc import Collection, Sequence

import numpy as np

from ddmlab.data.sample import Conditions
from ddmlab.language.parameters import TIME
from ddmlab.model.engine.layout import Layout

MOST_VALUES = 24  # a column with more, in an expression, is taken to be continuous


def columns_behind(layout: Layout, names: Collection[str]) -> tuple[list[str], list[str]]:
    """The discrete columns, and the continuous ones, behind these parameters or columns."""
    parameters, columns = layout.model.parameters, layout.conditions.columns
    inputs = set().union(*(layout.inputs(name) for name in names if name in parameters))
    by = [column for name in parameters if name in inputs for column in parameters[name].by]
    expressions = (layout.expressions[name] for name in inputs & layout.expressions.keys())
    mentioned = set(names).union(*(each.names for each in expressions))
    others = [column for column in columns if column in mentioned and column not in by]
    continuous = [each for each in others if len(set(columns[each].tolist())) > MOST_VALUES]
    return [each for each in dict.fromkeys(by + others) if each not in continuous], continuous


def discrete_columns(each: Sequence[Conditions]) -> list[str]:
    """Those that have few values for every subject."""
    return [
        name
        for name in each[0].columns
        if all(len(set(own.columns[name].tolist())) <= MOST_VALUES for own in each)
    ]


def columns_behind_bound(layout: Layout) -> list[str]:
    """The discrete columns with which the height or the course of the bound varies."""
    own = layout.fraction.names - {TIME} if layout.fraction else layout.model.bound_parameters
    return columns_behind(layout, ["a", *own])[0]


def levels_in(conditions: Conditions, columns: Sequence[str]) -> dict[str, np.ndarray]:
    """The conditions at each combination of the columns, named as a parameter's levels are."""
    if not columns:
        return {"": np.arange(len(conditions))}
    members: dict[str, list[int]] = {}
    cells = (conditions.columns[column].tolist() for column in columns)
    for condition, level in enumerate(zip(*cells, strict=True)):
        members.setdefault(", ".join(map(str, level)), []).append(condition)
    return {level: np.array(own) for level, own in members.items()}
