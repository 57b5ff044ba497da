"""The fitted bounds as curves, and the share that each subject's bound loses."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ddmlab.analyses.fit.view import FitView
from ddmlab.errors import UserError
from ddmlab.interfaces.bound import declared_parameters
from ddmlab.language.expressions import Expression
from ddmlab.language.parameters import TIME, parameter_label
from ddmlab.model.spec.choices import chosen_bound
from ddmlab.report import words
from ddmlab.report.figures import style
from ddmlab.report.figures.style import label_axes, model_pen, plotting, text
from ddmlab.report.rows import distinct, select

PAST_T90 = 1.3  # where the time axis ends
_PERCENTILES = ["t10", "t50", "t90"]


@plotting
def bounds(
    view: FitView, ax: Axes, *, subject: Any = None, model: Any = None, level: Any = None
) -> None:
    """Each model's bound in time, marked at the 10th, 50th and 90th percentiles of decision time.

    One subject has a 95% band if there are intervals. Several have their median and middle half.
    """
    table = select(view.need("bounds", "a fit"), model=model, subject=subject)
    if level is not None:  # a bound without levels holds at each of them
        table = pd.concat([table[table["level"] == ""], select(table, level=level)])
    marks = view["collapse"].merge(table[["model", "subject", "level"]].drop_duplicates())
    marks = marks.groupby(["model", "level"])[_PERCENTILES].median()
    end = PAST_T90 * marks["t90"].max()
    for (name, own_level), rows in table.groupby(["model", "level"], sort=False):
        pen, (t, height, lower, upper) = model_pen(view, name), _curve(rows, end)
        at = marks.loc[name, own_level].to_numpy()
        ax.fill_between(t, lower, upper, color=pen.colour, alpha=0.18, lw=0)
        ax.plot(t, height, color=pen.colour, linestyle=pen.dashes, linewidth=1.8, zorder=3)
        ax.plot(at, np.interp(at, t, height), **pen.points(5), zorder=4)
        ax.plot([], [], **pen.joined(5), label=text(name))
        if own_level and level is None:
            style.tag(ax, own_level, (t[-1], height[-1]))
    times = np.linspace(0, end, 100)
    if (truth := _generating_bound(view, times)) is not None:
        ax.plot(times, truth, ":", color=style.INK, linewidth=0.9, label="True bound", zorder=5)
    ax.set_xlim(0, end)
    ax.set_ylim(0, ax.get_ylim()[1] * 1.08)
    label_axes(ax, "Decision time (s)", "Distance from the midpoint")


def _curve(rows: pd.DataFrame, end: float) -> list[np.ndarray]:
    """Times up to `end`, the height at each, and the band around it."""
    subjects = rows["subject"].nunique()
    t, heights = (rows[each].to_numpy().reshape(subjects, -1) for each in ("t", "height"))
    times = np.linspace(0, min(end, np.median(t[:, -1])), 60)
    if subjects == 1:
        return [times, *(np.interp(times, t[0], rows[x]) for x in ("height", "lower", "upper"))]
    # Past the last of a subject's decisions, their bound is taken to stay as it is.
    curves = [np.interp(times, *each) for each in zip(t, heights, strict=True)]
    return [times, *np.quantile(curves, [0.5, 0.25, 0.75], axis=0)]


@plotting
def collapse(view: FitView, ax: Axes, *, model: Any = None, level: Any = None) -> None:
    """The share of its bound that each subject loses between t10 and t90, with its 95% interval."""
    table = select(
        view.need("collapse", "a fit"), model=model or view.moving_models or None, level=level
    )
    percents = {name: 100 * table[name] for name in ("share_lost", "lower", "upper")}
    _by_subject(view, ax, table.assign(**percents), "share_lost")
    ax.axhline(0, **style.GUIDE)
    ax.set_ylabel("Share of the bound lost (%)")


def _generating_bound(view: FitView, times: np.ndarray) -> np.ndarray | None:
    """The bound that the data were simulated from, if it is one curve in the fits' units."""
    if not view.run["simulated"]:
        return None
    models = view.study["models"]
    truth = models[view.setting("simulate", "model")]
    if any(models[name]["noise"] != truth["noise"] for name in distinct(view["bounds"], "model")):
        return None
    numbers = {name: x for name, x in truth["parameters"].items() if isinstance(x, int | float)}
    # A study's own plugin may be gone by now, and the bound may follow a column or a subject.
    with suppress(UserError, KeyError):
        choice = chosen_bound(truth["bound"])
        if choice.expression:
            known = numbers | {TIME: times}
            fraction = Expression.parse(choice.expression, known).evaluate(known)
        else:
            own = {x: np.array([[numbers[x]]]) for x in declared_parameters(choice.plugin.cls)}
            fraction = choice.plugin.build(choice.options | own).fraction(times[None])
        return numbers["a"] / 2 * np.maximum(fraction, 0).ravel()
    return None


def _by_subject(view: FitView, ax: Axes, table: pd.DataFrame, column: str) -> None:
    order = table.groupby("subject")[column].mean().sort_values(kind="stable").index
    lines = table.groupby(["model", "level"], sort=False)
    for i, ((name, level), rows) in enumerate(lines):
        pen = model_pen(view, name)
        x = order.get_indexer(rows["subject"]) + 0.6 * ((i + 0.5) / lines.ngroups - 0.5)
        filled = level == table.loc[table["model"] == name, "level"].iloc[0]
        ax.plot(
            x,
            rows[column],
            **pen.points(3.5, filled),
            label=text(parameter_label(name, level)),
        )
        ax.vlines(x, rows["lower"], rows["upper"], color=pen.colour, linewidth=0.7)
    subject_axis(view, ax, list(order))


def subject_axis(view: FitView, ax: Axes, order: list[str]) -> None:
    """Subjects at 0, 1, 2 and so on, by name where there is room."""
    if len(order) <= 12:
        style.name_ticks(ax.xaxis, order, most=12)
    else:
        ax.set_xticks([])
    margin = max(0.6, 0.02 * len(order))
    ax.set_xlim(-margin, len(order) - 1 + margin)
    ax.set_xlabel(
        f"{words.count(len(order), view.unit)}, in rising order" if len(order) > 1 else ""
    )
