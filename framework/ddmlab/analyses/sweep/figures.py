"""The figures of a sweep. A large one is drawn from its summaries alone."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from ddmlab.analyses.compare.replicate_plots import MOST_REPLICATE_ROWS, of_replicates
from ddmlab.analyses.compare.tables import PAIR
from ddmlab.analyses.sweep.plots import generating, power, recovery
from ddmlab.analyses.sweep.view import SweepView
from ddmlab.report import words
from ddmlab.report.figures import style
from ddmlab.report.figures.panels import Panel, PanelFigure, panel
from ddmlab.report.rows import condition_label, distinct, quantile_columns, select
from ddmlab.report.sections import Section
from ddmlab.report.words import only_if

_MOST_ROWS, _MOST_COLUMNS, _FEW_POINTS, _MOST_PANELS = 8, 8, 6, 6


def of_sweep(view: SweepView) -> Iterator[PanelFigure]:
    if view.has("power") and len(view.points) > 1:
        yield from _power(view)
    judged = view["misses"][view["misses"]["points"] > 0]
    if len(judged) and len(view.points) > _FEW_POINTS:
        yield from _misses(view, judged)
    if len(sources := distinct(view["generated"], "generating")) > 1:
        yield from _generating(view, sources)
    if len(judged) and len(view.points) > 1:
        yield from _recovery(view)
    estimates = view.in_all_scenarios("bias")["replicates"]
    if len(view.points) <= _FEW_POINTS and estimates.sum() <= MOST_REPLICATE_ROWS:
        if view.setting("sweep", "replicates") >= 10:
            yield from of_replicates(view, "")
        yield from _mimicry(view)
    if view.setting("sweep", "replicates") >= 10:
        yield from _correlations(view)


def _power(view: SweepView) -> Iterator[PanelFigure]:
    runs = view["power"][["generating", *PAIR]].drop_duplicates().to_numpy()
    panels = [
        panel(power.power, view, f"Simulated from {source}", generating=source, pair=pair)
        for source, *pair in runs[:_MOST_PANELS].tolist()
    ]
    caption = (
        "How often each selector chose one model over the other. An undecided verdict is not a "
        f"choice. Bars are 95% intervals.{words.first_of(len(panels), len(runs), 'comparison')}"
    )
    lines = len(view["power"].drop_duplicates(["selector", *power.power_axis(view, None)[1]]))
    if lines <= 16:
        yield PanelFigure("power", caption, panels, columns=2, height=2.7)


def _misses(view: SweepView, judged: pd.DataFrame) -> Iterator[PanelFigure]:
    models, sources = distinct(judged, "model")[:3], distinct(judged, "generating")
    panels = [
        panel(recovery.misses, view, only_if(len(models) > 1, each), model=each) for each in models
    ]
    caption = (
        f"How often {words.names(models)} misses {words.names(distinct(judged, 'parameter'))}. "
        f"Each cell counts the grid points at which the {view.estimate} is over {view.tolerance} "
        "from the truth, of those at which the truth is not 0."
    )
    if len(sources) > 1:
        yield PanelFigure("misses", caption, panels, 1, 0.75 + 0.24 * max(len(sources), 4))
    worst, model = judged.groupby(["generating", "model"], sort=False)["misses"].sum().idxmax()
    the_worst = ", which has the most misses" if len(sources) > 1 else ""
    dots = "Dots mark misses. " if len(view.points) <= recovery.MOST_DOTTED else ""
    caption = (
        f"Where on the grid `{model}` goes wrong. Each cell is the relative error of one "
        f"{view.estimate} at one grid point, in fits to `{worst}`{the_worst}. {dots}Colours stop "
        "at three times the tolerance, and grey cells have no true value other than 0. The strips "
        "below show each point's settings, darker where they are larger."
    )
    if (rows := _estimates(view, worst, model)) <= 40:
        panels = [panel(recovery.bias, view, generating=worst, model=model)]
        yield PanelFigure(
            "bias", caption, panels, 1, 0.9 + 0.17 * (max(rows, 7) + len(view.grid_keys))
        )


def _generating(view: SweepView, sources: list[str]) -> Iterator[PanelFigure]:
    if len({str(view.study["models"][name]["variability"]) for name in sources}) > 1:
        caption = "The shapes of variability across trials, each at the same mean and SD."
        yield PanelFigure(
            "shapes",
            caption,
            [panel(generating.shapes, view)],
            height=2.5,
            section=Section.PREDICTIONS,
        )
    reference, *others = sources[: _MOST_ROWS + 1]
    columns = quantile_columns(view["generated"])
    statistics = {
        ("probability", "likelier"): "Probability",
        ("mean_rt", "likelier"): "Mean RT (s)",
    }
    statistics |= {(q, "likelier"): f"{q[1:]}% quantile (s)" for q in columns[:1] + columns[-1:]}
    statistics["mean_rt", "rarer"] = "Mean RT, rarer response (s)"
    values = {title: generating.side_by_side(view, *key) for key, title in statistics.items()}
    panels = [
        Panel(partial(_against, table[reference], table[name], table), title)
        for name in others
        for title, table in values.items()
    ]
    caption = (
        f"The exact predictions of each generating model (rows) against those of `{reference}`. "
        "There is a point for each grid point and condition. The last column is for the rarer "
        f"response, where its probability is at least {generating.RAREST}, and the others are for "
        f"the likelier one.{words.first_of(len(others), len(sources) - 1, 'model')}"
    )
    labels = f"Prediction of {reference}", "Prediction of the row's model"
    yield PanelFigure(
        "generated",
        caption,
        panels,
        len(values),
        1.5,
        row_names=others,
        axis_labels=labels,
        section=Section.PREDICTIONS,
        folded=True,
    )


def _against(x: pd.Series, y: pd.Series, extent: pd.DataFrame, ax: Axes) -> None:
    generating.draw_against(ax, x, y, style.Pen(style.pen(0).colour, "-", "o"))
    style.identity(ax, extent.to_numpy())


def _blank(extent: Any, ax: Axes) -> None:
    style.identity(ax, extent)
    style.note(ax, "none")


def _recovery(view: SweepView) -> Iterator[PanelFigure]:
    table = view["bias"].dropna(subset=["truth", "median"])
    tolerance = view.setting("sweep", "tolerance")
    cases = table[["generating", "model"]].drop_duplicates().to_numpy().tolist()
    every = distinct(table[table["truth"] != 0], "parameter")
    shown, parameters = cases[:_MOST_ROWS], every[:_MOST_COLUMNS]
    cells = dict(iter(table.groupby(["generating", "model", "parameter"])))
    extents = {name: recovery.reach(rows) for name, rows in table.groupby("parameter")}

    def cell(source: str, model: str, name: str) -> Panel:
        rows, title = cells.get((source, model, name)), view.with_unit(name)
        if rows is None:
            return Panel(partial(_blank, extents[name]), title)
        draw = partial(recovery.draw_recovery, rows=rows, tolerance=tolerance, extent=extents[name])
        return Panel(draw, title)

    models = distinct(table, "model")
    caption = (
        f"The {view.estimate}s of {words.names(models)} against the true values. There is a point "
        f"for each grid point and level of {words.names(parameters)}."
        f"{words.first_of(len(shown), len(cases), 'case')}"
        f"{words.first_of(len(parameters), len(every), 'parameter')} "
    )
    if len(cases) == 1:
        panels = [panel(recovery.recovery, view, parameter=name) for name in parameters]
        yield PanelFigure("recovery", caption, panels, columns=4, height=1.8)
    else:
        varying = [key for key in ("model", "generating") if table[key].nunique() > 1]
        names = [" fitted to ".join(row) for row in table[varying].drop_duplicates().to_numpy()]
        names = names[:_MOST_ROWS]
        panels = [cell(source, model, name) for source, model in shown for name in parameters]
        whose = "a fitted model" if "model" in varying else "a generating model"
        caption += f"Each row is for {whose}."
        labels = "True value", "Recovered value"
        yield PanelFigure(
            "recovery", caption, panels, len(parameters), 1.5, row_names=names, axis_labels=labels
        )

    drifts = table[(table["parameter"] == "v") & (table["level"] != "")]
    if len(drifts) and len(view.points) > _FEW_POINTS:
        missed = drifts["miss"].eq(True)
        by_case = missed.groupby([drifts["generating"], drifts["model"]], sort=False)
        source, model = by_case.sum().idxmax()
        the_worst = ", which has the most misses of drift" if len(cases) > 1 else ""
        caption = (
            f"Recovered against true drifts, in fits of `{model}` to `{source}`{the_worst}. A line "
            "joins the levels of each grid point, and is straight through 0 if their proportions "
            "are kept."
        )
        chosen = {"parameter": "v", "generating": source, "model": model, "join": True}
        yield PanelFigure(
            "drifts", caption, [panel(recovery.recovery, view, **chosen)], height=3.4, folded=True
        )


def _mimicry(view: SweepView) -> Iterator[PanelFigure]:
    cases = view["bias"].drop_duplicates(["point", "generating"])
    panels = []
    for case in cases.head(_MOST_PANELS).to_dict("records"):
        values = {key: case[key] for key in view.grid_keys if cases[key].nunique() > 1}
        title = ", ".join(filter(None, [case["generating"], condition_label(values)]))
        chosen = {"generating": case["generating"], "point": case["point"]}
        panels.append(panel(generating.mimicry, view, title, **chosen))
    caption = (
        "How closely the fits mimic the truth. Each response's RT quantiles stand at its "
        "probability, for each generating model (circles) and the models fitted to it (lines)"
        + only_if(view.setting("sweep", "replicates") > 1, ", averaged over replicates")
        + f".{words.first_of(len(panels), len(cases), 'case')}"
    )
    yield PanelFigure(
        "mimicry", caption, panels, columns=2, height=2.7, alike=True, section=Section.FIT
    )


def _correlations(view: SweepView) -> Iterator[PanelFigure]:
    source, model = view["bias"].groupby(["generating", "model"], sort=False).size().idxmax()
    caption = (
        f"Correlations across replicates between the estimates of `{model}`, fitted to data "
        f"simulated from `{source}`"
    )
    if len(view.points) > 1:
        caption += f", as a mean over {len(view.points):,} grid points"
    if 1 < (size := _estimates(view, source, model)) <= 30:
        panels = [panel(recovery.correlations, view, generating=source, model=model)]
        yield PanelFigure(
            "correlations", f"{caption}.", panels, 1, 1.4 + 0.24 * min(size, 18), width=6
        )


def _estimates(view: SweepView, source: str, model: str) -> int:
    rows = select(view["bias"], generating=source, model=model)
    return len(rows.drop_duplicates(["parameter", "level"]))
