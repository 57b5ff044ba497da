"""A text file's bytes and their encoding. A large file is decoded only as it is parsed."""

import io
from typing import Self

import attrs
import charset_normalizer
import numpy as np

from ddmlab.errors import UserError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_HEAD_CHARACTERS = 500_000
_BLOCK = 2**17  # bytes, which stay in the processor's cache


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

    def has_padded_number(self, separator: str) -> bool:
        """Whether any cell begins as `01` does. A regular expression would be slow."""
        content = self.open().read().encode() if self.encoding == "utf_16" else self.content
        everything = np.frombuffer(content, np.uint8)
        for start in range(0, len(everything), _BLOCK):
            block = everything[start : start + _BLOCK + 2]
            opens = (block[:-2] == ord(separator)) | (block[:-2] <= ord('"'))
            if (opens & (block[1:-1] == ord("0")) & (block[2:] - ord("0") < 10)).any():
                return True
        return False

    def open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.content), self.encoding, newline="")
