"""A table of text, made from a DataFrame."""

from collections.abc import Callable, Mapping
from typing import Any

import attrs
import pandas as pd

from ddmlab.report import words
from ddmlab.report.sections import Exhibit

MOST_ROWS, _CUT_TO = 60, 10
_HEADINGS = {
    "model_a": "model A",
    "model_b": "model B",
    "group_a": "group A",
    "group_b": "group B",
    "level_a": "level A",
    "level_b": "level B",
    "delta_bic": "ΔBIC",
    "delta_aic": "ΔAIC",
    "mean_a": "mean A",
    "mean_b": "mean B",
    "difference": "A − B",
    "mean_rt": "mean RT",
    "n_parameters": "parameters",
    "n_trials": "trials",
    "p_misfit": "p",
    "p_value": "p",
    "sd": "SD",
    "share_lost": "share lost",
}
_BY_KIND: dict[str, Callable[[Any], str]] = {"f": words.number, "i": "{:,}".format}
_YES_OR_NO = {True: "yes", False: "no"}


@attrs.frozen
class TextColumn:
    heading: str
    cells: list[str]
    numeric: bool


@attrs.frozen
class TextTable(Exhibit):
    caption: str
    columns: list[TextColumn]
    total: int
    """The rows that there are, of which the columns may hold only the first."""
    file: str

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    @property
    def wording(self) -> str:
        """All of its text in which a term may stand, with its labels set off as names."""
        labels = [cell for column in self.columns if not column.numeric for cell in column.cells]
        headings = [column.heading for column in self.columns]
        return f"{self.caption} {words.names(dict.fromkeys(headings + labels), most=1000)}"


def _label(cell: Any) -> str:
    return _YES_OR_NO[cell] if isinstance(cell, bool) else str(cell)


def table(
    caption: str,
    frame: pd.DataFrame,
    file: str,
    formats: Mapping[str, Callable[[Any], str]] | None = None,
    most: int = MOST_ROWS,
    **place: Any,
) -> TextTable:
    """Blank columns are left out, and of more than `most` rows only the first few are kept.

    `place` has the keywords of `Exhibit`.
    """
    formats, columns = formats or {}, []
    for name, cells in (frame if len(frame) <= most else frame.head(_CUT_TO)).items():
        as_text = formats.get(name) or _BY_KIND.get(cells.dtype.kind, _label)
        texts = ["" if pd.isna(each) else as_text(each) for each in cells]
        if any(texts):
            columns.append(
                TextColumn(_HEADINGS.get(name, name), texts, cells.dtype.kind in _BY_KIND)
            )
    return TextTable(caption, columns, len(frame), file, **place)
