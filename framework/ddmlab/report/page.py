"""report.html: one page that needs no other file."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from ddmlab.report.summary import notebook_html


def write_report(result: Any, writing: Callable[[str], AbstractContextManager[Path]]) -> None:
    with writing("report.html") as path:
        path.write_text(f"<!doctype html><meta charset=utf-8>{notebook_html(result)}", "utf-8")
