"""Posteriors, shrinkage, traces, predictions and bounds. Only `traces` draws an unconverged fit."""

from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.mlab import GaussianKDE
from matplotlib.ticker import PercentFormatter

from ddmlab.analyses.fit.plots.bounds import PAST_T90
from ddmlab.analyses.fit.plots.factors import combinations
from ddmlab.analyses.fit.plots.layers import data_label
from ddmlab.analyses.hierarchical.checks import FEWEST_FOR_QUANTILES
from ddmlab.analyses.hierarchical.finding import TELLING
from ddmlab.analyses.hierarchical.quantities import CONTRAST, MEAN, SD, SLOPE
from ddmlab.analyses.hierarchical.tables import POSTERIOR
from ddmlab.analyses.hierarchical.view import SOURCE, PosteriorView, conditions_of
from ddmlab.errors import UserError
from ddmlab.language.parameters import SHARE_LOST, parameter_label
from ddmlab.report import words
from ddmlab.report.figures import style
from ddmlab.report.figures.style import DATA, Pen, label_axes, model_pen, plotting, text
from ddmlab.report.rows import first, select
from ddmlab.report.words import only_if

_STATISTICS = {CONTRAST: "Difference in", SD: "SD of"}
_RIDGE = 0.75  # the height of a density, in rows


@plotting
def posteriors(
    view: PosteriorView,
    ax: Axes,
    *,
    parameter: str | None = None,
    statistic: str = MEAN,
    model: str | None = None,
    group: Any = None,
    level: Any = None,
    versus: Any = None,
) -> None:
    """The posterior of a statistic at each level and in each group, over its 95% interval."""
    rows = first(view.drawable("posterior", model), statistic=statistic, parameter=parameter)
    rows = select(rows, group=group, level=level, versus=versus)
    ordered = sorted(
        rows.itertuples(),
        key=lambda x: (view.order(x.level), x.group not in view.group_names, view.order(x.group)),
    )
    top = ordered[0]
    draws = view.rows("posterior_draws", model=top.model, parameter=top.parameter)
    draws = draws.groupby(list(POSTERIOR.labels))["value"]
    are_groups = rows["group"].isin(view.group_names).all()
    in_legend = are_groups and rows["level"].nunique() > 1
    for i, row in enumerate(ordered):
        pen = _group_pen(view, row.group)
        if (key := tuple(getattr(row, name) for name in POSTERIOR.labels)) in draws.groups:
            _ridge(ax, draws.get_group(key).to_numpy(), i, pen)
        ax.plot([row.lower, row.upper], [i, i], color=pen.colour, linewidth=1.8)
        label = only_if(in_legend and row.group, f"Group {row.group}")
        ax.plot(row.estimate, i, **pen.points(4.5), label=text(label))
    several = rows["versus"].nunique() > 1
    common = only_if(len(rows) > 1 and rows["level"].nunique() == 1, top.level)
    names = []
    for row in ordered:
        own = only_if(not common, row.level), only_if(not in_legend, row.group)
        names.append(", ".join(filter(None, [*own, only_if(several, row.versus)])))
    _name_rows(ax, names)
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(len(rows) - 0.7, -1)
    if rows["p_positive"].notna().any() and (statistic, top.parameter) != (MEAN, "v"):
        ax.axvline(0, **style.GUIDE)
    if top.parameter == SHARE_LOST and statistic in (MEAN, CONTRAST, SD):
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    quantity = _quantity(view, top, "" if several else top.versus)
    ax.set_xlabel(text(quantity) + only_if(common, f"\n{text(f'({common})', 36)}"))


def _name_rows(ax: Axes, names: list[str]) -> None:
    """Neighbours of one name share a label, at their middle."""
    runs = [(name, list(own)) for name, own in groupby(range(len(names)), names.__getitem__)]
    style.name_ticks(ax.yaxis, [name for name, _ in runs], places=[np.mean(x) for _, x in runs])


def _ridge(ax: Axes, values: np.ndarray, row: int, pen: Pen) -> None:
    if np.ptp(values) > 1e-9:
        x = np.linspace(values.min(), values.max(), 80)
        density = GaussianKDE(values)(x)
        crest = row - _RIDGE * density / density.max()
        ax.fill_between(x, row, crest, color=pen.colour, alpha=0.25, lw=0)


def _quantity(view: PosteriorView, row: Any, versus: str, level: str = "") -> str:
    name = parameter_label(row.parameter.replace(SHARE_LOST, "share lost"), level)
    if row.statistic == CONTRAST and row.parameter in view.written_contrasts:
        return name
    label = f"{_STATISTICS.get(row.statistic, row.statistic.capitalize())} {view.with_unit(name)}"
    if row.statistic == SLOPE:
        label = f"Slope of {name}"
    return label + only_if(versus, f" {'on' if row.statistic == SLOPE else 'with'} {versus}")


def _group_pen(view: PosteriorView, group: str) -> Pen:
    """A difference between groups, and a slope, belong to none of them."""
    return style.pen(view.group_names.index(group)) if group in view.group_names else DATA


@plotting
def shrinkage(
    view: PosteriorView,
    ax: Axes,
    *,
    parameter: str | None = None,
    model: str | None = None,
    level: Any = None,
) -> None:
    """Each subject's estimate and its 95% interval, against that from their own trials alone."""
    rows = first(view.drawable("posterior_subjects", model), parameter=parameter)
    rows = select(rows, level=level)
    for group, own in rows.groupby("group", sort=False):
        pen = _group_pen(view, group)
        style.bars(
            ax, own["alone"], own["lower"], own["upper"], color=pen.colour, lw=0.5, alpha=0.4
        )
        ax.plot(
            own["alone"], own["estimate"], **pen.points(3), label=text(group and f"Group {group}")
        )
    style.identity(ax, rows[["alone", "lower", "upper"]].to_numpy())
    name = view.with_unit(rows["parameter"].iloc[0])
    label_axes(ax, f"{name}, fitted alone", f"{name}, with the others")


@plotting
def traces(
    view: PosteriorView,
    ax: Axes,
    *,
    parameter: str | None = None,
    statistic: str = MEAN,
    model: str | None = None,
    group: Any = None,
    level: Any = None,
    versus: Any = None,
) -> None:
    """Each chain's draws of one statistic, in order. Chains that have converged lie in one band."""
    draws = view.need("posterior_draws", SOURCE)
    rows = first(draws, model=model, statistic=statistic, parameter=parameter)
    rows = first(rows, group=group, level=level, versus=versus)
    for i, (chain, own) in enumerate(rows.groupby("chain")):
        look: dict[str, Any] = {"color": style.pen(i).colour, "linewidth": 0.5, "alpha": 0.8}
        ax.plot(own["draw"], own["value"], **look, label=only_if(i < 8, f"Chain {chain:.0f}"))
    row = next(rows.itertuples())
    label_axes(ax, "Draw", _quantity(view, row, row.versus, row.level))


@plotting
def posterior_choices(
    view: PosteriorView, ax: Axes, *, model: str | None = None, group: Any = None
) -> None:
    """The share of upper responses in each condition, beside the posterior predictions."""
    rows = first(view.drawable("posterior_predictions", model), group=group)
    _beside_data(view, ax, rows, select(rows, statistic="probability", response="upper"))
    ax.set_ylabel(text(f"Share of {view.name_of('upper')} responses", 40))


@plotting
def posterior_quantiles(
    view: PosteriorView,
    ax: Axes,
    *,
    response: str = "upper",
    model: str | None = None,
    group: Any = None,
) -> None:
    """One response's RT quantiles in each condition, beside the posterior predictions."""
    rows = first(view.drawable("posterior_predictions", model), group=group)
    own = select(rows, response=view.response_called(response))
    own = own[(own["statistic"] != "probability") & (own["n"] >= FEWEST_FOR_QUANTILES)]
    _beside_data(view, ax, rows, own)
    if own.empty:
        style.note(ax, "Too few responses")
    ax.set_ylabel(text(f"RT quantiles, {view.name_of(response)} (s)", 40))


def _beside_data(view: PosteriorView, ax: Axes, every: pd.DataFrame, rows: pd.DataFrame) -> None:
    """The `rows`, at their places among the conditions of `every` row."""
    columns, model = conditions_of(every), every["model"].iloc[0]
    levels = [tuple(each.values()) for each in combinations(view, every, columns)]
    places = {each: i for i, each in enumerate(levels)}
    x = np.array([places[tuple(each)] for each in rows[columns].to_numpy(object)])
    pen, size = model_pen(view, model), 3.5 if len(levels) < 12 else 2
    look: dict[str, Any] = {"color": pen.colour, "alpha": 0.35, "solid_capstyle": "butt"}
    style.bars(ax, x, rows["lower"], rows["upper"], **look, linewidth=2.5 * size)
    marks = pen.points(2.5 * size, marker="_")
    ax.plot(x, rows["predicted"].to_numpy(), **marks, label=text(model))
    ax.plot(x, rows["observed"].to_numpy(), **DATA.points(size), label=data_label(view))
    style.name_ticks(ax.xaxis, [", ".join(map(words.level, each)) or "all" for each in levels], 12)
    ax.set_xlim(-0.6, len(levels) - 0.4)
    ax.set_xlabel(text(", ".join(columns) or "Condition", 40))


@plotting
def posterior_bounds(
    view: PosteriorView, ax: Axes, *, model: str | None = None, group: Any = None, level: Any = None
) -> None:
    """The population's mean bound and its 95% band, marked where 10% and 90% of decisions end."""
    if view.has("sampling") and not view.has("posterior_bounds"):
        raise UserError("No model of this hierarchical fit has bounds that move.")
    rows = select(view.drawable("posterior_bounds", model), group=group, level=level)
    end = PAST_T90 * rows["t90"].max()
    curves = sorted(rows.groupby(["level", "group"]), key=lambda x: list(map(view.order, x[0])))
    for i, ((own_level, own_group), own) in enumerate(curves):
        label = ", ".join(filter(None, [own_level, own_group and f"group {own_group}"]))
        pen, at = style.pen(i), own[["t10", "t90"]].iloc[0].to_numpy()
        ax.fill_between(own["t"], own["lower"], own["upper"], color=pen.colour, alpha=0.18, lw=0)
        ax.plot(own["t"], own["height"], **pen.line, label=text(label))
        ax.plot(at, np.interp(at, own["t"], own["height"]), **pen.points(5))
    ax.set_xlim(0, end)
    ax.set_ylim(0, 1.08 * rows.loc[rows["t"] <= end, "upper"].max())
    label_axes(ax, "Decision time (s)", "Distance from the midpoint")


@plotting
def loo(view: PosteriorView, ax: Axes) -> None:
    """How far each model's elpd is behind the best, with two standard errors either way."""
    rows = view.need("loo", "a hierarchical fit of two or more models that converge")
    for i, row in enumerate(rows.itertuples()):
        pen, reach = model_pen(view, row.model), TELLING * row.se
        ax.plot([row.difference - reach, row.difference + reach], [i, i], color=pen.colour)
        ax.plot(row.difference, i, **pen.points(5.5))
    ax.axvline(0, **style.GUIDE)
    style.name_ticks(ax.yaxis, rows["model"].tolist())
    ax.set_ylim(len(rows) - 0.5, -0.5)
    label_axes(ax, "elpd, less that of the best model", "")
