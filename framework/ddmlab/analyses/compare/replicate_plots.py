"""The estimates from many simulated data sets, whether a selector or a sweep made them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ddmlab.analyses.fit.view import FitView
from ddmlab.language.parameters import parameter_label
from ddmlab.report import words
from ddmlab.report.figures import style
from ddmlab.report.figures.panels import PanelFigure, panel
from ddmlab.report.figures.style import label_axes, model_pen, plotting
from ddmlab.report.rows import distinct, first, select

MOST_REPLICATE_ROWS = 120_000
_MOST_PAIRS = 6


@plotting
def recovered(
    view: FitView,
    ax: Axes,
    *,
    parameter: str = "a",
    generating: Any = None,
    model: Any = None,
    point: Any = None,
    subject: Any = None,
) -> None:
    """A histogram of one parameter's estimates across replicates, and its true value.

    The replicates are a sweep's or a selector's. A level is named as in `v[10]`.
    """
    rows = select(replicates(view, generating, model, point, subject), label=parameter)
    pen, truth = model_pen(view, rows["model"].iloc[0]), rows["truth"].dropna()
    edges = np.histogram_bin_edges([*rows["estimate"], *truth], 25)
    counts = np.histogram(rows["estimate"], edges)[0]
    ax.stairs(counts, edges, fill=True, color=pen.colour, alpha=0.5, label="Recovered")
    if truth.nunique() > 1:
        ax.stairs(np.histogram(truth, edges)[0], edges, color=style.INK, label="Generating value")
    elif len(truth):
        ax.axvline(truth.iloc[0], color=style.INK, linewidth=1.2, label="Generating value")
    label_axes(ax, view.with_unit(parameter), "Replicates")


@plotting
def trade_off(
    view: FitView,
    ax: Axes,
    *,
    x: str | None = None,
    y: str | None = None,
    generating: Any = None,
    model: Any = None,
    point: Any = None,
    subject: Any = None,
) -> None:
    """Two parameters' estimates across replicates. By default, the two most correlated."""
    rows = replicates(view, generating, model, point, subject)
    select(rows, label=[each for each in (x, y) if each])
    x, y = next(
        (pair for pair in correlated_pairs(rows) if x in (None, pair[0]) and y in (None, pair[1])),
        (x or "a", y or "a"),
    )
    wide = rows.pivot(index="replicate", columns="label", values="estimate")
    pen = model_pen(view, rows["model"].iloc[0])
    points = pen.points(2.6, marker="o", alpha=0.5, markeredgewidth=0)
    ax.plot(wide[x], wide[y], **points, label="Recovered", rasterized=len(wide) > 200)
    truth = rows.groupby("label")["truth"].mean()
    ax.plot(truth[x], truth[y], "+", color=style.INK, markersize=10, label="Generating value")
    ax.set_title(f"r = {wide[x].corr(wide[y]):.2f}".replace("-", "−"), loc="right", size="small")
    label_axes(ax, view.with_unit(x), view.with_unit(y))


def replicates(
    view: FitView, generating: Any = None, model: Any = None, point: Any = None, subject: Any = None
) -> pd.DataFrame:
    """One model's estimates on the replicates of one source, which by default is that model."""
    of_sweep = view.has("bias") and subject is None
    name = "sweep_recovery" if of_sweep and view.has("sweep_recovery") else "recovery"
    table = select(view.need(name, "a sweep, or a selector that refits"), model=model)
    if generating is None and (own := table["generating"] == table["model"]).any():
        table = table[own]
    table = select(table, generating=generating, point=point, subject=subject)
    if model is None:  # the one with the most parameters
        model = table.groupby("model", sort=False)["parameter"].nunique().idxmax()
    keys = ["point"] if of_sweep else ["subject", "selector", "model_a", "model_b"]
    return labelled(first(table, model=model, generating=None, **dict.fromkeys(keys)))


def correlated_pairs(rows: pd.DataFrame) -> list[tuple[str, str]]:
    """Each ordered pair of different parameters, the most correlated first."""
    wide = rows.pivot(index="replicate", columns="label", values="estimate")
    sizes = wide[distinct(rows, "label")].corr().abs().round(9).fillna(0)
    names = dict(zip(rows["label"], rows["parameter"], strict=True))
    strength = sizes.stack().sort_values(ascending=False, kind="stable")
    return [(x, y) for x, y in strength.index if names[x] != names[y]]


def labelled(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(label=list(map(parameter_label, table["parameter"], table["level"])))


def of_replicates(view: FitView, prefix: str, **chosen: Any) -> Iterator[PanelFigure]:
    rows = replicates(view, **chosen)
    source, model = rows[["generating", "model"]].iloc[0]
    chosen |= {"generating": source, "model": model}
    data = (
        f"`{model}`, fitted to {rows['replicate'].nunique():,} data sets simulated from `{source}`"
    )
    if not prefix and len(distinct(view["bias"], "point")) > 1:
        data += " at the first grid point"
    shown = rows.drop_duplicates("parameter").head(12)
    panels = [panel(recovered, view, parameter=each, **chosen) for each in shown["label"]]
    caption = f"The estimates of {data}. The panels are for {words.names(shown['parameter'])}."
    if shown["level"].ne("").any():
        caption += " A parameter with levels is shown at its first."
    if view.averaged:
        caption += " A generating value is the mean of the simulated subjects' own."
    yield PanelFigure(f"{prefix}recovered", caption, panels, columns=4, height=1.6)

    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for pair in correlated_pairs(rows):
        pairs.setdefault(frozenset(label.partition("[")[0] for label in pair), pair)
    panels = [
        panel(trade_off, view, x=x, y=y, **chosen) for x, y in list(pairs.values())[:_MOST_PAIRS]
    ]
    if panels:
        caption = f"The estimates that trade off most. They are of {data}, and r is a correlation."
        yield PanelFigure(f"{prefix}trade_offs", caption, panels, height=2, folded=True)
