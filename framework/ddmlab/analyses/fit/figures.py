"""The figures of fits to data and of exact predictions."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ddmlab.analyses.fit.plots import conflict, distributions, estimates, fits
from ddmlab.analyses.fit.plots.traces import combinations, is_covariate, main_factor
from ddmlab.analyses.fit.view import FitView
from ddmlab.report import words
from ddmlab.report.figures.panels import PanelFigure, panel
from ddmlab.report.figures.style import Plot
from ddmlab.report.rows import condition_columns, condition_label, distinct, quantile_columns

_FEW_SUBJECTS, _MOST_PARTS, _MOST_PANELS = 3, 6, 12
Parts = dict[str, dict[str, Any]]
"""Each panel's title, and the selectors that give it."""


def of_bounds(view: FitView) -> Iterator[PanelFigure]:
    if not (moving := view.moving_models):
        return
    levels = [each for each in distinct(view["bounds"], "level") if each]
    parts = _subjects(view)
    if levels and len(parts) * len(levels) <= _MOST_PARTS:
        present = set(zip(view["bounds"]["subject"], view["bounds"]["level"], strict=True))
        crossed = _crossed(parts, {each: {"level": each} for each in levels})
        parts = {
            title: own
            for title, own in crossed.items()
            if "subject" not in own or (own["subject"], own["level"]) in present
        }
    panels = [panel(estimates.bounds, view, title, **own) for title, own in parts.items()]
    has_intervals = view["bounds"]["lower"].notna().any()
    caption = (
        "The upper bound of each fitted model; the lower is its mirror image. Markers stand at the "
        "10th, 50th and 90th percentiles of decision time. Outside them, few trials inform the "
        "curve."
    )
    if _is_mean(view):
        caption += " Thin lines are single subjects, and thick lines their mean."
    elif has_intervals:
        caption += " Bands are pointwise 95% bootstrap intervals."
    yield PanelFigure("bounds", caption, panels, _columns(parts), 2.6, alike=True)
    if len(view.subjects) > 1:
        caption = (
            f"The share of its height that the bound of {words.names(moving)} loses between the "
            f"10th and 90th percentiles of decision time, for each {view.unit}."
        ) + " Bars are 95% bootstrap intervals." * bool(has_intervals)
        yield PanelFigure("collapse", caption, [panel(estimates.collapse, view)])


def of_predictions(view: FitView) -> Iterator[PanelFigure]:
    """The models' predictions, beside the data if there are any."""
    yield from _of_summaries(view)
    yield from _of_distributions(view)
    yield from _of_conflict(view)


def _of_summaries(view: FitView) -> Iterator[PanelFigure]:
    table = view["observed" if view.fitted else "predictions"]
    factor, others = main_factor(table)
    parts = _within_limit(view, table, others, _MOST_PARTS)
    mean = _mean_note(view, parts)
    first, second = view.responses_in(table)
    if (columns := quantile_columns(table)) and not (factor and is_covariate(table[factor])):
        shares = words.listed(f"{name[1:]}%" for name in columns)
        caption = (
            f"Quantile-probability plot. Each stack of points is one response in one condition: "
            f"its {shares} RT quantiles, placed at its probability. Lines join a model's "
            f"predictions across conditions. Filled points are {first} responses, and open ones "
            f"{second}.{mean}"
        ) + " Data are left out where a response is too rare for quantiles." * view.fitted
        panels = [panel(fits.quantiles, view, title, **own) for title, own in parts.items()]
        height = 3.2 if len(parts) < 3 else 2.6
        yield PanelFigure("quantiles", caption, panels, _columns(parts), height, alike=True)
    if factor:
        parts = _within_limit(view, table, others, 4)
        timed = [each for each in (first, second) if each != view.run.get("untimed")]
        panels = [
            each
            for title, own in parts.items()
            for each in (
                panel(fits.accuracy, view, title, **own),
                *(panel(fits.mean_rt, view, response=x, **own) for x in timed),
            )
        ]
        caption = f"Choices and mean RTs by `{factor}`"
        caption += ", in tenths of its values." if is_covariate(table[factor]) else "."
        if mean := _mean_note(view, parts):
            caption += f"{mean} Bars are ± 1 standard error across subjects."
        yield PanelFigure("means", caption, panels, 1 + len(timed), height=2.1)


def _of_distributions(view: FitView) -> Iterator[PanelFigure]:
    table = view["histograms" if view.fitted else "distributions"]
    parts, note = parts_by_condition(view, table)
    note += " A withheld response has no times." * bool(view.run.get("untimed"))
    what = "over histograms of the data" if view.fitted else "as predicted exactly"
    second = view.responses_in(table)[1].capitalize()
    mirrored = (
        f"{second} responses are drawn downwards, and each area is that response's probability. "
        f"The far tail is not shown.{note}"
    )
    caption = f"The models' RT densities, {what}. {mirrored}"
    yield in_parts("densities", caption, distributions.densities, view, parts)
    if not view.fitted:
        caption = (
            f"The probability of each response by each time. {second} responses run "
            f"downwards.{note}"
        )
        yield in_parts("cdfs", caption, distributions.cdfs, view, parts)


def _of_conflict(view: FitView) -> Iterator[PanelFigure]:
    if not any(each["drift_changes"] for each in view.run["models"].values()):
        return
    table = view["histograms" if view.fitted else "distributions"]
    if not (by := conflict.two_level_column(table)):
        return
    conditions = {condition_label(each): each for each in combinations(table, [by])}
    mean = " Points and lines are means over subjects, and bars ± 1 standard error." * (
        len(view.subjects) > 1
    )
    first = view.responses_in(table)[0]
    caption = f"Delta plot: the effect of `{by}` on each RT quantile of the {first} response.{mean}"
    yield PanelFigure("delta", caption, [panel(conflict.delta, view, by=by)], height=2.8)
    panels = [
        panel(conflict.conditional_accuracy, view, title, condition=own)
        for title, own in conditions.items()
    ]
    caption = (
        f"Conditional accuracy: the share of {first} responses in each fifth of a condition's RTs, "
        "at that fifth's median. The fifths are interpolated within the tabulated "
        f"distributions.{mean}"
    )
    yield PanelFigure("conditional_accuracy", caption, panels, height=2.5, alike=True)


def of_subjects(view: FitView) -> Iterator[PanelFigure]:
    if len(view.subjects) < 2:
        return
    parameters = view["parameters"]
    free = distinct(parameters[parameters["free"]], "parameter")[:_MOST_PANELS]
    caption = f"Each {view.unit}'s estimates."
    caption += " Black lines are medians." * (len(view.subjects) > 2)
    if len(view.subjects) <= estimates.MOST_WITH_BARS and parameters["lower"].notna().any():
        caption += " Bars are 95% bootstrap intervals."
    panels = [panel(estimates.parameters, view, parameter=each) for each in free]
    yield PanelFigure(
        "parameters", f"{caption} {view.glossary(free)}", panels, columns=4, height=1.7
    )
    if _is_mean(view) and (columns := quantile_columns(view["observed"])):
        first = view.responses_in(view["observed"])[0]
        statistics = dict.fromkeys(["probability", columns[0], columns[-1]])
        panels = [panel(fits.agreement, view, statistic=each) for each in statistics]
        caption = (
            "Predicted against observed values, with a point for each subject, condition and "
            f"response (for probability, the {first} one). On the diagonal they agree."
        )
        yield PanelFigure("agreement", caption, panels, height=2.3)


def _is_mean(view: FitView) -> bool:
    return len(view.subjects) > _FEW_SUBJECTS


def _subjects(view: FitView) -> Parts:
    if len(view.subjects) < 2 or _is_mean(view):
        return {"": {}}
    return {view.title_of(each): {"subject": each} for each in view.subjects}


def _crossed(one: Parts, other: Parts) -> Parts:
    return {
        ", ".join(filter(None, (a, b))): x | y for a, x in one.items() for b, y in other.items()
    }


def _within_limit(view: FitView, table: pd.DataFrame, columns: list[str], most: int) -> Parts:
    """A part for each subject and combination of `columns`, as far as there is room."""
    conditions = {
        condition_label(each): {"condition": each} for each in combinations(table, columns)
    }
    both = _crossed(_subjects(view), conditions)
    if len(conditions) < len(both) <= most:
        complete = len(table[["subject", *columns]].drop_duplicates()) == len(both)
        return both if complete else conditions
    return conditions if len(conditions) <= most else _subjects(view)


def parts_by_condition(view: FitView, table: pd.DataFrame) -> tuple[Parts, str]:
    """The parts, and what a caption should say of them."""
    others = main_factor(table)[1]
    columns = condition_columns(table)
    if len(combinations(table, columns)) > _MOST_PANELS:
        columns = others if len(combinations(table, others)) <= _MOST_PANELS else []
    parts = _within_limit(view, table, columns, _MOST_PANELS)
    in_all = condition_columns(view["observed"]) if view.fitted else condition_columns(table)
    pooled = [name for name in in_all if name not in columns]
    return parts, _mean_note(view, parts) + (
        f" Levels of {words.names(pooled)} are pooled." if pooled else ""
    )


def _mean_note(view: FitView, parts: Parts) -> str:
    if len(view.subjects) < 2 or "subject" in next(iter(parts.values())):
        return ""
    return f" Data and predictions are means over {words.count(len(view.subjects), view.unit)}."


def _columns(parts: Parts) -> int:
    """Where two things are crossed, the levels of the last one."""
    last = len({title.rpartition(", ")[2] for title in parts})
    return last if 1 < last <= 4 and last < len(parts) else 3


def in_parts(name: str, caption: str, plot: Plot, view: FitView, parts: Parts) -> PanelFigure:
    panels = [panel(plot, view, title, **own) for title, own in parts.items()]
    return PanelFigure(
        name, caption, panels, _columns(parts), 2.8 if len(parts) == 1 else 1.9, alike=True
    )
