"""The figures of the ranking and of the estimates."""

from collections.abc import Iterator

import pandas as pd

from ddmlab.analyses.fit.effects import Effect
from ddmlab.analyses.fit.plots import estimates
from ddmlab.analyses.fit.population import FEWEST_SUBJECTS
from ddmlab.analyses.fit.view import FitView
from ddmlab.report import words
from ddmlab.report.figures.panels import PanelFigure, panel
from ddmlab.report.sections import Section
from ddmlab.report.words import only_if

_MOST_EFFECTS, _MOST_PARAMETERS, _MOST_RANKED = 3, 12, 30


def of_ranking(view: FitView) -> Iterator[PanelFigure]:
    """Two models make only one number, which a sentence gives as well."""
    models, is_summed = len(view.ranking), len(view.subjects) > 1
    if not (2 if is_summed else 3) <= models <= _MOST_RANKED:
        return
    caption = "How far each model is behind the best one."
    if is_summed:
        caption += (
            f" The bars are sums over {words.count(len(view.subjects), view.unit)}, and a model "
            "wins those for whom it ranks first."
        )
    panels, height = [panel(estimates.ranking, view)], max(0.8 + 0.3 * models, 1.9)
    yield PanelFigure(
        "ranking", caption, panels, 2, height, section=Section.COMPARISON, folded=models == 2
    )


def of_parameters(view: FitView, effects: list[Effect]) -> Iterator[PanelFigure]:
    """First those that have an effect or levels, and then the rest."""
    if len(view.subjects) < 2:
        return
    free = view["parameters"][view["parameters"]["free"]]
    models, divided = _best_models(view, free), _best_models(view, free[free["level"] != ""])
    clear = {each.parameter: each.model for each in effects if each.parameter in models}
    models |= divided | clear
    telling = sorted(clear | divided, key=lambda name: view.sets_drift(models[name], name))
    main = telling[:_MOST_EFFECTS] or list(models)[:_MOST_PARAMETERS]
    others = [name for name in models if name not in main][:_MOST_PARAMETERS]
    yield _figure(view, "parameters", {name: models[name] for name in main}, folded=False)
    yield _figure(view, "other_parameters", {name: models[name] for name in others}, folded=True)


def _best_models(view: FitView, rows: pd.DataFrame) -> dict[str, str]:
    """For each parameter of these rows, the best model that has it."""
    return view.best_first(rows).groupby("parameter", sort=False)["model"].first().to_dict()


def _figure(view: FitView, name: str, models: dict[str, str], folded: bool) -> PanelFigure:
    """`models` has the model from which each parameter is taken."""
    # With groups, a colour stands for a group, so a title has to name the model.
    has_titles = bool(view.groups) and len(view.ranked) > 1
    panels = [
        panel(
            estimates.parameters, view, only_if(has_titles, model), parameter=parameter, model=model
        )
        for parameter, model in models.items()
    ]
    caption = f"Each {view.unit}'s estimates of {words.names(models)}."
    if any(view.columns_of(models[x], x) for x in models):
        caption += f" A line joins one {view.unit}'s levels."
    if max(map(len, view.groups.values() or [view.subjects])) >= FEWEST_SUBJECTS:
        caption += (
            " Large points are means"
            + only_if(view.has("population"), ", with 95% intervals")
            + "."
        )
    elif view["parameters"]["lower"].notna().any():
        caption += " Bars are 95% bootstrap intervals."
    height = 1.7 if folded or len(panels) > 4 else 3
    return PanelFigure(name, caption, panels, 4, height, section=Section.ESTIMATES, folded=folded)
