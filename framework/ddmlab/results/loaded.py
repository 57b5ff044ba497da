"""A file of results that is read only on first use, and is never mistaken for a later run's."""

from pathlib import Path

from ddmlab.errors import UserError


class LoadedFile:
    def __init__(self, path: Path) -> None:
        self.path, self._written = path, path.stat().st_mtime_ns

    def check_unchanged(self) -> None:
        if not self.path.exists() or self.path.stat().st_mtime_ns != self._written:
            raise UserError(
                "This file has changed since the results were loaded. Load them again, and give "
                "each run its own `out`.",
                source=str(self.path),
            )
