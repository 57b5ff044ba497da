"""Planning and running analyses: the one path of studies and of calls from Python."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import TYPE_CHECKING

from ddmlab.analyses.protocol import Analysis, Setup
from ddmlab.analyses.record import describe_models, record_of_call
from ddmlab.errors import UserError
from ddmlab.jobs import Runner
from ddmlab.language.labels import BASE
from ddmlab.model.spec.model import Model
from ddmlab.results.results import Results, failure_note
from ddmlab.results.tables import Table, TablePart, made

if TYPE_CHECKING:
    from ddmlab.report.report import Report

Models = Model | Sequence[Model] | Mapping[str, Model]
FileNames = dict[tuple[str, Table], str]


def planned(setup: Setup) -> Setup:
    """Plan each analysis that has no plan yet."""
    describe_models(setup)
    for analysis in setup.analyses:
        section = setup.sections.get(analysis.key)
        is_wanted = section is not None or analysis.may_run_unasked
        is_new = analysis.key not in setup.plans
        if is_wanted and is_new and (plan := analysis.plan(section, setup)):
            setup.plans[analysis.key] = plan
    return setup


def file_names(analyses: Iterable[Analysis]) -> FileNames:
    """What each analysis's tables are called. If a name is taken, its key goes in front."""
    taken: dict[str, Table] = {}
    names = {}
    for analysis in analyses:
        for table in analysis.tables:
            is_own = taken.setdefault(table.name, table) is table
            names[analysis.key, table] = table.name if is_own else f"{analysis.key}_{table.name}"
    return names


def tables_of(
    setups: Mapping[str, Setup], runner: Runner, names: FileNames
) -> Iterator[tuple[str, TablePart]]:
    """Run each scenario. Tables begin with a column `scenario` just if there are several."""
    for scenario, setup in setups.items():
        for key, plan in setup.plans.items():
            for table, rows in plan.run(runner):
                yield names[key, table], _under(scenario, rows) if len(setups) > 1 else rows
    for analysis in setups[BASE].analyses:
        plans = {
            x: own.plans[analysis.key] for x, own in setups.items() if analysis.key in own.plans
        }
        for table, rows in analysis.across_scenarios(plans) if analysis.across_scenarios else ():
            yield names[analysis.key, table], rows if len(setups) > 1 else partial(_alone, rows)


def _under(scenario: str, rows: TablePart) -> TablePart:
    part = made(rows).rename(columns={"scenario": "condition_scenario"})
    part.insert(0, "scenario", scenario)
    return part


def _alone(rows: TablePart) -> TablePart:
    return made(rows).drop(columns="scenario", errors="ignore")


def report_on(analyses: Iterable[Analysis], results: Results) -> "Report":
    from ddmlab.report.report import Report

    return Report([each.chapter for each in analyses], results)


def run_call(
    setup: Setup, jobs: int | None, executor: Executor | None, earlier: Results | None = None
) -> Results:
    """Plan and run a call from Python, into memory. It may carry on from `earlier` results."""
    parts: dict[str, list[TablePart]] = {}
    planned(setup)
    with Runner(jobs, executor=executor, progress=True) as runner:
        for name, rows in tables_of({BASE: setup}, runner, file_names(setup.analyses)):
            parts.setdefault(name, []).append(rows)
    if runner.failures and not parts:
        raise UserError(str(runner.failures[0]))
    if runner.failures:
        warnings.warn(failure_note(runner.failures), stacklevel=3)
    for subject, why in setup.skipped.items() if earlier is None else ():
        warnings.warn(f"Subject {subject} is not fitted: it {why}.", stacklevel=3)
    failures = [*(earlier.failures if earlier else ()), *map(str, runner.failures)]
    kept = {name: each for plan in setup.plans.values() for name, each in plan.kept().items()}
    record = partial(record_of_call, setup, failures)
    return Results(parts, record, partial(report_on, setup.analyses), kept=kept | {"setup": setup})


def by_name(models: Models) -> dict[str, Model]:
    if isinstance(models, Mapping):
        return dict(models)
    listed = [models] if isinstance(models, Model) else list(models)
    named = {model.name: model for model in listed}
    if len(named) < len(listed):
        raise UserError("Two models have one name. Give each a `name`, or pass them in a dict.")
    return named
