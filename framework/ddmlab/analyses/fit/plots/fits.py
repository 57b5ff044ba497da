"""Choices and RT quantiles, in the data and in the models."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ddmlab.analyses.fit.plots.traces import Trace, averages, main_factor, responses_of, summaries
from ddmlab.analyses.fit.view import FitView
from ddmlab.errors import UserError
from ddmlab.language.labels import natural_order
from ddmlab.report import words
from ddmlab.report.figures import style
from ddmlab.report.figures.style import label_axes, plotting, text
from ddmlab.report.rows import (
    check_choice,
    condition_columns,
    distinct,
    quantile_columns,
    select,
    split,
)

RAREST = 0.002  # a model's RTs are not drawn for a response that it all but never makes


@plotting
def quantiles(
    view: FitView, ax: Axes, *, subject: Any = None, model: Any = None, condition: Any = None
) -> None:
    """Each response's RT quantiles against its probability."""
    traces = averages(summaries(view, subject, model, condition))
    if not quantile_columns(traces[0].rows):
        raise UserError("No condition has enough trials for quantiles. Use `plot.mean_rt`.")
    quantile_probability(ax, traces)


def quantile_probability(ax: Axes, traces: list[Trace]) -> None:
    for each in traces:
        columns, others = quantile_columns(each.rows), main_factor(each.rows)[1]
        first = responses_of(each.rows)[0]
        ordered = each.rows.sort_values(
            "response", key=lambda x, first=first: x != first, kind="stable"
        )
        for (response, *_), rows in split(ordered, ["response", *others]):
            rows = rows[rows["probability"] >= RAREST].sort_values("probability")
            # One line, broken between the quantiles.
            x = np.tile(np.append(rows["probability"], np.nan), len(columns))
            y = np.pad(rows[columns].to_numpy().T, [(0, 0), (0, 1)], constant_values=np.nan).ravel()
            if np.isnan(y).all():  # as for a response that is withheld
                continue
            if each.is_data:
                points = each.pen.points(4.5 if len(rows) < 12 else 3, response == first)
                ax.plot(x, y, **points, label=text(f"{each.label}, {response}"), zorder=3)
            else:
                label = text(each.label) if response == first else None
                ax.plot(x, y, **each.pen.joined(3.2, response == first), label=label)
    ax.set_xlim(-0.03, 1.03)
    label_axes(ax, "Response probability", "RT quantile (s)")


@plotting
def accuracy(
    view: FitView, ax: Axes, *, subject: Any = None, model: Any = None, condition: Any = None
) -> None:
    """The share of upper responses by condition or, with a stimulus, that of correct ones."""
    traces = averages(summaries(view, subject, model, condition))
    response = responses_of(traces[0].rows)[0]
    _by_condition(ax, traces, "probability", response)
    ax.set_ylabel(f"Share of {response} responses")


@plotting
def mean_rt(
    view: FitView,
    ax: Axes,
    *,
    response: str | None = None,
    subject: Any = None,
    model: Any = None,
    condition: Any = None,
) -> None:
    """The mean RT of one response, by condition. By default it is the upper or the correct one."""
    traces = averages(summaries(view, subject, model, condition, response))
    response = response or responses_of(traces[0].rows)[0]
    _by_condition(ax, traces, "mean_rt", response)
    ax.set_ylabel(f"Mean RT, {response} (s)")


def _by_condition(ax: Axes, traces: list[Trace], column: str, response: str) -> None:
    factor, others = main_factor(traces[0].rows)
    levels = sorted(distinct(traces[0].rows, factor), key=natural_order) if factor else ["all"]
    on_a_scale = len(levels) > 2 and not any(isinstance(each, str) for each in levels)
    place = {each: each if on_a_scale else i for i, each in enumerate(levels)}
    for each in traces:
        for key, rows in split(select(each.rows, response=response), others):
            rows = rows.assign(_x=rows[factor].map(place) if factor else 0).sort_values("_x")
            x, y, label = rows["_x"], rows[column], text(each.label)
            if each.is_data:
                ax.plot(x, y, **each.pen.points(4.5 if len(x) < 12 else 3), label=label, zorder=3)
                error = rows[f"{column}_se"]
                ax.vlines(x, y - error, y + error, color=each.pen.colour, linewidth=0.8)
            else:
                ax.plot(x, y, **each.pen.joined(), label=label)
            if key and each is traces[-1]:
                name, end = ", ".join(map(words.level, key)), (x.iloc[-1], y.iloc[-1])
                style.tag(ax, name, end)
    if not on_a_scale:
        style.name_ticks(ax.xaxis, [words.level(each) for each in levels], most=12)
        ax.set_xlim(-0.5, len(levels) - 0.5)
    ax.set_xlabel(text(factor or "Condition", 30))


@plotting
def agreement(
    view: FitView, ax: Axes, *, statistic: str = "q50", subject: Any = None, model: Any = None
) -> None:
    """Predicted against observed values, with a point for each subject and condition.

    `statistic` is a column of `predictions`, such as `probability`, `mean_rt` or `q90`.
    """
    view.need("observed", "a fit")
    data, *models = summaries(view, subject, model, None)
    what = statistic_label(data.rows, statistic)
    ends = []
    for each in models:
        x, y = _matched(data.rows, each.rows, [statistic])
        dense = len(x) > style.DENSE
        points = each.pen.points(2.5, filled=False)
        ax.plot(x, y, **points, alpha=0.7, label=text(each.label), rasterized=dense)
        ends += [x, y]
    style.identity(ax, *ends)
    label_axes(ax, f"Observed {what}", "Predicted")


@plotting
def model_quantiles(view: FitView, ax: Axes, *, models: Any = None, subject: Any = None) -> None:
    """Two models' predicted RT quantiles against each other, with the least-squares line."""
    traces = {
        each.label: each for each in summaries(view, subject, models, None) if not each.is_data
    }
    if len(traces) < 2:
        raise UserError("This plot needs the predictions of two models.")
    first, second = (traces[name] for name in list(models or traces)[:2])
    likely = first.rows[first.rows["probability"] >= RAREST]
    x, y = _matched(likely, second.rows, quantile_columns(likely))
    ax.plot(x, y, **style.DATA.points(3, filled=False), rasterized=len(x) > style.DENSE)
    slope, intercept = np.polyfit(x, y, 1)
    ends = np.array([x.min(), x.max()])
    ax.plot(ends, intercept + slope * ends, **style.pen(1).line, label="Least-squares line")
    style.identity(ax, x, y)
    style.note(ax, f"slope {slope:.3f}, r = {np.corrcoef(x, y)[0, 1]:.3f}")
    label_axes(ax, f"RT quantile of {first.label} (s)", f"RT quantile of {second.label} (s)")


def statistic_label(table: pd.DataFrame, statistic: str) -> str:
    labels = {"probability": "probability", "mean_rt": "mean RT (s)"}
    labels |= {name: f"{name[1:]}% quantile (s)" for name in quantile_columns(table)}
    check_choice("statistic", statistic, labels)
    return labels[statistic]


def _matched(one: pd.DataFrame, other: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """The values that both tables have for a subject, condition and response, as two rows."""
    keys = [name for name in ["subject", *condition_columns(one), "response"] if name in one]
    if columns == ["probability"]:
        one = one[one["response"] == responses_of(one)[0]]
    both = one.merge(other, on=keys, suffixes=("", "_other"))
    pairs = np.array(
        [both[[name + end for name in columns]].to_numpy().ravel() for end in ("", "_other")]
    )
    return pairs[:, np.isfinite(pairs).all(axis=0)]
