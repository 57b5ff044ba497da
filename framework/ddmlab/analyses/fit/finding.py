"""What the fits show, with what matters most first."""

from collections.abc import Iterator
from typing import Any

from ddmlab.analyses.fit.effects import Effect, of_population
from ddmlab.analyses.fit.view import FitView
from ddmlab.language.parameters import parameter_label
from ddmlab.report import words
from ddmlab.report.words import count, listed, names, number, only_if

_MOST_ESTIMATES = 6


def of_fits(view: FitView, effects: list[Effect]) -> list[str]:
    population, ranking = of_population(view, effects), list(_of_ranking(view))
    clauses = ranking + population if leads_with_ranking(view, effects) else population + ranking
    return clauses or ([] if view.has("comparison") else list(_of_few_fits(view)))


def leads_with_ranking(view: FitView, effects: list[Effect]) -> bool:
    """Three models or more are a contest. Of two, one may be there to show an effect."""
    if len(view.ranking) < 2 or view.setting("fit", "contrasts"):
        return False
    return len(view.ranking) > 2 or all(view.sets_drift(x.model, x.parameter) for x in effects)


def _of_ranking(view: FitView) -> Iterator[str]:
    """The evidence of all subjects together, beside which a count of winners can be read."""
    rows, subjects = view.ranking, len(view.subjects)
    # For one subject, a selector's verdict says all that a ranking would.
    if len(rows) < 2 or (subjects == 1 and view.has("comparison")):
        return
    summed = only_if(subjects > 1, f"summed over {count(subjects, view.unit)}, ")
    if rows["delta_bic"].isna().any():
        best, second = rows.head(2).to_dict("records")
        lead = number(second["value"] - best["value"], scale=100)
        yield f"{summed}{_named(best)} has the lowest {view.objective}, by {lead}"
        return
    firsts = {}
    for criterion in ("BIC", "AIC"):
        best, second = rows.nsmallest(2, f"delta_{criterion.lower()}").to_dict("records")
        lead = number(second[f"delta_{criterion.lower()}"], scale=100)
        firsts[criterion] = f"{_named(best)} first, {lead} ahead of {_named(second)}"
    if rows["delta_bic"].idxmin() == rows["delta_aic"].idxmin():
        yield f"{summed}BIC ranks {firsts['BIC']}, and AIC agrees"
    else:
        yield f"{summed}BIC ranks {firsts['BIC']}"
        yield f"AIC disagrees, and ranks {firsts['AIC']}"


def _named(row: dict[str, Any]) -> str:
    scenario = row.get("scenario", row["ranked_with"])
    return f"`{row['model']}`" + only_if(scenario != row["ranked_with"], f" under `{scenario}`")


def _of_few_fits(view: FitView) -> Iterator[str]:
    """What was fitted, for results with nothing else to say."""
    several = len(view.subjects) > 1
    data = only_if(several, f" to {count(len(view.subjects), view.unit)}")
    medians = view["fits"].groupby("model", sort=False)["value"].median()
    verb = "was" if len(medians) == 1 else "were"
    yield (
        f"{names(medians.index)} {verb} fitted{data}, with "
        f"{'a median' if several else 'a'} {view.objective} of {listed(map(number, medians))}"
    )
    free = view["parameters"][view["parameters"]["free"]]
    if len(view["fits"]) == 1 and 0 < len(free) <= _MOST_ESTIMATES:
        yield "it estimates " + listed(
            f"`{parameter_label(row.parameter, row.level)}` at "
            + words.with_interval(row.estimate, row.lower, row.upper)
            for row in free.itertuples()
        )
