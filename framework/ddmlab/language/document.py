"""A study file as plain values, with the line that each key stands on."""

import json
import re
from pathlib import Path
from typing import Any, Self

import attrs

from ddmlab import limits
from ddmlab.errors import UserError
from ddmlab.language.yaml_text import Lines, SyntaxMistake, key_path, parse

OPEN = "FILL_IN"  # the value of a key that a new study leaves to its user

_OPEN_KEY = re.compile(rf"^ *(\w+): {OPEN}\b", re.MULTILINE)
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_ODD_SPACES = re.compile("[\xa0\u2000-\u200a\u202f\u3000]")
_LINE_ENDS = re.compile("\r\n?|[\x85\u2028\u2029]")


@attrs.frozen
class Document:
    path: Path
    content: dict[Any, Any]
    _lines: Lines = attrs.field(repr=False)

    @classmethod
    def read(cls, path: str | Path) -> Self:
        path = Path(path)
        try:
            content, lines = parse(_completed(_text(path)))
        except SyntaxMistake as mistake:
            raise UserError(mistake.message, source=f"{path}:{mistake.line}") from None
        if not isinstance(content, dict):
            raise UserError(
                "This is not a study, which has sections such as `data:` and `models:`. "
                "`ddmlab new study NAME` writes one to start from.",
                source=str(path),
            )
        return cls(path, content, lines)

    def locate(self, error: UserError) -> None:
        """Give a mistake this file as its source, with the line of the nearest key written."""
        if error.source:
            return
        at = key_path(*error.at)
        while at and at not in self._lines:
            at = at[:-1]
        error.source = f"{self.path}:{self._lines[at]}" if at else str(self.path)


def _completed(text: str) -> str:
    if key := _OPEN_KEY.search(text):
        message = f"`{key[1]}` is still open. Replace {OPEN} as the comments above it explain."
        raise SyntaxMistake(text.count("\n", 0, key.start()) + 1, message)
    return text


def _text(path: Path) -> str:
    """The file's text, without the differences that an editor does not show."""
    try:
        with path.open("rb") as file:
            raw = file.read(limits.STUDY_BYTES + 1)
    except OSError as error:
        message = f"Could not read the study ({error.strerror}). Check the path."
        raise UserError(message, source=str(path)) from None
    if len(raw) > limits.STUDY_BYTES:
        message = f"A study may have {limits.STUDY_BYTES:,} bytes. Is this a data file?"
        raise UserError(message, source=str(path))
    if raw.startswith(rb"{\rtf"):
        raise SyntaxMistake(1, "This is rich text. Save it as plain text.")
    try:
        text = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise SyntaxMistake(line, "This is not UTF-8 text. Save the file as UTF-8.") from None
    return _LINE_ENDS.sub("\n", _ODD_SPACES.sub(" ", _INVISIBLE.sub("", text)))
