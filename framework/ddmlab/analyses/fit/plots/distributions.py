"""Whole RT distributions: observed, fitted, exactly predicted or simulated."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from ddmlab.analyses.fit.plots.layers import Layer, data_label, in_condition, responses_of
from ddmlab.analyses.fit.view import FitView
from ddmlab.data.response_names import BY_BOUND
from ddmlab.report.figures import style
from ddmlab.report.figures.style import label_axes, model_pen, plotting, text
from ddmlab.report.rows import condition_columns, distinct, select
from ddmlab.report.words import only_if

SIGNS = {"upper": 1, "lower": -1, "correct": 1, "error": -1}
_BARS, _SHOWN = 40, 0.99


@plotting
def densities(
    view: FitView, ax: Axes, *, subject: Any = None, model: Any = None, condition: Any = None
) -> None:
    """The models' RT densities over histograms of the data. Lower responses hang downwards.

    Unless they are chosen, subjects and conditions are averaged.
    """
    ends = []
    for each in cumulative(view, subject, model, condition):
        edges, curves = _pooled(each.rows)
        both = np.nansum(list(curves.values()), axis=0)
        ends.append(edges[np.argmax(both >= _SHOWN * both[-1])])
        if not view.fitted:
            exact = in_condition(select(view["distributions"], model=each.label), condition)
            pdfs = view.by_accuracy(exact).groupby(["response", "rt"])["pdf"].mean()
        for response, curve in curves.items():
            sign = SIGNS[response]
            heights = sign * np.diff(curve) / np.diff(edges)
            if each.is_data:
                draw_bars(ax, heights, edges, each.label)
            elif view.fitted:
                middles = (edges[1:] + edges[:-1]) / 2
                ax.plot(middles, heights, **each.pen.line, label=text(each.label))
            else:
                ax.plot(sign * pdfs[response], **each.pen.line, label=text(each.label))
    if max(ends) > edges[0]:
        ax.set_xlim(edges[0], max(ends))
    mirror(view, ax, "Density (1/s)", responses_of(each.rows))


@plotting
def cdfs(
    view: FitView, ax: Axes, *, subject: Any = None, model: Any = None, condition: Any = None
) -> None:
    """The probability of each response by each time. Lower responses run downwards."""
    for each in cumulative(view, subject, model, condition):
        times, curves = _pooled(each.rows)
        look = each.pen.points(3) if each.is_data else each.pen.line
        for response, curve in curves.items():
            ax.plot(times, SIGNS[response] * curve, **look, label=text(each.label))
    mirror(view, ax, "Cumulative probability", responses_of(each.rows))


def cumulative(view: FitView, subject: Any, model: Any, condition: Any) -> list[Layer]:
    """The data's and each model's `cdf` at each `rt`, by subject, condition and response."""
    if not view.fitted:
        exact = view.need("distributions", "a fit, or a study with `predict`")
        exact = view.by_accuracy(
            in_condition(select(exact, subject=subject, model=model), condition)
        )
        by_model = exact.groupby("model", sort=False)
        return [Layer(name, model_pen(view, name), rows) for name, rows in by_model]
    bars = in_condition(select(view["histograms"], model=model, subject=subject), condition)
    bars = view.by_accuracy(bars)
    keys = ["subject", *condition_columns(bars), "response"]

    def summed(rows: pd.DataFrame, column: str) -> pd.DataFrame:
        curves = rows.groupby(keys, sort=False)
        first = curves.head(1)
        starts = first[keys].assign(rt=first["rt_low"], cdf=0 * first[column])
        return pd.concat(
            [starts, rows[keys].assign(rt=rows["rt_high"], cdf=curves[column].cumsum())]
        )

    observed = summed(bars.drop_duplicates([*keys, "rt_low"]), "observed")
    return [Layer(data_label(view), style.DATA, observed, is_data=True)] + [
        Layer(name, model_pen(view, name), summed(rows, "predicted"))
        for name, rows in bars.groupby("model", sort=False)
    ]


def _pooled(rows: pd.DataFrame) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Times, and each response's CDF there, as a mean over conditions and then over subjects."""
    keys = ["response", *only_if("subject" in rows, ["subject"])]
    means = rows.groupby([*keys, "rt"], as_index=False)["cdf"].mean()
    rt, cdf, places = means["rt"].to_numpy(), means["cdf"].to_numpy(), means.groupby(keys).indices
    times = np.unique(rt)
    if len(distinct(rows, "subject")) > 1:  # each has bars of its own
        times = np.linspace(
            times[0], np.median([rt[own[-1]] for own in places.values()]), _BARS + 1
        )
    curves: dict[str, list[np.ndarray]] = {response: [] for response in responses_of(rows)}
    for own in places.values():
        curves[means["response"].iloc[own[0]]].append(np.interp(times, rt[own], cdf[own]))
    return times, {
        name: pd.DataFrame(np.array(each)).mean().to_numpy() for name, each in curves.items()
    }


def draw_bars(ax: Axes, heights: np.ndarray, edges: np.ndarray, label: str) -> None:
    ax.stairs(np.nan_to_num(heights), edges, fill=True, color=style.PALE, label=text(label))


def mirror(view: FitView, ax: Axes, quantity: str, responses: tuple[str, str] = BY_BOUND) -> None:
    ax.axhline(0, **style.GUIDE)
    ax.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{abs(y):.6g}"))
    for response, y, va in zip(responses, (1, 0.01), ("top", "bottom"), strict=True):
        look: dict[str, Any] = {"ha": "right", "va": va, "size": "small", "color": style.GREY}
        ax.text(1, y, text(view.name_of(response), 20), transform=ax.transAxes, **look)
    ax.margins(y=0.15)
    label_axes(ax, "RT (s)", quantity)
