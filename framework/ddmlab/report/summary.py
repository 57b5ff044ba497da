"""The finding, its checks and its main table, for a terminal."""

from io import StringIO
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console, Group
from rich.table import Table as Grid
from rich.text import Text

from ddmlab.report import words
from ddmlab.report.text_table import TextTable

if TYPE_CHECKING:
    from ddmlab.report.report import Report

_TERMINAL_ROWS, _TERMINAL_WIDTH, _TERMINAL_NOTES = 16, 80, 3


def terminal_summary(report: "Report") -> Group:
    table, notes = next(report.tables(), None), report.cautions()
    answer, *rest = report.findings
    checks = [check.sentence for check in report.checks]
    parts: list[Any] = [_text(answer, "bold"), *map(_text, rest)]
    if checks:
        parts += ["", _text("How far it can be trusted:", "bold"), *_bullets(checks)]
    if table:
        parts += ["", *_for_terminal(table)]
    parts += _bullets(shown := notes[:_TERMINAL_NOTES])
    if more := len(notes) - len(shown):
        others = words.count(more, "more caution")
        parts.append(_text(f"The report, or `.cautions` in Python, has {others}.", "dim"))
    texts = [*report.findings, *checks, table.wording if table else "", *shown]
    if terms := report.glossary().define(*texts):
        parts += ["", _text(f"Terms: {' '.join(terms)}", "dim")]
    return Group(*parts)


def _bullets(notes: list[str]) -> list[Text]:
    return [_text(f"• {note}") for note in notes]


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
        values = words.listed(f"{each.heading} (`{each.cells[0]}`)" for each in alike)
        caption += f" What is the same in every row is left out: {values}."
    if grid.row_count < table.total or len(shown) < len(columns):
        caption += f" The rest is in {table.file}.csv."
    return _text(caption, "dim"), grid


def _text(text: str, style: str = "") -> Text:
    """Shown as it is: neither rich nor the terminal takes any of it for a command."""
    return Text(words.printable(text), style)
