"""From settings to a plan, with every mistake found before any work."""

import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import attrs
import numpy as np

from ddmlab import limits
from ddmlab.analyses.compare import CompareSettings, check_comparison, resolved, selectors_for
from ddmlab.analyses.sweep.experiments import Experiments, Template
from ddmlab.analyses.sweep.generating import Generating
from ddmlab.analyses.sweep.grid import TRIALS, Point, read_grid
from ddmlab.analyses.sweep.plan import Plan
from ddmlab.analyses.sweep.replicate import Analysis
from ddmlab.analyses.sweep.settings import SweepSettings
from ddmlab.data.sample import Window
from ddmlab.errors import UserError, located
from ddmlab.fitting.datasets import Datasets
from ddmlab.fitting.replicates import SubjectDesign
from ddmlab.fitting.settings import FitSettings
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.simulation import Design
from ddmlab.model.spec.model import Model
from ddmlab.model.spec.selection import choose_models

_TABLE_COLUMNS = {
    *("scenario", "point", "generating", "replicate", "model", "parameter", "level", "truth"),
    *("estimate", "at_limit", "median", "bias", "sd", "miss", "replicates", "selector"),
    *("model_a", "model_b", "winner", "share", "response", "probability", "mean_rt"),
}


def plan_sweep(
    settings: SweepSettings,
    models: Mapping[str, Model],
    experiment: Design | Datasets,
    fit_settings: FitSettings,
    folder: Path,
    window: Window,
) -> Plan:
    """The plan of a study's sweep. A grid's file is looked for in `folder`.

    `window` is for a design. Data have their own.
    """
    with located("sweep", "generate"):
        generate = _named(settings.generate, models, free=False)
    with located("sweep", "recover"):
        recover = _named(settings.recover, models, free=True)
    template = Template(experiment, window, fit_settings, settings.exact)
    return make_plan(settings, generate, recover, template, folder)


def make_plan(
    settings: SweepSettings,
    generate: Mapping[str, Model],
    recover: Mapping[str, Model],
    template: Template,
    folder: Path,
) -> Plan:
    settings = attrs.evolve(settings, generate=tuple(generate), recover=tuple(recover))
    with located("sweep"):
        analyses = _analyses(settings, recover, template.settings)
    if settings.selectors:
        filled = resolved(CompareSettings(settings.selectors), template.settings)
        settings = attrs.evolve(settings, selectors=filled.selectors)
    outline = template.experiments(trials=1)  # for its conditions and subjects
    overall = outline.overall
    generating, slots = [], {}
    for name, model in generate.items():
        with located("models", name):
            model.check_labels(overall.conditions)
            generating.append(Generating.of(name, model, overall.conditions))
    for name, model in recover.items():
        with located("models", name):
            model.check_labels(overall.conditions)
            slots[name] = Layout(model, overall.conditions).free

    known = dict.fromkeys([*(key for each in generating for key in each.own), TRIALS])
    with located("sweep", "grid"):
        points = read_grid(settings.grid, known, folder)
    n_fits = _count_fits(len(points) * len(generate) * settings.replicates, analyses, outline)
    keys = list(dict.fromkeys(key for point in points for key in point.values))
    _check_names(keys, overall.conditions.columns)
    numbers = _checked_numbers(points, keys, frozenset(known), generating, overall)
    experiments = _experiments(points, keys, numbers, template, max(map(len, slots.values())))
    return Plan(settings, points, keys, generating, numbers, experiments, analyses, slots, n_fits)


def _named(
    names: Sequence[str] | None, models: Mapping[str, Model], free: bool
) -> dict[str, Model]:
    """The models with these names, or by default those that have a free parameter or none."""
    if chosen := choose_models(models, names, lambda model: bool(model.free) == free):
        return chosen
    wanted = "with a free parameter" if free else "whose values are all given"
    raise UserError(f"Name at least one model {wanted}.")


def _analyses(
    settings: SweepSettings, recover: Mapping[str, Model], fit_settings: FitSettings
) -> list[Analysis]:
    """Each model is fitted on its own, so that adding one costs only its own fits, unless there are
    selectors to compare them."""
    if settings.exact and fit_settings.objective == "likelihood":
        raise UserError(
            "Exact predictions have no trials, and so no likelihood. Use `data: simulated`, or "
            "`objective: g2` under `fit`.",
            ("data",),
        )
    from_truth, fit_settings = settings.start == "truth", attrs.evolve(fit_settings, intervals=0)
    if not settings.selectors:
        return [Analysis({name: recover[name]}, fit_settings, from_truth, ()) for name in recover]
    if len(recover) < 2:
        raise UserError(
            "A selector chooses between models. List two or more in `recover`.", ("selectors",)
        )
    check_comparison(CompareSettings(settings.selectors), recover, fit_settings, settings.exact)
    selectors = selectors_for(settings.selectors, fit_settings, settings.exact)
    return [Analysis(dict(recover), fit_settings, from_truth, selectors)]


def _checked_numbers(
    points: Sequence[Point],
    keys: Sequence[str],
    known: frozenset[str],
    generating: Sequence[Generating],
    session: SubjectDesign,
) -> np.ndarray:
    numbers = np.empty((len(points), len(generating), len(keys)))
    alike: dict[frozenset[str], dict[int, Point]] = {}  # points that set the same keys
    for index, point in enumerate(points):
        numbers[index] = [each.numbers(point, keys, known) for each in generating]
        alike.setdefault(frozenset(point.values), {})[index] = point
    for given, group in alike.items():
        for i, each in enumerate(generating):
            columns = {key: numbers[list(group), i, keys.index(key)] for key in given}
            each.check(group, columns, session)
    return numbers


def _experiments(
    points: Sequence[Point],
    keys: Sequence[str],
    numbers: np.ndarray,
    template: Template,
    n_parameters: int,
) -> dict[float | None, Experiments]:
    """Those for each count of trials. Points that give none get the usual count in `numbers`."""
    made: dict[float | None, Experiments] = {}
    for point, rows in zip(points, numbers, strict=True):
        if TRIALS in point.values:
            for trials in set(rows[:, keys.index(TRIALS)].tolist()) - made.keys():
                with point.blamed(TRIALS):
                    made[trials] = template.fittable(trials, n_parameters)
            continue
        if None not in made:
            made[None] = template.fittable(None, n_parameters)
        if TRIALS in keys and np.ptp(counts := made[None].overall.counts) == 0:
            rows[:, keys.index(TRIALS)] = counts[0]
    return made


def _count_fits(datasets: int, analyses: Sequence[Analysis], experiments: Experiments) -> int:
    subjects, fits = max(len(each.sessions) for each in experiments.each), 0
    for analysis in analyses:
        for_pair = sum(choice.selector.count_fits(subjects) for choice in analysis.selectors)
        fits += datasets * (len(analysis.models) + math.comb(len(analysis.models), 2) * for_pair)
    if fits > limits.SWEEP_FITS:
        raise UserError(
            f"This makes {fits:,} fits, and the limit is {limits.SWEEP_FITS:,}. Use fewer points, "
            "models or replicates.",
            ("sweep",),
        )
    return fits


def _check_names(keys: Sequence[str], factors: Collection[str]) -> None:
    for key in keys:
        if key in _TABLE_COLUMNS or key in factors:
            raise UserError(
                f"The sweep's tables already have a column `{key}`. Rename that parameter.",
                ("sweep", "grid"),
            )
