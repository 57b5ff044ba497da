"""The finding in a terminal or a notebook."""

from html import escape
from typing import Any

from rich.text import Text

from ddmlab.report.finding import finding


def terminal_summary(result: Any) -> Text:
    return Text(finding(result), style="bold")


def notebook_html(result: Any) -> str:
    return f"<p>{escape(finding(result))}</p>"
