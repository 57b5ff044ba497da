"""report.html, which needs no other file, and each of its figures as PNG and SVG."""

from base64 import b64encode
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

import pandas as pd

from ddmlab.report.figures import drawing
from ddmlab.report.markup import render
from ddmlab.report.methods import methods
from ddmlab.report.references import Citations
from ddmlab.report.report import Report
from ddmlab.report.text_table import TextTable, table
from ddmlab.report.view import View


def write_report(report: Report, writing: Callable[[str], AbstractContextManager[Path]]) -> None:
    """`writing` takes a file's name, and gives the path to write it to."""
    view, figures, cite = report.view, [], Citations()
    every = (figure for chapter in report.by_prominence for figure in chapter.figures())
    for figure in (figure for figure in every if figure.panels):
        images = drawing.images(figure)
        for kind, content in images.items():
            with writing(f"figures/{figure.name}.{kind}") as path:
                path.write_bytes(content)
        svg = b64encode(images["svg"]).decode()
        figures.append({"name": figure.name, "caption": figure.caption, "svg": svg})
    page = render(
        "report.html",
        title=view.study["title"],
        finding=report.sentences(),
        scenarios=view.scenarios[1:],
        figures=figures,
        tables=list(report.tables()),
        diagnoses=report.diagnoses(),
        fitted=any(chapter.is_about_data for chapter in report.chapters),
        ledger=_ledger(view),
        omissions=report.omissions(),
        methods=methods(view, report.chapters, cite),
        references=cite.references,
        run=view.run,
    )
    with writing("report.html") as path:
        path.write_bytes(page.encode())


def _ledger(view: View) -> TextTable | None:
    if not (total := view.run["ledger"]):
        return None
    accounts = total["subjects"].values()
    fates = {"Read": [each["read"] for each in accounts]}
    for why in total["dropped"]:
        fates[f"Dropped: {why}"] = [each["dropped"].get(why, 0) for each in accounts]
    fates["Used"] = [each["used"] for each in accounts]
    frame = pd.DataFrame(
        [(fate, sum(counts), min(counts), max(counts)) for fate, counts in fates.items()],
        columns=["rows", "in all", "fewest for a subject", "most for a subject"],
    )
    caption = f"What became of each row of the {'simulated ' * view.run['simulated']}data."
    return table(caption, frame if len(accounts) > 1 else frame.iloc[:, :2], "")
