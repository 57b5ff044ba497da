"""A first guess at the `data` keys for a file, for a new study to start from."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ddmlab.data import roles
from ddmlab.data.factors import Factor
from ddmlab.data.read.header import NoHeader
from ddmlab.data.settings import SLOWEST_TYPICAL_RT, DataSettings
from ddmlab.data.table import RawTable
from ddmlab.errors import UserError
from ddmlab.language.labels import PLACEHOLDERS, as_numbers, fold, label_key

_MOST_LEVELS = 40


@attrs.frozen
class Guess:
    """Likely `data` keys, other than `file`, and what was left for the user to choose.

    `conditions` are the columns that could be factors, the most telling about the response first.
    """

    settings: dict[str, Any]
    conditions: list[str]
    columns: list[str]
    to_choose: list[str]


def guess_settings(source: Any) -> Guess:
    """Guess from the columns' names and values, in a file, a glob or a folder."""
    table, keys = _load(source)
    rt = _best(table, roles.RT, lambda name: int(np.count_nonzero(_times(table, name) > 0)))
    if rt is None:
        missing = ["rt: the column of response times", "response: the column of responses"]
        return Guess(keys, [], table.names, missing)
    times = _times(table, rt)
    rows = times > 0
    keys["rt"] = rt
    if np.median(times[rows]) > SLOWEST_TYPICAL_RT:
        keys["rt_unit"] = "ms"
    keys |= _response(table, rows) | _subject(table, rows)
    if "response" not in keys:
        return Guess(keys, [], table.names, ["response: the column that holds the two responses"])
    conditions = _conditions(table, rows, keys)
    return Guess(keys, conditions, table.names, [])


def _load(source: Any) -> tuple[RawTable, dict[str, Any]]:
    from ddmlab.data.read.files import load_table  # brings in pandas

    def load(names: list[str] | None) -> RawTable:
        settings = DataSettings(names=tuple(names) if names else None)
        return load_table(source, settings, Path(), ("rt", "response", "correct"))

    try:
        return load(None), {}
    except NoHeader as error:
        names = [f"column{i + 1}" for i in range(error.width)]
    table = load(names)
    sizes = [len(table.factor(name).levels) for name in names]
    # A column that counts the trials has as many values as the times have, but only rises.
    varied = [
        size * (np.diff(_times(table, x)) < 0).mean() for size, x in zip(sizes, names, strict=True)
    ]
    names[int(np.argmax(varied))] = "rt"
    if binary := [i for i, size in enumerate(sizes) if size == 2 and names[i] != "rt"]:
        names[binary[-1]] = "response"
    return load(names), {"names": names}


def _best(table: RawTable, role: str, score: Callable[[str], int]) -> str | None:
    """Of the columns whose names suggest the role, the one that scores highest, if any scores."""
    scores = {name: score(name) for name in table.names if roles.suggests(name, role)}
    return max((name for name in scores if scores[name]), key=scores.__getitem__, default=None)


def _times(table: RawTable, name: str) -> np.ndarray:
    try:
        return as_numbers(table.cells(name), name)
    except UserError:
        return np.zeros(len(table))


def _counts(table: RawTable, name: str, rows: np.ndarray) -> dict[Any, int]:
    """How many of `rows` have each level, the commonest first."""
    factor = table.factor(name)
    counts = np.bincount(factor.codes[rows] + 1, minlength=len(factor.levels) + 1)[1:]
    pairs = sorted(zip(factor.levels.tolist(), counts.tolist(), strict=True), key=lambda x: -x[1])
    return {level: n for level, n in pairs if n and label_key(level) not in PLACEHOLDERS}


def _response(table: RawTable, rows: np.ndarray) -> dict[str, Any]:
    """Accuracy if the file has it or can give it, and otherwise the choice."""

    def flags(name: str) -> int:
        counts = _counts(table, name, rows)
        return sum(counts.values()) if set(counts) <= {0, 1} else 0

    def choices(name: str) -> int:
        counts = list(_counts(table, name, rows).values())
        binary = len(counts) > 1 and sum(counts[:2]) > 0.9 * sum(counts)
        return sum(counts[:2]) if binary and not roles.suggests(name, roles.ANSWER_KEY) else 0

    if name := _best(table, roles.ACCURACY, flags):
        return {"response": name, "upper": 1}
    if name := _best(table, roles.ERROR, flags):
        return {"response": name, "upper": 0}
    if not (name := _best(table, f"{roles.CHOICE}|{roles.ACCURACY}", choices)):
        return {}
    if key := _best(table, roles.ANSWER_KEY, lambda name: len(_counts(table, name, rows)) == 2):
        return {"response": f"{name} == {key}", "upper": 1}
    levels = list(_counts(table, name, rows))
    keys = {"response": name, "upper": 1 if 1 in levels[:2] else levels[0]}
    return keys | ({"keep": f"{name} in {levels[:2]}"} if len(levels) > 2 else {})


def _subject(table: RawTable, rows: np.ndarray) -> dict[str, Any]:
    names = {fold(name): name for name in table.names}
    for name in (names[each] for each in roles.SUBJECT_NAMES if each in names):
        # An `id` may number the rows rather than the people.
        if 0 < 5 * len(_counts(table, name, rows)) <= rows.sum():
            return {"subject": name} | ({"group": names["group"]} if "group" in names else {})
    return {"subject": "file"} if len(table.paths) > 1 else {}


def _conditions(table: RawTable, rows: np.ndarray, keys: dict[str, Any]) -> list[str]:
    response = Factor.of(table.evaluate(table.parse(keys["response"]))).codes
    rows = rows & (response >= 0)
    commonest = response[rows] == np.bincount(response[rows]).argmax()
    subject = (
        table.file if keys.get("subject", "file") == "file" else table.factor(keys["subject"]).codes
    )
    evidence = {}
    for name in table.names:
        if roles.suggests(name, f"{roles.OUTCOME}|{roles.BOOKKEEPING}"):
            continue
        codes = table.factor(name).codes[rows]
        if codes.min() < 0:
            continue
        sizes = np.bincount(codes)
        levels = np.count_nonzero(sizes)
        within = len(np.unique(subject[rows] * len(sizes) + codes)) > len(np.unique(subject[rows]))
        if within and levels <= min(_MOST_LEVELS, len(codes) / 5):
            excess = np.bincount(codes, commonest - commonest.mean())
            evidence[name] = (excess**2 / np.maximum(sizes, 1)).sum() / levels
    return sorted(evidence, key=evidence.__getitem__, reverse=True)
