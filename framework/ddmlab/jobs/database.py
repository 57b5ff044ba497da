"""The SQLite files of a results folder: versioned, held by one run, and safe from a kill."""

import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ddmlab.errors import UserError

FORMAT_VERSION = 1


def cannot_write(path: Path, cause: object) -> UserError:
    return UserError(
        f"Could not write ({cause}). Check that the disk has room and that the place is writable "
        "and not open in another program. Then run again, which resumes where this run stopped.",
        source=str(path),
    )


class Database:
    """A file with one table. The system lifts its lock when the process ends, however it ends."""

    def __init__(self, path: Path, table: str, if_damaged: str) -> None:
        self._path = path
        self._if_damaged = if_damaged
        try:
            self._connection = sqlite3.connect(path, timeout=0)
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
        if (found := self.read("PRAGMA user_version")[0][0]) > FORMAT_VERSION:
            raise UserError(
                f"A newer ddmlab wrote this, in format {found}; this one reads format "
                f"{FORMAT_VERSION}. Upgrade ddmlab, or choose another folder with --out.",
                source=str(self._path),
            )
        self.read("PRAGMA journal_mode = WAL")
        self.read("PRAGMA synchronous = NORMAL")
        self.read(f"PRAGMA user_version = {FORMAT_VERSION}")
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
        if kind == sqlite3.SQLITE_BUSY:
            message = "Another run is using this folder. Let it end, or choose another with --out."
        elif kind in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            message = f"This file is damaged ({error}). {self._if_damaged}"
        else:
            return cannot_write(self._path, error)
        return UserError(message, source=str(self._path))
