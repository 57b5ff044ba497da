"""Parts of tables, and how they become one DataFrame."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ddmlab.data.sample import Conditions

if TYPE_CHECKING:
    import pandas as pd

Columns = dict[str, Any]
"""Part of a table. Each value is a list or an array, or a scalar that holds in every row."""

# What tables with conditions call their own columns, so that any other column is a condition.
OWN_COLUMN = re.compile(
    r"scenario|point|generating|replicate|model|subject|response|(probability|mean_rt)(_se)?"
    r"|q[\d.]+|n|rt_low|rt_high|observed|predicted|rt|cdf|pdf"
)


def renamed_for_tables(conditions: Conditions) -> Conditions:
    """The conditions, with `condition_` before any column that is named like a table's own."""
    columns = {}
    for name, levels in conditions.columns.items():
        shown = name
        while OWN_COLUMN.fullmatch(shown) or (shown != name and shown in conditions.columns):
            shown = f"condition_{shown}"
        columns[shown] = levels
    return Conditions(columns, len(conditions))


def name_in_data(column: str) -> str:
    """A condition's name before `renamed_for_tables`."""
    bare = column.removeprefix("condition_")
    return bare if OWN_COLUMN.fullmatch(bare) else column


def stack(parts: Iterable[Columns], empty: Iterable[str] = ()) -> "pd.DataFrame":
    """One table from parts that have the same columns. With no parts it has the `empty` ones."""
    import pandas as pd

    parts = list(parts)
    if not parts:
        return pd.DataFrame(columns=list(empty))
    sizes = [max((len(x) for x in part.values() if _is_column(x)), default=1) for part in parts]
    columns: Columns = {}
    for name in parts[0]:
        cells = [part[name] for part in parts]
        if not any(map(_is_column, cells)):
            columns[name] = pd.Series(cells).array.repeat(sizes)
        else:
            columns[name] = np.concatenate(list(map(_as_array, cells, sizes)))
    return pd.DataFrame(columns, copy=False)


def _is_column(cells: Any) -> bool:
    return isinstance(cells, list | np.ndarray)


def _as_array(cells: Any, size: int) -> np.ndarray:
    if isinstance(cells, np.ndarray):
        return cells
    listed = cells if isinstance(cells, list) else [cells] * size
    return np.array(listed, object if any(isinstance(x, str) for x in listed) else None)
