"""The methods section, written from the study with its defaults filled in."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from ddmlab.interfaces.description import Reference
from ddmlab.report import words
from ddmlab.report.chapter import Chapter
from ddmlab.report.model_text import model_sentences
from ddmlab.report.references import Citations
from ddmlab.report.text_table import TextTable, table
from ddmlab.report.view import View
from ddmlab.report.words import count, listed


def methods(view: View, chapters: Sequence[Chapter], cite: Citations) -> list[str]:
    """Paragraphs on the data, the models and the analysis."""
    made = dict.fromkeys(text for chapter in chapters for text in chapter.data_methods())
    data = [*_design(view), *made, *_data(view)]
    models = [*model_sentences(view, cite), *_plugins(view, cite, "bound", "distribution")]
    analysis = [
        *(text for chapter in chapters for text in chapter.methods(cite)),
        *_plugins(view, cite, "selector", "solver"),
        *_which_solver(view),
        *_scenarios(view),
        f"All computations used ddmlab {view.run['versions']['ddmlab']}, with the random seed "
        f"{view.study['seed']}.",
    ]
    return [" ".join(part) for part in (data, models, analysis) if part]


def rows_table(view: View) -> TextTable | None:
    """The account of the rows that were read, if any were."""
    if not (total := view.run["ledger"]):
        return None
    accounts = total["subjects"].values()
    fates = {"Read": [each["read"] for each in accounts]}
    for why in total["dropped"]:
        fates[f"Dropped: {why}"] = [each["dropped"].get(why, 0) for each in accounts]
    fates["Used"] = [each["used"] for each in accounts]
    frame = pd.DataFrame(
        [(fate, sum(counts), min(counts), max(counts)) for fate, counts in fates.items()],
        columns=["rows", "in all", "fewest for a subject", "most for a subject"],
    )
    caption = f"What became of each row of the {_kind_of_data(view)}."
    return table(caption, frame if len(accounts) > 1 else frame.iloc[:, :2], "")


def _kind_of_data(view: View) -> str:
    return "simulated data" if view.run["simulated"] else "data"


def _plugins(view: View, cite: Citations, *kinds: str) -> list[str]:
    used = [each for kind in kinds for each in view.run["plugins"] if each["kind"] == kind]
    cite(*(Reference(**work) for each in used for work in each["references"]))
    return list(dict.fromkeys(each["methods"] for each in used if each["methods"]))


def _which_solver(view: View) -> Iterator[str]:
    served: dict[str, list[str]] = {}
    for model, facts in view.run["models"].items():
        for solver in facts["solvers"]:
            served.setdefault(solver, []).append(model)
    if len(served) > 1:
        parts = (f"the solver `{x}` served {words.names(models)}" for x, models in served.items())
        yield words.sentence(", and ".join(parts))


def _design(view: View) -> Iterator[str]:
    factors = [
        f"`{name}` ({listed(map(words.level, levels), 8)})"
        for name, levels in (view.setting("design", "factors") or {}).items()
    ]
    if factors:
        yield f"The conditions were the levels of {' crossed with '.join(factors)}."


def _data(view: View) -> Iterator[str]:
    data, ledger = view.study.get("data") or {}, view.run.get("ledger")
    if ledger and data:
        subjects = sum(bool(each["used"]) for each in ledger["subjects"].values())
        kind = _kind_of_data(view)
        yield f"The {kind} were {count(ledger['used'], 'trial')} from {count(subjects, 'subject')}."
        if dropped := ledger["read"] - ledger["used"]:
            reasons = "; ".join(f"{why}: {n:,}" for why, n in ledger["dropped"].items())
            yield (
                f"Of {ledger['read']:,} rows, {words.percent(dropped / ledger['read'])} were "
                f"excluded ({reasons})."
            )
    if data and not view.run["simulated"]:
        yield f"The upper bound stood for the value `{data['upper']}` of `{data['response']}`."
    if side := view.run.get("side"):
        source = f", as given by `{data['stimulus']}`" if data else ""
        yield f"`{side}` was +1 where the upper response was correct and −1 otherwise{source}."
    if rt_range := data.get("rt_range"):
        yield (
            f"Response times outside {rt_range[0]:g} to {rt_range[1]:g} s were excluded, and the "
            "predictions were truncated and renormalised to match."
        )
    deadline = data.get("deadline")
    limit = f"each trial's `{deadline}`" if isinstance(deadline, str) else f"{deadline or 0:g} s"
    if untimed := data.get("untimed"):
        or_late = f", or had not ended by {limit}" if deadline else ""
        yield (
            f"The {untimed} response was to withhold, and had no time. A trial counted as withheld "
            f"if it ended at that bound{or_late}."
        )
    elif deadline:
        yield f"Trials with no response by {limit} were modelled as timeouts."
    if skipped := view.run["skipped"]:
        yield f"{count(len(skipped), 'subject')} had too few usable trials to be fitted."


def _scenarios(view: View) -> Iterator[str]:
    if scenarios := view.study.get("scenarios"):
        changes = (
            f"`{name}` ({listed(_changes(own), 6) or 'no change'})"
            for name, own in scenarios.items()
        )
        yield (
            f"The whole analysis was repeated under {count(len(scenarios), 'scenario')}: "
            f"{listed(changes)}."
        )


def _changes(changes: Mapping[str, Any], path: str = "") -> Iterator[str]:
    for key, value in changes.items():
        if isinstance(value, Mapping):
            yield from _changes(value, f"{path}{key}.")
        elif isinstance(value, list):
            yield f"`{path}{key}` set to [{', '.join(map(words.plugin, value))}]"
        elif value is None:
            yield f"`{path}{key}` removed"
        else:
            yield f"`{path}{key}` set to {words.level(value)}"
