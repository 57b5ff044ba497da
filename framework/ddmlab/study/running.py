"""Running a checked study into its results folder."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import attrs

from ddmlab.analyses.protocol import in_scenario
from ddmlab.analyses.running import file_names, tables_of
from ddmlab.jobs import Runner
from ddmlab.language.yaml_text import dump
from ddmlab.results.folder import FIGURES, REPORT, ResultsFolder
from ddmlab.results.results import Results, failure_note
from ddmlab.results.spool import Spool
from ddmlab.results.tables import made
from ddmlab.study.checked import Study, open_study
from ddmlab.study.finder import RESULTS, results_folders
from ddmlab.study.loading import load
from ddmlab.study.record import DATA_COPY, filled_study, run_record


@attrs.frozen
class RunOptions:
    """How a study is run. None of these changes a result."""

    jobs: int | None = None
    scheduler: str | None = None
    executor: Executor | None = None
    fresh: bool = False
    report: bool = True


def run(
    study: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    data: Any = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    fresh: bool = False,
    report: bool = True,
) -> Any:
    """Run a study, given as a path, the name of a shipped study or a dict of its sections.

    The results go to the folder `out`, by default results/<study>, and come back as from `load`.
    `data` is a path, several paths or a DataFrame, and stands in for the study's own trials.
    `fresh` forgets the stored fits. A folder of several studies gives a dict of results by name,
    each in its own folder under `out`.
    """
    options, results = RunOptions(jobs, scheduler, executor, fresh, report), {}
    if isinstance(study, Mapping):
        turns: list[tuple[Any, Path]] = [(study, Path(out or RESULTS / "study"))]
    else:
        turns = in_turn([study], out, data)
    for source, folder in turns:
        with open_study(source, data) as checked:
            results[checked.name] = result = run_study(checked, folder, options)
        if result.failures:
            warnings.warn(failure_note(result.failures), stacklevel=2)
    return results if len(results) > 1 else result


def in_turn(
    names: Sequence[str | Path], out: str | Path | None, data: Any
) -> list[tuple[Path, Path]]:
    """Each study and its results folder. A mistake in a later study does not wait its turn."""
    turns = list(results_folders(names, out).items())
    for path, _ in turns[1:]:
        with open_study(path, data):
            pass
    return turns


def run_study(study: Study, out: Path, options: RunOptions) -> Results:
    """Nothing in the folder is replaced until all the work is done."""
    with ResultsFolder(out, options.fresh) as folder:
        _reserve(folder, study, options.report)
        where = options.jobs, options.scheduler, options.executor
        with folder.scratch() as scratch, folder.together():
            spool = Spool(scratch)
            with Runner(*where, store=folder.store, progress=True) as runner:
                for name, rows in tables_of(study.setups, runner, file_names(study.analyses)):
                    spool.add(name, made(rows))
            for name in spool.names:
                folder.write_table(f"{name}.csv", spool.parts(name))
            for name, write in _own_files(study).items():
                with folder.writing(name) as path:
                    write(path)
            if (frame := study.outside_frame) is not None:
                folder.write_table(DATA_COPY, [frame])
            folder.write_text("study.yaml", dump(filled_study(study, out)))
            record = run_record(study, runner, spool)  # last, as it marks the folder as finished
            folder.write_text("run.json", json.dumps(record, indent=2, ensure_ascii=False) + "\n")
        result = load(out)
        if options.report:
            _write_report(result, folder)
    return result


def report_again(out: Path) -> Results:
    """Write the report and figures of a finished run, from its tables."""
    result = load(out)
    with ResultsFolder(out, replacing=FIGURES) as folder:
        folder.claim([REPORT])
        _write_report(result, folder)
    return result


def _write_report(result: Results, folder: ResultsFolder) -> None:
    from ddmlab.report.page import write_report

    write_report(result.report, folder.writing)


def _own_files(study: Study) -> dict[str, Callable[[Path], None]]:
    """Those that the analyses write."""
    return {
        in_scenario(name, scenario): write
        for scenario, setup in study.setups.items()
        for plan in setup.plans.values()
        for name, write in plan.files().items()
    }


def _reserve(folder: ResultsFolder, study: Study, report: bool) -> None:
    """Stop before any work if the results would replace a file of the user's, or the data."""
    tables = sorted(set(file_names(study.analyses).values()))
    folder.spare(path for x in study.setups.values() if x.trials for path in x.trials.files)
    folder.claim([*(f"{name}.csv" for name in tables), "study.yaml", "run.json"])
    folder.claim(_own_files(study))
    if report:
        folder.claim([REPORT])
    if study.outside_frame is not None:
        folder.claim([DATA_COPY])
