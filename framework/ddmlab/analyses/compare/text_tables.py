"""The verdicts, as a report shows them."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ddmlab.analyses.compare.tables import PAIR
from ddmlab.analyses.fit.text_tables import MOST_SUBJECT_ROWS, by_unit, one_decimal
from ddmlab.analyses.fit.view import FitView
from ddmlab.interfaces.selector import Verdict
from ddmlab.report import words
from ddmlab.report.rows import scenario_column
from ddmlab.report.text_table import TextTable, table


def verdicts(view: FitView) -> Iterator[TextTable]:
    rows = view.in_all_scenarios("comparison")
    formats: dict[str, Any] = {"selector": view.plugin_label}
    contest = [*scenario_column(rows), "selector", *PAIR]
    if len(view.subjects) > 1:
        caption = f"The verdicts on each pair of models, as numbers of {view.unit}s."
        yield table(caption, tally(rows, contest), "comparison", formats, folded=True)
        rows = view["comparison"]
    if rows.empty:  # only a scenario compares models
        return
    evidence = ["winner", "difference", "criterion", "accuracy", "p_value"]
    frame = rows.reindex(columns=["subject", *contest, *evidence])
    caption = "Each verdict. A difference above the criterion speaks for model B."
    if frame["accuracy"].notna().any():
        caption += " Accuracy is the share of simulated data sets assigned to their true model."
    if frame["p_value"].notna().any():
        caption += " Here p is how often the simpler model's data gave so large a difference."
    formats |= {"difference": one_decimal, "criterion": one_decimal}
    formats |= {"accuracy": words.percent, "p_value": words.p_value}
    frame, is_detail = by_unit(view, frame), len(view.subjects) > 1
    yield table(caption, frame, "comparison", formats, MOST_SUBJECT_ROWS, folded=is_detail)


def tally(verdicts: pd.DataFrame, keys: list[str], weights: Any = 1) -> pd.DataFrame:
    """For each combination of `keys`, the wins of each model of the pair, and of neither."""
    winners = {
        "A wins": verdicts["model_a"],
        "B wins": verdicts["model_b"],
        Verdict.UNDECIDED: Verdict.UNDECIDED,
    }
    wins = {name: weights * (verdicts["winner"] == each) for name, each in winners.items()}
    cases = verdicts.assign(**wins).groupby(keys, sort=False, dropna=False, as_index=False)
    return cases[list(wins)].sum()
