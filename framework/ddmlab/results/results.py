"""A results folder, read back."""

from __future__ import annotations

import io
import json
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ddmlab.errors import UserError
from ddmlab.language.document import Document
from ddmlab.results.csv import read_table

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
_LARGEST_HELD = 4_000_000  # bytes


class StudyResult:
    """Each table is an attribute named like its file, such as `.fits`, and `.tables` lists them.

    `.study` holds study.yaml, and `.run` holds run.json.
    """

    def __init__(self, folder: Path, study: dict[str, Any], run: dict[str, Any]) -> None:
        self.folder, self.study, self.run = folder, study, run
        paths = {name: folder.absolute() / f"{name}.csv" for name in run["tables"]}
        self._files = {name: _TableFile(path) for name, path in paths.items() if path.is_file()}
        self.tables = list(self._files)

    @cached_property
    def finding(self) -> str:
        """What the study found, in one sentence."""
        from ddmlab.report.finding import finding

        return finding(self)

    def _repr_html_(self) -> str:
        from ddmlab.report.summary import notebook_html

        return notebook_html(self)

    def __getattr__(self, name: str) -> pd.DataFrame:
        files = vars(self).get("_files", {})
        if name in files:
            return files[name].frame
        message = f"These results have no table {name!r}. They have {', '.join(files) or 'none'}."
        if failures := vars(self).get("run", {}).get("failures"):
            message += f" Jobs failed ({len(failures):,} in all). The first: {failures[0]}"
        raise AttributeError(message)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        return f"{self.finding}\nResults in {self.folder}: {', '.join(self.tables)}"


class _TableFile:
    """A table that is parsed on first use, and is never mistaken for a later run's."""

    def __init__(self, path: Path) -> None:
        self._path, status = path, path.stat()
        self._written = status.st_mtime_ns
        self._content = path.read_bytes() if status.st_size <= _LARGEST_HELD else None

    @cached_property
    def frame(self) -> pd.DataFrame:
        if self._content is not None:
            return read_table(self._path, io.BytesIO(self._content))
        if not self._path.exists() or self._path.stat().st_mtime_ns != self._written:
            raise UserError(
                "This table has changed since the results were loaded. Load them again, and give "
                "each run its own `out`.",
                source=str(self._path),
            )
        return read_table(self._path)


def load(folder: str | Path) -> StudyResult:
    """The results that a run left in `folder`. Nothing is fitted again."""
    folder = Path(folder)
    path = folder / "run.json"
    try:
        run = json.loads(path.read_bytes())
        written_in = int(run["format"])
        if written_in == FORMAT:
            run["tables"] = list(run["tables"])
    except OSError as error:
        raise UserError(
            f"There are no finished results here (run.json: {error.strerror}). Give the folder "
            "that `ddmlab run` wrote, such as results/quickstart, or run the study again.",
            source=str(folder),
        ) from None
    except (ValueError, TypeError, KeyError):
        raise UserError("This file is damaged. Run the study again.", source=str(path)) from None
    if written_in != FORMAT:
        raise UserError(
            f"These results are in format {written_in}, and this ddmlab reads format {FORMAT}. "
            "Upgrade ddmlab.",
            source=str(path),
        )
    return StudyResult(folder, Document.read(folder / "study.yaml").content, run)
