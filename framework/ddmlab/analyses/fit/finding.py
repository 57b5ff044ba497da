"""What the fits show, as clauses of the finding: the population first, and then the misfit."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ddmlab.analyses.fit.view import FitView
from ddmlab.fitting.misfit import MISFIT
from ddmlab.language.parameters import STANDARD
from ddmlab.report import words
from ddmlab.report.rows import condition_columns, condition_label, distinct, quantile_columns
from ddmlab.report.words import count, listed, names, number, with_interval

_CLEAR = 0.05  # the p, after Holm's correction, at which a difference is worth a sentence
_WORSE = 2.0  # in the objective, for each subject: as much as AIC charges for a parameter
_MOST_EFFECTS, _MOST_MEANS = 3, 4


def of_population(view: FitView) -> list[str]:
    """The contrasts that were asked for, and the clearest effects. Failing those, some means."""
    found = sorted([*_between_levels(view), *_slopes(view)], key=lambda each: each[0])
    effects = [*_written(view), *(text for _, text in found[:_MOST_EFFECTS])] or _means(view)
    opening = ""
    if len(view.subjects) > 1:
        intervals = " (with 95% intervals)" * view.has("population")
        opening = f"across {count(len(view.subjects), view.unit)}{intervals}, "
    return [opening + "; ".join(effects)] * bool(effects) + list(_between_groups(view))


def _written(view: FitView) -> Iterator[str]:
    if view.has("contrasts"):
        rows = _of_best_models(view, view["contrasts"][view["contrasts"]["level_a"] == ""])
        for row in rows.head(2 * _MOST_EFFECTS).itertuples():
            size = with_interval(row.difference, row.lower, row.upper)
            yield f"the contrast `{row.parameter}` is {size}{_where(view, row)}{_p(row.p)}"


def _between_levels(view: FitView) -> Iterator[tuple[float, str]]:
    if not view.has("contrasts"):
        return
    is_written, sizes = view["contrasts"]["level_a"] == "", view["contrasts"]["difference"].abs()
    rows = _of_best_models(view, _of_contenders(view, view["contrasts"][~is_written]))
    for row in _clearest(rows, "difference").itertuples():
        if np.isclose(sizes[is_written], abs(row.difference), rtol=1e-9, atol=0).any():
            continue  # it has been said
        high, low, size = _as_positive(row, row.level_a, row.level_b)
        labels = (words.parameter_label(row.parameter, level) for level in (high, low))
        yield row.p, "`{}` exceeds `{}`".format(*labels) + f" by {size}{_where(view, row)}"


def _slopes(view: FitView) -> Iterator[tuple[float, str]]:
    """Only a parameter that can fall on either side of 0 has a p."""
    if view.has("population"):
        own = view["population"][~view["population"]["parameter"].isin(list(STANDARD))]
        for row in _clearest(_of_best_models(view, _of_contenders(view, own)), "mean").itertuples():
            label = words.parameter_label(row.parameter, row.level)
            size = with_interval(row.mean, row.lower, row.upper)
            yield row.p, f"`{label}` differs from 0, at {size}{_where(view, row)}"


def _means(view: FitView) -> list[str]:
    if not view.has("population"):
        return []
    rows = view["population"][view["population"]["model"] == view.ranked[0]]
    rows = rows[rows["parameter"].isin(["a", "v", "zr", "ter"])].head(_MOST_MEANS)
    means = [
        f"`{words.parameter_label(row.parameter, row.level)}` is "
        + with_interval(row.mean, row.lower, row.upper)
        + f" in group `{row.group}`" * bool(row.group)
        for row in rows.itertuples()
    ]
    model = f" under `{view.ranked[0]}`" * (len(view.ranked) > 1)
    alike = ["no two levels of a parameter clearly differ"] * view.has("contrasts")
    return [f"the mean {listed(means)}{model}"] * bool(means) + alike


def _between_groups(view: FitView) -> Iterator[str]:
    if not view.has("groups") or "p" not in view["groups"] or view["groups"]["p"].isna().all():
        return
    effects = []
    rows = _of_best_models(view, _of_contenders(view, view["groups"]))
    for row in _clearest(rows, "difference").head(_MOST_EFFECTS).itertuples():
        high, low, size = _as_positive(row, row.group_a, row.group_b)
        label = words.parameter_label(row.parameter, row.level)
        effects.append(
            f"`{label}` is higher in `{high}` than in `{low}` by {size}{_where(view, row)}"
        )
    matched = "on matched numbers of trials, " * (view["groups"]["trials"].iloc[0] == "matched")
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


def _as_positive(row: Any, a: str, b: str) -> tuple[str, str, str]:
    if row.difference > 0:
        return a, b, with_interval(row.difference, row.lower, row.upper)
    return b, a, with_interval(-row.difference, -row.upper, -row.lower)


def _where(view: FitView, row: Any) -> str:
    group = getattr(row, "group", "")
    return f" in group `{group}`" * bool(group) + f" under `{row.model}`" * (len(view.ranked) > 1)


def _p(p: float) -> str:
    return "" if np.isnan(p) else f", {words.p_equals(p)}"


def of_ranking(view: FitView) -> Iterator[str]:
    """The evidence of all subjects together, beside which a count of winners can be read."""
    rows = view.ranking
    if len(rows) < 2 or rows["delta_bic"].isna().any():
        return
    firsts = {}
    for criterion in ("BIC", "AIC"):
        best, second = rows.nsmallest(2, f"delta_{criterion.lower()}").to_dict("records")
        lead = number(second[f"delta_{criterion.lower()}"], scale=100)
        firsts[criterion] = f"{_named(best)} first, {lead} ahead of {_named(second)}"
    summed = f"summed over {view.unit}s, " * (len(view.subjects) > 1)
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


def of_misfit(view: FitView) -> Iterator[str]:
    """Of the model that misfits least, since no model here does better."""
    from scipy.special import bdtrc

    if "p_misfit" not in view["fits"] or (fits := view["fits"].dropna(subset="p_misfit")).empty:
        return
    misfits = (fits["p_misfit"] <= MISFIT).groupby(fits["model"]).sum()
    model = min((name for name in view.ranked if name in misfits), key=misfits.__getitem__)
    own, failed = fits[fits["model"] == model], misfits[model]
    if len(own) == 1:
        detail, is_poor = words.p_equals(own["p_misfit"].item()), failed > 0
    else:
        detail = f"p ≤ {MISFIT} for {failed:,} of {count(len(own), view.unit)}"
        # Either too many subjects misfit, or one misfits too badly. Each gets half of the risk.
        too_many = bdtrc(failed - 1, len(own), MISFIT)
        is_poor = min(too_many, len(own) * own["p_misfit"].min()) <= MISFIT / 2
    if not is_poor:
        yield f"`{model}` shows no more misfit than chance allows ({detail})"
        return
    even = "no model fits well: even " * (len(misfits) > 1)
    yield f"{even}`{model}` misfits the data ({detail}){_worst_miss(view, model)}"


def _worst_miss(view: FitView, model: str) -> str:
    """The probability or quantile whose residuals, taken together, are farthest from 0."""
    if not view.has("residuals") or model not in distinct(view["residuals"], "model"):
        return ""
    rows = view["residuals"][view["residuals"]["model"] == model]
    conditions = condition_columns(rows)
    cells = rows.groupby([*conditions, "response"], sort=False)[
        ["probability", *quantile_columns(rows)]
    ]
    pooled = (cells.sum() / np.sqrt(cells.count())).stack()
    *levels, response, statistic = worst = pooled.abs().round(9).idxmax()
    condition = dict(zip(conditions, levels, strict=True))
    where = f" where {condition_label(condition)}" * bool(condition)
    is_over = pooled[worst] > 0
    if statistic == "probability":
        many = "many" if is_over else "few"
        return f", most of all in making too {many} {response} responses{where}"
    size = ""
    if conditions == condition_columns(view["observed"]):
        cell = condition | {"response": response}
        size = f" by {number(abs(_mean_error(view, model, cell, statistic)))} s"
    return (
        f", most of all in the {statistic[1:]}% quantile of {response} responses{where}, which it "
        f"makes too {'slow' if is_over else 'fast'}{size}"
    )


def _mean_error(view: FitView, model: str, cell: dict[str, Any], statistic: str) -> float:
    predicted, observed = (
        table[(table[list(keys)] == pd.Series(keys)).all(axis=1)].set_index("subject")[statistic]
        for table, keys in (
            (view["predictions"], cell | {"model": model}),
            (view["observed"], cell),
        )
    )
    return (predicted - observed).mean()
