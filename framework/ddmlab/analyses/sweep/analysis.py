"""The `sweep` section, and `ddmlab.sweep`."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

import attrs

from ddmlab.analyses.compare.settings import describe
from ddmlab.analyses.conditions import conditions_for
from ddmlab.analyses.fit.analysis import parameter_line
from ddmlab.analyses.fit.settings import FitSection, fit_settings
from ddmlab.analyses.protocol import Analysis, Need, Plan, Setup
from ddmlab.analyses.running import Models, by_name, run_call
from ddmlab.analyses.sweep.collapse import VARIANT_BIAS, VERDICT_POWER, CollapseSweep, plan_collapse
from ddmlab.analyses.sweep.experiments import DesignSource
from ddmlab.analyses.sweep.planning import make_schedule
from ddmlab.analyses.sweep.schedule import Schedule
from ddmlab.analyses.sweep.settings import SweepSection
from ddmlab.analyses.sweep.tables import TABLES, sweep_tables
from ddmlab.data import DataSettings
from ddmlab.data.sample import Window
from ddmlab.errors import UserError, located, suggestion
from ddmlab.fitting.datasets import Datasets, as_trials, prepare
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import Runner
from ddmlab.language.structuring import structure
from ddmlab.model.engine.simulation import Design
from ddmlab.model.spec.model import Model
from ddmlab.model.spec.selection import choose_models
from ddmlab.report.words import count, first_few, only_if
from ddmlab.results.results import Results
from ddmlab.results.tables import Table, TablePart


@attrs.define(eq=False)
class SweepPlan(Plan):
    section: SweepSection
    schedule: Schedule
    setup: Setup
    collapse: CollapseSweep | None = None

    def run(self, runner: Runner) -> Iterator[tuple[Table, TablePart]]:
        yield from sweep_tables(self.schedule, runner, self.setup)
        if self.collapse:
            yield from self.collapse.tables(runner, self.setup.seed)

    def count_fits(self) -> int:
        return self.schedule.n_fits + (self.collapse.n_fits if self.collapse else 0)

    def forecast(self) -> float:
        return self.schedule.forecast() + (self.collapse.forecast() if self.collapse else 0)

    def outline(self) -> Iterator[str]:
        section, design = self.section, self.setup.design
        data = "exact predictions" if section.exact else count(section.replicates, "replicate")
        generating = first_few(section.generate or ())
        yield f"Sweep: {count(self.schedule.n_points, 'point')}, with {data} of {generating}"
        if design and design.subjects > 1 and fit_settings(self.setup).level != "average":
            yield "  Each data set is one subject: `design.subjects` is for `level: average`."
        for name, slots in self.schedule.slots.items():
            yield parameter_line(name, slots)
        if self.collapse:
            sizes = first_few(map(str, self.collapse.keys.subjects))
            yield f"  Collapse: of {self.collapse.keys.model}, in studies of {sizes} subjects"


def _plan(section: SweepSection, setup: Setup) -> SweepPlan:
    with located("sweep", "generate"):
        generate = _named(section.generate, setup.models, free=False)
    with located("sweep", "recover"):
        recover = _named(section.recover, setup.models, free=True)
    return _plan_of_models(generate, recover, section, setup)


def _plan_of_models(
    generate: dict[str, Model], recover: dict[str, Model], section: SweepSection, setup: Setup
) -> SweepPlan:
    setup.sections.setdefault("fit", FitSection())  # so that the filled-in study shows its keys
    settings = fit_settings(setup)
    swept = [*generate.values(), *recover.values()]
    models = {name: x for name, x in setup.models.items() if any(x is each for each in swept)}
    source = DesignSource(_design(models, setup), setup.window, settings, section.exact)
    schedule = make_schedule(section, generate, recover, source, setup.folder)
    for treatment in schedule.treatments:  # whose ranges may have been widened
        setup.models = setup.models | treatment.models
    describe(schedule.treatments[0].selectors, setup)
    if section.collapse is False:
        return SweepPlan(schedule.settings, schedule, setup)
    collapse = plan_collapse(schedule, settings)
    filled = attrs.evolve(schedule.settings, collapse=collapse.keys)
    return SweepPlan(filled, schedule, setup, collapse)


def _named(
    names: Sequence[str] | None, models: Mapping[str, Model], free: bool
) -> dict[str, Model]:
    """The models with these names, or by default those that have a free parameter or none."""
    if chosen := choose_models(models, names, lambda model: bool(model.free) == free):
        return chosen
    wanted = "with a free parameter" if free else "whose values are all given"
    raise UserError(f"Name at least one model {wanted}.")


def _design(models: Mapping[str, Model], setup: Setup) -> Design | Datasets:
    """What a design leaves unsaid is copied from the recorded trials, if there are any."""
    if setup.recorded is not None and setup.design is None:
        return prepare(models, setup.recorded, fit_settings(setup))
    columns, design = conditions_for(models, setup).columns, setup.design or Design()
    factors = {name: tuple(dict.fromkeys(each.tolist())) for name, each in columns.items()}
    return attrs.evolve(design, factors=design.factors or factors)


SWEEP = Analysis(
    "sweep",
    SweepSection,
    (*TABLES, VARIANT_BIAS, VERDICT_POWER),
    _plan,
    "ddmlab.analyses.sweep.report:SweepChapter",
    needs=Need.FIT_SETTINGS,
    path_keys=("grid",),
)


def sweep(
    generate: Models,
    recover: Models,
    design: Any = None,
    *,
    grid: Any = None,
    rt_range: tuple[float, float] | None = None,
    deadline: float | str | None = None,
    untimed: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    **keys: Any,
) -> Results:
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
    sections = _sections({"grid": grid, **keys})
    generating, recovered = by_name(generate), by_name(recover)
    if not generating or not recovered:
        raise UserError("Give at least one model to generate data, and one to recover.")
    window = structure(Window, {"rt_range": rt_range, "deadline": deadline, "untimed": untimed})
    # A generating model may have the name of one that is recovered, as both are `fixed` by default.
    apart = {x + only_if(x in recovered, " (generating)"): model for x, model in generating.items()}
    analysis = attrs.evolve(SWEEP, plan=partial(_plan_of_models, generating, recovered))
    setup = Setup([analysis], sections, recovered | apart, seed=seed)
    if design is None or isinstance(design, Mapping):
        with located("design"):
            setup.design = structure(Design, design)
        setup.data = DataSettings(
            rt_range=window.rt_range, deadline=window.deadline, untimed=window.untimed
        )
        if setup.design.subjects > 1 and sections["fit"].level != "average":
            raise UserError(
                "Each replicate is one subject, so this would do nothing. Give the number as "
                '`replicates`, or add `level="average"`.',
                ("design", "subjects"),
            )
    elif window != Window():
        raise UserError("Trials bring their own window. Give `read_trials` the range or deadline.")
    else:
        setup.recorded = setup.trials = as_trials(design)
    return run_call(setup, jobs, executor)


def _sections(keys: Mapping[str, Any]) -> dict[str, Any]:
    own, fitting = attrs.fields_dict(SweepSection), attrs.fields_dict(FitSettings)
    for key in keys:
        if key not in own | fitting:
            raise UserError(f"Unknown key `{key}`. {suggestion(key, own | fitting)}")
    return {
        "fit": structure(FitSection, {key: keys[key] for key in keys if key in fitting}),
        "sweep": structure(SweepSection, {key: keys[key] for key in keys if key in own}),
    }
