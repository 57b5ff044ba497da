"""Finished jobs' results on disk, by fingerprint."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from ddmlab.jobs.database import Database


class Store:
    def __init__(self, path: str | Path) -> None:
        self._database = Database(
            Path(path),
            table="results (key TEXT PRIMARY KEY, checksum INTEGER, result BLOB)",
            if_damaged="Run with --fresh to compute everything again.",
        )

    def get(self, key: str) -> bytes | None:
        """The encoded result, unless it is missing or damaged."""
        query = "SELECT checksum, CAST(result AS BLOB) FROM results WHERE key = ?"
        for checksum, result in self._database.read(query, key):
            if result is not None and checksum == zlib.crc32(result):
                return result
        return None

    def put(self, results: Iterable[tuple[str, bytes]]) -> None:
        rows = [(key, zlib.crc32(result), result) for key, result in results]
        self._database.write("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
