"""One line that says how long work is getting on, in a terminal or a notebook."""

import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import attrs

PATIENCE = 2.0  # seconds of work before anything is shown
_REFRESH = 0.25  # seconds
_BAR = 20  # characters

ShowLine = Callable[[str], None]
"""It shows a line in place of the one before."""


@attrs.define
class Stage:
    """A run of like jobs. Stored ones take no time, and so count neither as done nor as to do."""

    title: str
    total: int
    done: int = 0
    began: float = attrs.Factory(time.monotonic)

    def __str__(self) -> str:
        spent = time.monotonic() - self.began
        if self.total <= 1 or not self.done:
            return f"{self.title}: {_clock(spent)} so far"
        bar = "#" * (_BAR * self.done // self.total)
        left = _clock(spent / self.done * (self.total - self.done))
        return f"{self.title} [{bar:.<{_BAR}}] {self.done:,}/{self.total:,}, {left} left"


class Progress:
    """Shows each stage once the whole has gone on for a while, if someone is there to see it."""

    def __init__(self, wanted: bool) -> None:
        self._screen = _screen() if wanted else None
        self._due = time.monotonic() + PATIENCE

    @contextmanager
    def stage(self, title: str, total: int) -> Iterator[Stage]:
        stage, ended = Stage(title, total), threading.Event()
        if self._screen is None:
            yield stage
            return
        # A thread of its own keeps the line moving during one long job.
        drawing = threading.Thread(target=self._draw, args=(stage, ended), daemon=True)
        drawing.start()
        try:
            yield stage
        finally:
            ended.set()
            drawing.join()

    def _draw(self, stage: Stage, ended: threading.Event) -> None:
        assert self._screen
        if ended.wait(max(self._due - time.monotonic(), _REFRESH / 5)):
            return
        self._screen(str(stage))
        while not ended.wait(_REFRESH):
            self._screen(str(stage))
        self._screen("")


def _screen() -> ShowLine | None:
    """None for a file or a pipe, which a moving line would litter."""
    if sys.stderr and sys.stderr.isatty():
        return _in_terminal
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return _in_notebook() if hasattr(shell, "kernel") else None


def _in_terminal(line: str) -> None:
    width = shutil.get_terminal_size().columns - 1
    plain = "".join(filter(str.isprintable, line))  # a title may hold a subject's name
    print(f"\r{plain[-width:]:<{width}}\r", end="", file=sys.stderr, flush=True)


def _in_notebook() -> ShowLine:
    from IPython.display import DisplayHandle

    handle, is_shown = DisplayHandle(), False

    def show(line: str) -> None:
        nonlocal is_shown
        (handle.update if is_shown else handle.display)({"text/plain": line}, raw=True)
        is_shown = True

    return show


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
