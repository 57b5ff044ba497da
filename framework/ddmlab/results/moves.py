"""Moving and removing files that another program may hold open, which Windows does not allow."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # seconds


def move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Move each file to its target in turn. If one cannot move, the earlier ones are moved back."""
    try:
        for source, target in moves:
            patiently(source.replace, target)
    except BaseException:  # Ctrl-C too
        for source, target in reversed(moves):
            if not source.exists():
                patiently(target.replace, source)
        raise


def patiently(action: Callable[..., Any], *arguments: Any) -> Any:
    """Outwait a virus scanner or a backup program, which holds a new file for a moment."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action(*arguments)
        time.sleep(pause)
    return action(*arguments)
