"""How far a hierarchical fit can be trusted: its chains, predictions, LOO and priors."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from ddmlab.analyses.hierarchical.links import Scale
from ddmlab.analyses.hierarchical.quantities import MEAN, MEDIAN
from ddmlab.analyses.hierarchical.view import PosteriorView, conditions_of, rhat
from ddmlab.fitting.intervals import Z95
from ddmlab.language.parameters import SHARE_LOST, parameter_label
from ddmlab.report import words
from ddmlab.report.chapter import Check
from ddmlab.report.rows import condition_label, distinct
from ddmlab.report.words import count, names, number, only_if

FEWEST_FOR_QUANTILES = 20
_FALSE_ALARMS = 0.05
_MOST_BAD_K = 0.01  # as a share of the trials. Each subject's fastest is often one


def of_chains(view: PosteriorView) -> Iterator[Check]:
    sampled = distinct(view["sampling"], "model")
    if failed := [x for x in view.setting("hierarchical", "models") if x not in sampled]:
        yield Check(f"there is no posterior of {names(failed, 4, 'or')}, since a job failed")
    for has_converged, rows in view["sampling"].groupby("converged"):
        whose = only_if(len(rows) < len(sampled), f" of {names(rows['model'], 4)}")
        yield Check(
            f"the chains{whose} have {'' if has_converged else 'not '}converged: the largest R-hat "
            f"is {rhat(rows['largest_rhat'].max())}, and the least ESS is "
            f"{rows['least_ess'].min():,.0f}",
            passed=bool(has_converged),
        )


def of_predictions(view: PosteriorView, model: str) -> Iterator[Check]:
    """Some of many statistics fall outside their intervals by chance, so a miss must be far out."""
    if (rows := view.rows("posterior_predictions", model=model)).empty:
        return
    is_share = rows["statistic"] == "probability"
    rows = rows[np.where(is_share, rows["response"] == "upper", rows["n"] >= FEWEST_FOR_QUANTILES)]
    distance = _in_standard_errors(rows)
    limit = NormalDist().inv_cdf(1 - _FALSE_ALARMS / (2 * len(rows)))
    subject = f"the predictions of `{model}`"
    if not (misses := int((distance > limit).sum())):
        tested = "choices" + only_if(
            (rows["statistic"] != "probability").any(), " and RT quantiles"
        )
        yield Check(f"{subject} match the {tested}, pooled over subjects", passed=True)
        return
    worst = _miss(view, rows.loc[distance.idxmax()], conditions_of(rows))
    yield Check(f"{subject} miss {misses} of {len(rows)} statistics of the data, above all {worst}")


def _in_standard_errors(rows: pd.DataFrame) -> pd.Series:
    gap = rows["observed"] - rows["predicted"]
    reach = (rows["upper"].where(gap > 0, rows["lower"]) - rows["predicted"]).abs()
    # A share moves in whole trials, so its interval may have no width at all.
    one_trial = (rows["observed"] / rows["n"]).fillna(1 / FEWEST_FOR_QUANTILES)
    least = one_trial.where(rows["statistic"] == "probability", 1e-3)
    return gap.abs() / np.maximum(reach / Z95, least)


def _miss(view: PosteriorView, row: pd.Series, columns: list[str]) -> str:
    response = f"{view.name_of(row['response'])} responses"
    where = only_if(row["group"], f" in group `{row['group']}`")
    if columns:
        where += f" at `{condition_label(row[columns].to_dict())}`"
    if row["statistic"] == "probability":
        what, show = f"the share of {response}", words.percent
    else:
        what, show = f"the {row['statistic'][1:]}% RT quantile of {response}", "{:.3f} s".format
    observed, predicted = show(row["observed"]), show(row["predicted"])
    return f"{what}{where}: the data have {observed}, and the model {predicted}"


def of_loo(view: PosteriorView) -> Iterator[Check]:
    if not view.has("loo"):
        return
    worst = view["loo"].loc[view["loo"]["bad_k"].idxmax()]
    trials = view["posterior_subjects"].drop_duplicates("subject")["n_trials"].sum()
    if not worst["bad_k"]:
        yield Check("the estimate of LOO is reliable for every trial", passed=True)
        return
    is_few = bool(worst["bad_k"] <= _MOST_BAD_K * trials)
    only = "only " if is_few else ""
    yield Check(
        f"the estimate of LOO is unreliable for {only}{worst['bad_k']:,.0f} of "
        f"{count(trials, 'trial')}, in the worst case",
        passed=is_few,
    )


def cautions(view: PosteriorView) -> Iterator[str]:
    every = view.in_all_scenarios("sampling")
    if "scenario" in every:
        others = every[(every["scenario"] != view.scenario) & ~every["converged"].astype(bool)]
        for row in others.itertuples():
            yield (
                f"Under the scenario `{row.scenario}`, the fit of `{row.model}` has not converged, "
                f"so do not use its rows of the tables. {row.message}"
            )
    written = distinct(view["posterior"], "parameter")
    for name in (name for name in view.written_contrasts if name not in written):
        yield (
            f"The contrast `{name}` has no value in some draws, as with the log of a number below "
            "0, so it is left out. Write it as a difference."
        )
    for model in view.converged[:1]:
        yield from _beyond_priors(view, model)
        lost = view.rows("posterior", model=model, statistic=MEAN, parameter=SHARE_LOST)
        if len(lost) and not view.has("verdict"):
            yield (
                f"The share lost rests on the other assumptions of `{model}`. Guesses, lapses or "
                "a skewed non-decision time can pass for a collapse, and `collapse` tests for that."
            )


def _beyond_priors(view: PosteriorView, model: str) -> Iterator[str]:
    """A prior on a logit reaches almost to the ends of the range, so this finds those too."""
    priors = view.rows("priors", model=model)
    priors = priors[priors["at_time"].isna()]  # such a prior is not of the `a` that is reported
    middles = pd.concat([view.rows("posterior", model=model, statistic=x) for x in (MEDIAN, MEAN)])
    middles = middles.drop_duplicates(["group", "parameter", "level"])
    rows = priors.merge(middles[["parameter", "level", "estimate"]])
    beyond = rows[(rows["estimate"] < rows["lower"]) | (rows["estimate"] > rows["upper"])]
    yield from (_beyond(model, row) for row in beyond.drop_duplicates("parameter").itertuples())


def _beyond(model: str, row: Any) -> str:
    remedy = "widen its `range` or its prior" if row.scale == Scale.LOGIT else "widen its prior"
    return (
        f"In `{model}`, the population's `{parameter_label(row.parameter, row.level)}` is "
        f"about {number(row.estimate)}, where its prior expected {number(row.lower)} to "
        f"{number(row.upper)}. The estimate may be held back, so {remedy} and compare."
    )
