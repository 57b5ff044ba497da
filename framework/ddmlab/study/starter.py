"""A commented study to start from, written for a data file's own columns."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ddmlab.data.guess import Guess, guess_settings
from ddmlab.errors import UserError
from ddmlab.language.yaml_text import dump
from ddmlab.report.words import printable
from ddmlab.study.checked import open_study
from ddmlab.study.finder import shipped, write_new
from ddmlab.study.record import moved

_REMARKS = {
    "file": "a path, a glob or a folder, from this file's folder",
    "names": "the file has no header, so these name its columns",
    "rt": "a column or an expression",
    "response": "two values: right and wrong, or the two choices",
    "upper": "the response at the upper bound",
    "subject": "each is fitted separately",
    "group": "subjects are nested in it",
    "keep": "the rows to use",
}
_STUDY = """\
# `ddmlab check` on this file says what it would do, and `ddmlab run` does it.
{title}

{columns}
data:
{data}
  # Missing slow responses look like a collapsing bound, so say what was cut off (in seconds):
  # rt_range: [0.2, 2.5]    # drops responses outside it, and trims the model to match
  # deadline: 1.5           # trials with no response by then count as timeouts

models:
  fixed:
    parameters:             # `a` (the bounds' separation) and `ter` (non-decision time) are free
{drift}
      eta: free             # the drift's SD across trials
      sz: free              # the range of starts
      st: free              # the range of non-decision times
      # zr: free            # a bias towards one bound, where the bounds are the two choices
  collapsing:
    extends: fixed
    bound: hyperbolic       # `ddmlab plugins` lists the others

fit:
  objective: g2             # or chi2, or likelihood
  # intervals: 200          # bootstrap replicates, for confidence intervals

compare:
  selectors: [bic]          # `pbcm` takes longer, and allows for each model's flexibility
"""
_COMMENT_COLUMN = 28


def write_starter(name: str, data: str | None) -> tuple[Path, list[str]]:
    """The new study's path, and whatever keeps it from running as it is."""
    path = Path(name if name.endswith((".yaml", ".yml")) else f"{name}.yaml")
    if data is None:
        content, to_choose = shipped()["quickstart"].read_bytes(), []
    else:
        guess = guess_settings(data)
        content = _text(path.stem, moved(data, Path(), path.parent), guess).encode()
        to_choose = [f"Under `data`, fill in {each}." for each in guess.to_choose]
    if not write_new(path, content):
        raise UserError(f"{path} is there already. Choose another name, or delete it.")
    return path, to_choose or _obstacles(path)


def _obstacles(path: Path) -> list[str]:
    try:
        with open_study(path):
            return []
    except UserError as error:
        return [f"It needs a change before it will run. {error}"]


def _text(name: str, file: str, guess: Guess) -> str:
    columns = " ".join(f"The data's columns: {', '.join(guess.columns)}".split())
    data = [_entry(key, each, 1) for key, each in {"file": file, **guess.settings}.items()]
    return _STUDY.format(
        title=_entry("title", f"Do the bounds collapse in {name}?", 0),
        columns="\n".join(f"# {line}" for line in textwrap.wrap(printable(columns), 98)),
        data="\n".join([*data, *(f"  # {each}" for each in guess.to_choose)]),
        drift="\n".join(_drift_lines(guess.conditions)),
    )


def _drift_lines(conditions: list[str]) -> Iterator[str]:
    if not conditions:
        yield _entry("v", "free", 3, "the drift; `{by: column}` gives one for each level")
        return
    yield _entry("v", {"by": conditions[0]}, 3, "a drift for each level; `by` may be a list")
    if others := ", ".join(conditions[1:]):
        yield f"{'':{_COMMENT_COLUMN}}# other possible conditions: {printable(others)}"


def _entry(key: str, value: Any, depth: int, remark: str = "") -> str:
    line = "  " * depth + f"{key}: {dump([value], one_line=True).strip()[1:-1]}"
    remark = remark or _REMARKS.get(key, "")
    return f"{line:{_COMMENT_COLUMN - 2}}  # {remark}" if remark else line
