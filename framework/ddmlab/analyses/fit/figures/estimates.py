"""The figures of what was estimated, and of the ranking."""

from collections.abc import Iterator
from itertools import product

from ddmlab.analyses.fit.effects import clear_effects
from ddmlab.analyses.fit.figures.arrangement import FEW_SUBJECTS, Parts, columns_for
from ddmlab.analyses.fit.plots import bounds, estimates
from ddmlab.analyses.fit.view import FitView
from ddmlab.report import words
from ddmlab.report.figures.panels import PanelFigure, panel
from ddmlab.report.rows import distinct
from ddmlab.report.sections import Section

_MOST_BOUNDS, _MOST_EFFECTS, _MOST_PARAMETERS, _MOST_RANKED = 6, 3, 12, 30


def of_ranking(view: FitView) -> Iterator[PanelFigure]:
    """Two models of one subject make only one number."""
    models, is_summed = len(view.ranking), len(view.subjects) > 1
    if 2 - is_summed < models <= _MOST_RANKED:
        caption = "How far each model is behind the best one."
        if is_summed:
            caption += (
                f" The bars are sums over {words.count(len(view.subjects), view.unit)}, and a "
                "model wins those for whom it ranks first."
            )
        panels, height = [panel(estimates.ranking, view)], max(0.8 + 0.3 * models, 1.9)
        yield PanelFigure("ranking", caption, panels, height=height, section=Section.COMPARISON)


def of_parameters(view: FitView) -> Iterator[PanelFigure]:
    """First those that have levels or an effect, and then the rest."""
    if len(view.subjects) < 2:
        return
    free = view["parameters"][view["parameters"]["free"]]
    best_first = free.sort_values("model", key=lambda x: x.map(view.ranked.index), kind="stable")
    models = best_first.groupby("parameter", sort=False)["model"].first().to_dict()
    divided = (
        best_first[best_first["level"] != ""].groupby("parameter", sort=False)["model"].first()
    )
    clear = {x.parameter: x.model for x in clear_effects(view) if x.parameter in models}
    models |= divided.to_dict() | clear
    telling = sorted({**clear, **divided}, key=lambda name: view.sets_drift(models[name], name))
    telling = telling[:_MOST_EFFECTS]
    rest = [name for name in models if name not in telling][:_MOST_PARAMETERS]
    if telling:
        yield _parameters(view, "effects", {name: models[name] for name in telling}, False)
    yield _parameters(view, "parameters", {name: models[name] for name in rest}, bool(telling))


def _parameters(view: FitView, name: str, models: dict[str, str], folded: bool) -> PanelFigure:
    """`models` has the model from which each parameter is taken."""
    panels = [
        panel(estimates.parameters, view, parameter=x, model=own) for x, own in models.items()
    ]
    is_large = name == "effects"
    caption = f"Each {view.unit}'s estimates of {words.names(models)}."
    caption += f" A line joins one {view.unit}'s levels." * is_large
    if len(view.subjects) > 2:
        caption += " Large points are means" + ", with 95% intervals" * view.has("population") + "."
    elif view["parameters"]["lower"].notna().any():
        caption += " Bars are 95% bootstrap intervals."
    columns, height = (3, 3) if is_large else (4, 1.7)
    return PanelFigure(
        name, caption, panels, columns, height, section=Section.ESTIMATES, folded=folded
    )


def of_bounds(view: FitView) -> Iterator[PanelFigure]:
    if not (moving := view.moving_models):
        return
    parts, has_intervals = _parts_of_bounds(view), view["bounds"]["lower"].notna().any()
    drawn = view.drawn_models and [*view.drawn_models, min(moving, key=view.ranked.index)]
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
        caption += " Bars are 95% bootstrap intervals." * bool(has_intervals)
        panels = [panel(bounds.collapse, view)]
        yield PanelFigure("collapse", caption, panels, section=Section.ESTIMATES, folded=True)


def _parts_of_bounds(view: FitView) -> Parts:
    """A panel for each level and each of a few subjects, as far as there is room."""
    table = view["bounds"]
    levels = sorted(filter(None, distinct(table, "level")), key=view.order)
    subjects = view.subjects if 1 < len(view.subjects) <= FEW_SUBJECTS else []
    if len(levels) * max(len(subjects), 1) > _MOST_BOUNDS:
        subjects, levels = ([], levels) if len(levels) <= _MOST_BOUNDS else (subjects, [])
    present = set(zip(table["subject"], table["level"], strict=True))
    parts = {}
    for subject, level in product(subjects or [""], levels or [""]):
        if not (subject and level) or (subject, level) in present:
            title = ", ".join(filter(None, [subject and view.title_of(subject), level]))
            parts[title] = {key: x for key, x in (("subject", subject), ("level", level)) if x}
    return parts
