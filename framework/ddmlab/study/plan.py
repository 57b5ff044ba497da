"""One scenario of a study, checked and ready to run, with its defaults filled in."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from ddmlab.analyses import compare
from ddmlab.analyses.sweep import Plan as SweepPlan
from ddmlab.analyses.sweep import plan_sweep
from ddmlab.data import DataSettings, Trials, load_trials
from ddmlab.errors import UserError, located, suggestion
from ddmlab.fitting.datasets import Datasets, prepare
from ddmlab.fitting.settings import FitSettings
from ddmlab.language.labels import fold
from ddmlab.model.spec.model import Model
from ddmlab.model.spec.selection import choose_models
from ddmlab.study.experiment import Experiment
from ddmlab.study.models import build_models, known_models
from ddmlab.study.predictions import Predictions
from ddmlab.study.schema import FitSection, Sections, SimulateSection

if TYPE_CHECKING:
    import pandas as pd


@attrs.frozen(eq=False)
class Plan:
    """What a section does not ask for is None. `trials` are the study's data, real or simulated."""

    sections: Sections
    models: dict[str, Model]
    fit_settings: FitSettings
    fitted: dict[str, Model]
    trials: Trials | None
    datasets: Datasets | None
    simulated: pd.DataFrame | None
    predictions: Predictions | None
    sweep: SweepPlan | None

    @property
    def n_fits(self) -> int:
        count = self.sweep.n_fits if self.sweep else 0
        if self.datasets:
            fits = len(self.fitted) * len(self.datasets.by_subject)
            count += fits * (1 + self.fit_settings.intervals)
            if settings := self.sections.compare:
                count += compare.count_fits(settings, self.fitted, self.fit_settings, self.datasets)
        return count

    @property
    def data_are_simulated(self) -> bool:
        return self.simulated is not None and not (self.sections.data and self.sections.data.file)


def make_plan(sections: Sections, folder: Path, source: Any = None) -> Plan:
    """Find every mistake that can be found without fitting. `source` replaces the data's file."""
    if not sections.models:
        raise UserError(
            "This study has no models, so there is nothing to do. Add one, as in "
            "`models: {fixed: {parameters: {v: free}}}`.",
            ("models",),
        )
    models = build_models(sections.models)
    sections, recorded = _with_recorded(sections, folder, source)
    fitted = _models_to_fit(sections, models, recorded is not None)
    fit = sections.fit or FitSection()
    data = sections.data or DataSettings()
    experiment = Experiment(sections.design, recorded, data.window)
    filled: dict[str, Any] = {}
    trials, datasets, simulated, predictions, sweep = recorded, None, None, None, None

    if sections.compare:
        with located("compare"):
            compare.check_comparison(sections.compare, fitted, fit.settings)
            settings = compare.resolved(sections.compare, fit.settings)
        filled["compare"] = attrs.evolve(settings, pairs=tuple(settings.pairs_of(fitted)))
    if sections.simulate:
        generating = _model_to_simulate(sections.simulate, models)
        filled["simulate"] = SimulateSection(generating.name)
        simulated = experiment.simulate(generating, fitted, sections.seed)
        if recorded is None and fitted:
            filled["data"] = data = attrs.evolve(data, subject=data.subject or "subject")
            with located("data"):
                trials = load_trials(data, simulated)
    if sections.predict:
        with located("predict", "models"):
            known = known_models(models, sections.predict.models)
        conditions = experiment.conditions(fitted | known)
        predictions = Predictions.of(known, conditions, data.window, sections.predict.times)
        filled["predict"] = predictions.section
    if trials is not None and fitted:
        datasets = prepare(fitted, trials, fit.settings)
        trials = datasets.trials
        filled["fit"] = attrs.evolve(fit, models=tuple(fitted))
    if sections.sweep:
        lists = sections.sweep.generate, sections.sweep.recover
        swept = {name: models[name] for name in models if any(not x or name in x for x in lists)}
        copied = experiment.for_sweep(swept, fit.settings)
        sweep = plan_sweep(sections.sweep, models, copied, fit.settings, folder, data.window)
        filled = {"fit": fit, "sweep": sweep.settings} | filled
    sections = attrs.evolve(sections, **filled)
    return Plan(
        sections, models, fit.settings, fitted, trials, datasets, simulated, predictions, sweep
    )


def _with_recorded(sections: Sections, folder: Path, source: Any) -> tuple[Sections, Trials | None]:
    """Trials from outside stand in for the study's own, whether those are read or simulated."""
    data = sections.data or DataSettings()
    if source is None and data.file is None:
        return sections, None
    with located("data"):
        trials = load_trials(data, source, folder)
        if data.file is None:
            if sections.simulate and not data.subject and "subject" in map(fold, trials.columns):
                data = attrs.evolve(data, subject="subject")
                trials = load_trials(data, source)
            sections = attrs.evolve(sections, design=None, simulate=None)
    return attrs.evolve(sections, data=data), trials


def _models_to_fit(
    sections: Sections, models: Mapping[str, Model], has_file: bool
) -> dict[str, Model]:
    names = sections.fit.models if sections.fit else None
    with located("fit", "models"):
        chosen = choose_models(models, names, lambda model: model.free)
    has_trials = has_file or sections.simulate
    has_other_work = sections.predict or sections.simulate or sections.sweep
    if not (sections.fit or sections.data or sections.compare):
        if not has_other_work:
            raise UserError(
                "This study has nothing to do. Add `data` to fit its models, or a `predict`, "
                "`simulate` or `sweep` section."
            )
        return {}
    asks_for_fits = sections.compare or names or (sections.fit and not sections.sweep)
    if chosen and not has_trials and (asks_for_fits or not has_other_work):
        raise UserError(
            "There are no trials to fit. Give a `file` under `data`, run with --data FILE, or add "
            "a `simulate` section.",
            ("data" if sections.data else "fit" if sections.fit else "compare",),
        )
    if not chosen and not has_other_work:
        raise UserError(
            "This study has nothing to do, since no model is fitted. Make a parameter `free`, "
            "list models under `fit`, or add a `predict` section.",
            ("fit", "models") if names is not None else ("models",),
        )
    return chosen if has_trials else {}


def _model_to_simulate(section: SimulateSection, models: Mapping[str, Model]) -> Model:
    with located("simulate", "model"):
        if section.model is not None and section.model not in models:
            hint = suggestion(section.model, models)
            raise UserError(f"There is no model `{section.model}`. {hint}")
        known = known_models(models, None if section.model is None else [section.model])
        if len(known) > 1:
            raise UserError(f"Say which model draws the trials. {suggestion('', known)}")
    return next(iter(known.values()))
