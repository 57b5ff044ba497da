"""Finding studies by path or by name, and the studies that ship with ddmlab."""

import os
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from ddmlab.errors import UserError, suggestion

_SUFFIXES = (".yaml", ".yml")
_DATA_SUFFIXES = (".csv", ".tsv", ".dat", ".xlsx", ".xls", ".parquet")
RESULTS = Path("results")


def shipped() -> dict[str, Path]:
    """The shipped studies, by names such as `ratcliff2013/grid`."""
    root = _shipped_folder()
    paths = sorted(root.rglob("*.yaml"), key=lambda path: (len(path.parts), path))
    return {path.relative_to(root).with_suffix("").as_posix(): path for path in paths}


def copy_shipped(folder: Path) -> dict[Path, bool]:
    """Copy the shipped studies and what they read. Says of each file whether it was written."""
    root, written = _shipped_folder(), {}
    for source in sorted(root.rglob("*")):
        target = folder / source.relative_to(root)
        if source.suffix in (".yaml", ".csv", ".py") and source.stem != "__init__":
            written[target] = write_new(target, source.read_bytes())
    return written


def write_new(path: Path, content: bytes) -> bool:
    """Write a file, unless something has its name already."""
    if os.path.lexists(path):
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        message = f"Cannot write in {path.parent}: {error.strerror}. Choose another folder."
        raise UserError(message) from None
    return True


def find_studies(name: str | Path) -> list[Path]:
    """The study at this path or shipped under this name, or all of those in such a folder."""
    if Path(name).suffix.lower() in _DATA_SUFFIXES:
        raise UserError(
            f"`{name}` is data, not a study. Give data with --data, and put a pattern in quotes. "
            "`ddmlab new study NAME --data FILE` writes a study for them."
        )
    for suffix in ("", *_SUFFIXES):
        if os.path.isfile(f"{name}{suffix}"):  # noqa: PTH113 (Path's raises on too long a name)
            return [Path(f"{name}{suffix}")]
    if inside := _studies_in(name):
        return inside
    wanted = Path(name).as_posix().removesuffix(".yaml")
    if named := [path for key, path in shipped().items() if f"{key}/".startswith(f"{wanted}/")]:
        return named
    near = [str(path) for path in _studies_in(Path(name).parent)]
    raise UserError(f"There is no study `{name}`. {suggestion(name, [*near, *shipped()])}")


def results_folders(names: Sequence[str | Path], out: str | Path | None) -> dict[Path, Path]:
    """Each study that is named, and where its results go."""
    studies = list(dict.fromkeys(path for name in names for path in find_studies(name)))
    if len(studies) == 1 and out is not None:
        return {studies[0]: Path(out)}
    folders: dict[Path, Path] = {}
    for study in studies:
        folder = Path(out or RESULTS) / study.stem
        if (other := folders.setdefault(folder, study)) != study:
            raise UserError(f"{other} and {study} would both write to {folder}. Rename one.")
    return {study: folder for folder, study in folders.items()}


def _studies_in(folder: str | Path) -> list[Path]:
    paths = Path(folder).glob("[!.]*") if os.path.isdir(folder) else ()  # noqa: PTH112
    return sorted(path for path in paths if path.suffix.lower() in _SUFFIXES)


def _shipped_folder() -> Path:
    return Path(str(files("ddmlab_studies")))
