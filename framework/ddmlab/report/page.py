"""report.html, which needs no other file, and each of its figures as PNG and SVG."""

from base64 import b64encode
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from ddmlab.report.figures import drawing
from ddmlab.report.figures.panels import PanelFigure
from ddmlab.report.markup import render
from ddmlab.report.methods import methods, rows_table
from ddmlab.report.references import Citations
from ddmlab.report.report import Report
from ddmlab.report.sections import Exhibit, Section
from ddmlab.results.folder import FIGURES, REPORT

Writing = Callable[[str], AbstractContextManager[Path]]
"""Takes a file's name, and gives the path to write it to."""


def write_report(report: Report, writing: Writing) -> None:
    view, cite = report.view, Citations()
    headline, images = None, dict[str, str]()
    sections: dict[Section, list[Exhibit]] = {section: [] for section in Section}
    for chapter in report.by_prominence:
        figures = [figure for figure in chapter.figures() if figure.panels]
        images |= {figure.name: _write_figure(figure, writing) for figure in figures}
        if figures and chapter is report.leader:
            headline = figures.pop(0)
        for each in (*figures, *chapter.tables()):
            sections[each.section or chapter.section].append(each)
    page = render(
        "report.html",
        report=report,
        title=view.study["title"],
        run=view.run,
        define=report.glossary().define,
        headline=headline,
        images=images,
        sections={
            x: sorted(own, key=lambda each: each.folded) for x, own in sections.items() if own
        },
        rows=rows_table(view),
        methods=methods(view, report.chapters, cite),
        references=cite.references,
    )
    with writing(REPORT) as path:
        path.write_bytes(page.encode())


def _write_figure(figure: PanelFigure, writing: Writing) -> str:
    """Returns its SVG, encoded for the page."""
    images = drawing.images(figure)
    for kind, content in images.items():
        with writing(f"{FIGURES}{figure.name}.{kind}") as path:
            path.write_bytes(content)
    return b64encode(images["svg"]).decode()
