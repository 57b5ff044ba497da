"""A table as HTML, for a result to show in a notebook."""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def as_html(title: str, table: "pd.DataFrame", notes: Iterable[str] = (), **style: Any) -> str:
    """`style` is for `DataFrame.to_html`. All text stays text."""
    items = "".join(f"<li>{escape(note)}</li>" for note in notes)
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'  # or a label's $ would begin a formula
        f"<p>{escape(title)}</p>{table.to_html(**style)}<ul>{items}</ul></div>"
    )
