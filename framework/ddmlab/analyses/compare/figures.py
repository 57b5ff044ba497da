"""The figures of a comparison between fitted models."""

from collections.abc import Iterator

from ddmlab.analyses.compare import plots
from ddmlab.analyses.compare.replicate_plots import MOST_REPLICATE_ROWS, of_replicates
from ddmlab.analyses.compare.tables import PAIR
from ddmlab.analyses.fit.plots import fits
from ddmlab.analyses.fit.view import FitView
from ddmlab.report import words
from ddmlab.report.figures.panels import PanelFigure, panel
from ddmlab.report.rows import distinct, quantile_columns

_MOST_PANELS, _MOST_BARS = 6, 30


def of_verdicts(view: FitView) -> Iterator[PanelFigure]:
    contests = view["comparison"][["selector", *PAIR]].drop_duplicates().to_numpy()
    if len(view.subjects) > 1:
        panels = [
            panel(plots.differences, view, selector=selector, pair=pair)
            for selector, *pair in contests[:_MOST_PANELS].tolist()
        ]
        caption = (
            f"The evidence from each {view.unit}. A difference above the criterion speaks for the "
            f"model that is subtracted.{words.first_of(len(panels), len(contests), 'comparison')}"
        )
        yield PanelFigure("differences", caption, panels, columns=2, height=2.5)
    every = view.in_all_scenarios("comparison")
    bars = len(
        every.drop_duplicates([name for name in ("scenario", "selector", *PAIR) if name in every])
    )
    if 1 < bars <= _MOST_BARS and (len(view.subjects) > 1 or len(view.scenarios) > 1):
        caption = "The verdicts of each selector" + " under each scenario" * (
            len(view.scenarios) > 1
        )
        height = 0.55 + 0.26 * bars
        yield PanelFigure("verdicts", f"{caption}.", [panel(plots.verdicts, view)], 1, height)


def of_cross_fitting(view: FitView) -> Iterator[PanelFigure]:
    if len(view.subjects) > _MOST_PANELS or not view.has("pbcm"):
        return
    runs = (
        view["pbcm"].dropna(subset="difference")[["subject", "selector", *PAIR]].drop_duplicates()
    )
    panels = []
    for subject, selector, *pair in runs.to_numpy()[:_MOST_PANELS].tolist():
        title = [view.title_of(subject)] * (len(view.subjects) > 1)
        title += [view.plugin_label(selector)] * (runs["selector"].nunique() > 1)
        chosen = {"subject": subject, "selector": selector, "pair": pair}
        panels.append(panel(plots.pbcm, view, ", ".join(title), **chosen))
    caption = (
        "Cross-fitting. Both models were refitted to data simulated "
        "from each. The criterion best separates the two distributions of their difference in "
        "fit, and their overlap shows how far the models mimic each other. The outer bars include "
        f"the most extreme 0.5%.{words.first_of(len(panels), len(runs), 'comparison')}"
    )
    if panels:
        yield PanelFigure("pbcm", caption, panels, columns=2, height=2.6)


def of_mimicry(view: FitView) -> Iterator[PanelFigure]:
    pairs = view["comparison"][PAIR].drop_duplicates().to_numpy()[:3].tolist()
    fitted = distinct(view["fits"], "model")
    pairs = [pair for pair in pairs if set(pair) <= set(fitted)]
    if pairs and quantile_columns(view["observed"]):
        panels = [panel(fits.model_quantiles, view, models=pair) for pair in pairs]
        caption = (
            "The fitted models' RT quantiles against each other, over all conditions and "
            "responses. On the grey diagonal, the models predict the same."
        )
        yield PanelFigure("model_quantiles", caption, panels, height=2.6 if len(pairs) > 1 else 3.2)
    if len(view.subjects) == 1 and view.has("pbcm"):
        rows = len(view.in_all_scenarios("pbcm")) * view["fits"]["n_parameters"].sum()
        if rows <= MOST_REPLICATE_ROWS and view.has("recovery"):
            yield from of_replicates(view, "pbcm_", subject=view.subjects[0])
