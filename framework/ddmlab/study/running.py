"""Running a checked study into its results folder."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from ddmlab.analyses.compare import compare_all
from ddmlab.analyses.fit.analysis import fit_all
from ddmlab.analyses.fit.tables import TABLES as FIT_TABLES
from ddmlab.analyses.sweep import sweep_tables
from ddmlab.jobs import Runner
from ddmlab.language.yaml_text import dump
from ddmlab.results.folder import ResultsFolder
from ddmlab.results.results import StudyResult, load
from ddmlab.results.spool import Spool
from ddmlab.study.checked import Study, open_study
from ddmlab.study.finder import RESULTS, results_folders
from ddmlab.study.plan import Plan
from ddmlab.study.record import DATA_COPY, filled_study, run_record

if TYPE_CHECKING:
    import pandas as pd

REPORT = "report.html"
_COMPARE_TABLES = ("comparison", "pbcm", "recovery")
_SWEEP_TABLES = ("fits", "predictions", "recovery", "generated", "bias", "power", "misses")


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
        if failures := result.run["failures"]:
            message = f"Jobs failed ({len(failures):,} in all). The first: {failures[0]}"
            warnings.warn(message, stacklevel=2)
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


def run_study(study: Study, out: Path, options: RunOptions) -> StudyResult:
    """Nothing in the folder is replaced until all the work is done."""
    with ResultsFolder(out, options.fresh) as folder:
        _reserve(folder, study, options.report)
        where = options.jobs, options.scheduler, options.executor
        with folder.scratch() as scratch:
            spool = Spool(scratch)
            with Runner(*where, store=folder.store, progress=True) as runner:
                for name, part in _study_tables(study, runner):
                    spool.add(name, part)
            folder.withdraw("run.json")  # until it is back, no one takes the folder for finished
            for name in spool.names:
                folder.write_table(f"{name}.csv", spool.parts(name))
        if (frame := study.outside_frame) is not None:
            folder.write_table(DATA_COPY, [frame])
        folder.write_text("study.yaml", dump(filled_study(study, out)))
        record = run_record(study, runner, spool.names)
        folder.write_text("run.json", json.dumps(record, indent=2, ensure_ascii=False) + "\n")
        result = load(out)
        if options.report:
            _write_report(result, folder)
    return result


def report_again(out: Path) -> StudyResult:
    """Write the report and figures of a finished run, from its tables."""
    result = load(out)
    with ResultsFolder(out, keep_earlier=True) as folder:
        folder.claim([REPORT])
        _write_report(result, folder)
    return result


def _write_report(result: StudyResult, folder: ResultsFolder) -> None:
    from ddmlab.report.page import write_report

    write_report(result, folder.writing)


def _study_tables(study: Study, runner: Runner) -> Iterator[tuple[str, pd.DataFrame]]:
    sweep_names = _sweep_names(study)
    for scenario, plan in study.plans.items():
        for name, part in _tables(plan, runner, sweep_names):
            if len(study.plans) > 1:
                part = part.rename(columns={"scenario": "condition_scenario"})
                part.insert(0, "scenario", scenario)
            yield name, part


def _tables(
    plan: Plan, runner: Runner, sweep_names: Mapping[str, str]
) -> Iterator[tuple[str, pd.DataFrame]]:
    seed = plan.sections.seed
    if plan.simulated is not None:
        yield "trials", plan.simulated
    if plan.predictions:
        yield from plan.predictions.tables(plan.fit_settings.quantiles)
    if plan.datasets:
        result = fit_all(plan.fitted, plan.datasets, plan.fit_settings, runner, seed)
        yield from result.tables().items()
        if plan.sections.compare:
            yield from compare_all(result, plan.sections.compare, runner, seed).tables().items()
    if plan.sweep:
        for name, part in sweep_tables(plan.sweep, runner, seed):
            yield sweep_names.get(name, name), part


def _other_tables(study: Study) -> set[str]:
    """The tables that the study may write, apart from a sweep's."""
    names: set[str] = set()
    for plan in study.plans.values():
        names.update(["trials"] if plan.simulated is not None else ())
        names.update(["predictions", "distributions"] if plan.predictions else ())
        names.update(FIT_TABLES if plan.datasets else ())
        names.update(_COMPARE_TABLES if plan.sections.compare else ())
    return names


def _sweep_names(study: Study) -> dict[str, str]:
    """A sweep's tables give way to those of the data, and to those of `predict`."""
    taken = _other_tables(study)
    return {name: f"sweep_{name}" if name in taken else name for name in _SWEEP_TABLES}


def _reserve(folder: ResultsFolder, study: Study, report: bool) -> None:
    """Stop before any work if the results would replace a file of the user's, or the data."""
    plans, tables = study.plans.values(), _other_tables(study)
    if any(plan.sweep for plan in plans):
        tables.update(_sweep_names(study).values())
    folder.spare(path for plan in plans if plan.trials is not None for path in plan.trials.files)
    folder.claim([*(f"{name}.csv" for name in sorted(tables)), "study.yaml", "run.json"])
    folder.claim([REPORT] * report + [DATA_COPY] * (study.outside_frame is not None))
