"""A text file's bytes and their encoding. A large file is decoded only as it is parsed."""

import io
from functools import cached_property
from typing import Self

import attrs
import charset_normalizer
import numpy as np

from ddmlab.errors import UserError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the surest first: nearly any bytes are cp1252
_HEAD_CHARACTERS = 500_000
_BLOCK = 2**17  # bytes, which stay in the processor's cache


@attrs.frozen(eq=False)
class Text:
    content: bytes
    encoding: str

    @classmethod
    def of(cls, content: bytes, encoding: str | None) -> Self:
        if encoding:
            return cls(_as_utf8(content, encoding), "utf_8_sig")
        matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=10)
        best = min(matches, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
        if best is None:
            raise UserError(
                "This is not text in UTF-8, UTF-16 or Windows-1252. If it is text, name its "
                "`encoding`, as in `encoding: shift_jis`. If not, save the trials as CSV."
            )
        return cls(content, "utf_8_sig" if best.encoding == "utf_8" else best.encoding)

    @cached_property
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


def _as_utf8(content: bytes, encoding: str) -> bytes:
    try:
        return content.decode(encoding).encode()
    except LookupError:
        message = f"There is no encoding `{encoding}`. Try `utf-8`, `cp1250`, `shift_jis` or `gbk`."
    except ValueError as error:
        message = f"The file is not in this encoding ({error}). Name another."
    raise UserError(message, ("encoding",))
