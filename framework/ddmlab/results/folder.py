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
from ddmlab.results.csv import write_csv
from ddmlab.results.moves import move_all, patiently

if TYPE_CHECKING:
    import pandas as pd


REPORT, FIGURES = "report.html", "figures/"


class ResultsFolder:
    """Use it in a `with` block. Files are named from the folder down, as in "figures/fit.png".

    A file is ddmlab's own only while it holds exactly what ddmlab wrote. A block that ends without
    an error removes those of them that it did not write again, if their names begin with
    `replacing`. `fresh` forgets the stored jobs.
    """

    def __init__(self, path: str | Path, fresh: bool = False, replacing: str = "") -> None:
        self.path = Path(path)
        self._replacing = replacing
        self._current: set[Path] = set()
        self._inputs: set[Path] = set()
        self._waiting: dict[str, Path] | None = None  # drafts by name, inside `together`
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
            self._drafts.mkdir(exist_ok=True)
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
            if error_type is None:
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

    @contextmanager
    def scratch(self) -> Iterator[IO[bytes]]:
        """A nameless file on the folder's disk, which ends with the block."""
        with _reporting_failure(self.path), tempfile.TemporaryFile(dir=self._drafts) as file:
            yield file

    def write_text(self, name: str, text: str) -> None:
        with self.writing(name) as path:
            path.write_bytes(text.encode())

    def write_table(self, name: str, parts: Iterable[pd.DataFrame]) -> None:
        with self.writing(name) as path:
            write_csv(path, parts)

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """A path to save to. The file takes its real place when the block ends well."""
        draft = self._new_draft(name)
        with _reporting_failure(self.path / name):
            yield draft
        if not draft.exists():
            return
        if self._waiting is None:
            self._publish({name: draft})
        else:
            self._waiting[name] = draft

    @contextmanager
    def together(self) -> Iterator[None]:
        """The files written in this block all take their places at its end, or none does.

        The last of them is absent while the others change, so it can vouch for them after a kill.
        """
        self._waiting = {}
        try:
            yield
            self._publish(self._waiting)
        finally:
            self._waiting = None

    def _new_draft(self, name: str) -> Path:
        return self._drafts / f"{uuid.uuid4().hex}{Path(name).suffix}"

    def _publish(self, drafts: dict[str, Path]) -> None:
        self.claim(drafts)
        rows, departures, arrivals = [], [], []
        for name, draft in drafts.items():
            path = self.path / name
            with _reporting_failure(path):
                with patiently(draft.open, "ab") as file:
                    os.fsync(file.fileno())
                rows.append((name, _digest(draft)))
                path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists():
                departures.append((path, self._new_draft(name)))
            arrivals.append((draft, path))
        # Both versions are on record across the replacement, so a kill orphans neither.
        self._written.write("INSERT OR IGNORE INTO files VALUES (?, ?)", rows)
        try:
            move_all([*reversed(departures), *arrivals])
        except OSError as error:
            raise cannot_write(error.filename, error.strerror) from None
        self._written.write("DELETE FROM files WHERE name = ? AND digest != ?", rows)
        self._current.update(path.resolve() for _, path in arrivals)

    def _remove_earlier(self) -> None:
        for (name,) in self._written.read("SELECT DISTINCT name FROM files"):
            path = self.path / name
            is_replaced = name.startswith(self._replacing) and self._is_inside(name)
            if not is_replaced or path.resolve() in self._current | self._inputs:
                continue
            with _reporting_failure(path):
                if self._is_own(name):
                    patiently(path.unlink)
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
    with patiently(path.open, "rb") as file:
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
