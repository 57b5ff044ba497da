"""The estimates of each subject and of the population, and the ranking of the models."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ddmlab.analyses.fit.population import FEWEST_SUBJECTS
from ddmlab.analyses.fit.view import FitView
from ddmlab.errors import UserError
from ddmlab.report import words
from ddmlab.report.figures import style
from ddmlab.report.figures.style import model_pen, plotting, text
from ddmlab.report.rows import distinct, select
from ddmlab.report.words import only_if


@plotting
def parameters(view: FitView, ax: Axes, *, parameter: str = "a", model: Any = None) -> None:
    """A parameter by level: a thin line for each subject, and their mean with its 95% interval.

    Subjects who are too few for a mean have their own intervals, if there are any.
    """
    table = select(view.need("parameters", "a fit"), model=model, parameter=parameter)
    table = table[table["free"]] if table["free"].any() else table
    subjects = view["fits"][["model", "subject"]].assign(group=view["fits"].get("group", ""))
    levels, groups = sorted(distinct(table, "level"), key=view.order), distinct(subjects, "group")
    cases = table.merge(subjects).groupby(["model", "group"], sort=False)
    width = 0.7 / cases.ngroups
    for i, ((name, group), rows) in enumerate(cases):
        pen = style.pen(groups.index(group)) if group else model_pen(view, name)
        is_named = not group or table["model"].nunique() > 1
        label = text(", ".join(filter(None, [only_if(is_named, name), group])))
        places = pd.Series(np.arange(len(levels)) + width * (i + 0.5) - 0.35, levels)
        if rows["subject"].nunique() < FEWEST_SUBJECTS:
            _draw_subjects(ax, places, rows, width / 2, pen.joined(4) | {"label": label}, True)
        else:
            faint = pen.points(2, linestyle="-", linewidth=0.5, alpha=0.35, marker="o")
            _draw_subjects(ax, places, rows, width / 4, faint, False)
            _draw_means(ax, places, _means(view, rows), pen, label)
    if (table["estimate"] < 0).any() and (table["estimate"] > 0).any():
        ax.axhline(0, **style.GUIDE)
    style.name_ticks(ax.xaxis, levels, most=14)
    ax.set_xlim(-0.5, len(levels) - 0.5)
    ax.tick_params(axis="x", length=0)
    ax.set_xlabel(text(", ".join(view.columns_of(table["model"].iloc[-1], parameter)), 28))
    ax.set_ylabel(text(view.with_unit(parameter), 24))


def _means(view: FitView, rows: pd.DataFrame) -> pd.DataFrame:
    """By level, for one model, group and parameter. Results of format 1 have no intervals."""
    if view.has("population"):
        case = rows[["model", "group", "parameter"]].head(1)
        if len(known := view["population"].merge(case)):
            return known.set_index("level")
    return rows.groupby("level").agg(mean=("estimate", "mean")).assign(lower=np.nan, upper=np.nan)


def _draw_subjects(
    ax: Axes, places: pd.Series, rows: pd.DataFrame, room: float, look: dict[str, Any], bars: bool
) -> None:
    estimate, lower, upper = (
        rows.pivot(index="subject", columns="level", values=name).reindex(columns=places.index)
        for name in ("estimate", "lower", "upper")
    )
    x = places.to_numpy() + room * ((np.arange(len(estimate))[:, None] + 0.5) / len(estimate) - 0.5)
    ax.plot(*_joined(x, estimate.to_numpy(float), places.index), **look)
    if bars:
        style.bars(ax, x, np.ravel(lower), np.ravel(upper), color=look["color"], linewidth=0.8)


def _draw_means(
    ax: Axes, places: pd.Series, means: pd.DataFrame, pen: style.Pen, label: str
) -> None:
    x, means = places.to_numpy(), means.reindex(places.index)
    look = pen.points(5, linestyle="-", linewidth=1.8, markeredgecolor=style.INK, zorder=4)
    ax.plot(*_joined(x, means["mean"].to_numpy()[None], places.index), **look, label=label)
    style.bars(ax, x, means["lower"], means["upper"], color=style.INK, linewidth=1.3, zorder=3)


def _joined(x: np.ndarray, y: np.ndarray, levels: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each row of `y` as a line, broken where any but the last column of a level changes."""
    runs = groupby(level.rpartition(", ")[0] for level in levels)
    ends = np.cumsum([len(list(run)) for _, run in runs])
    xs, ys = (np.insert(each, ends, np.nan, axis=1).ravel() for each in np.broadcast_arrays(x, y))
    return xs, ys


@plotting
def ranking(view: FitView, ax: Axes) -> None:
    """How far each model is behind the best, in a sum over subjects, and how many it wins."""
    if (rows := view.ranking).empty:
        raise UserError("This plot needs the fits of two or more models.")
    by_bic = rows["delta_bic"].notna().all()
    behind = rows["delta_bic"] if by_bic else rows["value"] - rows["value"].min()
    labels = ["best", *(words.number(each, scale=100) for each in behind[1:])]
    if len(view.subjects) > 1:
        labels = [f"{x} (wins {wins:,})" for x, wins in zip(labels, rows["wins"], strict=True)]
    colours = [model_pen(view, name).colour for name in rows["model"]]
    ax.bar_label(ax.barh(range(len(rows)), behind, 0.6, color=colours), labels, padding=3)
    scenarios = rows.get("scenario", rows["ranked_with"])
    names = rows["model"].where(scenarios == view.scenario, rows["model"] + ", " + scenarios)
    ax.set_yticks(range(len(rows)), [text(each, 34) for each in names])
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.set_xlim(0, 1.4 * behind.max() or 1)
    ax.set_xlabel(f"{'BIC' if by_bic else view.objective} behind the best model")
