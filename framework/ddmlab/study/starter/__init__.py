"""A commented study to start from, written for a data file's own columns."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ddmlab.errors import UserError
from ddmlab.study.checked import open_study
from ddmlab.study.finder import shipped, write_new
from ddmlab.study.starter.dialogue import ask_at_terminal, open_lines
from ddmlab.study.starter.text import study_text
from ddmlab.study.starter.understood import understood_lines

if TYPE_CHECKING:
    from ddmlab.data.proposal import Proposal


def write_starter(
    name: str, data: str | None, encoding: str | None, may_ask: bool
) -> tuple[Path, list[str], bool]:
    """The new study's path, what to tell its user, and whether it is ready to run."""
    from ddmlab.data.proposal import propose  # brings in pandas

    path = Path(name if name.endswith((".yaml", ".yml")) else f"{name}.yaml")
    if os.path.lexists(path):  # before any question is asked in vain
        raise _taken(path)
    if data is None:
        _write(path, shipped()["quickstart"].read_bytes())
        return path, [], True
    proposal = propose(data, ask_at_terminal if may_ask else lambda question: None, encoding)
    _write(path, study_text(path, proposal).encode())
    return path, *_outlook(path, proposal)


def _outlook(path: Path, proposal: Proposal) -> tuple[list[str], bool]:
    if proposal.open:
        return list(open_lines(proposal.open)), False
    lines: list[str] = []
    with suppress(UserError):  # the study meets the same mistake below, and can give its line
        lines += understood_lines(proposal)
    try:
        with open_study(path):
            return lines, True
    except UserError as error:
        return [*lines, f"It needs a change before it will run. {error}"], False


def _write(path: Path, content: bytes) -> None:
    if not write_new(path, content):
        raise _taken(path)


def _taken(path: Path) -> UserError:
    return UserError(f"{path} is there already. Choose another name, or delete it.")
