"""The models' predictions, beside the data if there are any."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ddmlab.analyses.fit.figures.arrangement import (
    FEW_SUBJECTS,
    Arrangement,
    arrange,
    columns_for,
    x_axis,
)
from ddmlab.analyses.fit.figures.conflict import of_conflict
from ddmlab.analyses.fit.misfit_finding import largest_miss
from ddmlab.analyses.fit.plots import agreement, distributions, fits
from ddmlab.analyses.fit.plots.factors import is_scale, needs_bins, varying
from ddmlab.analyses.fit.view import FitView
from ddmlab.report import words
from ddmlab.report.figures.panels import PanelFigure, panel
from ddmlab.report.figures.style import Plot
from ddmlab.report.rows import quantile_columns
from ddmlab.report.words import only_if

_MOST_ROWS, MOST_DISTRIBUTIONS = 6, 12


def of_predictions(view: FitView) -> Iterator[PanelFigure]:
    table = view["observed" if view.fitted else "predictions"]
    yield from of_conflict(view)
    if quantile_columns(table) and not any(needs_bins(table[x]) for x in varying(table)):
        yield _quantiles(view, table)
    if x := x_axis(view, table):
        yield _means(view, table, x)
    yield from _of_distributions(view)
    if len(view.subjects) > FEW_SUBJECTS and quantile_columns(table):
        yield _agreement(view, table)


def _quantiles(view: FitView, table: pd.DataFrame) -> PanelFigure:
    x = _joined_by_lines(view, table)
    laid_out = arrange(view, table, x, _MOST_ROWS)
    first, second = map(view.name_of, view.responses_in(table))
    shares = words.listed(f"{name[1:]}%" for name in quantile_columns(table))
    caption = (
        "How often each response is made, and how fast. Each stack of points is one response in "
        f"one condition: its {shares} RT quantiles, placed at its probability. Filled points are "
        f"{first} responses, and open ones are {second} responses."
        + only_if(x, f" Lines join a model's predictions across the levels of `{x}`.")
        + _notes(view, laid_out, table[quantile_columns(table)])
        + (largest_miss(view, (view.drawn_models or view.ranked)[0]) if view.fitted else "")
    )
    panels = laid_out.panels(fits.quantiles, model=view.drawn_models, x=x, pool=laid_out.pooled)
    height = 3.2 if len(panels) < 3 else 2.6 if len(panels) == 3 else 2
    return PanelFigure(
        "quantiles", caption, panels, columns_for(laid_out.parts), height, alike=True
    )


def _joined_by_lines(view: FitView, table: pd.DataFrame) -> str | None:
    """Levels that are no scale each get a panel with their name, if there is room."""
    x = x_axis(view, table)
    if x is None or is_scale(table[x]) or x == view.choices.x:
        return x
    has_no_room = x in arrange(view, table, None, _MOST_ROWS).pooled
    return x if has_no_room and x != view.run.get("side") else None


def _means(view: FitView, table: pd.DataFrame, x: str) -> PanelFigure:
    laid_out = arrange(view, table, x, _MOST_ROWS)
    shared: dict[str, Any] = {"model": view.drawn_models, "x": x, "pool": laid_out.pooled}
    timed = [each for each in view.responses_in(table) if each != view.run.get("untimed")]
    panels = []
    for title, own in laid_out.parts.items():
        panels.append(panel(fits.accuracy, view, title, **own, **shared))
        panels += (panel(fits.mean_rt, view, response=each, **own, **shared) for each in timed)
    caption = f"Choices and mean RTs by `{x}`."
    if needs_bins(table[x]):
        caption += " Its values are cut into bins of equal numbers."
    caption += _notes(view, laid_out, table[["mean_rt"]])
    if laid_out.is_mean:
        caption += " Bars reach one standard error of the mean either way."
    height = 2.1 if len(laid_out.parts) < 3 else 1.5
    return PanelFigure("means", caption, panels, 1 + len(timed), height, alike=True)


def _notes(view: FitView, laid_out: Arrangement, times: pd.DataFrame) -> str:
    notes = laid_out.note + _models_note(view)
    if view.fitted and times.isna().any(axis=None):
        notes += " A response that is too rare has no RTs."
        if laid_out.is_mean:
            notes += (
                " If only some subjects lack one, the others' mean is corrected for who they are."
            )
    return notes


def _models_note(view: FitView) -> str:
    is_our_choice = view.drawn_models and not view.choices.models
    return only_if(is_our_choice, f" Of the {len(view.ranked)} models, the best two are drawn.")


def _of_distributions(view: FitView) -> Iterator[PanelFigure]:
    table = view["histograms" if view.fitted else "distributions"]
    laid_out = arrange(view, table, None, MOST_DISTRIBUTIONS)
    note = laid_out.note + _models_note(view)
    if view.fitted and len(varying(table)) < len(varying(view["observed"])):
        note += " The conditions are so many that all are pooled."
    if view.run.get("untimed"):
        note += " A withheld response has no times."
    what = "over histograms of the data" if view.fitted else "as predicted exactly"
    downwards = f"The {view.name_of(view.responses_in(table)[1])} responses are drawn downwards"
    caption = (
        f"The models' RT distributions, {what}. {downwards}, and each area is that response's "
        f"probability. The far tail is not shown.{note}"
    )
    models = view.drawn_models
    yield in_panels("densities", caption, distributions.densities, laid_out, model=models)
    if not view.fitted:
        caption = f"The probability of each response by each time. {downwards}.{note}"
        yield in_panels("cdfs", caption, distributions.cdfs, laid_out, model=models)


def in_panels(
    name: str, caption: str, plot: Plot, laid_out: Arrangement, **selectors: object
) -> PanelFigure:
    """Beside data, whole distributions are detail if the quantiles show them too."""
    view, panels = laid_out.view, laid_out.panels(plot, **selectors)
    columns, height = columns_for(laid_out.parts), 2.8 if len(panels) == 1 else 1.9
    folded = view.fitted and len(panels) > 1
    return PanelFigure(name, caption, panels, columns, height, alike=True, folded=folded)


def _agreement(view: FitView, table: pd.DataFrame) -> PanelFigure:
    columns, first = quantile_columns(table), view.name_of(view.responses_in(table)[0])
    panels = [
        panel(agreement.agreement, view, statistic=each, model=view.drawn_models)
        for each in dict.fromkeys(["probability", columns[0], columns[-1]])
    ]
    caption = (
        f"Predicted against observed values, {view.unit} by {view.unit}. There is a point for each "
        f"condition and response, and probabilities are those of the {first} one. On the diagonal "
        f"they agree.{_models_note(view)}"
    )
    return PanelFigure("agreement", caption, panels, height=2.3, folded=True)
