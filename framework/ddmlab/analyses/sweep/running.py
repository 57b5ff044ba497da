"""A sweep from Python."""

import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import attrs

from ddmlab.analyses.fit.analysis import Models, as_trials, by_name
from ddmlab.analyses.sweep.experiments import Template
from ddmlab.analyses.sweep.planning import make_plan
from ddmlab.analyses.sweep.result import SweepResult
from ddmlab.analyses.sweep.settings import SweepSettings
from ddmlab.analyses.sweep.tables import sweep_tables
from ddmlab.data.sample import Window
from ddmlab.errors import UserError, located, suggestion
from ddmlab.fitting.datasets import Datasets, prepare
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import Runner
from ddmlab.language.structuring import structure
from ddmlab.model.engine.simulation import Design


def sweep(
    generate: Models,
    recover: Models,
    design: Any = None,
    *,
    grid: Any = None,
    rt_range: tuple[float, float] | None = None,
    deadline: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    **keys: Any,
) -> SweepResult:
    """Fit each `recover` model to data from each `generate` model, at each point of `grid`.

    `design` is a dict with the keys of a study's `design`, or trials whose conditions, counts and
    window are copied. `grid` is a dict of values to cross, a list of such dicts, or a DataFrame or
    CSV file with a row for each point. The other keywords are the keys of `sweep` and of `fit`.
    """
    import pandas as pd

    if isinstance(grid, pd.DataFrame):
        grid = [
            {key: value for key, value in row.items() if pd.notna(value)}
            for row in grid.to_dict("records")
        ]
    settings, fit_settings = _settings({"grid": grid, **keys})
    generating, recovered = by_name(generate), by_name(recover)
    if not generating or not recovered:
        raise UserError("Give at least one model to generate data, and one to recover.")
    window = structure(Window, {"rt_range": rt_range, "deadline": deadline})
    source: Design | Datasets
    if design is None or isinstance(design, Mapping):
        with located("design"):
            source = structure(Design, design)
        if source.subjects > 1 and fit_settings.level != "average":
            raise UserError(
                "Each replicate is one subject, so this would do nothing. Give the number as "
                '`replicates`, or add `level="average"`.',
                ("design", "subjects"),
            )
    elif window != Window():
        raise UserError("Trials bring their own window. Give `read_trials` the range or deadline.")
    else:
        apart = {f"{name} (generating)": model for name, model in generating.items()}
        source = prepare(recovered | apart, as_trials(design), fit_settings)
    template = Template(source, window, fit_settings, settings.exact)
    plan = make_plan(settings, generating, recovered, template, Path())

    chunks: dict[str, list[pd.DataFrame]] = {}
    with Runner(jobs, executor=executor) as runner:
        for name, chunk in sweep_tables(plan, runner, seed):
            chunks.setdefault(name, []).append(chunk)
    if not chunks:
        raise UserError(str(runner.failures[0]))
    if failures := runner.failures:
        warnings.warn(
            f"{len(failures):,} of {plan.n_jobs:,} jobs failed, and are listed in `.failures`. "
            f"The first: {failures[0]}",
            stacklevel=2,
        )
    tables = {name: pd.concat(each, ignore_index=True) for name, each in chunks.items()}
    return SweepResult(plan.settings, failures, tables)


def _settings(keys: Mapping[str, Any]) -> tuple[SweepSettings, FitSettings]:
    own, fitting = attrs.fields_dict(SweepSettings), attrs.fields_dict(FitSettings)
    for key in keys:
        if key not in own | fitting:
            raise UserError(f"Unknown key `{key}`. {suggestion(key, own | fitting)}")
    return (
        structure(SweepSettings, {key: keys[key] for key in keys if key in own}),
        structure(FitSettings, {key: keys[key] for key in keys if key in fitting}),
    )
