"""The figures by which conflict tasks are judged, for drifts that change in time."""

from collections.abc import Iterator

from ddmlab.analyses.fit.figures.arrangement import parts_by
from ddmlab.analyses.fit.plots import conflict
from ddmlab.analyses.fit.view import FitView
from ddmlab.report.figures.panels import PanelFigure, panel


def of_conflict(view: FitView) -> Iterator[PanelFigure]:
    if not any(each["drift_changes"] for each in view.run["models"].values()):
        return
    table = view["histograms" if view.fitted else "distributions"]
    if not (by := conflict.two_level_column(table)):
        return
    first, models = view.name_of(view.responses_in(table)[0]), view.drawn_models
    note = ""
    if len(view.subjects) > 1:
        note = " Points and lines are means over subjects, and bars reach one standard error."
    caption = f"The effect of `{by}` on each RT quantile of the {first} response (a delta plot)."
    panels = [panel(conflict.delta, view, by=by, model=models)]
    yield PanelFigure("delta", caption + note, panels, height=2.8)
    caption = (
        f"The share of {first} responses among the fastest fifth of the RTs, the next fifth, and "
        "so on. Each stands at its fifth's median RT, as interpolated from the tables."
    )
    panels = [
        panel(conflict.conditional_accuracy, view, title, model=models, **own)
        for title, own in parts_by(view, table, [by]).items()
    ]
    yield PanelFigure("conditional_accuracy", caption + note, panels, height=2.5, alike=True)
