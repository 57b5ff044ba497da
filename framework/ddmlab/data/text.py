"""A text file's bytes and their encoding. A large file is decoded only as it is parsed."""

import io
from typing import Self

import attrs
import charset_normalizer

from ddmlab.errors import UserError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_HEAD_CHARACTERS = 500_000


@attrs.frozen(eq=False)
class Text:
    content: bytes
    encoding: str

    @classmethod
    def of(cls, content: bytes) -> Self:
        best = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=10).best()
        if best is None:
            raise UserError(
                "This is not a table that can be read. Save it as CSV in UTF-8, or xlsx."
            )
        return cls(content, "utf_8_sig" if best.encoding == "utf_8" else best.encoding)

    @property
    def head(self) -> str:
        return self.open().read(_HEAD_CHARACTERS)

    def open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.content), self.encoding, newline="")
