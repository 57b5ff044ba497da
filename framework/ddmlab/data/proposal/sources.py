"""Which files to read, and the keys that they need before they are a table."""

import glob
import os
import re
from pathlib import Path
from typing import Any

from ddmlab.data import roles
from ddmlab.data.proposal.draft import Option, Proposal
from ddmlab.data.read.files import PartIsColumn, load_table
from ddmlab.data.read.header import NoHeader
from ddmlab.data.read.paths import data_files, files_below, find_files
from ddmlab.data.read.patterns import NAMED_PART, pattern_for
from ddmlab.data.read.sheets import SeveralSheets
from ddmlab.data.settings import DataSettings
from ddmlab.data.table import RawTable
from ddmlab.errors import UserError
from ddmlab.language.structuring import structure

_HEADER_WORDS = ("rt", "response", "correct", "response_time", "reaction time", "latency")
_BIDS_TABLE = re.compile(r"sub-.*_task-([^_]+).*_(events|beh)\.tsv")


def load(source: str, proposal: Proposal) -> RawTable:
    keys = proposal.keys
    keys["file"] = _with_named_parts(source, proposal)
    provisional: dict[str, Any] = {}
    while True:
        try:
            settings = structure(DataSettings, provisional | keys)
            table = load_table(keys["file"], settings, Path(), _HEADER_WORDS)
        except NoHeader as error:
            keys["names"] = [f"column{i + 1}" for i in range(error.width)]
        except SeveralSheets as error:
            options = [Option({"sheet": name}, "", name) for name in error.sheets]
            provisional["sheet"] = proposal.settle("sheet", "Which holds the trials?", options)
        except PartIsColumn as error:
            if error.part.endswith("_in_path"):
                raise
            keys["file"] = keys["file"].replace(f"{{{error.part}}}", f"{{{error.part}_in_path}}")
        else:
            if table.filler.all():
                raise UserError("The table has no rows under its header.", source=source)
            return table


def _with_named_parts(source: str, proposal: Proposal) -> str:
    """The source, or a pattern for the same files if their paths say more than their names do."""
    if NAMED_PART.search(source):
        return source
    if os.path.isdir(source):  # noqa: PTH112 (Path's raises on a name that is too long)
        if bids := _bids_pattern(Path(source), proposal):
            return bids
        if not data_files(filter(Path.is_file, Path(source).iterdir())):
            return pattern_for(below) if (below := files_below(Path(source))) else source
    paths = list(find_files(source, Path()))
    if len(paths) < 2 or len({len(path.parts) for path in paths}) > 1:
        return source
    pattern = pattern_for(paths)
    found = find_files(pattern, Path())
    # A part that has a value for each file is no more than the file's name, unless it says whose.
    says_more = len({path.parent for path in paths}) > 1 or any(
        roles.suggests(name, roles.PERSON) or len({x[name] for x in found.values()}) < len(paths)
        for name in NAMED_PART.findall(pattern)
    )
    return pattern if says_more and set(found) == set(paths) else source


def _bids_pattern(folder: Path, proposal: Proposal) -> str | None:
    """The events of one task, in a folder laid out as the Brain Imaging Data Structure asks."""
    tables = {
        x: found for x in folder.glob("sub-*/**/*.tsv") if (found := _BIDS_TABLE.fullmatch(x.name))
    }
    patterns = {}
    for path, found in sorted(tables.items()):
        steps = re.sub(r"^sub-[^/]+", "sub-{subject}", path.parent.relative_to(folder).as_posix())
        steps = re.sub(r"/ses-[^/]+", "/ses-{session}", steps)
        name = f"*_task-{found[1]}_*{found[2]}.tsv"
        patterns[Path(glob.escape(str(folder)), steps, name).as_posix()] = found[1]
    options = [Option({"file": each}, f"the task {task}", each) for each, task in patterns.items()]
    if not options:
        return None
    return proposal.settle("file", "Which files hold the trials?", options, len(options) == 1)
