"""The finding and its main table, for a terminal or a notebook."""

from itertools import accumulate, islice
from typing import Any

from rich import box
from rich.console import Group
from rich.table import Table as Grid
from rich.text import Text

from ddmlab.report import cautions, words
from ddmlab.report.finding import finding
from ddmlab.report.tables import Table, tables
from ddmlab.report.view import View

_TERMINAL_ROWS, _TERMINAL_WIDTH, _TERMINAL_NOTES = 16, 80, 3


def terminal_summary(result: Any) -> Group:
    view = View.of(result)
    parts: list[Any] = [_text(finding(view), "bold")]
    for table in islice(tables(view), 1):
        parts += ["", *_for_terminal(table)]
    notes = [*cautions.omissions(view), *cautions.diagnoses(view)]
    parts += [_text(f"• {note}") for note in notes[:_TERMINAL_NOTES]]
    if (rest := len(notes) - _TERMINAL_NOTES) > 0:
        parts.append(_text(f"The report has {words.count(rest, 'more note')}.", "dim"))
    return Group(*parts)


def notebook_html(result: Any) -> str:
    from ddmlab.report.markup import render

    view = View.of(result)
    notes = [*cautions.omissions(view), *cautions.diagnoses(view)]
    return render("notebook.html", finding=finding(view), tables=tables(view), notes=notes)


def _for_terminal(table: Table) -> tuple[Text, Grid]:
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
