"""The text of a new study."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ddmlab.language.document import OPEN
from ddmlab.language.labels import fold
from ddmlab.report.words import only_if, printable
from ddmlab.study.record import moved
from ddmlab.study.starter.dialogue import as_yaml, option_lines

if TYPE_CHECKING:
    from ddmlab.data.proposal import Proposal, Question

_DATA_KEYS = {  # in the order in which they are written
    "file": "a file, a folder or a pattern, from this study's folder",
    "encoding": "",
    "sheet": "",
    "names": "the file has no header, so these name its columns",
    "subject": "each is fitted separately",
    "group": "the group that each subject is in",
    "rt": "a column or an expression",
    "rt_unit": "",
    "response": "two values: right and wrong, or the two choices",
    "upper": "the response at the upper bound",
    "stimulus": "the response that is right",
    "columns": "new columns",
    "keep": "the rows to use",
    "rt_range": "in seconds; slower trials seem to be missing, so the model ends here too",
    "deadline": "in seconds; trials with no response by then count as timeouts",
    "allow": "the guards that are turned off",
}
_LIMITS_HINT = """
  # Missing slow responses look like a collapsing bound, so say what was cut off (in seconds):
  # rt_range: [0.2, 2.5]    # drops responses outside it, and trims the model to match
  # deadline: 1.5           # trials with no response by then count as timeouts"""
_STUDY = """\
# `ddmlab check` on this file says what it would do, and `ddmlab run` does it.
{title}

{columns}
data:
{data}

models:
  fixed:
    parameters:             # `a` (the bounds' separation) and `ter` (non-decision time) are free
{parameters}
      eta: free             # how much the drift varies from trial to trial
      sz: free              # how much the starting point does
      st: free              # how much the non-decision time does
      lapse: free           # the share of trials that are coin flips
  collapsing:
    extends: fixed
    bound: hyperbolic       # `ddmlab plugins` lists the others

{collapse}

fit:
{objective}
  # intervals: 200          # simulated data sets to refit, for 95% intervals

compare:
  selectors: [bic]          # the rule that chooses; `pbcm` is slower, and chooses by simulation
"""
_COLLAPSE = """\
collapse:                   # the verdict on the bounds, under each rival explanation
  model: fixed"""
_IF_POSSIBLE = "# The bounds also get a verdict, if the conditions have enough trials for one."
_COMMENT_COLUMN = 28
_MOST_COLUMNS = 80


def study_text(path: Path, proposal: Proposal) -> str:
    names = proposal.columns[:_MOST_COLUMNS] + only_if(len(proposal.columns) > _MOST_COLUMNS, ["…"])
    has_limit = {"rt_range", "deadline"} & {*proposal.keys, *(x.key for x in proposal.open)}
    if proposal.has_small_cells:
        objective = _entry(
            "objective", "likelihood", 1, "the conditions are too small for g2's bins"
        )
    else:
        objective = _entry("objective", "g2", 1, "the measure of mismatch; or chi2, or likelihood")
    return _STUDY.format(
        title=_entry("title", f"Do the bounds collapse in {path.stem}?", 0),
        columns="\n".join(_comment(f"The data's columns: {', '.join(names)}", 0)),
        data="\n".join(_data_lines(path, proposal)) + ("" if has_limit else _LIMITS_HINT),
        parameters="\n".join(_parameter_lines(proposal)),
        collapse=_IF_POSSIBLE if proposal.has_small_cells else _COLLAPSE,
        objective=objective,
    )


def _data_lines(path: Path, proposal: Proposal) -> Iterator[str]:
    keys = proposal.keys | {"file": moved(proposal.keys["file"], Path(), path.parent)}
    for key, remark in _DATA_KEYS.items():
        if questions := [each for each in proposal.open if each.key == key]:
            for question in questions:
                yield from _question_lines(question, 1)
            if key == "keep" and keys.get(key):
                yield from _comment(f"Join it with `and` to this, which is clear: {keys[key]}", 1)
            yield f"  {key}: {OPEN}"
        elif keys.get(key) is not None:
            yield _entry(key, keys[key], 1, remark)


def _parameter_lines(proposal: Proposal) -> Iterator[str]:
    if questions := [each for each in proposal.open if each.key == "by"]:
        yield "      v:"
        for question in questions:
            yield from _comment(question.text, 4)
        example = as_yaml(proposal.drift_by)
        yield from _comment(f"List the columns, as in {example}. An empty list is one drift.", 4)
        yield f"        by: {OPEN}"
    elif proposal.side:
        yield from _signed_drift_lines(proposal)
    elif proposal.drift_by:
        yield _entry("v", _by(proposal.drift_by), 3, "a drift for each condition")
    else:
        yield _entry("v", "free", 3, "the drift; `{by: column}` gives one for each level")
    if proposal.unused:
        yield from _comment(f"Other possible conditions: {', '.join(proposal.unused)}", 3)
    if proposal.caution_by:
        yield _entry("a", _by(proposal.caution_by), 3, "people may change their caution with it")
        yield _entry("ter", _by(proposal.caution_by), 3)
    if not proposal.is_accuracy:
        yield _entry("zr", "free", 3, "the start, for a bias towards one of the two choices")


def _signed_drift_lines(proposal: Proposal) -> Iterator[str]:
    name, taken = "drift", set(map(fold, proposal.columns))
    while name in taken:
        name += "_"
    keys = (_by(proposal.drift_by) if proposal.drift_by else {}) | {"range": [-20, 20]}
    yield _entry(name, keys, 3, "towards the right answer")
    yield _entry("v", f"{name} * {proposal.side}", 3, "+1 where that is the upper one, or else -1")


def _by(columns: list[str]) -> dict[str, Any]:
    return {"by": columns if len(columns) > 1 else columns[0]}


def _question_lines(question: Question, depth: int) -> Iterator[str]:
    how = only_if(any(len(x.keys) > 1 for x in question.options), ", a key to a line")
    text = f"{question.text} Write one of these in place of the {OPEN} line{how}:"
    yield from _comment(text, depth)
    yield from (f"{'  ' * depth}#   {line}" for line in option_lines(question))


def _comment(text: str, depth: int) -> list[str]:
    start = "  " * depth + "# "
    return textwrap.wrap(printable(text), 100, initial_indent=start, subsequent_indent=start)


def _entry(key: str, value: Any, depth: int, remark: str = "") -> str:
    line = "  " * depth + f"{key}: {as_yaml(value)}"
    return f"{line:{_COMMENT_COLUMN - 2}}  # {remark}" if remark else line
