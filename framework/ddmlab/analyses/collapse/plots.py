"""The share lost under each variant, and the bounds that lose it."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ddmlab.report.figures import style
from ddmlab.report.figures.style import label_axes, plotting, text
from ddmlab.report.rows import first
from ddmlab.report.view import View


@plotting
def variants(
    view: View, ax: Axes, *, subject: Any = None, group: Any = None, level: Any = None
) -> None:
    """The share lost under each variant, with its interval. One that does not stand is hollow."""
    rows = _case(view, "variants", subject, group, level)
    for i, row in enumerate(rows.itertuples()):
        draw_estimate(ax, row, i, i, size=5.5)
    style.name_ticks(ax.yaxis, rows["variant"].tolist())
    ax.set_ylim(len(rows) - 0.5, -0.5)
    label_share_axis(ax, view.setting("collapse", "smallest"))


@plotting
def variant_bounds(
    view: View, ax: Axes, *, subject: Any = None, group: Any = None, level: Any = None
) -> None:
    """The mean bound of each variant that stands, with its interval, while decisions are made."""
    bounds = _case(view, "variant_bounds", subject, group, level)
    for i, row in enumerate(_case(view, "variants", subject, group, level).itertuples()):
        if row.standing:
            own, pen = bounds[bounds["variant"] == row.variant], style.pen(i)
            ax.fill_between(
                own["t"], own["lower"], own["upper"], color=pen.colour, alpha=0.12, lw=0
            )
            ax.plot(own["t"], own["height"], **pen.line, label=text(row.variant))
    ax.axhline(1, **style.GUIDE)
    ax.set_xlim(left=0)
    ax.set_ylim(0, max(ax.get_ylim()[1], 1.1))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    label_axes(ax, "Decision time (s)", "Height of the bound")


def draw_estimate(ax: Axes, row: Any, y: float, variant: int, size: float) -> None:
    pen = style.pen(variant)
    ax.hlines(y, row.lower, row.upper, color=pen.colour, linewidth=1.4 if row.standing else 0.6)
    face = pen.colour if row.standing else "white"
    ax.plot(row.share_lost, y, **pen.points(size, markerfacecolor=face))


def label_share_axis(ax: Axes, smallest: float) -> None:
    ax.axvline(0, **style.GUIDE)
    ax.axvline(smallest, linestyle="--", **style.GUIDE)
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    label_axes(ax, "Share of the bound that is lost", "")


def _case(view: View, name: str, subject: Any, group: Any, level: Any) -> pd.DataFrame:
    table = view.need(name, "the `collapse` analysis")
    wanted = {"subject": subject, "group": group, "level": level}
    # What is asked for is chosen first, so that the rest follows from it.
    return first(table, **dict(sorted(wanted.items(), key=lambda each: each[1] is None)))
