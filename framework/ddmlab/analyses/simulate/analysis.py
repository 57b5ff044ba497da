"""The `simulate` section. Where a study has no file, these trials are its data."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import attrs

from ddmlab.analyses.conditions import conditions_for
from ddmlab.analyses.fit.settings import models_to_fit
from ddmlab.analyses.protocol import Analysis, Need, Plan, Setup
from ddmlab.data import DataSettings, load_trials
from ddmlab.data.sample import Conditions
from ddmlab.errors import UserError, check_choice, located, suggestion
from ddmlab.fitting.datasets import columns_used
from ddmlab.jobs import Runner
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.response_times import Predictor
from ddmlab.model.engine.simulation import Design, draw_like, draw_trials
from ddmlab.model.spec.model import Model
from ddmlab.model.spec.selection import known_models
from ddmlab.report.words import count
from ddmlab.results.tables import Table

if TYPE_CHECKING:
    import pandas as pd

TRIALS = Table("trials", "subject", "response rt")


@attrs.frozen
class SimulateSection:
    model: str | None = None


@attrs.define(eq=False)
class SimulatePlan(Plan):
    section: SimulateSection
    trials: pd.DataFrame

    def outline(self) -> Iterator[str]:
        yield f"Simulate: {count(len(self.trials), 'trial')} of {self.section.model}"

    def run(self, runner: Runner) -> Iterator[tuple[Table, pd.DataFrame]]:
        yield TRIALS, self.trials


def _plan(section: SimulateSection, setup: Setup) -> SimulatePlan:
    fitted, model = models_to_fit(setup), _model_to_simulate(section, setup.models)
    trials = _simulate(model, {**fitted, model.name: model}, setup)
    setup.simulated = setup.recorded is None
    if setup.simulated and (fitted or Need.TRIALS in map(setup.need_of, setup.asked)):
        data = setup.data or DataSettings()
        setup.data = attrs.evolve(data, subject=data.subject or "subject")
        with located("data"):
            setup.trials = load_trials(setup.data, trials)
    return SimulatePlan(SimulateSection(model.name), trials)


def _model_to_simulate(section: SimulateSection, models: Mapping[str, Model]) -> Model:
    with located("simulate", "model"):
        if section.model is not None:
            check_choice("model", section.model, models)
        known = known_models(models, None if section.model is None else [section.model])
        if len(known) > 1:
            raise UserError(f"Say which model draws the trials. {suggestion('', known)}")
    return next(iter(known.values()))


def _simulate(model: Model, models: Mapping[str, Model], setup: Setup) -> pd.DataFrame:
    """By the design, or else like the recorded trials, with the columns that the `models` use."""
    import pandas as pd

    def draw(conditions: Conditions, how: Callable[..., pd.DataFrame], *rest: Any) -> pd.DataFrame:
        with located("models", model.name):
            predictor = Predictor(Layout(model, conditions), setup.window)
            trials = how(predictor, *rest, setup.seed)
        setup.solvers[model.name] |= predictor.solvers_used
        return trials

    if setup.design or setup.recorded is None:
        design, conditions = setup.design or Design(), conditions_for(models, setup)
        with located("design"):
            design.counts(conditions)
        return draw(conditions, draw_trials, design)
    samples = setup.recorded.samples(columns_used(models, setup.recorded))
    parts = [draw(x.conditions, draw_like, x.counts, subject) for subject, x in samples.items()]
    return pd.concat(parts, ignore_index=True)


SIMULATE = Analysis(
    "simulate",
    SimulateSection,
    (TRIALS,),
    _plan,
    "ddmlab.analyses.simulate.report:SimulateChapter",
    makes_trials=True,
)
