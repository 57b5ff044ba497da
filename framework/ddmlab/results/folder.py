"""A study's results folder: held by one run, in which ddmlab touches only its own files."""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Self

from ddmlab.errors import UserError
from ddmlab.jobs import Store
from ddmlab.jobs.database import Database, cannot_write
from ddmlab.results.csv import csv_text

if TYPE_CHECKING:
    import pandas as pd


class ResultsFolder:
    """Use it in a `with` block. Files are named from the folder down, as in "figures/fit.png".

    A file is ddmlab's own only while it holds exactly what ddmlab wrote. A block that ends without
    an error removes those of them that it did not write again, unless `keep_earlier`.
    `fresh` forgets the stored jobs.
    """

    def __init__(self, path: str | Path, fresh: bool = False, keep_earlier: bool = False) -> None:
        self.path = Path(path)
        self._keep_earlier = keep_earlier
        self._current: set[Path] = set()
        self._inputs: set[Path] = set()
        private = self.path / ".ddmlab"
        self._drafts = private / "drafts"
        with ExitStack() as stack, _reporting_failure(self.path):
            private.mkdir(parents=True, exist_ok=True)
            self._written = Database(  # its lock is the folder's
                private / "files.sqlite",
                table="files (name TEXT, digest TEXT, UNIQUE (name, digest))",
                if_damaged="Choose another folder with --out.",
            )
            stack.callback(self._written.close)
            shutil.rmtree(self._drafts, ignore_errors=True)  # a killed run's
            self._drafts.mkdir()
            stack.callback(shutil.rmtree, self._drafts, ignore_errors=True)
            if fresh:
                for name in ("jobs.sqlite-wal", "jobs.sqlite"):
                    (private / name).unlink(missing_ok=True)
            self.store = stack.enter_context(Store(private / "jobs.sqlite"))
            self._held = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._held:
            if error_type is None and not self._keep_earlier:
                self._remove_earlier()

    def claim(self, names: Iterable[str]) -> None:
        """Stop now, before any work, if writing one of these would replace a file of the user's."""
        for name in names:
            path = self.path / name
            if not self._is_inside(name):
                raise UserError(f"`{name}` would lie outside {self.path}. Use a plainer name.")
            with _reporting_failure(path):
                if os.path.lexists(path.parent) and not path.parent.is_dir():
                    raise _in_the_way(path.parent, "is not a folder")
                if path.resolve() in self._inputs:
                    raise _in_the_way(path, "is read by the study")
                if os.path.lexists(path) and not self._is_own(name):
                    was_own = self._digests(name)
                    raise _in_the_way(
                        path, "was changed after ddmlab wrote it" if was_own else "is not ddmlab's"
                    )

    def spare(self, inputs: Iterable[str | Path]) -> None:
        """Neither remove nor replace these, such as an earlier run's trials that are now data."""
        self._inputs.update(Path(each).resolve() for each in inputs)

    def withdraw(self, name: str) -> None:
        """Remove a file of ddmlab's own, ahead of writing it again."""
        self.claim([name])
        with _reporting_failure(self.path / name):
            (self.path / name).unlink(missing_ok=True)

    @contextmanager
    def scratch(self) -> Iterator[IO[bytes]]:
        """A nameless file on the folder's disk, which ends with the block."""
        with _reporting_failure(self.path), tempfile.TemporaryFile(dir=self._drafts) as file:
            yield file

    def write_text(self, name: str, text: str) -> None:
        with self.writing(name) as path:
            path.write_bytes(text.encode())

    def write_table(self, name: str, parts: Iterable[pd.DataFrame]) -> None:
        with self.writing(name) as path, path.open("wb") as file:
            file.writelines(text.encode() for text in csv_text(parts))

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """A path to save to. The file takes its real place when the block ends well."""
        draft = self._drafts / f"{uuid.uuid4().hex}{Path(name).suffix}"
        try:
            with _reporting_failure(self.path / name):
                yield draft
            if draft.exists():
                self._publish(draft, name)
        finally:
            draft.unlink(missing_ok=True)

    def _publish(self, draft: Path, name: str) -> None:
        path = self.path / name
        self.claim([name])
        with _reporting_failure(path):
            with draft.open("ab") as file:
                os.fsync(file.fileno())
            row = (name, _digest(draft))
            # Both versions are on record across the replacement, so a kill orphans neither.
            self._written.write("INSERT OR IGNORE INTO files VALUES (?, ?)", [row])
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(path)
        self._written.write("DELETE FROM files WHERE name = ? AND digest != ?", [row])
        self._current.add(path.resolve())

    def _remove_earlier(self) -> None:
        for (name,) in self._written.read("SELECT DISTINCT name FROM files"):
            path = self.path / name
            if path.resolve() in self._current | self._inputs or not self._is_inside(name):
                continue
            with _reporting_failure(path):
                if self._is_own(name):
                    path.unlink()
                    with suppress(OSError):  # it goes only if it is now empty
                        path.parent.rmdir()
            self._written.write("DELETE FROM files WHERE name = ?", [(name,)])

    def _is_inside(self, name: str) -> bool:
        return (self.path / name).parent.resolve().is_relative_to(self.path.resolve())

    def _is_own(self, name: str) -> bool:
        path, digests = self.path / name, self._digests(name)
        is_plain_file = path.is_file() and not path.is_symlink()
        return bool(digests) and is_plain_file and _digest(path) in digests

    def _digests(self, name: str) -> set[str]:
        rows = self._written.read("SELECT digest FROM files WHERE name = ?", name)
        return {digest for (digest,) in rows}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _in_the_way(path: Path, reason: str) -> UserError:
    return UserError(
        f"This file {reason}, and the results would replace it. Move or rename it, or choose "
        "another folder with --out.",
        source=str(path),
    )


@contextmanager
def _reporting_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot_write(path, error.strerror or error) from None
