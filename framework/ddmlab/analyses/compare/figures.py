"""The figures of a comparison between fitted models."""

from collections.abc import Iterator

import attrs

from ddmlab.analyses.compare import plots
from ddmlab.analyses.compare.replicate_plots import MOST_REPLICATE_ROWS, of_replicates
from ddmlab.analyses.compare.tables import PAIR
from ddmlab.analyses.fit.plots import agreement
from ddmlab.analyses.fit.view import FitView
from ddmlab.report import words
from ddmlab.report.figures.panels import PanelFigure, panel
from ddmlab.report.rows import distinct, quantile_columns
from ddmlab.report.words import only_if

_MOST_PANELS, _MOST_BARS = 6, 30


def of_verdicts(view: FitView) -> Iterator[PanelFigure]:
    """Of one subject's verdicts, a table says more."""
    if len(view.subjects) < 2:
        return
    pair = _main_pair(view)
    selectors = distinct(plots.of_pair(view["comparison"], pair), "selector")[:_MOST_PANELS]
    panels = [panel(plots.differences, view, selector=each, pair=pair) for each in selectors]
    caption = (
        f"The evidence from each {view.unit} on {words.names(pair)}. A difference above the "
        "criterion speaks for the model that is subtracted."
    )
    yield PanelFigure("differences", caption, panels, 2, 2.5, folded=len(view.ranked) > 2)
    if 1 < (bars := len(plots.wins(view, view.in_all_scenarios("comparison")))) <= _MOST_BARS:
        under = only_if(len(view.scenarios) > 1, " under each scenario")
        caption = f"The {view.unit}s that each model wins, by each selector{under}."
        yield PanelFigure("verdicts", caption, [panel(plots.verdicts, view)], 1, 0.55 + 0.26 * bars)


def _main_pair(view: FitView) -> list[str]:
    """Of the pairs that were compared, the one whose models rank highest."""
    pairs = view["comparison"][PAIR].drop_duplicates().to_numpy().tolist()
    return min(pairs, key=lambda pair: sorted(map([*view.ranked, *pair].index, pair)))


def of_cross_fitting(view: FitView) -> Iterator[PanelFigure]:
    if len(view.subjects) > _MOST_PANELS or not view.has("pbcm"):
        return
    finished = view["pbcm"].dropna(subset="difference")
    runs = finished[["subject", "selector", *PAIR]].drop_duplicates()
    panels = []
    for subject, selector, *pair in runs.to_numpy()[:_MOST_PANELS].tolist():
        title = only_if(len(view.subjects) > 1, [view.title_of(subject)])
        if runs["selector"].nunique() > 1:
            title.append(view.plugin_label(selector))
        chosen = {"subject": subject, "selector": selector, "pair": pair}
        panels.append(panel(plots.pbcm, view, ", ".join(title), **chosen))
    caption = (
        f"The difference in {view.objective} between two models, in data simulated from each. The "
        "observed difference speaks for the model on whose side of the criterion it falls. Where "
        "the histograms overlap, the models mimic each other. The outer bars include the most "
        f"extreme 0.5%.{words.first_of(len(panels), len(runs), 'comparison')}"
    )
    if panels:
        yield PanelFigure("pbcm", caption, panels, columns=2, height=2.6)


def of_mimicry(view: FitView) -> Iterator[PanelFigure]:
    pair = _main_pair(view)
    if set(pair) == set(view.ranked) and quantile_columns(view["observed"]):
        caption = (
            "How alike two models' predictions are. Each point is an RT quantile of one response "
            "in one condition. On the grey diagonal, the models predict the same."
        )
        panels = [panel(agreement.model_quantiles, view, models=pair)]
        yield PanelFigure("model_quantiles", caption, panels, height=3.2, folded=True)
    if len(view.subjects) == 1 and view.has("pbcm"):
        rows = len(view.in_all_scenarios("pbcm")) * view["fits"]["n_parameters"].sum()
        if rows <= MOST_REPLICATE_ROWS and view.has("recovery"):
            figures = of_replicates(view, "pbcm_", subject=view.subjects[0])
            yield from (attrs.evolve(each, folded=True) for each in figures)
