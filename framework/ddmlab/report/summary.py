"""The finding and its main table, for a terminal or a notebook."""

from collections.abc import Iterable
from io import StringIO
from itertools import accumulate, islice
from typing import Any

from rich import box
from rich.console import Console, Group
from rich.table import Table as Grid
from rich.text import Text

from ddmlab.report import words
from ddmlab.report.text_table import TextTable

_TERMINAL_ROWS, _TERMINAL_WIDTH, _TERMINAL_NOTES = 16, 80, 3


def terminal_summary(finding: str, tables: Iterable[TextTable], notes: list[str]) -> Group:
    parts: list[Any] = [_text(finding, "bold")]
    for table in islice(tables, 1):
        parts += ["", *_for_terminal(table)]
    parts += [_text(f"• {note}") for note in notes[:_TERMINAL_NOTES]]
    if (rest := len(notes) - _TERMINAL_NOTES) > 0:
        more = words.count(rest, "more caution")
        parts.append(_text(f"The report, or `.cautions` in Python, has {more}.", "dim"))
    return Group(*parts)


def plain_text(summary: Group) -> str:
    text = StringIO()
    console = Console(file=text, width=_TERMINAL_WIDTH, color_system=None, force_jupyter=False)
    console.print(summary, soft_wrap=True)
    return text.getvalue().rstrip()


def _for_terminal(table: TextTable) -> tuple[Text, Grid]:
    """Labels that hold in every row go into the caption, and the last columns go if need be."""
    alike = [
        c for c in table.columns if not c.numeric and c.cells.count(c.cells[0]) == table.total > 1
    ]
    columns = [column for column in table.columns if column not in alike] or table.columns
    ends = accumulate(max(map(len, [each.heading, *each.cells])) + 2 for each in columns)
    shown = columns[: max(sum(end <= _TERMINAL_WIDTH for end in ends), 2)]
    grid = Grid(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column in shown:
        side: Any = "right" if column.numeric else "left"
        grid.add_column(_text(column.heading), justify=side, overflow="fold")
    for row in zip(*(column.cells[:_TERMINAL_ROWS] for column in shown), strict=True):
        grid.add_row(*map(_text, row))
    caption = table.caption
    if alike:
        caption += f" Throughout, {words.listed(f'{c.heading} is `{c.cells[0]}`' for c in alike)}."
    if grid.row_count < table.total or len(shown) < len(columns):
        caption += f" The rest is in {table.file}.csv."
    return _text(caption, "dim"), grid


def _text(text: str, style: str = "") -> Text:
    """Shown as it is: neither rich nor the terminal takes any of it for a command."""
    return Text(words.printable(text), style)
