"""How well a sweep's fits recover the true values."""

from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ddmlab.analyses.compare.replicate_plots import labelled
from ddmlab.analyses.sweep.view import SweepView
from ddmlab.errors import UserError
from ddmlab.language.labels import natural_order
from ddmlab.report import words
from ddmlab.report.figures import style
from ddmlab.report.figures.style import label_axes, plotting, text
from ddmlab.report.rows import distinct, first, select

_OUTCOMES = {
    0: ("Within the tolerance", style.Pen(style.pen(0).colour, "-", "o")),
    1: ("Miss", style.Pen(style.pen(1).colour, "-", "x")),
    -1: ("Truth is 0", style.Pen(style.INK, "-", "+")),
}
MOST_DOTTED = 200
_CHARACTERS_ACROSS = 90
_SWEEP = "a sweep"


@plotting
def recovery(
    view: SweepView,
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
    draw_recovery(ax, table, view.setting("sweep", "tolerance"), join)
    label = view.with_unit(parameter)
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
def misses(view: SweepView, ax: Axes, *, model: Any = None) -> None:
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
def bias(view: SweepView, ax: Axes, *, generating: Any = None, model: Any = None) -> None:
    """A map of each estimate's relative error at each grid point, with a dot on every miss."""
    table = labelled(first(view.need("bias", _SWEEP), generating=generating, model=model))
    table["error"] = 100 * (table["median"] / table["truth"].where(table["truth"] != 0) - 1)
    wide = table.pivot(index="label", columns="point", values=["error", "miss"])
    wide = wide.loc[distinct(table, "label")].astype(float)
    limit = 300 * view.setting("sweep", "tolerance")
    _heat_map(ax, wide["error"], "PuOr_r", (-limit, limit), "Relative error (%)")
    ax.set_facecolor(style.GREY)
    if len(view.points) <= MOST_DOTTED:
        y, x = np.nonzero(wide["miss"].to_numpy() == 1)
        ax.plot(x, y, **style.DATA.points(2.6, markeredgecolor="white"), scalex=False, scaley=False)
    points = table.drop_duplicates("point").set_index("point").loc[wide["error"].columns]
    _show_settings(ax, points[[key for key in view.grid_keys if points[key].nunique() > 1]])
    label_axes(ax, "Grid point", "")


def _show_settings(ax: Axes, settings: pd.DataFrame) -> None:
    """Under a map, a strip for each key of the grid, with its value wherever there is room."""
    if settings.empty:
        return
    names = [each.get_text() for each in ax.get_yticklabels()]
    top, points = len(names) + 0.5, len(settings)
    shades = []
    for y, (key, values) in enumerate(settings.items()):
        levels = sorted(values.unique().tolist(), key=natural_order)
        shades.append(0.05 + 0.5 * values.map(levels.index).to_numpy() / (len(levels) - 1))
        shown = list(map(words.level, levels))
        span = ", ".join(shown) if len(shown) < 4 else f"{shown[0]} to {shown[-1]}"
        names.append(text(f"{key}: {span}", 30))
        for value, run in groupby(enumerate(values), key=itemgetter(1)):
            places, label = [place for place, _ in run], words.level(value)
            if len(places) / points > len(label) / _CHARACTERS_ACROSS:
                middle = (places[0] + places[-1]) / 2
                ax.text(middle, top + y, text(label), ha="center", va="center", size=6)
    extent = (-0.5, points - 0.5, top + len(shades) - 0.5, top - 0.5)
    ax.imshow(shades, "Greys", vmin=0, vmax=1, extent=extent, aspect="auto", interpolation="none")
    ax.axhspan(top - 1, top - 0.5, color="white", linewidth=0)
    ax.set_yticks([*range(len(names) - len(shades)), *(top + np.arange(len(shades)))], names)
    ax.set_ylim(extent[2], -0.5)


@plotting
def correlations(
    view: SweepView, ax: Axes, *, generating: Any = None, model: Any = None, point: Any = None
) -> None:
    """Correlations between the estimates across replicates, as a mean over the grid's points."""
    table = first(view.need("bias", _SWEEP), generating=generating, model=model)
    table = labelled(select(table, point=point))
    labels = distinct(table, "label")
    if f"r_{labels[0]}" not in table:
        raise UserError("Correlations need a sweep with `data: simulated` and several replicates.")
    means = table.groupby("label")[[f"r_{each}" for each in labels]].mean().loc[labels]
    below_diagonal = np.tri(len(labels), k=-1, dtype=bool)
    means = means.set_axis(labels, axis=1).where(below_diagonal).iloc[1:, :-1]
    cells = means.map(lambda r: f"{round(r, 2) + 0:.2f}".replace("-", "−") if r == r else "")
    _heat_map(ax, means, "PuOr_r", (-1, 1), "Correlation", cells if len(labels) <= 15 else None)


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
        colour = "white" if abs(values.iloc[y, x]) > 0.6 * high else style.INK
        ax.text(x, y, cell, ha="center", va="center", size="small", color=colour)
    style.name_ticks(ax.xaxis, list(values.columns), most=30 if cells is not None else 22)
    ax.set_yticks(range(len(values)), [text(each, 26) for each in values.index])
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
