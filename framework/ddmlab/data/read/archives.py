"""The contents of a file, unpacked if it is compressed or a zip archive."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ddmlab import limits
from ddmlab.data.read.paths import data_files
from ddmlab.errors import UserError
from ddmlab.language.labels import natural_order

_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def contents(path: Path) -> dict[Path, bytes]:
    """The unpacked bytes of each table. Those in an archive are named as if it were a folder."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot open it: {error.strerror}.") from None
    if path.suffix.lower() != ".zip":
        return {path: _decompressed(path, content, 0)}
    with refusing_damage(), zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {Path(each.filename): each for each in archive.infolist() if not each.is_dir()}
        if not (names := sorted(data_files(members), key=natural_order)):
            raise UserError("This archive holds no data file.")
        _check_size(sum(members[name].file_size for name in names))
        tables, size = {}, 0
        for name in names:
            tables[path / name] = _decompressed(name, archive.read(members[name]), size)
            size += len(tables[path / name])
        return tables


def unpacked_suffix(path: Path) -> str:
    """The suffix that the file had before it was compressed, if it was."""
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


def _decompressed(path: Path, content: bytes, size_so_far: int) -> bytes:
    """`size_so_far` is that of the files before it in its archive, which share one limit."""
    if unpacked_suffix(path) in (".zip", *_COMPRESSED):
        raise UserError(f"`{path.name}` is an archive within an archive. Unpack the outer one.")
    if open_stream := _COMPRESSED.get(path.suffix.lower()):
        with refusing_damage(), open_stream(io.BytesIO(content)) as stream:
            content = stream.read(limits.UNPACKED_BYTES - size_so_far + 1)
        _check_size(size_so_far + len(content))
    return content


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
