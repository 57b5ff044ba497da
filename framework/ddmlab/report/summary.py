"""The finding and its main table, for a terminal or a notebook."""

from itertools import islice
from typing import Any

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from ddmlab.report import cautions, words
from ddmlab.report.finding import finding
from ddmlab.report.tables import tables
from ddmlab.report.view import View

_TERMINAL_ROWS, _TERMINAL_NOTES = 16, 3


def terminal_summary(result: Any) -> Group:
    view = View.of(result)
    parts: list[Any] = [_text(finding(view), "bold")]
    for table in islice(tables(view), 1):
        shown = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for name, numeric in zip(table.header, table.numeric, strict=True):
            shown.add_column(_text(name), justify="right" if numeric else "left", overflow="fold")
        for row in table.rows[:_TERMINAL_ROWS]:
            shown.add_row(*map(_text, row))
        rest = table.total - shown.row_count
        more = f" {table.file}.csv has the other {words.count(rest, 'row')}." * (rest > 0)
        parts += ["", _text(table.caption + more, "dim"), shown]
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


def _text(text: str, style: str = "") -> Text:
    """Shown as it is: neither rich nor the terminal takes any of it for a command."""
    return Text(words.printable(text), style)
