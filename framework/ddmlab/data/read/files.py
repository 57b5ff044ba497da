"""From paths or a DataFrame to one table of raw cells."""

import io
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ddmlab.data.read.archives import contents, refusing_damage, unpacked_suffix
from ddmlab.data.read.delimited import read_delimited
from ddmlab.data.read.formats import EPRIME_EXPORT, SAVED_BY, refuse_if_not_read
from ddmlab.data.read.header import Header, distinct_names
from ddmlab.data.read.paths import find_files
from ddmlab.data.read.records import read_json
from ddmlab.data.read.saved import saved_tables
from ddmlab.data.read.sheets import choose_sheet, workbook_sheets
from ddmlab.data.read.text import Text
from ddmlab.data.settings import DataSettings
from ddmlab.data.table import RawTable, with_index_as_columns
from ddmlab.errors import UserError
from ddmlab.language.labels import fold

_JSON = re.compile(r'[\s\[]*\{\s*"')


def load_table(
    source: Any, settings: DataSettings, folder: Path, wanted: Collection[str]
) -> RawTable:
    """Read every file of `source`. A row that holds `wanted` names is likely to be the header."""
    if isinstance(source, pd.DataFrame):
        frame = _from_frame(source)
        return RawTable.of([frame], [], [np.zeros(len(frame), bool)])
    folded = {fold(name) for name in wanted}
    frames, paths, fillers = [], [], []
    spellings: dict[str, str] = {}
    for file, parts in find_files(source, folder).items():
        with _naming(file):
            tables = contents(file)
        for path, content in tables.items():
            with _naming(path):
                frame, filler = _read_file(path, content, settings, folded)
                frame = _with_parts(frame, parts)
            if len({fold(name) for name in frame}) == frame.shape[1]:
                frame.columns = [spellings.setdefault(fold(name), name) for name in frame]
            frames.append(frame)
            paths.append(path)
            fillers.append(filler)
    return RawTable.of(frames, paths, fillers)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        error.source = ", ".join(filter(None, (str(path), error.source)))
        raise


class PartIsColumn(UserError):
    """A part of the path is named as one of the file's own columns is."""

    part = ""


def _with_parts(frame: pd.DataFrame, parts: Mapping[str, str]) -> pd.DataFrame:
    for name in parts:
        if fold(name) in map(fold, frame):
            error = PartIsColumn(
                f"It has a column `{name}` already. Give that part of the path another name.",
                ("file",),
            )
            error.part = name
            raise error
    return pd.concat([frame, pd.DataFrame(parts, frame.index)], axis=1) if parts else frame


def _read_file(
    path: Path, content: bytes, settings: DataSettings, wanted: Collection[str]
) -> tuple[pd.DataFrame, np.ndarray]:
    """The file's table, indexed by row number, and which rows are only blanks or headers."""
    suffix = unpacked_suffix(path)
    refuse_if_not_read(suffix)
    if not content or content.isspace():
        raise UserError("The file is empty. Save it again, or leave it out.")
    if suffix in SAVED_BY:
        return _under_header(*choose_sheet(saved_tables(suffix, content), settings, wanted))
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _under_header(*choose_sheet(workbook_sheets(content), settings, wanted))
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        with refusing_damage():
            frame = pd.read_parquet(io.BytesIO(content))
    else:
        text = Text.of(content, settings.encoding)
        if text.head.startswith("*** Header Start ***"):
            raise UserError(f"This is E-Prime's raw log, which is not a table. {EPRIME_EXPORT}")
        if not (_JSON.match(text.head) or "json" in suffix):
            return _under_header(*read_delimited(text, wanted, settings))
        frame = read_json(text.open().read())
    return _from_frame(frame), np.zeros(len(frame), bool)


def _from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    frame = with_index_as_columns(frame)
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
