"""Paths with named parts, such as `data/sub-{subject}/*.tsv`."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

NAMED_PART = re.compile(r"\{([^\W\d]\w*)\}")
_TOKEN = re.compile(rf"{NAMED_PART.pattern}|\*\*/|\*+|\?|\[!?\]?[^]]*\]|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "*": "[^/]*?", "?": "[^/]"}
_KEY = re.compile(r"[A-Za-z]{3,}(-|(?=\d))")
_BIDS_NAMES = {"sub": "subject", "ses": "session"}


def parts_of(path: str, pattern: str) -> dict[str, str] | None:
    """What each named part stands for in a path that the glob found. None if they cannot agree."""
    if not NAMED_PART.search(pattern):
        return {}
    regex, named = "", set()
    for token in _TOKEN.finditer(Path(pattern).as_posix()):
        if name := token[1]:
            regex += f"(?P={name})" if name in named else f"(?P<{name}>[^/]+?)"
            named.add(name)
        elif len(token[0]) > 1 and token[0] != "**/":  # a set of characters, or a run of stars
            regex += _WILDCARDS["?" if token[0].startswith("[") else "*"]
        else:
            regex += _WILDCARDS.get(token[0], re.escape(token[0]))
    found = re.fullmatch(regex, Path(path).as_posix(), re.IGNORECASE if os.name == "nt" else 0)
    return found.groupdict() if found else None


def pattern_for(paths: Sequence[Path]) -> str:
    """A pattern for paths of one depth, with a named part wherever they differ."""
    *folders, files = zip(*(path.parts for path in paths), strict=True)
    steps, varying = [], 0
    for names in folders:
        varying += len(set(names)) > 1
        steps.append(_step(names, "folder" if varying < 2 else f"folder{varying}"))
    suffixes = {Path(name).suffix for name in files}
    suffix = suffixes.pop() if len(suffixes) == 1 else ".*"
    return Path(*steps, _step([Path(name).stem for name in files], "name") + suffix).as_posix()


def _step(names: Sequence[str], unnamed: str) -> str:
    """The pattern for one level of the paths, word by word where they have as many words."""
    split = [name.split("_") for name in names]
    if len(set(map(len, split))) > 1:
        split = [[name] for name in names]
    words = list(zip(*split, strict=True))
    return "_".join(
        _word(set(each), f"{unnamed}_{i}" if len(words) > 1 else unnamed)
        for i, each in enumerate(words, 1)
    )


def _word(spellings: set[str], unnamed: str) -> str:
    """`run-1` and `run-2` give `run-{run}`. A word that does not name itself is `unnamed`."""
    if len(spellings) == 1:
        return glob.escape(spellings.pop())
    keys = {found[0] if (found := _KEY.match(each)) else "" for each in spellings}
    if len(keys) > 1 or not (key := keys.pop()):
        return f"{{{unnamed}}}"
    name = key.rstrip("-").lower()
    return f"{key}{{{_BIDS_NAMES.get(name, name)}}}"
