"""The contents of a file, unpacked if it is compressed or a zip archive."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ddmlab import limits
from ddmlab.data.read.paths import data_files
from ddmlab.errors import UserError
from ddmlab.language.labels import natural_order

_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def contents(path: Path) -> dict[Path, bytes]:
    """The bytes of each table at `path`. Those in an archive are named as if it were a folder."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot open it: {error.strerror}.") from None
    if path.suffix.lower() != ".zip":
        return {path: content}
    with refusing_damage(), zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {Path(each.filename): each for each in archive.infolist() if not each.is_dir()}
        if not (tables := sorted(data_files(members), key=natural_order)):
            raise UserError("This archive holds no data file.")
        _check_size(sum(members[name].file_size for name in tables))
        return {path / name: archive.read(members[name]) for name in tables}


def decompressed(path: Path, content: bytes) -> tuple[Path, bytes]:
    """The name and bytes that the file had before it was compressed, if it was."""
    if not (open_stream := _COMPRESSED.get(path.suffix.lower())):
        return path, content
    stream: IO[bytes]
    with refusing_damage(), open_stream(io.BytesIO(content)) as stream:
        content = stream.read(limits.UNPACKED_BYTES + 1)
    _check_size(len(content))
    return path.with_suffix(""), content


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise UserError(f"The file is damaged or locked ({error}). Save it again.") from None


def _check_size(size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise UserError(f"It unpacks to over {limits.UNPACKED_BYTES:,} bytes. Unpack it first.")
