"""The figures of hierarchical fits."""

from collections.abc import Iterator

from ddmlab.analyses.hierarchical import plots
from ddmlab.analyses.hierarchical.checks import FEWEST_FOR_QUANTILES
from ddmlab.analyses.hierarchical.effects import PosteriorEffect
from ddmlab.analyses.hierarchical.quantities import MEAN, SD, SLOPE
from ddmlab.analyses.hierarchical.tables import POSTERIOR
from ddmlab.analyses.hierarchical.view import PosteriorView, rhat
from ddmlab.language.parameters import parameter_label
from ddmlab.report import words
from ddmlab.report.figures.panels import Panel, PanelFigure, panel
from ddmlab.report.rows import distinct
from ddmlab.report.sections import Section
from ddmlab.report.words import only_if

_MOST_EFFECTS, _MOST_PARAMETERS, _MOST_TRACES, _MOST_GROUPS = 4, 12, 6, 4
_RIDGES = " Each curve is a posterior, over its mean and its 95% interval."


def of_effects(view: PosteriorView, effects: list[PosteriorEffect]) -> Iterator[PanelFigure]:
    if not (drawn := [each for each in effects if each.selectors][:_MOST_EFFECTS]):
        return
    models = list(dict.fromkeys(each.model for each in drawn))
    panels = [
        panel(
            plots.posteriors, view, only_if(len(models) > 1, x.model), model=x.model, **x.selectors
        )
        for x in drawn
    ]
    caption = f"The population's effects under {words.names(models)}.{_RIDGES}"
    height = 2.4 if len(panels) <= 2 else 2
    yield PanelFigure("posterior_effects", caption, panels, 2, height, width=5.4)


def of_loo(view: PosteriorView) -> Iterator[PanelFigure]:
    if view.has("loo"):
        caption = (
            "How far each model is behind the best by LOO. Bars reach two standard errors either "
            "way, and a model whose bar reaches 0 cannot be told from the best."
        )
        height = min(1.2 + 0.25 * len(view["loo"]), 4)
        panels = [panel(plots.loo, view)]
        yield PanelFigure("loo", caption, panels, height=height, section=Section.COMPARISON)


def of_means(view: PosteriorView, model: str) -> PanelFigure:
    means = view.statistics(model, MEAN)
    names = distinct(means, "parameter")
    shown = names[:_MOST_PARAMETERS]
    panels = [panel(plots.posteriors, view, model=model, parameter=name) for name in shown]
    caption = f"The population's means under `{model}`.{_RIDGES}"
    caption += words.first_of(len(shown), len(names), "parameter")
    height = min(1.4 + 0.15 * means["parameter"].value_counts().max(), 3.5)
    return PanelFigure("posterior_means", caption, panels, height=height)


def of_bounds(view: PosteriorView) -> Iterator[PanelFigure]:
    moving = [
        name for name in view.converged if name in distinct(view["posterior_bounds"], "model")
    ]
    if moving:
        caption = (
            f"The population's mean upper bound under `{moving[0]}`, with its 95% interval. "
            "Markers stand where 10% and 90% of the decisions have ended. Outside them, few trials "
            "inform the curve."
        )
        panels = [panel(plots.posterior_bounds, view, model=moving[0])]
        yield PanelFigure("posterior_bounds", caption, panels, height=2.8)


def of_shrinkage(view: PosteriorView, model: str) -> PanelFigure:
    priors = view.rows("priors", model=model)
    names = distinct(priors.dropna(subset="sd"), "parameter")[:_MOST_PARAMETERS]
    panels = [panel(plots.shrinkage, view, model=model, parameter=name) for name in names]
    caption = (
        f"Each subject's estimates under `{model}`, with the others and alone. There is a point "
        "for each subject and level, with its 95% interval. Points that lie flatter than the "
        "diagonal have been drawn towards the population, which is called shrinkage."
    )
    return PanelFigure("shrinkage", caption, panels)


def of_predictions(view: PosteriorView, model: str) -> Iterator[PanelFigure]:
    if (rows := view.rows("posterior_predictions", model=model)).empty:
        return
    is_timed = (rows["statistic"] != "probability") & (rows["n"] >= FEWEST_FOR_QUANTILES)
    responses = [x for x in ("upper", "lower") if x in distinct(rows[is_timed], "response")]
    groups, panels = view.group_names[:_MOST_GROUPS], list[Panel]()
    for group in groups:
        own = {"model": model, "group": group}
        panels.append(panel(plots.posterior_choices, view, only_if(group, f"Group {group}"), **own))
        panels += (panel(plots.posterior_quantiles, view, response=x, **own) for x in responses)
    caption = (
        f"The data beside the posterior predictions of `{model}`. Each bar holds 95% of the "
        "experiments that were simulated from the posterior. Trials are pooled over subjects, and "
        "over any covariate. The RT quantiles run from 10% to 90%, for a response that was made "
        f"{FEWEST_FOR_QUANTILES} times or more."
        + words.first_of(len(groups), len(view.group_names), "group")
    )
    columns = 1 + len(responses)
    yield PanelFigure(
        "posterior_predictions", caption, panels, columns, alike=True, section=Section.FIT
    )


def of_traces(view: PosteriorView) -> PanelFigure:
    """Of the first model that has not converged or, if all have, of the best."""
    model = next(iter(view.unconverged or view.converged))
    labels = list(POSTERIOR.labels)
    traced = view.rows("posterior_draws", model=model)[labels].drop_duplicates()
    rows = traced[traced["statistic"].isin([MEAN, SD, SLOPE])].merge(view["posterior"])
    message = view.unconverged.get(model, "")
    is_blamed = [f"`{parameter_label(x.parameter, x.level)}`" in message for x in rows.itertuples()]
    rows = rows.assign(is_blamed=is_blamed).sort_values("ess", kind="stable")
    rows = rows.drop_duplicates(["statistic", "parameter", "level", "versus"])  # one group of each
    slowest = rows.sort_values("is_blamed", ascending=False, kind="stable").head(_MOST_TRACES)
    panels = []
    for row in slowest.to_dict("records"):
        title = f"R-hat {rhat(row['rhat'])}, ESS {row['ess']:,.0f}"
        title = f"{row['group']}: {title}" if row["group"] else title
        panels.append(panel(plots.traces, view, title, **{name: row[name] for name in labels}))
    converged = "not converged" if message else "converged"
    caption = (
        f"The chains of `{model}`, which have {converged}. These are the "
        "statistics that move most slowly. Chains that agree lie in one level band."
    )
    return PanelFigure("traces", caption, panels, 3, 1.8, section=Section.FIT, folded=not message)
