"""How often each selector chose each model."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ddmlab.analyses.compare.plots import of_pair
from ddmlab.analyses.compare.tables import PAIR
from ddmlab.analyses.sweep.view import SweepView
from ddmlab.errors import check_choice
from ddmlab.fitting.intervals import Z95
from ddmlab.report import words
from ddmlab.report.figures import style
from ddmlab.report.figures.style import label_axes, plotting, text
from ddmlab.report.rows import distinct, select
from ddmlab.report.words import only_if

_MOST_TICKS = 8


@plotting
def power(
    view: SweepView,
    ax: Axes,
    *,
    x: str | None = None,
    generating: Any = None,
    pair: Any = None,
    selector: Any = None,
) -> None:
    """How often each selector chose a pair's second model, along the grid's key `x`.

    Points that differ in the other keys have lines of their own. Bars are 95% Wilson intervals.
    """
    every = of_pair(view.need("power", "a sweep with `selectors`"), pair)
    table = select(every, generating=generating, selector=selector)
    table = table.merge(table[PAIR].head(1))
    a, b = table[PAIR].iloc[0]
    x, others = power_axis(view, x)
    table = table.assign(share=table["share"].where(table["winner"] == b, 0))
    several = [name for name in ("selector", "generating") if table[name].nunique() > 1]
    keys = list(dict.fromkeys(["selector", "generating", *others, "point", x]))
    points = table.groupby(keys, sort=False, dropna=False, as_index=False).agg(
        share=("share", "sum"), n=("replicates", "max")
    )
    on_a_scale = pd.api.types.is_numeric_dtype(points[x])
    levels = distinct(points, x)
    lines = points.groupby(keys[: 2 + len(others)], sort=False, dropna=False)
    for i, (key, rows) in enumerate(lines):
        rows = rows.sort_values(x) if on_a_scale else rows
        at, pen = rows[x] if on_a_scale else rows[x].map(levels.index), style.pen(i)
        parts = [view.plugin_label(key[0]), *only_if("generating" in several, [key[1]])]
        parts += [f"{name} = {words.level(v)}" for name, v in zip(others, key[2:], strict=True)]
        ax.plot(at, rows["share"], **pen.joined(4), label=text(", ".join(parts)))
        ax.vlines(at, *_wilson(rows["share"], rows["n"]), color=pen.colour, linewidth=0.7)
    if not on_a_scale or len(levels) == 1:
        ax.set_xticks(
            levels if on_a_scale else range(len(levels)), [text(each, 16) for each in levels]
        )
    elif x == "trials" and len(levels) <= _MOST_TICKS:
        ax.set_xscale("log")
        ax.set_xticks(levels, [f"{each:,.0f}" for each in levels])
        ax.minorticks_off()
    ax.set_ylim(-0.03, 1.03)
    along = "Trials per condition" if x == "trials" else view.with_unit(x)
    label_axes(ax, along, f"Share of choices of\n{b} over {a}")


def power_axis(view: SweepView, x: str | None) -> tuple[str, list[str]]:
    """The key along the axis, by default the one with most values, and the others that vary."""
    sizes = view["power"][view.grid_keys].nunique()
    varying = list(sizes[sizes > 1].sort_values(ascending=False, kind="stable").index)
    x = x or next(iter(varying), "point")
    check_choice("grid key", x, ["point", *view.grid_keys])
    return x, [name for name in varying if x not in (name, "point")]


def _wilson(share: pd.Series, n: pd.Series, z: float = Z95) -> tuple[pd.Series, pd.Series]:
    middle, half = share + z**2 / (2 * n), z * np.sqrt((share * (1 - share) + z**2 / (4 * n)) / n)
    return (middle - half) / (1 + z**2 / n), (middle + half) / (1 + z**2 / n)
