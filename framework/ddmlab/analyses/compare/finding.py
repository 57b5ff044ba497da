"""What the selectors chose, as clauses of the finding."""

import pandas as pd

from ddmlab.analyses.compare.tables import PAIR
from ddmlab.analyses.fit.view import FitView
from ddmlab.interfaces.selector import Verdict
from ddmlab.language.labels import BASE
from ddmlab.report import words
from ddmlab.report.rows import distinct
from ddmlab.report.words import count, listed, names

_SINGULAR = {"prefer": "prefers", "fail": "fails"}


def of_comparison(view: FitView) -> list[str]:
    agreeing: dict[tuple[str, str], list[str]] = {}
    for selector, rows in view["comparison"].groupby("selector", sort=False):
        pairs = rows.groupby(PAIR, sort=False)
        models = list(dict.fromkeys(rows[PAIR].to_numpy().ravel()))
        if len(models) > 2 and pairs.ngroups == len(models) * (len(models) - 1) // 2:
            preferences = [_preference(view, _overall_winners(rows, len(models)), models)]
        else:
            preferences = [_preference(view, own["winner"], list(pair)) for pair, own in pairs]
        for each in preferences:
            agreeing.setdefault(each, []).append(view.plugin_label(selector))
    clauses = [
        f"{listed(who)} {f'each {verb}' if len(who) > 1 else _SINGULAR[verb]} {rest}"
        for (verb, rest), who in agreeing.items()
    ]
    return words.shortened(clauses, "comparison") + _of_scenarios(view)


def _overall_winners(rows: pd.DataFrame, n_models: int) -> pd.Series:
    """For each subject, the model that beats every other."""

    def overall(winners: pd.Series) -> str:
        wins = winners[winners != Verdict.UNDECIDED].value_counts()
        return wins.index[0] if wins.max() == n_models - 1 else Verdict.UNDECIDED

    return rows.groupby("subject", sort=False)["winner"].agg(overall)


def _preference(view: FitView, winners: pd.Series, models: list[str]) -> tuple[str, str]:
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


def _of_scenarios(view: FitView) -> list[str]:
    table = view.in_all_scenarios("comparison")
    if len(distinct(table, "scenario")) < 2:
        return []
    keys = ["subject", "selector", *PAIR]
    others = table[table["scenario"] != BASE]
    matched = others.merge(view["comparison"], on=keys, suffixes=("", "_base"))
    changed = (matched["winner"] != matched["winner_base"]).groupby(matched["scenario"], sort=False)
    clauses = [
        f"the scenario `{scenario}` changes {own.sum():,} of {count(len(own), 'verdict')}"
        + _how_well(view, scenario)
        for scenario, own in changed
        if own.any()
    ]
    clauses = words.shortened(clauses, "scenario")
    if changed.ngroups and not clauses:
        clauses.append(f"no verdict changes under {names(distinct(matched, 'scenario'), 4)}")
    if apart := [each for each in distinct(others, "scenario") if each not in changed.groups]:
        clauses.append(f"see the report for {names(apart, 4)}, with other subjects or selectors")
    return clauses


def _how_well(view: FitView, scenario: str) -> str:
    """Against the study as written if their data are the same, and otherwise by its misfits."""
    if "scenario" not in (ranked := view.in_all_scenarios("models")):
        return ""
    own = ranked[ranked["scenario"] == scenario]
    if own.empty or pd.isna(own["misfits"].iloc[0]):  # it fits the same models, or cannot be tested
        return ""
    best, text = own.iloc[0], ""
    if best["ranked_with"] == BASE and pd.notna(best["delta_bic"]):
        gain = view["models"]["delta_bic"].min() - best["delta_bic"]
        better = "better" if gain > 0 else "worse"
        size = words.number(abs(gain), scale=100)
        text = f"fits {better} than the best as written, by {size} in BIC, and "
    misfits = f"{best['misfits']:,.0f} of {count(best['n'], view.unit)}"
    return f", and its best model {text}misfits {misfits}"
