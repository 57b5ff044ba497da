"""The figures of fitted bounds that move."""

from collections.abc import Iterator
from itertools import product

import pandas as pd

from ddmlab.analyses.fit.figures.arrangement import FEW_SUBJECTS, Parts, columns_for
from ddmlab.analyses.fit.plots import bounds
from ddmlab.analyses.fit.view import FitView
from ddmlab.report import words
from ddmlab.report.figures.panels import PanelFigure, panel
from ddmlab.report.rows import distinct, select
from ddmlab.report.sections import Section

_MOST_PANELS = 6


def of_bounds(view: FitView) -> Iterator[PanelFigure]:
    if not (moving := view.moving_models):
        return
    drawn = view.drawn_models and [*view.drawn_models, min(moving, key=view.ranked.index)]
    table = select(view["bounds"], model=drawn)
    parts, has_intervals = _parts(view, table), table["lower"].notna().any()
    panels = [panel(bounds.bounds, view, title, model=drawn, **own) for title, own in parts.items()]
    caption = (
        "The upper bound of each fitted model. The lower one is its mirror image. Markers stand "
        "where 10%, 50% and 90% of the decisions have ended. Outside them, few trials inform the "
        "curve."
    )
    if len(view.subjects) > 1 and "subject" not in next(iter(parts.values())):
        caption += f" Lines are medians over {view.unit}s, and bands hold the middle half of them."
    elif has_intervals:
        caption += " Bands are 95% bootstrap intervals at each time."
    columns = columns_for(parts)
    yield PanelFigure(
        "bounds", caption, panels, columns, 2.6, alike=True, section=Section.ESTIMATES
    )
    if len(view.subjects) > 1:
        caption = f"The share lost by each {view.unit} in {words.names(moving)}."
        if has_intervals:
            caption += " Bars are 95% bootstrap intervals."
        panels = [panel(bounds.collapse, view)]
        yield PanelFigure("collapse", caption, panels, section=Section.ESTIMATES, folded=True)


def _parts(view: FitView, table: pd.DataFrame) -> Parts:
    """A panel for each level and each of a few subjects, as far as there is room."""
    levels = sorted(filter(None, distinct(table, "level")), key=view.order)
    subjects = view.subjects if 1 < len(view.subjects) <= FEW_SUBJECTS else []
    if len(levels) * max(len(subjects), 1) > _MOST_PANELS:
        subjects, levels = ([], levels) if len(levels) <= _MOST_PANELS else (subjects, [])
    present = set(zip(table["subject"], table["level"], strict=True))
    parts = {}
    for subject, level in product(subjects or [""], levels or [""]):
        if not (subject and level) or (subject, level) in present:
            title = ", ".join(filter(None, [subject and view.title_of(subject), level]))
            parts[title] = {key: x for key, x in (("subject", subject), ("level", level)) if x}
    return parts
