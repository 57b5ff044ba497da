"""Files that hold several tables, such as workbooks, and the choice of the one with the trials."""

import io
from collections.abc import Collection, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from ddmlab.data.read.archives import refusing_damage
from ddmlab.data.read.header import HEAD_ROWS, Header, find_header, require_header
from ddmlab.data.settings import DataSettings
from ddmlab.errors import UserError, suggestion
from ddmlab.language.labels import fold

Sheet: TypeAlias = pd.DataFrame | np.ndarray  # an array has its header, if any, among its rows

_SMALLEST_SHEET = 10  # rows; a sheet with fewer holds notes


class SeveralSheets(UserError):
    """The `sheets` could each hold the trials, and none is chosen."""

    sheets: tuple[str, ...] = ()


def workbook_sheets(content: bytes) -> dict[str, np.ndarray]:
    with refusing_damage():
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {x: book.get_sheet_by_name(x, load_merged_cells=False) for x in book.sheet_names}
        return {x: np.array(sheets[x].to_python(skip_empty_area=False), object) for x in sheets}


def choose_sheet(
    sheets: Mapping[str, Sheet], settings: DataSettings, wanted: Collection[str]
) -> tuple[pd.DataFrame, Header]:
    """The rows under the header of the sheet that is named, or that alone looks like trials."""
    headers = {name: _header(sheet, settings, wanted) for name, sheet in sheets.items()}
    if settings.sheet is None:
        merits = {
            name: (header is not None, header and header.hits, len(sheets[name]) >= _SMALLEST_SHEET)
            for name, header in headers.items()
        }
        chosen = [name for name in sheets if merits[name] == max(merits.values())]
    else:
        chosen = [name for name in sheets if fold(name) == fold(settings.sheet)]
    if not chosen:
        hint = suggestion(settings.sheet, sheets)
        raise UserError(f"There is no sheet `{settings.sheet}`. {hint}", ("sheet",))
    if len(chosen) > 1 and headers[chosen[0]]:
        listed = ", ".join(f"`{name}`" for name in chosen)
        error = SeveralSheets(f"{listed} could each hold the trials. Choose one with `sheet`.")
        error.sheets = tuple(chosen)
        raise error
    sheet, header = sheets[chosen[0]], require_header(headers[chosen[0]], settings.names)
    if isinstance(sheet, pd.DataFrame):
        return sheet, header
    cells = sheet[header.start :, : len(header.names)].astype(object)
    cells[cells == ""] = np.nan
    return pd.DataFrame(cells).infer_objects(), header


def _header(sheet: Sheet, settings: DataSettings, wanted: Collection[str]) -> Header | None:
    if isinstance(sheet, pd.DataFrame):
        names = list(map(str, sheet.columns))
        return Header(names, 0, sum(fold(name) in wanted for name in names))
    return find_header([list(map(str, row)) for row in sheet[:HEAD_ROWS]], wanted, settings.names)
