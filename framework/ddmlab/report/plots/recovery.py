"""How well a sweep's fits recover the true values."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ddmlab.errors import UserError
from ddmlab.report import words
from ddmlab.report.plots import style
from ddmlab.report.plots.style import label_axes, model_pen, plotting, text
from ddmlab.report.view import View, distinct, first, select

_OUTCOMES = {
    0: ("Within the tolerance", style.Pen(style.pen(0).colour, "-", "o")),
    1: ("Miss", style.Pen(style.pen(1).colour, "-", "x")),
    -1: ("Truth is 0", style.Pen(style.INK, "-", "+")),
}
MOST_DOTTED = 200
_SWEEP = "a sweep"


@plotting
def recovery(
    view: View,
    ax: Axes,
    *,
    parameter: str = "a",
    generating: Any = None,
    model: Any = None,
    join: bool = False,
) -> None:
    """Recovered against true values: at each grid point, the median estimate and its SD.

    `join` links the levels of a point, as of the drift in each condition.
    """
    table = select(view.need("bias", _SWEEP), generating=generating, parameter=parameter)
    table = first(table, model=model).dropna(subset=["truth", "median"])
    draw_recovery(ax, table, view.sweep_setting("tolerance"), join)
    label = words.with_unit(parameter)
    label_axes(ax, f"True {label}", f"Recovered {label}")


def draw_recovery(
    ax: Axes, rows: pd.DataFrame, tolerance: float, join: bool = False, extent: ArrayLike = ()
) -> None:
    """`extent` holds further values that the axes must reach."""
    if join:
        rows = rows.sort_values(["generating", "point", "truth"])
    truth, median, sd = (rows[name].to_numpy(float) for name in ("truth", "median", "sd"))
    dense = len(rows) > 200
    thin: dict[str, Any] = {"color": style.GREY, "lw": 0.4, "alpha": 0.6, "rasterized": dense}
    if join:
        breaks = np.flatnonzero(~rows.duplicated(["generating", "point"]))
        ax.plot(*(np.insert(each, breaks, np.nan) for each in (truth, median)), **thin)
    elif np.isfinite(sd).any():
        ax.vlines(truth, median - sd, median + sd, **thin, label="± 1 SD")
        extent = np.append(extent, reach(rows))
    outcomes = rows["miss"].astype(float).fillna(-1).to_numpy()
    for outcome, (label, pen) in _OUTCOMES.items():
        if (chosen := outcomes == outcome).any():
            points = pen.points(3, filled=False, markeredgewidth=0.6, rasterized=dense)
            ax.plot(truth[chosen], median[chosen], **points, label=label)
    style.identity(ax, truth, median, extent)
    ends = np.append(ax.get_xlim(), np.nan)
    margins = np.tile(ends, 2), np.outer([1 - tolerance, 1 + tolerance], ends).ravel()
    ax.plot(*margins, **style.GUIDE, linestyle="--", label=f"Truth ± {100 * tolerance:g}%")


def reach(rows: pd.DataFrame) -> np.ndarray:
    """How far a parameter's points and bars reach, but not below 0 if all its points are above."""
    points, sd = rows[["truth", "median"]].to_numpy(float), rows["sd"].fillna(0)
    low = min(points.min(), (rows["median"] - sd).min())
    high = max(points.max(), (rows["median"] + sd).max())
    return np.array([low if points.min() < 0 else max(low, 0), high])


@plotting
def misses(view: View, ax: Axes, *, model: Any = None) -> None:
    """At how many grid points each parameter is missed, under each generating model."""
    table = first(view.need("misses", _SWEEP), model=model)
    order = {"index": distinct(table, "generating"), "columns": distinct(table, "parameter")}
    counts, points = (
        table.pivot(index="generating", columns="parameter", values=name).reindex(**order)
        for name in ("misses", "points")
    )
    cells = counts.astype("Int64").astype(str) + "/" + points.astype("Int64").astype(str)
    shares = 100 * counts / points.where(points > 0)
    _heat_map(
        ax, shares, "Oranges", (0, 100), "Grid points missed (%)", cells.where(points > 0, "–")
    )
    label_axes(ax, "Parameter", "Generating model")


@plotting
def bias(view: View, ax: Axes, *, generating: Any = None, model: Any = None) -> None:
    """A map of each estimate's relative error at each grid point, with a dot on every miss."""
    table = _labelled(first(view.need("bias", _SWEEP), generating=generating, model=model))
    table["error"] = 100 * (table["median"] / table["truth"].where(table["truth"] != 0) - 1)
    wide = table.pivot(index="label", columns="point", values=["error", "miss"])
    wide = wide.loc[distinct(table, "label")].astype(float)
    limit = 300 * view.sweep_setting("tolerance")
    _heat_map(ax, wide["error"], "PuOr_r", (-limit, limit), "Relative error (%)")
    ax.set_facecolor(style.GREY)
    if len(view.points) <= MOST_DOTTED:
        y, x = np.nonzero(wide["miss"].to_numpy() == 1)
        ax.plot(x, y, **style.DATA.points(2.6, markeredgecolor="white"), scalex=False, scaley=False)
    label_axes(ax, "Grid point", "Parameter")


@plotting
def correlations(
    view: View, ax: Axes, *, generating: Any = None, model: Any = None, point: Any = None
) -> None:
    """Correlations between the estimates across replicates, as a mean over the grid's points."""
    table = first(view.need("bias", _SWEEP), generating=generating, model=model)
    table = _labelled(select(table, point=point))
    labels = distinct(table, "label")
    if f"r_{labels[0]}" not in table:
        raise UserError("Correlations need a sweep with `data: simulated` and several replicates.")
    means = table.groupby("label")[[f"r_{each}" for each in labels]].mean().loc[labels]
    means = (
        means.set_axis(labels, axis=1).where(np.tri(len(labels), k=-1, dtype=bool)).iloc[1:, :-1]
    )
    cells = means.map(lambda r: f"{round(r, 2) + 0:.2f}".replace("-", "−") if r == r else "")
    _heat_map(ax, means, "PuOr_r", (-1, 1), "Correlation", cells if len(labels) <= 15 else None)


@plotting
def recovered(
    view: View,
    ax: Axes,
    *,
    parameter: str = "a",
    generating: Any = None,
    model: Any = None,
    point: Any = None,
    subject: Any = None,
) -> None:
    """A histogram of one parameter's estimates across replicates, and its true value.

    The replicates are a sweep's or PBCM's. A level is named as in `v[10]`.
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
    label_axes(ax, words.with_unit(parameter), "Replicates")


@plotting
def trade_off(
    view: View,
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
    label_axes(ax, words.with_unit(x), words.with_unit(y))


def replicates(
    view: View, generating: Any = None, model: Any = None, point: Any = None, subject: Any = None
) -> pd.DataFrame:
    """One model's estimates on the replicates of one source, which by default is that model."""
    of_sweep = view.has("bias") and subject is None
    name = view.sweep_table("recovery") if of_sweep else "recovery"
    table = select(view.need(name, "a sweep, or the selector `pbcm`"), model=model)
    if generating is None and (own := table["generating"] == table["model"]).any():
        table = table[own]
    table = select(table, generating=generating, point=point, subject=subject)
    if model is None:  # the one with the most parameters
        model = table.groupby("model", sort=False)["parameter"].nunique().idxmax()
    keys = ["point"] if of_sweep else ["subject", "selector", "model_a", "model_b"]
    return _labelled(first(table, model=model, generating=None, **dict.fromkeys(keys)))


def correlated_pairs(rows: pd.DataFrame) -> list[tuple[str, str]]:
    """Each ordered pair of different parameters, the most correlated first."""
    wide = rows.pivot(index="replicate", columns="label", values="estimate")[
        distinct(rows, "label")
    ]
    names = dict(zip(rows["label"], rows["parameter"], strict=True))
    strength = (
        wide.corr().abs().round(9).fillna(0).stack().sort_values(ascending=False, kind="stable")
    )
    return [(x, y) for x, y in strength.index if names[x] != names[y]]


def _labelled(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(label=list(map(words.parameter_label, table["parameter"], table["level"])))


def _heat_map(
    ax: Axes,
    values: pd.DataFrame,
    colours: str,
    limits: tuple[float, float],
    meaning: str,
    cells: pd.DataFrame | None = None,
) -> None:
    low, high = limits
    image = ax.imshow(
        values.to_numpy(float), colours, vmin=low, vmax=high, aspect="auto", interpolation="none"
    )
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.02, 0, 0.025, 1)), label=meaning)
    bar.ax.spines[:].set_visible(False)
    for (y, x), cell in np.ndenumerate(cells) if cells is not None else ():
        on_dark = abs(values.iloc[y, x]) > 0.6 * high
        ax.text(
            x,
            y,
            cell,
            ha="center",
            va="center",
            size="small",
            color="white" if on_dark else style.INK,
        )
    style.name_ticks(ax.xaxis, list(values.columns), most=30 if cells is not None else 22)
    ax.set_yticks(range(len(values)), [text(each, 26) for each in values.index])
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
