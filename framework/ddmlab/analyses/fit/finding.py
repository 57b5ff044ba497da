"""What the fits show, as clauses of the finding: the population, and the ranking."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ddmlab.analyses.fit.view import FitView
from ddmlab.language.parameters import STANDARD
from ddmlab.report import words
from ddmlab.report.rows import distinct
from ddmlab.report.words import count, listed, names, number, with_interval

_CLEAR = 0.05  # the p, after Holm's correction, at which a difference is worth a sentence
_WORSE = 2.0  # in the objective, for each subject: as much as AIC charges for a parameter
_MOST_EFFECTS, _MOST_MEANS = 3, 4


def of_population(view: FitView) -> list[str]:
    """The contrasts that were asked for, and the clearest effects. Failing those, some means."""
    found = sorted([*_between_levels(view), *_slopes(view)], key=lambda each: each[0])
    effects = [*_written(view), *(text for _, text in found[:_MOST_EFFECTS])]
    if not effects:
        effects = [*_means(view), *_no_effect(view)]
    opening = ""
    if len(view.subjects) > 1:
        fitted = view["fits"].groupby("model").size()
        some = f"{fitted.min():,} to " * int(fitted.min() < len(view.subjects))
        has_intervals = view.has("population") and view["population"]["lower"].notna().any()
        intervals = " (with 95% intervals)" if has_intervals else ""
        opening = f"across {some}{count(len(view.subjects), view.unit)}{intervals}, "
    return [opening + "; ".join(effects)] * bool(effects) + list(_between_groups(view))


def _written(view: FitView) -> Iterator[str]:
    if view.has("contrasts"):
        rows = _of_best_models(view, view["contrasts"][view["contrasts"]["level_a"] == ""])
        for row in rows.drop_duplicates("parameter").head(2 * _MOST_EFFECTS).itertuples():
            p = "" if row.group or np.isnan(row.p) else f", {words.p_equals(row.p)}"
            yield f"the contrast `{row.parameter}` is {_sizes(view, rows, row, 'difference')}{p}"


def _level_contrasts(view: FitView) -> pd.DataFrame:
    rows = view["contrasts"][view["contrasts"]["level_a"] != ""]
    return _of_best_models(view, _of_contenders(view, rows))


def _between_levels(view: FitView) -> Iterator[tuple[float, str]]:
    if not view.has("contrasts"):
        return
    said = view["contrasts"].loc[view["contrasts"]["level_a"] == "", "difference"].abs()
    for row in _clearest(rows := _level_contrasts(view), "difference").itertuples():
        if not np.isclose(said, abs(row.difference), rtol=1e-9, atol=0).any():
            sign = 1 if row.difference > 0 else -1
            levels = (row.level_a, row.level_b)[::sign]
            high, low = (words.parameter_label(row.parameter, level) for level in levels)
            size = _sizes(view, rows, row, "difference", sign)
            yield row.p, f"`{high}` exceeds `{low}` by {size}"


def _slopes(view: FitView) -> Iterator[tuple[float, str]]:
    """Only a parameter that can fall on either side of 0 has a p."""
    if view.has("population"):
        own = view["population"][~view["population"]["parameter"].isin(list(STANDARD))]
        rows = _of_best_models(view, _of_contenders(view, own))
        for row in _clearest(rows, "mean").itertuples():
            label = words.parameter_label(row.parameter, row.level)
            yield row.p, f"`{label}` differs from 0, at {_sizes(view, rows, row, 'mean')}"


def _sizes(view: FitView, rows: pd.DataFrame, row: Any, column: str, sign: int = 1) -> str:
    """A row's effect in every group. To give it for one would suggest that the others lack it."""
    keys = [key for key in ("model", "parameter", "level", "level_a", "level_b") if key in rows]
    same = rows[(rows[keys] == [getattr(row, key) for key in keys]).all(axis=1)]
    sizes = (
        _signed(each, column, sign) + f" in group `{each.group}`" * bool(each.group)
        for each in same.itertuples()
    )
    return listed(sizes, 4) + _under(view, row.model)


def _signed(row: Any, column: str, sign: int) -> str:
    ends = (sign * row.lower, sign * row.upper)[::sign]
    return with_interval(sign * getattr(row, column), *ends)


def _under(view: FitView, model: str) -> str:
    return f" under `{model}`" * (len(view.ranked) > 1)


def _means(view: FitView) -> Iterator[str]:
    """With groups, their differences say more."""
    if view.has("population") and not view.has("groups"):
        rows = view["population"][view["population"]["model"] == view.ranked[0]]
        rows = rows[rows["parameter"].isin(["a", "v", "zr", "ter"])].head(_MOST_MEANS)
        means = [
            f"`{words.parameter_label(row.parameter, row.level)}` is {_signed(row, 'mean', 1)}"
            for row in rows.itertuples()
        ]
        if means:
            yield f"the mean {listed(means)}{_under(view, view.ranked[0])}"


def _no_effect(view: FitView) -> Iterator[str]:
    """Said only of parameters all of whose contrasts were tested."""
    if view.has("contrasts"):
        rows = _level_contrasts(view)
        tested = rows["p"].notna().groupby(rows["parameter"], sort=False).all()
        if tested.any():
            yield f"no two levels of {names(tested.index[tested], last='or')} clearly differ"
        if few := distinct(rows[rows["trials"] == "unequal"], "parameter"):
            yield f"some levels of {names(few)} have too few trials to be contrasted"


def _between_groups(view: FitView) -> Iterator[str]:
    if not view.has("groups") or "p" not in view["groups"] or view["groups"]["p"].isna().all():
        return
    effects, rows = [], _of_best_models(view, _of_contenders(view, view["groups"]))
    for row in _clearest(rows, "difference").head(_MOST_EFFECTS).itertuples():
        sign = 1 if row.difference > 0 else -1
        high, low = (row.group_a, row.group_b)[::sign]
        label = words.parameter_label(row.parameter, row.level)
        size = _signed(row, "difference", sign) + _under(view, row.model)
        effects.append(f"`{label}` is higher in `{high}` than in `{low}` by {size}")
    matched = "on matched numbers of trials, " * ("matched" in distinct(rows, "trials"))
    yield matched + ("; ".join(effects) or "no estimate clearly differs between the groups")


def _of_contenders(view: FitView, rows: pd.DataFrame) -> pd.DataFrame:
    """Without the models that fit worse than one with no more parameters.

    Such a model shows effects that belong to another parameter. One that merely loses by BIC stays,
    since a population can show an effect that is too small to win any one subject.
    """
    totals = view["fits"].groupby("model")[["value", "n_parameters"]].mean()
    beaten = [
        model
        for model, (value, size) in totals.iterrows()
        if ((totals["value"] < value - _WORSE) & (totals["n_parameters"] <= size)).any()
    ]
    return rows[~rows["model"].isin(beaten)]


def _of_best_models(view: FitView, rows: pd.DataFrame) -> pd.DataFrame:
    """For each parameter, the rows of the best model that has any."""
    rank = rows["model"].map(view.ranked.index)
    return rows[rank == rank.groupby(rows["parameter"]).transform("min")]


def _clearest(rows: pd.DataFrame, size: str) -> pd.DataFrame:
    """Each parameter's largest effect, of those that are clear after Holm's correction."""
    tested = rows.dropna(subset="p").sort_values("p", kind="stable")
    corrected = (tested["p"] * np.arange(len(tested), 0, -1)).cummax()
    clear = tested[corrected <= _CLEAR].sort_values(size, key=abs, ascending=False, kind="stable")
    return clear.drop_duplicates("parameter").sort_values("p", kind="stable")


def of_ranking(view: FitView) -> Iterator[str]:
    """The evidence of all subjects together, beside which a count of winners can be read."""
    rows = view.ranking
    if len(rows) < 2:
        return
    summed = f"summed over {view.unit}s, " * (len(view.subjects) > 1)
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
    agree = rows["delta_bic"].idxmin() == rows["delta_aic"].idxmin()
    aic = ", and AIC agrees" if agree else f", but AIC ranks {firsts['AIC']}"
    yield f"{summed}BIC ranks {firsts['BIC']}{aic}"


def _named(row: dict[str, Any]) -> str:
    scenario = row.get("scenario", row["ranked_with"])
    return f"`{row['model']}`" + f" under `{scenario}`" * (scenario != row["ranked_with"])


def of_fits(view: FitView) -> str:
    """What was fitted, for results with nothing else to say."""
    several = len(view.subjects) > 1
    data = f" to {count(len(view.subjects), view.unit)}" * several
    medians = view["fits"].groupby("model", sort=False)["value"].median()
    verb = "was" if len(medians) == 1 else "were"
    return (
        f"{names(medians.index)} {verb} fitted{data}, with "
        f"a {'median ' * several}{view.objective} of {listed(map(number, medians))}"
    )
