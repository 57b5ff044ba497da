"""What a reader should know before trusting the results, with each point made once."""

import re
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from ddmlab.report import words
from ddmlab.report.finding import PAIR
from ddmlab.report.view import View, distinct

_MOST_SHOWN, _MOST_SWEEP_FITS = 20, 20_000
_BY_WEIGHT = ("not_converged", "misfit", "undetermined", "starts_disagreed", "at_limit")
_NUMBER = re.compile(r"-?\d[\d.e-]*")


def diagnoses(view: View) -> list[str]:
    """The gravest first."""
    notes = [*_of_verdicts(view), *_of_fits(view), *_of_sweep(view)]
    return _cut(notes, "diagnoses.csv")


def omissions(view: View) -> list[str]:
    """The subjects who were skipped, and the jobs that failed."""
    skipped = [f"Subject `{name}` was not fitted: it {why}." for name, why in view.skipped.items()]
    by_cause: dict[str, list[str]] = {}
    for failure in view.failures:
        by_cause.setdefault(_NUMBER.sub("", failure), []).append(failure)
    failed = [
        first + (f" ({len(rest):,} more failed likewise.)" if rest else "")
        for first, *rest in by_cause.values()
    ]
    return _cut(skipped, "run.json") + _cut(failed, "run.json")


def _of_verdicts(view: View) -> Iterator[str]:
    if view.has("comparison"):
        table = view["comparison"]
        for (selector, a, b), said in _grouped(
            view, table[table["message"].astype("string").fillna("") != ""], ["selector", *PAIR]
        ):
            yield words.sentence(f"{words.selector_name(selector)} on `{a}` and `{b}`{said}")


def _of_fits(view: View) -> Iterator[str]:
    if view.has("diagnoses"):
        weights = {kind: i for i, kind in enumerate(_BY_WEIGHT)}
        table = view["diagnoses"].sort_values(
            "kind", key=lambda kinds: kinds.map(weights), kind="stable"
        )
        for (model, _), said in _grouped(view, table, ["model", "parameter"]):
            yield f"`{model}`{said}."


def _grouped(view: View, table: pd.DataFrame, keys: list[str]) -> Iterator[tuple[tuple, str]]:
    """For the messages that differ only in their numbers: whom they concern, and one of them."""
    gist = table["message"].astype(str).map(lambda message: _NUMBER.sub("", message)).rename("gist")
    for (*key, _), rows in table.groupby([*keys, gist], sort=False):
        subjects, message = distinct(rows, "subject"), rows["message"].iloc[0].removesuffix(".")
        whom = ""
        if len(view.subjects) > 1:
            whom = f", for {len(subjects)} of {words.count(len(view.subjects), view.unit)}"
            whom += f" ({words.listed(subjects, 5)})" * (len(subjects) < len(view.subjects))
        if rows["message"].nunique() > 1:
            whom += f"; for {subjects[0]}"
        yield tuple(key), f"{whom}: {message}"


def _of_sweep(view: View) -> Iterator[str]:
    if not view.has("bias"):
        return
    name = view.sweep_table("fits")
    every = view.in_all_scenarios("bias")
    cases = every.drop_duplicates(
        [key for key in ("scenario", "point", "generating", "model") if key in every]
    )
    if cases["replicates"].sum() > _MOST_SWEEP_FITS:
        yield f"The column `converged` of {name}.csv says whether each of the sweep's searches converged."
        return
    fits = view[name]
    totals = Counter(fits["model"])
    for model, stopped in Counter(fits["model"][~fits["converged"].astype(bool)]).items():
        yield (
            f"`{model}`: the search stopped before it converged in {stopped:,} of the sweep's "
            f"{words.count(totals[model], 'fit')}. They are included in the results."
        )


def _cut(notes: list[str], file: str) -> list[str]:
    if len(notes) <= _MOST_SHOWN:
        return notes
    return [
        *notes[: _MOST_SHOWN - 1],
        f"There are {len(notes) - _MOST_SHOWN + 1:,} more in {file}.",
    ]
