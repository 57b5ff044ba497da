"""Text tables, with any of the usual separators."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from itertools import islice

import attrs
import pandas as pd

from ddmlab.data.read.header import HEAD_ROWS, Header, find_header, require_header, width
from ddmlab.data.read.text import Text
from ddmlab.data.settings import DataSettings
from ddmlab.errors import UserError
from ddmlab.language.labels import fold, unescaped

_SEPARATORS = ("\t", ";", ",", "|", " ")  # a tie goes to the first
_PLAINLY_DECIMAL = re.compile(r"0,\d+|\d+,\d{4,}")
_KINDS = {  # how to read a column with such a cell; the last match wins
    "category": re.compile(r"\s*[^\W\d]{3}"),  # words, which are quickest to read this way
    "str": re.compile(r"\s*(0\d|\d{16})"),  # digits that a float would change
}


@attrs.frozen
class _Reading:
    """The first rows of a file as split by one separator, and the offset at which each starts."""

    separator: str
    rows: list[list[str]]
    offsets: list[int]
    header: Header | None

    @property
    def body(self) -> list[list[str]]:
        return [row for row in self.rows[self.header.start :] if width(row)] if self.header else []

    @property
    def merit(self) -> tuple:
        if not self.header:
            return ()
        columns, body = width(self.header.names) or len(self.header.names), self.body
        fits = sum(columns <= len(row) and width(row) <= columns + 1 for row in body)
        consistent = 2 * fits > len(body)
        return self.header.hits, consistent, self.header.headed, self.separator != " ", columns


def read_delimited(
    text: Text, wanted: Collection[str], settings: DataSettings
) -> tuple[pd.DataFrame, Header]:
    """The rows under the header, with numbered columns and a row for every line."""
    head, names = text.head, settings.names
    lines = list(islice(io.StringIO(head, newline=""), 10 * HEAD_ROWS))
    present = [each for each in _SEPARATORS if each in head[:99_999] or each == "\t"]
    separators = [settings.separator] if settings.separator else present
    readings = [_split(lines, each, wanted, names) for each in separators]
    best = max(readings, key=lambda reading: reading.merit)
    header, body, spaced = require_header(best.header, names), best.body, best.separator == " "
    if not body:
        return pd.DataFrame(columns=range(len(header.names))), header
    if _has_row_names(body, len(header.names)):
        header = attrs.evolve(header, names=["", *header.names])

    count = max(len(header.names), *map(len, body))
    # Any other number with a comma is read later, by the slower rule that knows about thousands.
    commas = any(_PLAINLY_DECIMAL.fullmatch(cell) for row in body for cell in row)

    def parse(kinds: dict[int, str]) -> pd.DataFrame:
        stream = text.open()
        stream.read(best.offsets[header.start])
        return pd.read_csv(
            stream,
            sep=r"\s+" if spaced else best.separator,
            names=range(count),
            dtype=kinds,
            decimal="," if commas and best.separator != "," else ".",
            keep_default_na=False,  # `None` and `null` may be the names of conditions
            na_values=[""] if spaced else ["", "NA", "NaN"],
            skip_blank_lines=False,
            skipinitialspace=b" " in text.content,  # it slows the parser
            low_memory=False,
        )

    try:
        frame = parse(kinds := _kinds(text, best))
    except pd.errors.ParserError as error:
        if found := re.search(r"fields in line (\d+)", str(error)):
            raise _misaligned(header.start + int(found[1]), "more") from None
        raise UserError("A quotation mark is never closed. Close or remove it.") from None
    subjects = set(map(fold, settings.subject_columns))
    ids = [i for i, name in enumerate(header.names) if fold(name) in subjects]
    if any(frame[i].dtype.kind == "f" for i in ids):  # `1.10` has become 1.1
        frame = parse(kinds | dict.fromkeys(ids, "str"))

    wrong = {"more": frame.iloc[:, len(header.names) :].notna().any(axis=1)}
    if spaced:  # a gap cannot be seen, and would move every later cell to the left
        wrong["fewer"] = frame[0].notna() & frame[len(header.names) - 1].isna()
    for how, rows in wrong.items():
        if rows.any():
            raise _misaligned(header.start + 1 + int(rows.argmax()), how)
    if b"'" in text.content:
        frame = frame.apply(
            lambda cells: cells.map(unescaped) if cells.dtype.kind == "O" else cells
        )
        header = attrs.evolve(header, names=list(map(unescaped, header.names)))
    return frame.iloc[:, : len(header.names)], header


def _kinds(text: Text, reading: _Reading) -> dict[int, str]:
    """The columns to read as text: words, and labels that would be lost as numbers."""
    cells = [(i, cell) for row in reading.body for i, cell in enumerate(row)]
    kinds = {i: kind for kind, form in _KINDS.items() for i, cell in cells if form.match(cell)}
    if text.has_padded_number(reading.separator):  # it may lie far below the first rows
        whole = {i for i, cell in cells if cell.strip().isdigit()}
        kinds |= dict.fromkeys(whole - {i for i, cell in cells if "." in cell}, "str")
    return kinds


def _split(
    lines: list[str], separator: str, wanted: Collection[str], names: Sequence[str] | None
) -> _Reading:
    cleaned = [line.replace("\t", " ").strip() for line in lines] if separator == " " else lines
    reader = csv.reader(cleaned, delimiter=separator, skipinitialspace=True)
    rows, offsets, done = [], [0], 0
    try:
        for row in islice(reader, HEAD_ROWS):
            # fast-dm and NumPy write a header as a comment.
            rows.append(row[1:] if row[:1] == ["#"] and separator == " " and not names else row)
            offsets.append(offsets[-1] + sum(map(len, lines[done : reader.line_num])))
            done = reader.line_num
    except csv.Error:  # a cell too long for `csv`; the rows before it are enough
        pass
    return _Reading(separator, rows, offsets, find_header(rows, wanted, names))


def _has_row_names(body: list[list[str]], columns: int) -> bool:
    """R's `write.table` numbers the rows, and gives that column no place in the header."""
    numbers = {row[0] for row in body if row[0].isdigit() and len(row) == columns + 1}
    return len(numbers) == len(body) > 1 and any(row[-1].strip() for row in body)


def _misaligned(row: int, how: str) -> UserError:
    return UserError(
        f"This row has {how} cells than the table has columns. Put quotation marks round a cell "
        "that holds the separator, and write NA in an empty one.",
        source=f"row {row}",
    )
