"""Which columns of the conditions get panels, which one is the x axis, and which are pooled."""

from itertools import islice
from typing import Any

import attrs
import pandas as pd

from ddmlab.analyses.fit.plots.factors import combinations, is_covariate, main_factor, varying
from ddmlab.analyses.fit.view import FitView
from ddmlab.report import words
from ddmlab.report.figures.panels import Panel, panel
from ddmlab.report.figures.style import Plot
from ddmlab.report.rows import condition_label

FEW_SUBJECTS = 3
_MOST_CHOSEN = 24
Parts = dict[str, dict[str, Any]]
"""Each panel's title, and the selectors that give it."""


@attrs.frozen
class Arrangement:
    view: FitView
    parts: Parts
    pooled: list[str]
    note: str
    """What a caption should say of it."""

    def panels(self, plot: Plot, **selectors: Any) -> list[Panel]:
        return [
            panel(plot, self.view, title, **own, **selectors) for title, own in self.parts.items()
        ]


def x_axis(view: FitView, table: pd.DataFrame) -> str | None:
    if view.choices.x in varying(table):
        return view.choices.x
    return main_factor(view, table, view.choices.panels or ())


def arrange(view: FitView, table: pd.DataFrame, x: str | None, most: int) -> Arrangement:
    """The panels that the study asks for, or else at most `most`, for every column but `x`."""
    columns = [name for name in varying(table) if name != x]
    if view.choices.panels is None:
        shown = _with_room(view, table, columns, most)
    else:
        known = columns + ["subject"] * (view.fitted and len(view.subjects) > 1)
        shown = [name for name in view.choices.panels if name in known]
    every = parts_by(view, table, shown)
    parts = dict(islice(every.items(), _MOST_CHOSEN))
    pooled = [name for name in columns if name not in shown]
    note = words.first_of(len(parts), len(every), "panel")
    if len(view.subjects) > 1 and "subject" not in shown:
        note += f" Data and models are means over {words.count(len(view.subjects), view.unit)}."
    note += f" The levels of {words.names(pooled)} are pooled." * bool(pooled)
    return Arrangement(view, parts, pooled, note)


def _with_room(view: FitView, table: pd.DataFrame, columns: list[str], most: int) -> list[str]:
    """The manipulations, without those with the most levels if need be, and a few subjects."""
    shown = [x for x in columns if x != view.run.get("side") and not is_covariate(table[x])]
    while len(combinations(view, table, shown)) > most:
        shown.remove(max(shown, key=lambda name: table[name].nunique()))
    with_subjects = ["subject", *shown]
    are_few = 1 < len(view.subjects) <= FEW_SUBJECTS
    return (
        with_subjects
        if are_few and len(combinations(view, table, with_subjects)) <= most
        else shown
    )


def parts_by(view: FitView, table: pd.DataFrame, columns: list[str]) -> Parts:
    parts = {}
    for condition in combinations(view, table, columns):
        own = {"subject": condition.pop("subject")} if "subject" in condition else {}
        title = [*map(view.title_of, own.values()), condition_label(condition)]
        parts[", ".join(filter(None, title))] = own | (
            {"condition": condition} if condition else {}
        )
    return parts


def columns_for(parts: Parts) -> int:
    """Where two things are crossed, the levels of the last one."""
    last = len({title.rpartition(", ")[2] for title in parts})
    return last if 1 < last <= 4 and last < len(parts) else 3
