"""Which columns of the conditions get panels, which one is the x axis, and which are pooled."""

from itertools import islice
from typing import Any

import attrs
import pandas as pd

from ddmlab.analyses.fit.plots.factors import combinations, main_factor, needs_bins, varying
from ddmlab.analyses.fit.view import FitView
from ddmlab.report import words
from ddmlab.report.figures.panels import Panel, panel
from ddmlab.report.figures.style import Plot
from ddmlab.report.rows import condition_label
from ddmlab.report.settings import MOST_PANELS
from ddmlab.report.words import only_if

FEW_SUBJECTS = 3
Parts = dict[str, dict[str, Any]]
"""Each panel's title, and the selectors that give it."""


@attrs.frozen
class Arrangement:
    view: FitView
    parts: Parts
    pooled: list[str]
    is_mean: bool
    """Whether a panel holds several subjects."""
    note: str
    """What a caption should say of it."""

    def panels(self, plot: Plot, **selectors: Any) -> list[Panel]:
        return [panel(plot, self.view, x, **own, **selectors) for x, own in self.parts.items()]


def x_axis(view: FitView, table: pd.DataFrame) -> str | None:
    if view.choices.x in varying(table):
        return view.choices.x
    return main_factor(view, table, view.choices.panels or ())


def arrange(view: FitView, table: pd.DataFrame, x: str | None, most: int) -> Arrangement:
    """The panels that the study asks for, or else at most `most`, for every column but `x`."""
    columns, people = [name for name in varying(table) if name != x], divisions(view, table)
    if view.choices.panels is None:
        shown = _with_room(view, table, columns, most)
    else:
        shown = [name for name in view.choices.panels if name in columns + people]
    every = parts_by(view, table, shown)
    parts = dict(islice(every.items(), MOST_PANELS))
    pooled = [name for name in columns if name not in shown]
    is_mean = len(view.subjects) > 1 and "subject" not in shown
    whom = (
        f"each group's {view.unit}s"
        if "group" in set(people) & set(shown)
        else words.count(len(view.subjects), view.unit)
    )
    note = words.first_of(len(parts), len(every), "panel")
    if is_mean:
        note += f" Data and models are means over {whom}."
    if pooled:
        note += f" The levels of {words.names(pooled)} are pooled."
    return Arrangement(view, parts, pooled, is_mean, note)


def divisions(view: FitView, table: pd.DataFrame) -> list[str]:
    """The ways in which the subjects can be given panels, the finest first."""
    has_groups = len(view.groups) > 1 and "group" not in table
    return only_if(len(view.subjects) > 1, ["subject"]) + only_if(has_groups, ["group"])


def _with_room(view: FitView, table: pd.DataFrame, columns: list[str], most: int) -> list[str]:
    """The manipulations, less those with the most levels if need be, by subject or group."""
    shown = [x for x in columns if x != view.run.get("side") and not needs_bins(table[x])]
    while len(combinations(view, table, shown)) > most:
        shown.remove(max(shown, key=lambda name: table[name].nunique()))
    for division in divisions(view, table):
        is_legible = division == "group" or len(view.subjects) <= FEW_SUBJECTS
        if is_legible and len(parts_by(view, table, [division, *shown])) <= most:
            return [division, *shown]
    return shown


def parts_by(view: FitView, table: pd.DataFrame, columns: list[str]) -> Parts:
    """`columns` may include the `divisions`."""
    if by_group := "group" in columns and "group" not in table:
        group_of = {subject: name for name, own in view.groups.items() for subject in own}
        table = table.assign(group=table["subject"].map(group_of))
    parts = {}
    for condition in combinations(view, table, columns):
        own: dict[str, Any] = {}
        title = []
        if by_group:
            group = condition.pop("group")
            own["subject"] = view.groups[group]
            title.append(f"Group {group}")
        if "subject" in condition:
            own["subject"] = condition.pop("subject")
            title.append(view.title_of(own["subject"]))
        if condition:
            own["condition"] = condition
            title.append(condition_label(condition))
        parts[", ".join(title)] = own
    return parts


def columns_for(parts: Parts) -> int:
    """Where two things are crossed, the levels of the last one."""
    last = len({title.rpartition(", ")[2] for title in parts})
    return last if 1 < last <= 4 and last < len(parts) else 3
