"""The effects that a posterior shows, each in words and as the rows that a figure should draw."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import Any

import attrs
import numpy as np
import pandas as pd

from ddmlab.analyses.fit import drifts
from ddmlab.analyses.hierarchical.quantities import CONTRAST, MEAN, SLOPE
from ddmlab.analyses.hierarchical.view import PosteriorView, probability, sides
from ddmlab.fitting.intervals import TAIL, Z95
from ddmlab.language.parameters import SHARE_LOST, parameter_label
from ddmlab.report.rows import condition_label, distinct
from ddmlab.report.words import count, listed, only_if

_MOST_OF_A_KIND = 4


@attrs.frozen
class PosteriorEffect:
    model: str
    clause: str
    selectors: dict[str, Any] = attrs.Factory(dict)
    """Those of `plots.posteriors`. With none, there is nothing to draw."""


def asked_for(view: PosteriorView) -> Iterator[PosteriorEffect]:
    """The study's own contrasts and predictors, each under the best model that has it."""
    rows = pd.concat([view.rows("posterior", model=name) for name in view.converged])
    for name in view.written_contrasts:
        own = _of_first_model(rows, CONTRAST, name)
        is_between = ~own["group"].isin(view.group_names)
        if len(own):
            yield _effect(own, f"the contrast `{name}` is {_each_amount(view, own[~is_between])}")
        if is_between.any():
            clause = f"between the groups it differs by {_each_amount(view, own[is_between])}"
            yield PosteriorEffect(own["model"].iloc[0], clause)
    for name in view.setting("hierarchical", "predictors") or ():
        for versus, own in _of_first_model(rows, SLOPE, name).groupby("versus", sort=False):
            clause = f"the slope of {view.described(name)} on `{versus}` is "
            yield _effect(own, clause + _each_amount(view, own), versus=versus)


def between_groups(view: PosteriorView, model: str) -> Iterator[PosteriorEffect]:
    """The clearest difference in each parameter, and how many there were to choose from."""
    rows = _unwritten_contrasts(view, model)
    if (rows := rows[~rows["group"].isin(view.group_names)]).empty:
        return
    for row in _clearest(rows).itertuples():
        a, b = sides(row.group, view.group_names)[:: _sign(row)]
        name = view.described(row.parameter) + _at(view, row)
        clause = f"{name} is higher in group `{a}` than in `{b}`, by {_gap(view, row)}"
        own = rows[(rows["parameter"] == row.parameter) & (rows["level"] == row.level)]
        yield _effect(own, clause, level=row.level, group=distinct(own, "group"))
    if not (clear := _is_clear(rows)).all():
        some = f"only {clear.sum()}" if clear.any() else "none"
        verb, total = "are" if clear.sum() > 1 else "is", count(len(rows), "difference")
        yield PosteriorEffect(model, f"of {total} between groups, {some} {verb} clear")


def between_levels(view: PosteriorView, model: str) -> Iterator[PosteriorEffect]:
    """The clearest pair of levels of each parameter, in every group."""
    rows = _unwritten_contrasts(view, model)
    rows = rows[rows["group"].isin(view.group_names)]
    known = {name: view.levels_of(model, name) for name in distinct(rows, "parameter")}
    pairs = (sides(row.level, known[row.parameter]) for row in rows.itertuples())
    is_opposite = drifts.are_opposite(rows, pairs, view.rows("posterior", statistic=MEAN))
    every = view.rows("posterior", model=model, statistic=CONTRAST)
    told = every.loc[every["parameter"].isin(view.written_contrasts), "estimate"]
    for top in (clearest := _clearest(rows[~is_opposite])).itertuples():
        if np.isclose(told.abs(), abs(top.estimate), rtol=1e-8).any():  # as a written contrast
            continue
        a, b = sides(top.level, known[top.parameter])[:: _sign(top)]
        own = rows[(rows["parameter"] == top.parameter) & (rows["level"] == top.level)]
        name, others = view.described(top.parameter), own[own["group"] != top.group]
        where = f"at {_level(view, top, a)} than at `{b}`{_in_group(top)}"
        clause = f"{name} is higher {where}, by {_gap(view, top)}"
        if len(others):
            gaps = (f"{view.amount(x, _sign(top))}{_in_group(x)}" for x in others.itertuples())
            clause += f", and that difference is {listed(gaps, _MOST_OF_A_KIND)}"
        yield _effect(own, clause, level=top.level, group=distinct(own, "group"))
    alike = [name for name in known if name not in distinct(rows[is_opposite], "parameter")]
    if alike and clearest.empty:
        names = listed(map(view.described, alike), _MOST_OF_A_KIND, "or")
        yield PosteriorEffect(model, f"no difference between the levels of {names} is clear")


def of_own_parameters(view: PosteriorView, model: str) -> Iterator[PosteriorEffect]:
    """Means that could have had either sign, as the coefficient of a covariate can."""
    rows = view.rows("posterior", model=model, statistic=MEAN).dropna(subset="p_positive")
    of_bounds = [name for plugin in view.plugins for name in plugin["parameters"]]
    rows = rows[~rows["parameter"].isin(["v", SHARE_LOST, *of_bounds])]
    for name in (clearest := _clearest(rows))["parameter"]:
        own = rows[rows["parameter"] == name]
        told = clear = own[_is_clear(rows)[own.index]]
        others = only_if(
            len(clear) < len(own), ", and its other means are not clearly above or below 0"
        )
        if len(clear) > _MOST_OF_A_KIND:
            told = clearest[clearest["parameter"] == name]
            others = f", and {len(clear)} of its {len(own)} means are clearly away from 0"
        amounts = _each_amount(view, told)
        yield _effect(own, f"the mean of {view.described(name)} is {amounts}{others}")


def of_bounds(view: PosteriorView, model: str) -> Iterator[PosteriorEffect]:
    rows = view.rows("posterior", model=model, statistic=MEAN, parameter=SHARE_LOST)
    if len(rows):
        clause = f"the population's mean share lost is {_each_amount(view, rows)}"
        if rows["p_positive"].isna().all():
            clause += (
                ", but these bounds can move only one way, so that is no evidence that they do"
            )
        yield _effect(rows, clause)


def of_means(view: PosteriorView, model: str) -> PosteriorEffect:
    """For a model of which there is nothing else to say."""
    rows = view.statistics(model, MEAN)
    each = (
        f"{view.amount(x)} for `{parameter_label(x.parameter, x.level)}`" for x in rows.itertuples()
    )
    return PosteriorEffect(model, f"the population's means are {listed(each, 6)}")


def _effect(rows: pd.DataFrame, clause: str, **selectors: Any) -> PosteriorEffect:
    row = rows.iloc[0]
    chosen = {key: row[key] for key in ("statistic", "parameter")}
    return PosteriorEffect(row["model"], clause, chosen | selectors)


def _of_first_model(rows: pd.DataFrame, statistic: str, parameter: str) -> pd.DataFrame:
    rows = rows[(rows["statistic"] == statistic) & (rows["parameter"] == parameter)]
    return rows[rows["model"].isin(rows["model"].head(1))]


def _unwritten_contrasts(view: PosteriorView, model: str) -> pd.DataFrame:
    rows = view.statistics(model, CONTRAST)
    return rows[~rows["parameter"].isin(view.written_contrasts)]


def _is_clear(rows: pd.DataFrame) -> pd.Series:
    """The more rows there are to choose from, the further from 0 one must be (Bonferroni)."""
    widening = NormalDist().inv_cdf(1 - TAIL / max(len(rows), 1)) / Z95
    reach = (rows["lower"].where(rows["estimate"] > 0, rows["upper"]) - rows["estimate"]).abs()
    return rows["estimate"].abs() > widening * reach


def _clearest(rows: pd.DataFrame) -> pd.DataFrame:
    """Of each parameter's clear rows, the one that is the most intervals' widths from 0."""
    rows = rows[_is_clear(rows)]
    distance = rows["estimate"].abs() / (rows["upper"] - rows["lower"])
    rows = rows.loc[distance.sort_values(ascending=False, kind="stable").index]
    return rows.drop_duplicates("parameter").head(_MOST_OF_A_KIND)


def _sign(row: Any) -> int:
    return 1 if row.lower > 0 else -1


def _gap(view: PosteriorView, row: Any) -> str:
    """A clear difference, the larger side first."""
    chance = max(row.p_positive, 1 - row.p_positive)
    unit = only_if(view.with_unit(row.parameter).endswith("(s)"), " s")
    return f"{view.amount(row, _sign(row))}{unit} (probability {probability(chance)})"


def _each_amount(view: PosteriorView, rows: pd.DataFrame) -> str:
    """Each row's estimate, with the probability of its sign if it could have had the other."""
    signs = list(map(_chance_of_sign, rows.itertuples()))
    are_alike = len(rows) > 1 and len(set(signs)) == 1
    amounts = []
    for row, sign in zip(rows.itertuples(), signs, strict=True):
        is_between = row.group and row.group not in view.group_names
        whose = f" for `{row.group}`" if is_between else _in_group(row)
        chance = only_if(sign and not are_alike, f" ({sign})")
        amounts.append(view.amount(row) + _at(view, row) + whose + chance)
    of_all = f" (each {signs[0]})" if are_alike and signs[0] else ""
    return listed(amounts, _MOST_OF_A_KIND) + of_all


def _chance_of_sign(row: Any) -> str:
    if pd.isna(row.p_positive):
        return ""
    side = "above" if row.p_positive >= 0.5 else "below"
    return f"{side} 0 with probability {probability(max(row.p_positive, 1 - row.p_positive))}"


def _at(view: PosteriorView, row: Any) -> str:
    return only_if(row.level, f" at {_level(view, row, row.level)}")


def _level(view: PosteriorView, row: Any, level: str) -> str:
    """With its columns, where the row's parameter is given by them."""
    columns = view.columns_of(row.model, row.parameter)
    if len(parts := level.split(", ", len(columns) - 1)) != len(columns):
        return f"`{level}`"
    return f"`{condition_label(dict(zip(columns, parts, strict=True)))}`"


def _in_group(row: Any) -> str:
    return only_if(row.group, f" in group `{row.group}`")
