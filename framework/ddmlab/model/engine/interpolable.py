"""The columns of the conditions across which a model is smooth enough to interpolate."""

import numpy as np

from ddmlab.language.expressions import Expression
from ddmlab.language.labels import is_numeric
from ddmlab.language.parameters import TIME
from ddmlab.model.engine.layout import Layout

_FEW_LEVELS = 8  # a column with no more is solved at each of them
_TRIED_TIMES = np.geomspace(0.01, 100, 9)[None]


def interpolable_columns(layout: Layout) -> set[str]:
    """Those with many numbers, but for any whose effect could hide between two nodes."""
    parameters = layout.model.parameters
    discrete = {name for parameter in parameters.values() for name in parameter.by}
    for column in (each for shapes in layout.linked for each in shapes.columns):
        discrete |= layout.columns_behind(column)
    for timed in filter(None, (layout.course, layout.fraction)):
        for name in timed.names - {TIME}:
            if name not in parameters:
                discrete |= set() if _is_linear(layout, timed, name) else {name}
            elif timed.switches(name):
                discrete |= layout.columns_behind(layout.column[name])
    return {
        name
        for name, levels in layout.conditions.columns.items()
        if name not in discrete and is_numeric(levels) and len(np.unique(levels)) > _FEW_LEVELS
    }


def _is_linear(layout: Layout, timed: Expression, column: str) -> bool:
    """Whether an expression of time is linear in a column, whatever else it uses."""
    if f"{column} in time" not in layout.column or timed.switches(column):
        return False
    known = {name: levels[:, None] for name, levels in layout.conditions.columns.items()}
    known |= {x: np.full((1, 1), (2 + i) ** -0.5) for i, x in enumerate(layout.timed_parameters)}
    own = known[column].astype(float)
    one, other, between = (
        timed.evaluate(known | {column: x, TIME: _TRIED_TIMES}).astype(float)
        for x in (own, own[::-1], (own + own[::-1]) / 2)
    )
    return np.allclose(one + other, 2 * between)
