"""The SQLite files of a results folder: versioned, held by one run, and safe from a kill."""

import errno
import sqlite3
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ddmlab.errors import UserError

_SCHEMA_VERSION = 1
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


def cannot_write(path: str | Path, cause: object) -> UserError:
    return UserError(
        f"Could not write ({cause}). Close it if it is open in Excel or another program, and check "
        "that the disk has room and may be written to. Then run again, which resumes where this "
        "run stopped.",
        source=str(path),
    )


def _disk_has_locks(folder: Path) -> bool:
    """Some network disks have none, and SQLite would take that for a busy or a faulty file."""
    if sys.platform != "win32":
        import fcntl

        try:
            with tempfile.TemporaryFile(dir=folder) as file:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return error.errno not in _NO_LOCKS
    return True


class Database:
    """A file with one table. The system lifts its lock when the process ends, however it ends.

    On a disk with no locks, the lock is a folder beside the file, which a killed process leaves.
    """

    def __init__(self, path: Path, table: str, if_damaged: str) -> None:
        self._path = path
        self._if_damaged = if_damaged
        self._locks_by_folder = not _disk_has_locks(path.parent)
        name = f"{path.absolute().as_uri()}?vfs=unix-dotfile" if self._locks_by_folder else path
        try:
            self._connection = sqlite3.connect(name, timeout=0, uri=self._locks_by_folder)
        except sqlite3.Error as error:
            raise self._explained(error) from None
        try:
            self._prepare(table)
        except BaseException:
            self.close()
            raise

    def _prepare(self, table: str) -> None:
        # An exclusive lock also spares WAL its shared memory, which network disks lack.
        self.read("PRAGMA locking_mode = EXCLUSIVE")
        self.read("PRAGMA trusted_schema = OFF")
        if (found := self.read("PRAGMA user_version")[0][0]) > _SCHEMA_VERSION:
            raise UserError(
                f"A newer ddmlab wrote this, in format {found}; this one reads format "
                f"{_SCHEMA_VERSION}. Upgrade ddmlab, or choose another folder with --out.",
                source=str(self._path),
            )
        self.read("PRAGMA journal_mode = WAL")
        self.read("PRAGMA synchronous = NORMAL")
        self.read(f"PRAGMA user_version = {_SCHEMA_VERSION}")
        self.read(f"CREATE TABLE IF NOT EXISTS {table}")

    def read(self, statement: str, *values: Any) -> list[Any]:
        try:
            return self._connection.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def write(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        """Apply the statement to all of the rows, or to none."""
        try:
            with self._connection:
                self._connection.executemany(statement, rows)
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def close(self) -> None:
        self._connection.close()

    def _explained(self, error: sqlite3.Error) -> UserError:
        kind = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if kind == sqlite3.SQLITE_BUSY and self._locks_by_folder:
            message = (
                "Another run is using this folder, or one was killed. This disk has no file locks, "
                "so ddmlab cannot tell which. If none is running, delete the folders in "
                f"{self._path.parent} whose names end in .lock, and run again to resume."
            )
        elif kind == sqlite3.SQLITE_BUSY:
            message = "Another run is using this folder. Let it end, or choose another with --out."
        elif kind in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            message = f"This file is damaged ({error}). {self._if_damaged}"
        else:
            return cannot_write(self._path, error)
        return UserError(message, source=str(self._path))
