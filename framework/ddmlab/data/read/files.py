"""From paths or a DataFrame to one table of raw cells."""

import glob
import io
import json
import os
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from ddmlab.data.read.delimited import read_delimited
from ddmlab.data.read.header import HEAD_ROWS, Header, distinct_names, find_header, require_header
from ddmlab.data.read.text import Text
from ddmlab.data.settings import DataSettings
from ddmlab.data.table import RawTable
from ddmlab.errors import UserError, suggestion
from ddmlab.language.labels import fold, natural_order

_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".json", ".jsonl", ".ndjson", ".parquet", *_WORKBOOKS}
_JSON = re.compile(r'[\s\[]*\{\s*"')
_SMALLEST_SHEET = 10  # rows; a sheet with fewer holds notes


def load_table(
    source: Any, settings: DataSettings, folder: Path, wanted: Collection[str]
) -> RawTable:
    """Read every file of `source`. A row that holds `wanted` names is likely to be the header."""
    if isinstance(source, pd.DataFrame):
        frame = _from_frame(source)
        return RawTable.of([frame], [], [np.zeros(len(frame), bool)])
    paths = _find_files(source, folder)
    folded = {fold(name) for name in wanted}
    frames, fillers = [], []
    spellings: dict[str, str] = {}
    for path in paths:
        try:
            frame, filler = _read_file(path, settings, folded)
        except UserError as error:
            error.source = ", ".join(filter(None, (str(path), error.source)))
            raise
        if len({fold(name) for name in frame}) == frame.shape[1]:
            frame.columns = [spellings.setdefault(fold(name), name) for name in frame]
        frames.append(frame)
        fillers.append(filler)
    return RawTable.of(frames, paths, fillers)


def _find_files(source: Any, folder: Path) -> list[Path]:
    found: dict[Path, Path] = {}
    for each in source if isinstance(source, list | tuple) and source else [source]:
        if not isinstance(each, str | os.PathLike):
            raise UserError("Give a path, a list of paths or a DataFrame.", ("file",))
        pattern = os.path.expanduser(each)  # noqa: PTH111 (Path's raises on an unknown user)
        path = folder / pattern
        if os.path.isfile(path):  # noqa: PTH113 (Path's raises on a name that is too long)
            matches = [path]
        elif os.path.isdir(path):  # noqa: PTH112
            matches = [x for x in path.iterdir() if x.suffix.lower() in _SUFFIXES and _is_data(x)]
        else:
            names = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
            matches = [folder / name for name in names if _is_data(folder / name)]
        if not matches:
            near = [x.name for x in path.parent.glob("*") if x.suffix.lower() in _SUFFIXES]
            hint = suggestion(path.name, near) if near else "Check the path."
            raise UserError(f"No data file is found at `{path}`. {hint}", ("file",))
        for match in sorted(matches, key=lambda x: natural_order(x.as_posix())):
            found.setdefault(match.resolve(), match)
    return list(found.values())


def _is_data(path: Path) -> bool:
    return path.is_file() and not path.name.startswith((".", "~$"))  # not hidden, nor a lock


def _read_file(
    path: Path, settings: DataSettings, wanted: Collection[str]
) -> tuple[pd.DataFrame, np.ndarray]:
    """The file's table, indexed by row number, and which rows are only blanks or headers."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot open it: {error.strerror}.") from None
    if not content or content.isspace():
        raise UserError("The file is empty. Save it again, or leave it out.")
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        frame = _from_frame(_opened(pd.read_parquet, content))
    elif content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _under_header(*_read_workbook(content, settings, wanted))
    else:
        text = Text.of(content)
        if not (_JSON.match(text.head) or "json" in path.suffix.lower()):
            return _under_header(*read_delimited(text, wanted, settings))
        frame = _from_frame(_read_json(text.open().read()))
    return frame, np.zeros(len(frame), bool)


def _opened(read: Callable[[io.BytesIO], Any], content: bytes) -> Any:
    try:
        return read(io.BytesIO(content))
    except Exception as error:  # each library has errors of its own for a damaged file
        raise UserError(f"The file is damaged or locked ({error}). Save it again.") from None


def _sheets(stream: io.BytesIO) -> dict[str, list[list[Any]]]:
    book = CalamineWorkbook.from_filelike(stream)
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        for name in book.sheet_names
    }


def _read_workbook(
    content: bytes, settings: DataSettings, wanted: Collection[str]
) -> tuple[pd.DataFrame, Header]:
    sheets = _opened(_sheets, content)
    layouts = {
        name: find_header([list(map(str, row)) for row in rows[:HEAD_ROWS]], wanted, settings.names)
        for name, rows in sheets.items()
    }
    if settings.sheet is None:
        merits = {
            name: (header is not None, header and header.hits, len(sheets[name]) >= _SMALLEST_SHEET)
            for name, header in layouts.items()
        }
        chosen = [name for name in sheets if merits[name] == max(merits.values())]
    else:
        chosen = [name for name in sheets if fold(name) == fold(settings.sheet)]
    if not chosen:
        hint = suggestion(settings.sheet, sheets)
        raise UserError(f"There is no sheet `{settings.sheet}`. {hint}", ("sheet",))
    header = require_header(layouts[chosen[0]], settings.names)
    if len(chosen) > 1:
        listed = ", ".join(f"`{name}`" for name in chosen)
        raise UserError(f"The sheets {listed} could each hold the trials. Choose one with `sheet`.")
    cells = np.array(sheets[chosen[0]], object)[header.start :, : len(header.names)]
    cells[cells == ""] = np.nan
    return pd.DataFrame(cells).infer_objects(), header


def _read_json(text: str) -> pd.DataFrame:
    """Records, in one document or one to a line, perhaps wrapped in an object."""
    documents, text, end = [], text.strip(), 0
    try:
        while end < len(text):
            document, end = json.JSONDecoder().raw_decode(text, end)
            documents.append(document)
            while text[end : end + 1].isspace():
                end += 1
    except (ValueError, RecursionError) as error:
        raise UserError(f"This is not valid JSON ({error}). Mend it, or save it again.") from None
    records = []
    for document in documents:
        if isinstance(document, dict):
            lists = [value for value in document.values() if _are_records(value)]
            shared = {key: value for key, value in document.items() if not _are_records(value)}
            document = [shared | each for each in lists[0]] if len(lists) == 1 else [document]
        if not _are_records(document):
            raise UserError('JSON must hold a record per trial, as in [{"rt": 0.5, …}, …].')
        records += document
    frame = pd.json_normalize(records)
    return frame.map(lambda cell: str(cell) if isinstance(cell, list) else cell)


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, dict) for x in value)


def _from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    if indexed := [name for name in frame.index.names if name is not None and name not in frame]:
        frame = frame.reset_index(indexed)
    return _labelled(frame, list(frame.columns), 1)


def _labelled(frame: pd.DataFrame, names: Sequence[object], first_row: int) -> pd.DataFrame:
    rows = range(first_row, first_row + len(frame))
    return frame.set_axis(distinct_names(names), axis=1).set_axis(rows)


def _under_header(frame: pd.DataFrame, header: Header) -> tuple[pd.DataFrame, np.ndarray]:
    frame = _labelled(frame, header.names, header.start + 1)
    empty, repeated = np.ones(len(frame), bool), np.ones(len(frame), bool)
    unused = []
    for written, (name, cells) in zip(header.names, frame.items(), strict=True):
        if not written.strip() and cells.isna().all():
            unused.append(name)
        if empty.any():
            empty &= cells.isna().to_numpy()
        if written.strip() and repeated.any():  # files that were joined end to end
            repeated &= cells.dtype.kind == "O" and (cells == written).to_numpy(bool)
    if repeated.any():
        frame = frame.mask(np.broadcast_to(repeated[:, None], frame.shape))
    end = len(frame) - int(empty[::-1].argmin()) if not empty.all() else 0
    return frame.drop(columns=unused).iloc[:end], (empty | repeated)[:end]
