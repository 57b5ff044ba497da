"""All that a sweep will do, checked before any of it is done."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import attrs
import numpy as np

from ddmlab import limits
from ddmlab.analyses.sweep.experiments import Experiments
from ddmlab.analyses.sweep.generating import Generating, describe
from ddmlab.analyses.sweep.grid import TRIALS, Point, read_grid
from ddmlab.analyses.sweep.replicate import Analysis, Origin, run_replicate
from ddmlab.analyses.sweep.settings import SweepSettings
from ddmlab.errors import UserError, located, suggestion
from ddmlab.fitting.datasets import Datasets
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import Job
from ddmlab.model.layout import Layout, Slot
from ddmlab.model.model import Model
from ddmlab.model.simulation import Design

_PREDICTION_COLUMNS = {"point", "generating", "replicate", "model", "probability", "mean_rt"}
_OTHER_COLUMNS = {
    *("parameter", "level", "truth", "estimate", "at_limit", "median", "bias", "sd", "miss"),
    *("replicates", "selector", "model_a", "model_b", "winner", "share", "response", "scenario"),
}


@attrs.frozen(eq=False)
class Plan:
    settings: SweepSettings
    """With `generate` and `recover` filled in."""
    points: list[Point]
    keys: list[str]
    generating: list[Generating]
    numbers: np.ndarray
    """The axes are point, generating model and key."""
    experiments: dict[float | None, Experiments]
    """For each value that the grid gives `trials`, and None where it gives none."""
    analyses: list[Analysis]
    slots: dict[str, list[Slot]]
    """What each recovered model estimates."""

    @property
    def n_points(self) -> int:
        return len(self.points)

    @property
    def n_fits(self) -> int:
        return self._n_datasets * len(self.slots)

    @property
    def n_jobs(self) -> int:
        return self._n_datasets * len(self.analyses)

    @property
    def _n_datasets(self) -> int:
        return self.n_points * len(self.generating) * self.settings.replicates

    def jobs(self, seed: int) -> Iterator[Job]:
        """By point, generating model, replicate and analysis."""
        seen = Counter[tuple]()
        for index, point in enumerate(self.points):
            for generating, row in zip(self.generating, self.numbers[index].tolist(), strict=True):
                numbers = {
                    key: number
                    for key, number in sorted(zip(self.keys, row, strict=True))
                    if key in point.values and number == number
                }
                identity = generating.name, *numbers.items()
                origin = Origin(generating, numbers, seen[identity], seed)
                seen[identity] += 1
                place = f"point {index + 1}" + f" ({describe(point.values)})" * bool(numbers)
                yield from self._replicates(origin, f"data from {generating.name} at {place}")

    def _replicates(self, origin: Origin, data: str) -> Iterator[Job]:
        experiments, exact = self.experiments[origin.numbers.get(TRIALS)], self.settings.exact
        for replicate in range(1, self.settings.replicates + 1):
            experiment = None if exact else experiments.of_replicate(replicate)
            overall = experiments.overall if replicate == 1 else None
            which = data if exact else f"{data}, replicate {replicate}"
            for analysis in self.analyses:
                label = f"The fit of {' and '.join(analysis.models)} to {which}"
                arguments = origin, analysis, replicate, experiment, overall
                yield Job(run_replicate, *arguments, label=label)


def plan_sweep(
    settings: SweepSettings,
    models: Mapping[str, Model],
    experiment: Design | Datasets,
    fit_settings: FitSettings,
    folder: Path,
) -> Plan:
    """The plan of a study's sweep. A grid's file is looked for in `folder`."""
    with located("sweep", "generate"):
        generate = _named(settings.generate, models, free=False)
    with located("sweep", "recover"):
        recover = _named(settings.recover, models, free=True)
    return make_plan(settings, generate, recover, experiment, fit_settings, folder)


def make_plan(
    settings: SweepSettings,
    generate: Mapping[str, Model],
    recover: Mapping[str, Model],
    experiment: Design | Datasets,
    fit_settings: FitSettings,
    folder: Path,
) -> Plan:
    settings = attrs.evolve(settings, generate=tuple(generate), recover=tuple(recover))
    analyses = _analyses(settings, recover, fit_settings)
    overall = Experiments.of(experiment, fit_settings, settings.exact, trials=1).overall
    generating, slots = [], {}
    for name, model in generate.items():
        with located("models", name):
            generating.append(Generating.of(name, model, overall.conditions))
    for name, model in recover.items():
        with located("models", name):
            slots[name] = Layout(model, overall.conditions).free

    known = dict.fromkeys([*(key for each in generating for key in each.own), TRIALS])
    with located("sweep", "grid"):
        points = read_grid(settings.grid, known, folder)
    _check_size(len(points) * len(generate) * len(recover) * settings.replicates)
    keys = list(dict.fromkeys(key for point in points for key in point.values))
    _check_names(keys, list(overall.conditions.columns))
    names = frozenset(known)
    numbers = np.array([[each.numbers(p, keys, names) for each in generating] for p in points])
    for alike in _alike(points):
        given = next(iter(alike.values())).values
        for i, each in enumerate(generating):
            columns = {key: numbers[list(alike), i, keys.index(key)] for key in given}
            each.check(alike, columns, overall)

    experiments: dict[float | None, Experiments] = {}
    most = max(map(len, slots.values()))
    for point, row in zip(points, numbers, strict=True):
        given_trials = TRIALS in point.values
        for trials in row[:, keys.index(TRIALS)].tolist() if given_trials else [None]:
            if trials not in experiments:
                experiments[trials] = _experiments(
                    experiment, fit_settings, settings.exact, point, trials, most
                )
        if TRIALS in keys and not given_trials and np.ptp(experiments[None].overall.counts) == 0:
            row[:, keys.index(TRIALS)] = experiments[None].overall.counts[0]
    return Plan(settings, points, keys, generating, numbers, experiments, analyses, slots)


def _named(
    names: Sequence[str] | None, models: Mapping[str, Model], free: bool
) -> dict[str, Model]:
    """The models with these names, or by default those that have a free parameter or none."""
    if names is None:
        names = [name for name, model in models.items() if bool(model.free) == free]
    if not names:
        wanted = "with a free parameter" if free else "whose values are all given"
        raise UserError(f"Name at least one model {wanted}.")
    for i, name in enumerate(names):
        if name not in models:
            raise UserError(f"There is no model `{name}`. {suggestion(name, models)}", (i,))
        if name in names[:i]:
            raise UserError(f"`{name}` is listed twice. Keep one.", (i,))
    return {name: models[name] for name in names}


def _analyses(
    settings: SweepSettings, recover: Mapping[str, Model], fit_settings: FitSettings
) -> list[Analysis]:
    """Each model is fitted on its own, so that adding one costs only its own fits, unless there are
    selectors to compare them."""
    if settings.exact and fit_settings.objective == "likelihood":
        raise UserError(
            "Exact predictions have no trials, and so no likelihood. Use `data: simulated`, or "
            "`objective: g2` under `fit`.",
            ("sweep", "data"),
        )
    from_truth = settings.start == "truth"
    if not settings.selectors:
        return [Analysis({name: recover[name]}, fit_settings, from_truth, ()) for name in recover]
    from ddmlab.analyses.compare import selectors_for

    with located("sweep", "selectors"):
        if len(recover) < 2:
            raise UserError("A selector chooses between models. List two or more in `recover`.")
        selectors = selectors_for(settings.selectors, fit_settings, settings.exact)
    return [Analysis(dict(recover), fit_settings, from_truth, selectors)]


def _alike(points: Sequence[Point]) -> list[dict[int, Point]]:
    """The points by index, in groups that set the same keys."""
    groups: dict[frozenset[str], dict[int, Point]] = {}
    for index, point in enumerate(points):
        groups.setdefault(frozenset(point.values), {})[index] = point
    return list(groups.values())


def _experiments(
    source: Design | Datasets,
    settings: FitSettings,
    exact: bool,
    point: Point,
    trials: float | None,
    n_parameters: int,
) -> Experiments:
    try:
        if trials is not None and trials % 1:
            raise UserError(f"Give a whole number of trials, not {trials:g}.")
        experiments = Experiments.of(
            source, settings, exact, trials if trials is None else int(trials)
        )
        if not exact and (trials is not None or isinstance(source, Design)):
            with located("design", TRIALS):
                experiments.check_fittable(n_parameters, settings)
    except UserError as error:
        if trials is not None:
            error.at, error.source = ("sweep", "grid", *point.at, TRIALS), point.source
        raise
    return experiments


def _check_size(fits: int) -> None:
    if fits > limits.SWEEP_FITS:
        raise UserError(
            f"This makes {fits:,} fits, and the limit is {limits.SWEEP_FITS:,}. Use fewer points, "
            "models or replicates.",
            ("sweep",),
        )


def _check_names(keys: Sequence[str], factors: Sequence[str]) -> None:
    for name in factors:
        if name in _PREDICTION_COLUMNS or name in keys:
            raise UserError(
                f"The sweep's tables have their own `{name}`. Rename that factor or column.",
                ("sweep",),
            )
    for key in keys:
        if key in _PREDICTION_COLUMNS | _OTHER_COLUMNS:
            raise UserError(
                f"The sweep's tables have their own `{key}`. Rename that parameter.",
                ("sweep", "grid"),
            )
