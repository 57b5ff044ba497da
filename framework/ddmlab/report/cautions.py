"""What a reader should know before trusting the results, with each point made once."""

import re
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from ddmlab.report import words
from ddmlab.report.view import PAIR, View, distinct

_MOST_SHOWN, _MOST_SWEEP_FITS = 20, 20_000
_WEIGHTS = {"not_converged": -2, "misfit": -1, "starts_disagreed": 1, "at_limit": 2}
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
        table = table[table["message"].fillna("") != ""]
        for (selector, a, b), rows in table.groupby(["selector", *PAIR], sort=False):
            about = f"{words.selector_name(selector)} on `{a}` and `{b}`"
            yield from map(words.sentence, _grouped(view, rows.assign(about=about, parameter="")))


def _of_fits(view: View) -> Iterator[str]:
    if view.has("diagnoses"):
        table = view["diagnoses"].assign(about=lambda rows: "`" + rows["model"] + "`")
        for _, rows in sorted(table.groupby("kind"), key=lambda each: _WEIGHTS.get(each[0], 0)):
            yield from (f"{note}." for note in _grouped(view, rows))


def _grouped(view: View, table: pd.DataFrame) -> Iterator[str]:
    """One note for the messages that differ only in their numbers, the commonest first."""
    gist = table["message"].map(lambda message: _NUMBER.sub("", message))
    groups = [rows for _, rows in table.groupby(["parameter", gist], sort=False)]
    for rows in sorted(groups, key=len, reverse=True):
        whom = (
            about + _subjects(view, distinct(own, "subject"))
            for about, own in rows.groupby("about", sort=False)
        )
        example = ", for example" * (rows["message"].nunique() > 1)
        yield f"{words.listed(whom)}{example}: {rows['message'].iloc[0].removesuffix('.')}"


def _subjects(view: View, subjects: list[str]) -> str:
    if len(view.subjects) == 1:
        return ""
    if len(subjects) <= 3:
        return f" ({view.unit}{'s' * (len(subjects) > 1)} {words.listed(subjects)})"
    return f" ({len(subjects)} of {words.count(len(view.subjects), view.unit)})"


def _of_sweep(view: View) -> Iterator[str]:
    if not view.has("bias"):
        return
    name = view.sweep_table("fits")
    every = view.in_all_scenarios("bias")
    cases = every.drop_duplicates(
        [key for key in ("scenario", "point", "generating", "model") if key in every]
    )
    if cases["replicates"].sum() > _MOST_SWEEP_FITS:
        yield (
            f"The column `converged` of {name}.csv says whether each of the sweep's searches "
            "converged."
        )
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
