"""A results folder, read back."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import attrs

from ddmlab.analyses.catalogue import ANALYSES
from ddmlab.analyses.running import report_on
from ddmlab.errors import UserError
from ddmlab.language.document import Document
from ddmlab.results.columns import stack
from ddmlab.results.csv import TableFile
from ddmlab.results.results import FORMAT, Results
from ddmlab.results.tables import TablePart
from ddmlab.study.format_1 import add_facts


def load(folder: str | Path) -> Results:
    """The results that a run left in `folder`. Nothing is fitted again."""
    folder = Path(folder)
    run, study = _read_run(folder), Document.read(folder / "study.yaml").content
    if run["format"] == 1:
        add_facts(study, run)
    keys = {key for each in (study, *study.get("scenarios", {}).values()) for key in each}
    analyses = [each for each in ANALYSES if each.key in keys]
    parts: dict[str, list[TablePart]] = {}
    for name in [*run["tables"], *run.get("empty_tables", ())]:
        # Tables of one name differ in their labels only by columns that no condition may have.
        alike = [
            x for each in analyses for x in each.tables if name in (x.name, f"{each.key}_{x.name}")
        ]
        path = folder.absolute() / f"{name}.csv"
        if name not in run["tables"]:
            parts[name] = [partial(stack, [], [x for table in alike[:1] for x in table.columns])]
        elif path.is_file():
            labels = {"scenario", *(label for table in alike for label in table.labels)}
            parts[name] = [TableFile(path, labels).read]
    results = Results(parts, partial(tuple, (study, run)), partial(report_on, analyses), folder)
    studies = {name: results.study_under(name) for name in results.scenario_names}
    kept: dict[str, Any] = {}
    for each in analyses:
        if each.kept_in_folder:
            sections = {name: own[each.key] for name, own in studies.items() if each.key in own}
            kept |= each.kept_in_folder(folder.absolute(), sections)
    return attrs.evolve(results, kept=kept)


def _read_run(folder: Path) -> dict[str, Any]:
    path = folder / "run.json"
    try:
        run = json.loads(path.read_bytes())
        written_in = int(run["format"])
        if written_in <= FORMAT:
            run["tables"] = list(run["tables"])
    except OSError as error:
        raise UserError(
            f"There are no finished results here (run.json: {error.strerror}). Give the folder "
            "that `ddmlab run` wrote, such as results/quickstart, or run the study again.",
            source=str(folder),
        ) from None
    except (ValueError, TypeError, KeyError):
        raise UserError("This file is damaged. Run the study again.", source=str(path)) from None
    if not 1 <= written_in <= FORMAT:
        raise UserError(
            f"These results are in format {written_in}, and this ddmlab reads up to format "
            f"{FORMAT}. Upgrade ddmlab.",
            source=str(path),
        )
    return run
