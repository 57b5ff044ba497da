"""What the selectors chose, as clauses of the finding."""

import pandas as pd

from ddmlab.analyses.compare.contests import contests
from ddmlab.analyses.compare.tables import PAIR
from ddmlab.analyses.fit.view import FitView
from ddmlab.language.labels import BASE
from ddmlab.report import words
from ddmlab.report.rows import distinct
from ddmlab.report.words import count, listed, names, only_if

_SINGULAR = {"prefer": "prefers", "fail": "fails"}


def of_comparison(view: FitView) -> list[str]:
    agreeing: dict[tuple[str, str], list[str]] = {}
    for selector, rows in view["comparison"].groupby("selector", sort=False):
        for models, winners in contests(rows):
            preference = _preference(view, winners, models)
            agreeing.setdefault(preference, []).append(view.plugin_label(selector))
    clauses = [
        f"{listed(who)} {f'each {verb}' if len(who) > 1 else _SINGULAR[verb]} {rest}"
        for (verb, rest), who in sorted(agreeing.items(), key=lambda each: -len(each[1]))
    ]
    return words.shortened(clauses, "comparison") + _of_scenarios(view)


def _preference(view: FitView, winners: pd.Series, models: list[str]) -> tuple[str, str]:
    """A verb, and the rest of the clause."""
    wins = {model: int((winners == model).sum()) for model in models}
    best, *others = sorted(wins, key=lambda model: -wins[model])
    total, undecided = len(winners), len(winners) - sum(wins.values())
    scope = only_if(
        len(view.subjects) > 1, f" for {wins[best] or total:,} of {count(total, view.unit)}"
    )
    if not wins[best]:
        return "fail", f"to decide between {names(models)}{scope}"
    rivals = names(others) if len(others) < 3 else f"the other {len(others)} models"
    parts = [f"`{best}` to {rivals}{scope}"]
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
