"""Which model the selectors choose, and on what evidence."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ddmlab.analyses.compare.contests import contests
from ddmlab.analyses.compare.tables import PAIR
from ddmlab.analyses.fit.plots.bounds import subject_axis
from ddmlab.analyses.fit.view import FitView
from ddmlab.interfaces.selector import Verdict
from ddmlab.report.figures import style
from ddmlab.report.figures.style import label_axes, model_pen, plotting, text
from ddmlab.report.rows import scenario_column, select, split
from ddmlab.report.words import only_if

_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx")
_UNDECIDED_PEN = style.Pen(style.GREY, "-", "o")


@plotting
def pbcm(
    view: FitView, ax: Axes, *, subject: Any = None, pair: Any = None, selector: Any = None
) -> None:
    """The differences in fit under each generating model, the criterion and the observed value.

    It shows the first subject, pair and selector, of those that are chosen.
    """
    table = of_pair(view.need("pbcm", "a selector that refits simulated data"), pair)
    table = select(table, subject=subject, selector=selector)
    key = table[["subject", "selector", *PAIR]].head(1)
    table = table.merge(key).dropna(subset="difference")
    verdict = view["comparison"].merge(key).iloc[0]
    marks = verdict[["difference", "criterion"]].dropna().to_list()
    low, high = table["difference"].quantile([0.005, 0.995])
    edges = np.histogram_bin_edges([low, high, *marks], min(50, 2 * math.isqrt(len(table))))
    for name, rows in table.groupby("generating", sort=False):
        pen = model_pen(view, name)
        shares = np.histogram(rows["difference"].clip(*edges[[0, -1]]), edges)[0] / len(rows)
        ax.stairs(shares, edges, fill=True, color=pen.colour, alpha=0.2, linewidth=0)
        ax.stairs(shares, edges, **pen.line, label=text(f"Simulated from {name}"))
    ax.axvline(verdict["criterion"], color=style.INK, linewidth=1, linestyle=":", label="Criterion")
    observed = style.Pen(style.INK, "-", "v").points(8)
    on_axis = ax.get_xaxis_transform()
    ax.plot(verdict["difference"], 0.04, **observed, transform=on_axis, label="Observed", zorder=4)
    ax.margins(y=0.1)
    label_axes(
        ax,
        f"{view.objective}: {verdict['model_a']} minus {verdict['model_b']}",
        "Share of replicates",
    )


@plotting
def differences(view: FitView, ax: Axes, *, pair: Any = None, selector: Any = None) -> None:
    """Each subject's difference between two models, its criterion, and the verdict."""
    table = select(of_pair(view.need("comparison", "`compare`"), pair), selector=selector)
    key = table[["selector", *PAIR]].head(1)
    table = table.merge(key).sort_values("difference", kind="stable", ignore_index=True)
    name, a, b = key.iloc[0]
    for winner in (a, b, Verdict.UNDECIDED):
        pen = _UNDECIDED_PEN if winner == Verdict.UNDECIDED else model_pen(view, winner)
        if len(won := table["difference"][table["winner"] == winner]):
            ax.plot(
                won,
                **pen.points(4, winner != Verdict.UNDECIDED),
                label=text(_verdict_label(winner)),
            )
    if table["criterion"].nunique() == 1:
        ax.axhline(table["criterion"].dropna().iloc[0], **style.GUIDE, label="Criterion")
    else:
        ax.plot(table["criterion"], "_", color=style.GREY, label="Criterion")
    subject_axis(view, ax, table["subject"].to_list())
    ax.set_ylabel(text(f"Difference by {view.plugin_label(name)}\n{a} minus {b}"))


@plotting
def verdicts(view: FitView, ax: Axes, *, pair: Any = None, selector: Any = None) -> None:
    """How many subjects each model wins, with a bar for each selector, contest and scenario."""
    view.need("comparison", "`compare`")
    counts = wins(
        view, select(of_pair(view.in_all_scenarios("comparison"), pair), selector=selector)
    )
    left = np.zeros(len(counts))
    for winner in sorted(counts, key=[*view.models, *counts].index):
        colour, hatch = style.PALE, ""
        if winner != Verdict.UNDECIDED:
            colour = model_pen(view, winner).colour
            hatch = _HATCHES[view.models.index(winner) % len(_HATCHES)]
        n = counts[winner].to_numpy()
        look: dict[str, Any] = {
            "color": colour,
            "hatch": hatch,
            "edgecolor": "white",
            "height": 0.7,
        }
        drawn = ax.barh(range(len(n)), n, left=left, **look, label=text(_verdict_label(winner)))
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        shown = [str(each) if each > 0.02 * counts.sum(axis=1).max() else "" for each in n]
        ax.bar_label(drawn, shown, label_type="center", bbox=box, fontsize="small")
        left += n
    ax.set_yticks(range(len(counts)), [text(each, 44) for each in counts.index])
    ax.set_ylim(len(counts) - 0.5, -0.5)
    ax.set_xlim(0, left.max())
    ax.set_xticks([0, left.max()])
    ax.set_xlabel(f"Number of {view.unit}s")


def wins(view: FitView, verdicts: pd.DataFrame) -> pd.DataFrame:
    """A row for each bar of `verdicts`, and a column for each winner."""
    keys = ["selector", *scenario_column(verdicts)]
    cases = [(key, *each) for key, rows in split(verdicts, keys) for each in contests(rows)]
    are_alike = len({tuple(models) for _, models, _ in cases}) == 1
    bars = {}
    for (selector, *scenario), models, winners in cases:
        contest = view.plugin_label(selector) + only_if(not are_alike, f": {' or '.join(models)}")
        bars[", ".join([contest, *scenario])] = winners.value_counts()
    return pd.DataFrame(bars).T.fillna(0).astype(int)


def of_pair(table: pd.DataFrame, pair: Any) -> pd.DataFrame:
    if pair is None:
        return table
    a, b = pair
    if ((table["model_a"] == b) & (table["model_b"] == a)).any():
        a, b = b, a
    return select(table, model_a=a, model_b=b)


def _verdict_label(winner: str) -> str:
    return "Undecided" if winner == Verdict.UNDECIDED else f"{winner} wins"
