"""A sweep's generating models: their shapes, their predictions, and the fits that mimic them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ddmlab import registry
from ddmlab.analyses.fit.plots.agreement import statistic_label
from ddmlab.analyses.fit.plots.fits import RAREST, quantile_probability
from ddmlab.analyses.fit.plots.layers import Layer
from ddmlab.analyses.sweep.view import SweepView
from ddmlab.errors import UserError, check_choice
from ddmlab.model.engine.shapes import Shape, shape_of
from ddmlab.report.figures import style
from ddmlab.report.figures.style import label_axes, model_pen, plotting, text
from ddmlab.report.model_text import shape_name
from ddmlab.report.rows import (
    condition_columns,
    distinct,
    first,
    quantile_columns,
    select,
)

_REACH = 3.5  # in SDs


@plotting
def shapes(view: SweepView, ax: Axes) -> None:
    """The shapes of variability that a study's models use, each at mean 0 and SD 1."""
    edges = np.linspace(-_REACH, _REACH, 701)
    for i, (name, shape) in enumerate(_shapes_in_use(view).items()):
        density = np.diff(shape.cdf(edges)) / np.diff(edges)
        ax.plot((edges[1:] + edges[:-1]) / 2, density, **style.pen(i).line, label=text(name))
    ax.set_xlim(-_REACH, _REACH)
    ax.set_ylim(0, min(ax.get_ylim()[1], 1.1))
    label_axes(ax, "Distance from the mean (SDs)", "Density")


def _shapes_in_use(view: SweepView) -> dict[str, Shape]:
    used = {}
    for model in view.study["models"].values():
        for written in model["variability"].values():
            with suppress(UserError):  # a study's own plugin may be gone by now
                used[shape_name(written)] = shape_of(*registry.choose("distribution", written))
    return used


@plotting
def generated(
    view: SweepView,
    ax: Axes,
    *,
    statistic: str = "mean_rt",
    response: str = "likelier",
    generating: Any = None,
) -> None:
    """Each generating model's predictions against the first one's, at every point and condition.

    `statistic` is a column of `predictions`. `response` is `upper`, `lower`, or whichever the first
    model makes `likelier` or `rarer`.
    """
    table = view.need("generated", "a sweep")
    reference, *others = distinct(table, "generating")
    if not others:
        raise UserError("This plot needs a sweep with at least two generating models.")
    what = statistic_label(table, statistic)
    values = side_by_side(view, statistic, response)
    drawn = distinct(select(table, generating=generating or others), "generating")
    for i, name in enumerate(drawn):
        draw_against(ax, values[reference], values[name], style.pen(i), text(name))
    style.identity(ax, values.to_numpy())
    label_axes(ax, f"{reference}: {what}", f"Others: {what}" if generating is None else what)


def side_by_side(view: SweepView, statistic: str, response: str) -> pd.DataFrame:
    """A column for each generating model, and a row for each point and condition."""
    table = view["generated"]
    keys = ["point", *condition_columns(table), "response"]
    wide = table.set_index([*keys, "generating"])[list({"probability", statistic})].unstack()
    shares = wide["probability"][table["generating"].iloc[0]]
    is_upper = shares.index.get_level_values("response") == "upper"
    likelier = shares.groupby(keys[:-1]).rank(method="first") == 2
    masks: Mapping[str, Any] = {
        "upper": is_upper,
        "lower": ~is_upper,
        "likelier": likelier,
        "rarer": ~likelier,
    }
    check_choice("response", response, masks)
    return wide[statistic][masks[response] & (shares >= RAREST)]


def draw_against(ax: Axes, x: pd.Series, y: pd.Series, pen: style.Pen, label: str = "") -> None:
    points = pen.points(2.5, filled=False)
    ax.plot(x.to_numpy(), y.to_numpy(), **points, label=label, rasterized=len(x) > 200)


@plotting
def mimicry(
    view: SweepView, ax: Axes, *, generating: Any = None, point: Any = None, model: Any = None
) -> None:
    """A quantile-probability plot of one generating model, and of the models fitted to its data.

    The fits' predictions are averaged over replicates.
    """
    truth = first(view.need("generated", "a sweep"), generating=generating, point=point)
    name, point = truth[["generating", "point"]].iloc[0]
    fits = select(view[view.sweep_table("predictions")], generating=name, point=point, model=model)
    cell, columns = [*condition_columns(truth), "response"], quantile_columns(truth)
    layers = [Layer("Generated", style.DATA, truth, is_data=True)]
    for fitted, rows in fits.groupby("model", sort=False):
        means = rows.groupby(cell, as_index=False)[["probability", *columns]].mean()
        layers.append(Layer(f"Fit of {fitted}", model_pen(view, fitted), means))
    quantile_probability(view, ax, layers)
