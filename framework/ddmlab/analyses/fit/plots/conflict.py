"""The two plots by which conflict tasks are judged."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ddmlab.analyses.fit.plots.distributions import cumulative
from ddmlab.analyses.fit.plots.layers import Layer, responses_of, summaries
from ddmlab.analyses.fit.view import FitView
from ddmlab.errors import UserError, check_choice
from ddmlab.report import words
from ddmlab.report.figures import style
from ddmlab.report.figures.style import label_axes, plotting, text
from ddmlab.report.rows import condition_columns, distinct, quantile_columns, select, split
from ddmlab.report.words import only_if

FIFTHS = 5


@plotting
def delta(
    view: FitView,
    ax: Axes,
    *,
    by: str | None = None,
    levels: Any = None,
    response: str | None = None,
    subject: Any = None,
    model: Any = None,
    condition: Any = None,
) -> None:
    """The difference between two levels of `by` at each RT quantile, against their mean.

    `levels` names the baseline and then the other. By default the faster one is the baseline.
    """
    response = view.response_called(response)
    layers = summaries(view, subject, model, condition, response)
    response = response or responses_of(layers[0].rows)[0]
    first = select(layers[0].rows, response=response)
    by = by or two_level_column(first)
    if by is None:
        raise UserError("No column has just two levels. Give `by` and its two `levels`.")
    pair = [distinct(select(first, **{by: each}), by)[0] for each in levels or ()]
    if not pair:
        check_choice("condition", by, condition_columns(first))
        pair = first.groupby(by)["mean_rt"].mean().sort_values().index.tolist()
    if len(pair) != 2:
        raise UserError(f"Give the two `levels` of `{by}` to contrast.")
    for each in layers:
        rows = select(each.rows, response=response).assign(subject=lambda t: t.get("subject", ""))
        keys = ["subject", *(name for name in condition_columns(rows) if name != by)]
        base, other = (
            rows[rows[by] == level].set_index(keys)[quantile_columns(rows)] for level in pair
        )
        x, y = (each.groupby("subject").mean() for each in ((base + other) / 2, other - base))
        _draw(ax, each, x, y)
    ax.axhline(0, **style.GUIDE)
    base_name, other_name = (words.level(each) for each in pair)
    column = only_if(pd.api.types.is_numeric_dtype(first[by]), f"{by} ")
    label_axes(
        ax,
        "Mean of the two RT quantiles (s)",
        f"RT difference (s)\n{column}{other_name} minus {base_name}",
    )


@plotting
def conditional_accuracy(
    view: FitView, ax: Axes, *, subject: Any = None, model: Any = None, condition: Any = None
) -> None:
    """The share of upper or correct responses in each fifth of the RTs, against its median RT."""
    for each in cumulative(view, subject, model, condition):
        rows = each.rows.assign(subject=lambda t: t.get("subject", ""))
        keys = ["subject", *condition_columns(each.rows)]
        cdfs = rows.pivot(index=[*keys, "rt"], columns="response", values="cdf").reset_index()
        first, second = responses_of(rows)
        fifths = {key: _fifths(own, first, second) for key, own in split(cdfs, keys)}
        subjects = [key[0] for key in fifths]
        x, y = (
            pd.DataFrame(values, subjects).groupby(level=0).mean()
            for values in np.swapaxes(list(fifths.values()), 0, 1)
        )
        _draw(ax, each, x, y)
    label_axes(ax, "RT (s)", f"Share of {view.name_of(first)} responses")


def two_level_column(table: pd.DataFrame) -> str | None:
    return next((name for name in condition_columns(table) if table[name].nunique() == 2), None)


def _fifths(cdfs: pd.DataFrame, first: str, second: str) -> tuple[np.ndarray, np.ndarray]:
    upper = cdfs[first].to_numpy()
    both = upper + cdfs[second].to_numpy()
    marks = np.linspace(0, both[-1], 2 * FIFTHS + 1)
    shares = np.diff(np.interp(marks[::2], both, upper)) / np.diff(marks[::2])
    return np.interp(marks[1::2], both, cdfs["rt"]), shares


def _draw(ax: Axes, layer: Layer, x: pd.DataFrame, y: pd.DataFrame) -> None:
    """The mean of the subjects' rows, and for the data its standard error."""
    look = layer.pen.points(4.5, zorder=3) if layer.is_data else layer.pen.joined()
    ax.plot(x.mean(), y.mean(), **look, label=text(layer.label))
    if layer.is_data:
        ax.vlines(x.mean(), y.mean() - y.sem(), y.mean() + y.sem(), color=style.INK, linewidth=0.8)
