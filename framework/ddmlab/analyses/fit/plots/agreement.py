"""Two sets of choices or RT quantiles against each other, point by point."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ddmlab.analyses.fit.plots.fits import RAREST
from ddmlab.analyses.fit.plots.layers import responses_of, summaries
from ddmlab.analyses.fit.view import FitView
from ddmlab.errors import UserError, check_choice
from ddmlab.report.figures import style
from ddmlab.report.figures.style import label_axes, plotting, text
from ddmlab.report.rows import condition_columns, quantile_columns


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
    layers = {
        each.label: each for each in summaries(view, subject, models, None) if not each.is_data
    }
    if len(layers) < 2:
        raise UserError("This plot needs the predictions of two models.")
    first, second = (layers[name] for name in list(models or layers)[:2])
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
