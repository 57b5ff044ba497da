"""What hierarchical fits show, with what matters most first."""

from collections.abc import Iterator

from ddmlab.analyses.hierarchical import effects
from ddmlab.analyses.hierarchical.effects import PosteriorEffect
from ddmlab.analyses.hierarchical.view import PosteriorView
from ddmlab.report import words

TELLING = 2  # standard errors, within which LOO does not tell two models apart
_MOST_UNCONVERGED = 3


def effects_in_order(view: PosteriorView) -> tuple[list[PosteriorEffect], list[PosteriorEffect]]:
    """Those that come before the comparison of models, and those that come after it.

    That a drift follows the stimulus is seldom the news, and nor is a model's list of means.
    """
    if not view.converged:
        return [], []
    best = view.converged[0]
    levels = list(effects.between_levels(view, best))
    plain = [x for x in levels if view.sets_drift(best, x.selectors.get("parameter", "v"))]
    first = [
        *effects.asked_for(view),
        *effects.between_groups(view, best),
        *(each for each in levels if each not in plain),
        *effects.of_bounds(view, best),
        *effects.of_own_parameters(view, best),
    ]
    return first, plain or ([] if first else [effects.of_means(view, best)])


def of_posteriors(
    view: PosteriorView, first: list[PosteriorEffect], last: list[PosteriorEffect]
) -> Iterator[str]:
    yield from _with_models(view, first)
    yield from _of_comparison(view)
    yield from _with_models(view, last, first[-1].model if first else None)
    yield from _of_unconverged(view)


def _of_unconverged(view: PosteriorView) -> Iterator[str]:
    names = words.names(view.unconverged, 4)
    if len(view.unconverged) == 1:
        yield f"the hierarchical fit of {names} has not converged, so it gives no finding"
        yield from (message.removesuffix(".") for message in view.unconverged.values())
    elif view.unconverged:
        yield f"the hierarchical fits of {names} have not converged, so they give no finding"
        for model, message in list(view.unconverged.items())[:_MOST_UNCONVERGED]:
            yield f"for `{model}`: {message.removesuffix('.')}"


def _with_models(
    view: PosteriorView, own: list[PosteriorEffect], told: str | None = None
) -> Iterator[str]:
    """Where there is any other fit, each run of clauses names its model."""
    is_alone = len(view.setting("hierarchical", "models")) == 1 and not view.fitted
    for each in own:
        whose = f"by the hierarchical fit of `{each.model}`, "
        yield each.clause if is_alone or each.model == told else whose + each.clause
        told = each.model


def _of_comparison(view: PosteriorView) -> Iterator[str]:
    if not view.has("loo"):
        return
    best, rest = view["loo"]["model"].iloc[0], view["loo"].iloc[1:]
    close = rest[-rest["difference"] <= TELLING * rest["se"]]
    rival = (close if len(close) else rest).iloc[0]
    lead = (
        f"{words.number(-rival['difference'], 10)} in elpd, with a standard error of "
        f"{words.number(rival['se'], 10)}"
    )
    if len(close):
        yield (
            f"LOO does not tell `{best}` from {words.names(close['model'], 4, 'or')}: it leads "
            f"`{rival['model']}` by only {lead}"
        )
    else:
        yield f"LOO prefers `{best}`, which leads `{rival['model']}` by {lead}"
