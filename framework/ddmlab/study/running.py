"""Running a checked study into its results folder."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from ddmlab.errors import UserError
from ddmlab.fitting.fit import fit_all
from ddmlab.jobs import Runner
from ddmlab.study.checked import Study, open_study
from ddmlab.study.finder import RESULTS, results_folders
from ddmlab.study.folder import ResultsFolder
from ddmlab.study.plan import Plan
from ddmlab.study.record import DATA_COPY, filled_study, run_record
from ddmlab.study.results import StudyResult, load
from ddmlab.study.spool import Spool
from ddmlab.study.syntax import dump

if TYPE_CHECKING:
    import pandas as pd

_FIT_TABLES = ("fits", "parameters", "predictions", "observed")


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
) -> StudyResult:
    """Run a study, given as a path, the name of a shipped study or a dict of its sections.

    The results go to the folder `out`, by default results/<study>. `data` is a path, several paths
    or a DataFrame, and stands in for the study's own trials. `fresh` forgets the stored fits.
    """
    source: Path | Mapping[str, Any]
    if isinstance(study, Mapping):
        source, folder = study, Path(out or RESULTS / "study")
    else:
        (source, folder), *others = results_folders([study], out).items()
        if others:
            raise UserError(f"`{study}` holds several studies. Name one, such as `{source}`.")
    with open_study(source, data) as checked:
        result = run_study(checked, folder, RunOptions(jobs, scheduler, executor, fresh, report))
    if failures := result.run["failures"]:
        warnings.warn(f"{len(failures):,} jobs failed. The first: {failures[0]}", stacklevel=2)
    return result


def run_study(study: Study, out: Path, options: RunOptions) -> StudyResult:
    """Nothing in the folder is replaced until all the work is done."""
    with ResultsFolder(out, options.fresh) as folder:
        _reserve(folder, study, options.report)
        where = options.jobs, options.scheduler, options.executor
        with folder.scratch() as scratch:
            spool = Spool(scratch)
            with Runner(*where, store=folder.store, progress=True) as runner:
                for scenario, plan in study.plans.items():
                    for name, part in _tables(plan, runner):
                        if len(study.plans) > 1:
                            part = part.assign(scenario=scenario)[["scenario", *part]]
                        spool.add(name, part)
            folder.withdraw("run.json")  # until it is back, no one takes the folder for finished
            for name in spool.names:
                folder.write_table(f"{name}.csv", spool.parts(name))
        if hasattr(study.outside_data, "columns"):
            indexed = [name for name in study.outside_data.index.names if name is not None]
            loose = [name for name in indexed if name not in study.outside_data]
            folder.write_table(DATA_COPY, study.outside_data.reset_index(loose))
        folder.write_text("study.yaml", dump(filled_study(study, out)))
        record = run_record(study, runner, spool.names)
        folder.write_text("run.json", json.dumps(record, indent=2, ensure_ascii=False) + "\n")
        return load(out)


def _tables(plan: Plan, runner: Runner) -> Iterator[tuple[str, pd.DataFrame]]:
    seed = plan.sections.seed
    if plan.simulated is not None:
        yield "trials", plan.simulated
    if plan.predictions:
        yield from plan.predictions.tables(plan.fit_settings.quantiles)
    if plan.datasets:
        result = fit_all(plan.fitted, plan.datasets, plan.fit_settings, runner, seed)
        yield from ((name, getattr(result, name)) for name in _FIT_TABLES)


def _reserve(folder: ResultsFolder, study: Study, report: bool) -> None:
    """Stop before any work if the results would replace a file of the user's, or the data."""
    tables: set[str] = set()
    for plan in study.plans.values():
        tables.update(["trials"] if plan.simulated is not None else ())
        tables.update(["predictions", "distributions"] if plan.predictions else ())
        tables.update(_FIT_TABLES if plan.datasets else ())
    names = [*(f"{name}.csv" for name in sorted(tables)), "study.yaml", "run.json"]
    names += ["report.html"] * report + [DATA_COPY] * hasattr(study.outside_data, "columns")
    trials = [plan.trials for plan in study.plans.values() if plan.trials is not None]
    folder.spare(path for each in trials for path in each.files)
    folder.claim(names)
