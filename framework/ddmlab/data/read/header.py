"""Finding the table in a sheet or a text file: its header, or its first trial if it has none."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import attrs

from ddmlab.errors import UserError
from ddmlab.language.labels import fold, label_key, tidy

HEAD_ROWS = 100  # a table starts within this many rows


@attrs.frozen
class Header:
    """The columns' names, and the index of the first row under them.

    `hits` counts the wanted names that were found. `headed` says whether they came from the file.
    """

    names: list[str]
    start: int
    hits: int = 0
    headed: bool = True


class NoHeader(UserError):
    """A table of `width` columns that starts with a trial, where no `names` are given."""

    width = 0


def find_header(
    head: Sequence[Sequence[str]], wanted: Collection[str], names: Sequence[str] | None
) -> Header | None:
    """Look past titles and notes in the first rows of a table. None if they hold no table."""
    rows = {i: row for i, row in enumerate(head) if width(row) > 1}
    if not rows:  # one column, as a sweep's grid may have
        named = [i for i, row in enumerate(head) if width(row) and fold(row[0]) in wanted]
        return Header([head[named[0]][0]], named[0] + 1, 1) if named and not names else None
    if names:
        trials = [i for i, row in rows.items() if _could_be_trial(row)]
        if not trials or max(width(rows[i]) for i in trials) != len(names):
            return None
        return Header(list(names), trials[0])

    def merit(i: int) -> tuple[int, int]:
        words = {fold(cell) for cell in rows[i] if cell.strip() and not _is_number(cell)}
        hits = [word for word in words.intersection(wanted) if not is_label(word, rows[i])]
        return len(hits), min(len(words), usual)

    def is_label(word: str, row: Sequence[str]) -> bool:
        """A word such as `correct` is no column's name if unlike trials have it in that column."""
        at = list(map(fold, row)).index(word)
        return any(x[at : at + 1] == [row[at]] and x != row and _could_be_trial(x) for x in head)

    # A title can have more words than the table has columns, so extra words earn nothing.
    usual = Counter(map(len, rows.values())).most_common(1)[0][0]
    header = max(rows, key=lambda i: (*merit(i), len(rows[i]) == usual))
    hits, words = merit(header)
    if not hits and 3 * sum(map(_is_number, rows[header])) >= width(rows[header]):
        return Header([""] * max(map(width, rows.values())), min(rows), headed=False)
    return Header(list(rows[header]), header + 1, hits) if words > 1 else None


def require_header(header: Header | None, names: Sequence[str] | None) -> Header:
    if header is None and names:
        raise UserError(f"The file's rows do not have {len(names)} columns. Name each.", ("names",))
    if header is None:
        raise UserError("There is no table here. It needs a row of names, then a row per trial.")
    if not header.headed:
        error = NoHeader(
            f"The table has no header. Name its {len(header.names)} columns with `names`, "
            "as in `names: [stimulus, response, rt]`."
        )
        error.width = len(header.names)
        raise error
    return header


def distinct_names(names: Sequence[object]) -> list[str]:
    """Tidy names. Repeats are all numbered, so that neither is taken for the one that is meant."""
    tidied = [tidy(str(name)) or f"column {i}" for i, name in enumerate(names, 1)]
    total, seen = Counter(tidied), Counter[str]()
    distinct = []
    for name in tidied:
        seen[name] += 1
        distinct.append(f"{name} ({seen[name]})" if total[name] > 1 else name)
    return distinct


def width(row: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0)


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"\s*[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s*", cell) is not None


def _could_be_trial(row: Sequence[str]) -> bool:
    has_value = any(_is_number(cell) or label_key(cell) is None for cell in row[: width(row)])
    return has_value and not row[0].lstrip().startswith("#")
