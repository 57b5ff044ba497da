"""What a study found, in one sentence."""

from typing import Any

import pandas as pd

from ddmlab.analyses.fit.diagnoses import MISFIT
from ddmlab.interfaces.selector import Verdict
from ddmlab.language.labels import BASE
from ddmlab.report import words
from ddmlab.report.view import PAIR, View, condition_columns, condition_label, distinct, split
from ddmlab.report.words import count, listed, names, percent, selector_name

_MOST_CLAUSES = 4
_ENOUGH_POWER = 0.8
_SINGULAR = {"prefer": "prefers", "fail": "fails"}


def finding(result: Any) -> str:
    view = View.of(result)
    clauses = _of_data(view) if view.fitted else []
    if view.has("power"):
        clauses += _of_power(view)
    elif view.has("misses"):
        clauses += _of_misses(view)
    clauses = clauses or _of_known_models(view)
    if len(view.scenarios) > 1 and not view.has("comparison"):
        clauses.append(f"the tables also hold the results under {names(view.scenarios[1:], 4)}")
    if failures := len(view.failures):
        clauses.append(f"{count(failures, 'job')} failed")
    return words.sentence("; ".join(clauses))


def _of_data(view: View) -> list[str]:
    clauses = _of_comparison(view) if view.has("comparison") else _of_fits(view)
    kinds = ["averaged"] * view.averaged + ["simulated"] * view.simulated
    if kinds:
        clauses[0] = f"in {' '.join(kinds)} data, {clauses[0]}"
    if unconverged := (~view["fits"]["converged"].astype(bool)).sum():
        clauses.append(f"{count(unconverged, 'fit')} did not converge")
    if view.skipped:
        clauses.append(f"{count(len(view.skipped), 'subject')} could not be fitted")
    return clauses


def _of_comparison(view: View) -> list[str]:
    agreeing: dict[tuple[str, str], list[str]] = {}
    for selector, rows in view["comparison"].groupby("selector", sort=False):
        pairs = rows.groupby(PAIR, sort=False)
        models = list(dict.fromkeys(rows[PAIR].to_numpy().ravel()))
        if len(models) > 2 and pairs.ngroups == len(models) * (len(models) - 1) // 2:
            preferences = [_preference(view, _overall_winners(rows, len(models)), models)]
        else:
            preferences = [_preference(view, own["winner"], list(pair)) for pair, own in pairs]
        for each in preferences:
            agreeing.setdefault(each, []).append(selector_name(selector))
    clauses = [
        f"{listed(who)} {f'each {verb}' if len(who) > 1 else _SINGULAR[verb]} {rest}"
        for (verb, rest), who in agreeing.items()
    ]
    return _shortened(clauses, "comparison") + _of_scenarios(view)


def _overall_winners(rows: pd.DataFrame, n_models: int) -> pd.Series:
    """For each subject, the model that beats every other."""

    def overall(winners: pd.Series) -> str:
        wins = winners[winners != Verdict.UNDECIDED].value_counts()
        return wins.index[0] if wins.max() == n_models - 1 else Verdict.UNDECIDED

    return rows.groupby("subject", sort=False)["winner"].agg(overall)


def _preference(view: View, winners: pd.Series, models: list[str]) -> tuple[str, str]:
    """A verb, and the rest of the clause."""
    wins = {model: int((winners == model).sum()) for model in models}
    best, *others = sorted(wins, key=lambda model: -wins[model])
    total, undecided = len(winners), len(winners) - sum(wins.values())
    scope = f" for {wins[best] or total:,} of {count(total, view.unit)}" * (len(view.subjects) > 1)
    if not wins[best]:
        return "fail", f"to decide between {names(models)}{scope}"
    parts = [f"`{best}` to {names(others)}{scope}"]
    parts += [f"`{model}` for {wins[model]:,}" for model in others if wins[model]]
    return "prefer", listed(parts) + (f", with {undecided:,} undecided" if undecided else "")


def _of_scenarios(view: View) -> list[str]:
    table = view.in_all_scenarios("comparison")
    if len(distinct(table, "scenario")) < 2:
        return []
    keys = ["subject", "selector", *PAIR]
    others = table[table["scenario"] != BASE]
    matched = others.merge(view["comparison"], on=keys, suffixes=("", "_base"))
    changed = (matched["winner"] != matched["winner_base"]).groupby(matched["scenario"], sort=False)
    changes = [
        f"{own.sum():,} of {count(len(own), 'verdict')} under `{scenario}`"
        for scenario, own in changed
        if own.any()
    ]
    clauses = []
    if changes:
        clauses.append(f"the scenarios change {listed(changes, _MOST_CLAUSES)}")
    elif changed.ngroups:
        clauses.append(f"no verdict changes under {names(distinct(matched, 'scenario'), 4)}")
    if apart := [each for each in distinct(others, "scenario") if each not in changed.groups]:
        clauses.append(f"see the report for {names(apart, 4)}, with other subjects or selectors")
    return clauses


def _of_fits(view: View) -> list[str]:
    fits, several = view["fits"], len(view.subjects) > 1
    data = f" to {count(len(view.subjects), view.unit)}" * several
    medians = fits.groupby("model", sort=False)["value"].median()
    values, verb = listed(map(words.number, medians)), "was" if len(medians) == 1 else "were"
    clauses = [
        f"{names(medians.index)} {verb} fitted{data}, with "
        f"a {'median ' * several}{view.objective} of {values}"
    ]
    if "p_misfit" in fits and (misfits := (fits["p_misfit"] <= MISFIT).sum()):
        clauses.append(
            f"the misfit exceeds chance (p ≤ {MISFIT}) in {misfits} of {count(len(fits), 'fit')}"
        )
    return clauses


def _of_power(view: View) -> list[str]:
    power, clauses = view["power"], []
    varying = [key for key in view.grid_keys if power[key].nunique() > 1]
    for (generating, selector, a, b), rows in power.groupby(
        ["generating", "selector", *PAIR], sort=False
    ):
        chosen, other = (a, b) if generating == a else (b, a)
        won = rows.assign(share=rows["share"].where(rows["winner"] == chosen, 0))
        points = won.groupby(["point", *varying], dropna=False, as_index=False)["share"].sum()
        shares, needed = points["share"], _trials_needed(points, varying)
        span = " to ".join(dict.fromkeys([percent(shares.min()), percent(shares.max())]))
        clauses.append(
            f"{selector_name(selector)} chose `{chosen}` over `{other}` in "
            f"{f'at least {percent(_ENOUGH_POWER)}' if needed else span} of the data sets "
            f"simulated from `{generating}`{needed}"
        )
    if len(view.points) > 1:
        clauses[0] = f"across {count(len(view.points), 'grid point')}, {clauses[0]}"
    return _shortened(clauses, "result")


def _trials_needed(points: pd.DataFrame, varying: list[str]) -> str:
    """The fewest trials that gave enough power, at each value of the grid's other keys."""
    enough = points[points["share"] >= _ENOUGH_POWER]
    if "trials" not in varying or enough.empty:
        return ""
    others = [key for key in varying if key != "trials"]
    counts: list[str] = []
    for _, rows in split(enough, others):
        where = f" at {condition_label(rows[others].iloc[0].to_dict())}" if others else ""
        counts.append(f"{rows['trials'].min():,.0f}{' trials per condition' * (not counts)}{where}")
    return f", given {listed(counts, _MOST_CLAUSES, last='or')}"


def _of_misses(view: View) -> list[str]:
    misses, points = view["misses"], len(view.points)
    generating = distinct(misses, "generating")
    models = misses["model"].nunique()
    subjects = misses["model"].map(lambda name: f"`{name}`" if models < 3 else f"{models} models")
    clauses = [
        _recovery_of(view, who, rows.groupby("parameter", sort=False)[["misses", "points"]].sum())
        for who, rows in misses.groupby(subjects, sort=False)
    ]
    data = (
        "exact predictions of" if view.sweep_setting("data") == "exact" else "data simulated from"
    )
    source = names(generating) if len(generating) == 1 else count(len(generating), "model")
    where = f" at {count(points, 'grid point')}" if points > 1 else ""
    clauses[0] = f"in fits to {data} {source}{where}, {clauses[0]}"
    return clauses


def _recovery_of(view: View, who: str, totals: pd.DataFrame) -> str:
    totals = totals[totals["points"] > 0].sort_values("points", ascending=False, kind="stable")
    if totals.empty:
        return f"no estimate of {who} has a true value to be judged by"
    missed, kept = totals[totals["misses"] > 0], totals[totals["misses"] == 0]
    estimates = f"the {view.estimate}s of {who}"
    if missed.empty:
        return f"{estimates} were within {view.tolerance} of the truth for {names(kept.index)}"
    which, never = names(missed.index), "but not"
    if totals["points"].max() > 1:
        is_new = missed["points"].diff() != 0
        out_of = missed["points"].map(" of {:,} cases".format).where(is_new, "")
        parts = (f"`{name}` in {n:,}{out_of[name]}" for name, n in missed["misses"].items())
        which, never = listed(parts), "and never"
    rest = f", {never} for {names(kept.index, last='or')}" if len(kept) else ""
    return f"{estimates} were over {view.tolerance} from the truth for {which}{rest}"


def _of_known_models(view: View) -> list[str]:
    clauses = []
    if view.has("distributions"):
        table = view["predictions"]
        upper = table[table["response"] == "upper"]
        conditions = len(upper) // upper["model"].nunique()
        low, high = upper["probability"].min(), upper["probability"].max()
        span = " to ".join(dict.fromkeys([percent(low), percent(high)]))
        where = f" across {count(conditions, 'condition')}" if condition_columns(table) else ""
        models = names(distinct(table, "model"), 4)
        clauses.append(f"the exact predictions of {models} have {span} upper responses{where}")
    if view.has("trials"):
        trials = view["trials"]
        share = percent((trials["response"] == 1).mean())
        clauses.append(
            f"the {count(len(trials), 'simulated trial')} have {share} upper responses "
            f"and a mean RT of {words.number(trials['rt'].mean())} s"
        )
    return clauses or ["the study gave no results"]


def _shortened(clauses: list[str], noun: str) -> list[str]:
    if len(clauses) <= _MOST_CLAUSES:
        return clauses
    shown = _MOST_CLAUSES - 1
    return [*clauses[:shown], f"the report has {count(len(clauses) - shown, f'more {noun}')}"]
