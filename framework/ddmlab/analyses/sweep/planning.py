"""From settings to a schedule, with every mistake found before any work."""

import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import attrs
import numpy as np

from ddmlab import limits
from ddmlab.analyses.compare.settings import CompareSection, checked_selectors, filled
from ddmlab.analyses.sweep.experiments import DesignSource, SweptDesign
from ddmlab.analyses.sweep.generating import Generating
from ddmlab.analyses.sweep.grid import TRIALS, Point, read_grid
from ddmlab.analyses.sweep.replicate import Treatment
from ddmlab.analyses.sweep.schedule import Schedule
from ddmlab.analyses.sweep.settings import SweepSection
from ddmlab.analyses.sweep.tables import GRID_TABLES
from ddmlab.errors import UserError, located
from ddmlab.fitting.replicates import SubjectDesign
from ddmlab.fitting.settings import FitSettings
from ddmlab.model.engine.layout import Layout
from ddmlab.model.spec.model import Model


def make_schedule(
    settings: SweepSection,
    generate: Mapping[str, Model],
    recover: Mapping[str, Model],
    design_source: DesignSource,
    folder: Path,
) -> Schedule:
    settings = attrs.evolve(settings, generate=tuple(generate), recover=tuple(recover))
    with located("sweep"):
        treatments = _treatments(settings, recover, design_source.settings)
    settings = attrs.evolve(settings, selectors=filled(treatments[0].selectors))
    outline = design_source.experiments(trials=1)  # for its conditions and subjects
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
    n_fits = _count_fits(len(points) * len(generate) * settings.replicates, treatments, outline)
    keys = list(dict.fromkeys(key for point in points for key in point.values))
    _check_names(keys, overall.conditions.columns)
    numbers, time_scales = _checked_numbers(points, keys, frozenset(known), generating, overall)
    treatments = [each.widened(time_scales) for each in treatments]
    experiments = _experiments(points, keys, numbers, design_source, max(map(len, slots.values())))
    return Schedule(
        settings, points, keys, generating, numbers, experiments, treatments, slots, n_fits
    )


def _treatments(
    settings: SweepSection, recover: Mapping[str, Model], fit_settings: FitSettings
) -> list[Treatment]:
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
        return [Treatment({name: recover[name]}, fit_settings, from_truth, ()) for name in recover]
    if len(recover) < 2:
        raise UserError(
            "A selector chooses between models. List two or more in `recover`.", ("selectors",)
        )
    section = CompareSection(settings.selectors)
    selectors = checked_selectors(section, recover, fit_settings, settings.exact)
    return [Treatment(dict(recover), fit_settings, from_truth, selectors)]


def _checked_numbers(
    points: Sequence[Point],
    keys: Sequence[str],
    known: frozenset[str],
    generating: Sequence[Generating],
    subject: SubjectDesign,
) -> tuple[np.ndarray, set[float]]:
    """Each key's number at each point in each model, and the time scales of their trials."""
    numbers = np.empty((len(points), len(generating), len(keys)))
    alike: dict[frozenset[str], dict[int, Point]] = {}  # points that set the same keys
    for index, point in enumerate(points):
        numbers[index] = [each.numbers(point, keys, known) for each in generating]
        alike.setdefault(frozenset(point.values), {})[index] = point
    time_scales = set()
    for given, group in alike.items():
        for i, each in enumerate(generating):
            columns = {key: numbers[list(group), i, keys.index(key)] for key in given}
            time_scales |= each.check(group, columns, subject)
    return numbers, time_scales


def _experiments(
    points: Sequence[Point],
    keys: Sequence[str],
    numbers: np.ndarray,
    design_source: DesignSource,
    n_parameters: int,
) -> dict[float | None, SweptDesign]:
    """Those for each count of trials. Points that give none get the usual count in `numbers`."""
    made: dict[float | None, SweptDesign] = {}
    for point, rows in zip(points, numbers, strict=True):
        if TRIALS in point.values:
            for trials in set(rows[:, keys.index(TRIALS)].tolist()) - made.keys():
                with point.blamed(TRIALS):
                    made[trials] = design_source.fittable(trials, n_parameters)
            continue
        if None not in made:
            made[None] = design_source.fittable(None, n_parameters)
        if TRIALS in keys and np.ptp(counts := made[None].overall.counts) == 0:
            rows[:, keys.index(TRIALS)] = counts[0]
    return made


def _count_fits(datasets: int, treatments: Sequence[Treatment], experiments: SweptDesign) -> int:
    subjects, fits = max(len(each.subjects) for each in experiments.each), 0
    for treatment in treatments:
        for_pair = sum(choice.selector.count_fits(subjects) for choice in treatment.selectors)
        fits += datasets * (len(treatment.models) + math.comb(len(treatment.models), 2) * for_pair)
    if fits > limits.SWEEP_FITS:
        raise UserError(
            f"This makes {fits:,} fits, and the limit is {limits.SWEEP_FITS:,}. Use fewer points, "
            "models or replicates.",
            ("sweep",),
        )
    return fits


def _check_names(keys: Sequence[str], factors: Collection[str]) -> None:
    taken = {"scenario", *factors, *(name for table in GRID_TABLES for name in table.columns)}
    for key in keys:
        if key in taken:
            raise UserError(
                f"The sweep's tables already have a column `{key}`. Rename that parameter.",
                ("sweep", "grid"),
            )
