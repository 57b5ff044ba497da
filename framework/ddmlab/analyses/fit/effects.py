"""What differs between levels and between groups, as sentences of the finding."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
import pandas as pd

from ddmlab.analyses.fit import drifts
from ddmlab.analyses.fit.view import FitView
from ddmlab.language.parameters import STANDARD, parameter_label
from ddmlab.report import words
from ddmlab.report.rows import distinct
from ddmlab.report.words import count, listed, names, only_if, with_interval

_CLEAR = 0.05  # the p, after Holm's correction, at which a difference is worth a sentence
_WORSE = 2.0  # in the objective, for each subject: as much as AIC charges for a parameter
_MOST_EFFECTS, _MOST_MEANS = 3, 4


@attrs.frozen
class Effect:
    model: str
    parameter: str
    p: float
    sentence: str


def of_population(view: FitView, effects: list[Effect]) -> list[str]:
    """The contrasts that were asked for, and the clearest effects. Failing those, some means."""
    clauses = list(_written(view)) + [each.sentence for each in effects]
    clauses = clauses or [*_means(view), *_no_effect(view)]
    if clauses and len(view.subjects) > 1:
        fitted = view["fits"].groupby("model").size()
        some = only_if(fitted.min() < len(view.subjects), f"{fitted.min():,} to ")
        clauses[0] = f"across {some}{count(len(view.subjects), view.unit)}, {clauses[0]}"
    return [*clauses, *_between_groups(view)]


def clear_effects(view: FitView) -> list[Effect]:
    """Those on the drift come last: that it follows the stimulus is seldom news."""
    found = [*_between_levels(view), *_slopes(view)]
    found.sort(key=lambda each: (view.sets_drift(each.model, each.parameter), each.p))
    return found[:_MOST_EFFECTS]


def _written(view: FitView) -> Iterator[str]:
    if not (formulas := view.setting("fit", "contrasts")) or not view.has("contrasts"):
        return
    rows = _of_best_models(view, view["contrasts"][view["contrasts"]["level_a"] == ""])
    firsts = rows.dropna(subset="difference").drop_duplicates("parameter")
    for row in firsts.head(2 * _MOST_EFFECTS).itertuples():
        are_fewer = not row.group and not view.averaged and row.n < len(view.subjects)
        who = only_if(are_fewer, f" for the {row.n:,} who have its terms")
        p = "" if row.group or np.isnan(row.p) else f" ({words.p_equals(row.p)})"
        contrast = f"the contrast `{row.parameter}`, which is `{formulas[row.parameter]}`"
        yield f"{contrast}, comes to {_sizes(view, rows, row, 'difference')}{who}{p}"


def _level_contrasts(view: FitView) -> pd.DataFrame:
    rows = view["contrasts"][view["contrasts"]["level_a"] != ""]
    return _candidates(view, rows)


def _between_levels(view: FitView) -> Iterator[Effect]:
    if not view.has("contrasts"):
        return
    said = view["contrasts"].loc[view["contrasts"]["level_a"] == "", "difference"].abs()
    rows = _level_contrasts(view)
    for row in _clearest(rows[~_are_opposite_drifts(view, rows)], "difference").itertuples():
        if not np.isclose(said, abs(row.difference), rtol=1e-9, atol=0).any():
            sign = 1 if row.difference > 0 else -1
            high, low = (row.level_a, row.level_b)[::sign]
            where = f"at `{high}` than at `{low}`"
            if by := ", ".join(view.columns_of(row.model, row.parameter)):
                where = f"where `{by}` is `{high}` than where it is `{low}`"
            size = _sizes(view, rows, row, "difference", sign)
            sentence = f"{view.described(row.parameter)} is higher {where}, by {size}"
            yield Effect(row.model, row.parameter, row.p, sentence)


def _are_opposite_drifts(view: FitView, rows: pd.DataFrame) -> np.ndarray:
    levels = zip(rows["level_a"], rows["level_b"], strict=True)
    return drifts.are_opposite(rows, levels, view.population_means)


def _candidates(view: FitView, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows among which effects are looked for."""
    rows = rows[~drifts.are_restated(rows, view.population_means)]
    return _of_best_models(view, _of_contenders(view, rows))


def _slopes(view: FitView) -> Iterator[Effect]:
    """Only a parameter that can fall on either side of 0 has a p."""
    if view.has("population"):
        own = view["population"][~view["population"]["parameter"].isin(list(STANDARD))]
        rows = _candidates(view, own)
        for row in _clearest(rows, "mean").itertuples():
            label = parameter_label(row.parameter, row.level)
            sentence = f"`{label}` differs from 0, at {_sizes(view, rows, row, 'mean')}"
            yield Effect(row.model, row.parameter, row.p, sentence)


def _sizes(view: FitView, rows: pd.DataFrame, row: Any, column: str, sign: int = 1) -> str:
    """A row's effect in every group. To give it for one would suggest that the others lack it."""
    keys = [key for key in ("model", "parameter", "level", "level_a", "level_b") if key in rows]
    same = rows[(rows[keys] == [getattr(row, key) for key in keys]).all(axis=1)]
    sizes = (
        _signed(each, column, sign) + only_if(each.group, f" in group `{each.group}`")
        for each in same.dropna(subset=column).itertuples()
    )
    return listed(sizes, 4) + _under(view, row.model)


def _signed(row: Any, column: str, sign: int) -> str:
    ends = (sign * row.lower, sign * row.upper)[::sign]
    return with_interval(sign * getattr(row, column), *ends)


def _under(view: FitView, model: str) -> str:
    return only_if(len(view.ranked) > 1, f" in the model `{model}`")


def _means(view: FitView) -> Iterator[str]:
    """With groups, their differences say more."""
    if view.has("population") and not view.has("groups"):
        rows = view["population"][view["population"]["model"] == view.ranked[0]]
        shown = ["a", "v", "zr", "ter"]
        if (is_restated := drifts.are_restated(rows, view.population_means)).any():
            shown += (x for x in rows["parameter"] if view.sets_drift(view.ranked[0], x))
        rows = rows[rows["parameter"].isin(shown) & ~is_restated].head(_MOST_MEANS)
        means = [
            f"`{parameter_label(row.parameter, row.level)}` is {_signed(row, 'mean', 1)}"
            for row in rows.itertuples()
        ]
        if means:
            yield f"on average {listed(means)}{_under(view, view.ranked[0])}"


def _no_effect(view: FitView) -> Iterator[str]:
    """Said only of parameters all of whose contrasts were tested."""
    if view.has("contrasts"):
        rows = _level_contrasts(view)
        is_tested = rows["p"].notna() & ~_are_opposite_drifts(view, rows)
        tested = is_tested.groupby(rows["parameter"], sort=False).all()
        if tested.any():
            yield f"no two levels of {names(tested.index[tested], last='or')} clearly differ"
        if few := distinct(rows[rows["trials"] == "unequal"], "parameter"):
            yield f"some levels of {names(few)} have too few trials to be contrasted"


def _between_groups(view: FitView) -> Iterator[str]:
    if not view.has("groups") or "p" not in view["groups"] or view["groups"]["p"].isna().all():
        return
    effects, rows = [], _candidates(view, view["groups"])
    for row in _clearest(rows, "difference").head(_MOST_EFFECTS).itertuples():
        sign = 1 if row.difference > 0 else -1
        high, low = (row.group_a, row.group_b)[::sign]
        label = parameter_label(row.parameter, row.level)
        size = _signed(row, "difference", sign) + _under(view, row.model)
        effects.append(f"`{label}` is higher in group `{high}` than in `{low}`, by {size}")
    matched = only_if("matched" in distinct(rows, "trials"), "on matched numbers of trials, ")
    tests = count(rows["p"].count(), "test")
    none = f"no estimate clearly differs between the groups, allowing for the {tests} made"
    first, *rest = effects or [none]
    yield from (matched + first, *rest)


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
