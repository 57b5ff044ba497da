"""The tables of docs/speed.md, with a column for each instruction set that has been timed.

python -m benchmarks.tables DIR puts those of `python -m benchmarks --keep DIR` into that page.
"""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from benchmarks.rows import ONLY_THE_WORST, TABLES
from benchmarks.rows.row import Line

Timings = dict[tuple[str, str], list[Line]]
"""By instruction set, and by the name that selects the rows."""

_PAGE = Path(__file__).parents[1] / "docs" / "speed.md"
_ON_THE_PAGE = re.compile(r"(?<=<!-- timings -->\n).*(?=<!-- end of timings -->)", re.DOTALL)
_WIDEST_FIRST = "AVX-512", "AVX2", "SSE2"
_WORST = 3  # rows


def save(timings: Timings, folder: Path) -> None:
    """In a file for each name and instruction set, so that several runs can share the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for (instructions, name), lines in timings.items():
        text = json.dumps([attrs.asdict(line) for line in lines])
        (folder / f"{instructions}.{name}.json").write_text(text)


def load(folder: Path) -> Timings:
    return {
        tuple(path.stem.split(".")): [Line(**each) for each in json.loads(path.read_text())]
        for path in folder.glob("*.*.json")
    }


def markdown(timings: Timings) -> str:
    timed = {instructions for instructions, _ in timings}
    order = [*(x for x in _WIDEST_FIRST if x in timed), *sorted(timed.difference(_WIDEST_FIRST))]
    parts = []
    for title, names in TABLES.items():
        if sets := [x for x in order if any((x, name) in timings for name in names)]:
            rows = [row for name in names for row in _rows(timings, name, sets)]
            headings = "work", "against", *sets, "ddmlab's error", "their error"
            parts.append(f"### {title}\n\n{_table(headings, rows)}")
    return "\n".join(parts)


def _rows(timings: Timings, name: str, sets: Sequence[str]) -> Iterator[list[str]]:
    """What is the same for every set is taken from the widest."""
    timed = {x: timings[x, name] for x in sets if (x, name) in timings}
    lines = next(iter(timed.values()), [])
    shown = range(len(lines))
    if name in ONLY_THE_WORST:
        shown = sorted(shown, key=lambda i: -lines[i].ratio)[:_WORST]
    for i in shown:
        results = [timed[x][i].result if x in timed else "" for x in sets]
        yield [lines[i].work, lines[i].against, *results, lines[i].error, lines[i].their_error]


def _table(headings: Sequence[str], rows: list[list[str]]) -> str:
    """Without the columns that are empty."""
    used = [i for i in range(len(headings)) if any(row[i] for row in rows)]
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(line[i] for i in used)} |\n" for line in lines)


if __name__ == "__main__":
    text = f"\n{markdown(load(Path(sys.argv[1])))}\n"
    _PAGE.write_text(_ON_THE_PAGE.sub(lambda _: text, _PAGE.read_text("utf-8")), "utf-8")
