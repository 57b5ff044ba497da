"""Finding the files that a path, a folder, a glob or a pattern with named parts stands for."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ddmlab.data.read.formats import OTHER_SUFFIXES, PLAIN_SUFFIXES
from ddmlab.data.read.patterns import NAMED_PART, parts_of, pattern_for
from ddmlab.errors import UserError, suggestion
from ddmlab.language.labels import natural_order


def find_files(source: Any, folder: Path) -> dict[Path, dict[str, str]]:
    """Each file of `source`, with the values that the named parts of its path take."""
    found: dict[Path, tuple[Path, dict[str, str]]] = {}
    for each in source if isinstance(source, list | tuple) and source else [source]:
        if not isinstance(each, str | os.PathLike):
            raise UserError("Give a path, a list of paths or a DataFrame.", ("file",))
        pattern = os.path.expanduser(each)  # noqa: PTH111 (Path's raises on an unknown user)
        if not (matches := _matches(pattern, folder)):
            path = folder / pattern
            raise UserError(f"No data file is found at `{path}`. {_hint(path, folder)}", ("file",))
        for match in sorted(matches, key=lambda x: natural_order(x.as_posix())):
            found.setdefault(match.resolve(), (match, matches[match]))
    return dict(found.values())


def data_files(paths: Iterable[Path]) -> list[Path]:
    """The tables among a folder's files. Beside plain ones, an archive or the like is a copy."""
    visible = [path for path in paths if is_visible(path)]
    plain = [path for path in visible if path.suffix.lower() in PLAIN_SUFFIXES]
    return plain or [path for path in visible if path.suffix.lower() in OTHER_SUFFIXES]


def files_below(folder: Path) -> list[Path]:
    """The tables in the nearest level of subfolders that has any."""
    for depth in (1, 2, 3):
        if found := data_files(x for x in folder.glob("[!.]*/" * depth + "*") if x.is_file()):
            return found
    return []


def is_visible(path: Path) -> bool:
    return not path.name.startswith((".", "~$"))  # not hidden, nor a lock


def _matches(pattern: str, folder: Path) -> dict[Path, dict[str, str]]:
    path = folder / pattern
    if os.path.isfile(path):  # noqa: PTH113 (Path's raises on a name that is too long)
        return {path: {}}
    if os.path.isdir(path):  # noqa: PTH112
        return {each: {} for each in data_files(filter(Path.is_file, path.iterdir()))}
    wildcards = re.sub(r"\*?" + NAMED_PART.pattern + r"\*?", "?*", pattern)
    names = glob.glob(wildcards, root_dir=folder, recursive=True)  # noqa: PTH207
    return {
        folder / name: parts
        for name in names
        if (folder / name).is_file() and is_visible(Path(name))
        if (parts := parts_of(name, pattern)) is not None
    }


def _hint(path: Path, folder: Path) -> str:
    if os.path.isdir(path) and (below := files_below(path)):  # noqa: PTH112
        relative = [Path(os.path.relpath(each, folder)) for each in below]
        return f"Its subfolders have some. To read them, write `file: {pattern_for(relative)}`."
    near = [each.name for each in data_files(path.parent.glob("*"))]
    return suggestion(path.name, near) if near else "Check the path."
