"""Choices and RT quantiles, in the data and in the models."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ddmlab.analyses.fit.plots.averaging import averages
from ddmlab.analyses.fit.plots.factors import is_scale, main_factor, varying
from ddmlab.analyses.fit.plots.layers import Layer, in_condition, responses_of
from ddmlab.analyses.fit.view import FitView
from ddmlab.errors import UserError
from ddmlab.report import words
from ddmlab.report.figures import style
from ddmlab.report.figures.style import label_axes, plotting, text
from ddmlab.report.rows import distinct, quantile_columns, select, split

RAREST = 0.002  # a model's RTs are not drawn for a response that it all but never makes


@plotting
def quantiles(
    view: FitView,
    ax: Axes,
    *,
    subject: Any = None,
    model: Any = None,
    condition: Any = None,
    x: str | None = None,
    pool: Collection[str] = (),
) -> None:
    """Each response's RT quantiles against its probability. Lines join the levels of `x`."""
    layers = averages(view, subject, model, condition, x, pool)
    if not quantile_columns(layers[-1].rows):
        raise UserError("No condition has enough trials for quantiles. Use `plot.mean_rt`.")
    quantile_probability(view, ax, layers, x)


def quantile_probability(
    view: FitView, ax: Axes, layers: list[Layer], x: str | None = None
) -> None:
    x = x or main_factor(view, layers[0].rows)
    others = [name for name in varying(layers[0].rows) if name != x]
    columns, (first, second) = quantile_columns(layers[-1].rows), responses_of(layers[0].rows)
    for each in layers:
        likely = each.rows[each.rows["probability"] >= RAREST].sort_values("probability")
        for response in (first, second):
            for _, rows in split(likely[likely["response"] == response], others):
                times = np.array([rows[name].to_numpy() for name in columns])
                if np.isnan(times).all():  # as for a response that is withheld
                    continue
                line = style.broken(rows["probability"].to_numpy(), times)
                if each.is_data:
                    # With no line to show it, a model's marker would hide behind the data's.
                    size, layer = (6.5, 1) if len(rows) == 1 else (4.5 if len(rows) < 12 else 3, 3)
                    look = each.pen.points(size, response == first, zorder=layer)
                    label = text(f"{each.label}, {view.name_of(response)}")
                else:
                    look = each.pen.joined(3.2, response == first)
                    label = text(each.label) if response == first else ""
                ax.plot(*line, **look, label=label)
    named = [name for name in varying(layers[0].rows) if not is_scale(layers[0].rows[name])]
    if named and len(named) == len(varying(layers[0].rows)):
        _name_stacks(ax, select(layers[0].rows, response=first), named, columns[-1])
    ax.set_xlim(-0.03, 1.03)
    label_axes(ax, "Response probability", "RT quantile (s)")


def _name_stacks(ax: Axes, rows: pd.DataFrame, names: list[str], top: str) -> None:
    for row in rows.dropna(subset=top).to_dict("records"):
        name = ", ".join(words.level(row[each]) for each in names)
        style.tag(ax, name, (row["probability"], row[top]))


@plotting
def accuracy(
    view: FitView,
    ax: Axes,
    *,
    subject: Any = None,
    model: Any = None,
    condition: Any = None,
    x: str | None = None,
    pool: Collection[str] = (),
) -> None:
    """The share of upper responses along `x` or, with a stimulus, that of correct ones."""
    x = x or _default_x(view, condition, pool)
    layers = averages(view, subject, model, condition, x, pool)
    response = responses_of(layers[0].rows)[0]
    _along(view, ax, layers, x, "probability", response)
    ax.set_ylabel(text(f"Share of {view.name_of(response)} responses", 40))


@plotting
def mean_rt(
    view: FitView,
    ax: Axes,
    *,
    response: str | None = None,
    subject: Any = None,
    model: Any = None,
    condition: Any = None,
    x: str | None = None,
    pool: Collection[str] = (),
) -> None:
    """The mean RT of one response along `x`. By default it is the upper or the correct one."""
    x, response = x or _default_x(view, condition, pool), view.response_called(response)
    layers = averages(view, subject, model, condition, x, pool, response)
    response = response or responses_of(layers[0].rows)[0]
    _along(view, ax, layers, x, "mean_rt", response)
    ax.set_ylabel(text(f"Mean RT, {view.name_of(response)} (s)", 36))


def _default_x(view: FitView, condition: Any, pool: Collection[str]) -> str | None:
    rows = in_condition(view.predictions, condition)
    return main_factor(view, rows, [pool] if isinstance(pool, str) else pool)


def _along(
    view: FitView, ax: Axes, layers: list[Layer], x: str | None, column: str, response: str
) -> None:
    """Any other column that varies gets a line for each level."""
    first = layers[0].rows
    others = [name for name in varying(first) if name != x]
    levels = sorted(distinct(first, x), key=view.order) if x else ["all"]
    on_a_scale = x is not None and is_scale(first[x])
    place = {each: each if on_a_scale else i for i, each in enumerate(levels)}
    for each in layers:
        for key, rows in split(select(each.rows, response=response), others):
            places = np.array([place[level] for level in (rows[x] if x else levels)])
            order = places.argsort()
            at, y, label = places[order], rows[column].to_numpy()[order], text(each.label)
            if each.is_data:
                ax.plot(at, y, **each.pen.points(4.5 if len(y) < 12 else 3), label=label, zorder=3)
                error = rows[f"{column}_se"].to_numpy()[order]
                style.bars(ax, at, y - error, y + error, color=each.pen.colour, linewidth=0.8)
            else:
                ax.plot(at, y, **each.pen.joined(), label=label)
            if key and each is layers[-1]:
                style.tag(ax, ", ".join(map(words.level, key)), (at[-1], y[-1]))
    if not on_a_scale:
        style.name_ticks(ax.xaxis, [words.level(each) for each in levels], most=14)
        ax.set_xlim(-0.5, len(levels) - 0.5)
    ax.set_xlabel(text(x or "Condition", 30))
