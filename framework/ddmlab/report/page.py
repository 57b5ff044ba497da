"""report.html, which needs no other file, and each of its figures as PNG and SVG."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from ddmlab.report import cautions
from ddmlab.report.finding import finding
from ddmlab.report.markup import render
from ddmlab.report.methods import methods
from ddmlab.report.references import Citations
from ddmlab.report.sheets import of_comparisons, of_data, of_sweeps
from ddmlab.report.sheets.sheet import PanelFigure
from ddmlab.report.tables import tables
from ddmlab.report.tables.of_data import ledger
from ddmlab.report.view import View


def write_report(result: Any, writing: Callable[[str], AbstractContextManager[Path]]) -> None:
    """`writing` takes a file's name, and gives the path to write it to."""
    view, figures, cite = View(result), [], Citations()
    for sheet in _sheets(view):
        images = sheet.images()
        for kind, content in images.items():
            with writing(f"figures/{sheet.name}.{kind}") as path:
                path.write_bytes(content)
        svg = b64encode(images["svg"]).decode()
        figures.append({"name": sheet.name, "caption": sheet.caption, "svg": svg})
    page = render(
        "report.html",
        title=view.study["title"],
        finding=finding(view),
        scenarios=view.scenarios[1:],
        figures=figures,
        tables=list(tables(view)),
        diagnoses=cautions.diagnoses(view),
        fitted=view.fitted,
        ledger=ledger(view),
        omissions=cautions.omissions(view),
        methods=methods(view, cite),
        references=cite.references,
        run=view.run,
    )
    with writing("report.html") as path:
        path.write_bytes(page.encode())


def _sheets(view: View) -> Iterator[PanelFigure]:
    compared = view.has("comparison")
    if compared:
        yield from of_comparisons.of_verdicts(view)
        yield from of_comparisons.of_pbcm(view)
    if view.fitted:
        yield from of_data.of_bounds(view)
    if view.fitted or view.has("distributions"):
        yield from of_data.of_summaries(view)
        yield from of_data.of_distributions(view)
        yield from of_data.of_conflict(view)
    if view.fitted:
        yield from of_data.of_subjects(view)
    elif view.has("trials"):
        yield from of_data.of_trials(view)
    if compared:
        yield from of_comparisons.of_mimicry(view)
    if view.has("bias"):
        yield from of_sweeps.of_sweep(view)
