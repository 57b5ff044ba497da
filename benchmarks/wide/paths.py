"""Every path that is timed. Unless its name says more, it has 1,008 trials in six conditions."""

import contextlib
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from itertools import product

from attrs import evolve

from benchmarks.published import FOLDER
from benchmarks.timing import Work, cpu_times
from benchmarks.wide import published
from benchmarks.wide.experiments import BOUNDS, Experiment, Keys

Paths = Iterator[tuple[str, Callable[[], Work]]]

MAIN_BOUNDS = ("fixed", "hyperbolic")  # one for each solver
SHAPES = ("normal", "uniform", "beta", "exponential", "gamma")
USUAL_SHAPES = {"drift": "normal", "start": "uniform", "nondecision": "uniform"}
FEATURES: dict[str, Keys] = {
    "no variability": {"given": {"eta": 0, "sz": 0, "st": 0}},
    "biased start": {"given": {"zr": 0.4}},
    "sb": {"ranges": {"sb": (0.1, 0.3)}, "given": {"sz": 0}},
    "sb and sz": {"ranges": {"sb": (0.1, 0.3)}},
    "lapse": {"ranges": {"lapse": (0.01, 0.05)}, "window": {"rt_range": [0.1, 4]}},
    "deadline": {"window": {"deadline": 1.2}},
    "leak": {"ranges": {"leak": (0.5, 3)}},
    "smooth drift in time": {
        "ranges": {"k": (2, 3.5), "pulse": (1, 3)},
        "given": {"v": "k * x + pulse * exp(-t / 0.1)"},
    },
    "step of drift in time": {
        "ranges": {"k": (2, 3.5), "onset": (0.05, 0.2)},
        "given": {"v": "where(t < onset, 0, k * x)"},
    },
}
COVARIATES: dict[str, Keys] = {
    "v": {"ranges": {"k": (2, 3.5)}, "given": {"v": "k * x"}},
    "a": {"ranges": {"k": (0.3, 0.8), "base": (1, 1.5)}, "given": {"a": "base + k * x", "v": 1.5}},
}
SELECTORS: list[Keys] = [
    {"name": "bic"},
    {"name": "aic"},
    {"name": "adjusted_bic", "replicates": 20},
    *(
        {"name": "pbcm", "replicates": 20, "method": method}
        for method in ("parametric", "resampled", "uninformed")
    ),
]


def _uses(name: str, experiment: Experiment) -> Paths:
    yield f"{name}: predict", experiment.predict
    yield f"{name}: one G²", partial(experiment.loss, "g2")
    yield f"{name}: one likelihood", partial(experiment.loss, "likelihood")
    yield f"{name}: fit by g2", experiment.fit


def _models(base: Experiment) -> Paths:
    for bound in BOUNDS:
        experiment = evolve(base, bound=bound)
        yield from _uses(bound, experiment)
        yield f"{bound}: simulate", experiment.simulate
        yield f"{bound}: fit with every table", experiment.tables
        yield f"{bound}: study", experiment.study
        for objective in ("chi2", "likelihood"):
            yield f"{bound}: fit by {objective}", partial(experiment.fit, objective)
    for bound, (role, usual), shape in product(MAIN_BOUNDS, USUAL_SHAPES.items(), SHAPES):
        if shape != usual:
            experiment = evolve(base, bound=bound, variability={role: shape})
            yield from _uses(f"{bound}, {shape} {role}", experiment)
    for bound, (feature, keys) in product(MAIN_BOUNDS, FEATURES.items()):
        yield from _uses(f"{bound}, {feature}", evolve(base, bound=bound, **keys))
    for bound, (target, keys) in product(MAIN_BOUNDS, COVARIATES.items()):
        name = f"{bound}, trial-wise covariate on {target}"
        experiment = evolve(base, bound=bound, conditions=base.trials, **keys)
        yield f"{name}: simulate", experiment.simulate
        yield f"{name}: one likelihood", partial(experiment.loss, "likelihood")
        yield f"{name}: fit by likelihood", partial(experiment.fit, "likelihood")
        yield f"{name}: study", partial(experiment.study, fit={"objective": "likelihood"})


def _sizes(base: Experiment) -> Paths:
    for bound, count in product(MAIN_BOUNDS, (1, 10, 100)):
        experiment = evolve(base, bound=bound, conditions=count, trials=200 * count)
        name = f"{bound}, {count} × 200 trials"
        yield from _uses(name, experiment)
        yield f"{name}: study", experiment.study
    for bound, count in product(MAIN_BOUNDS, (100, 10_000, 1_000_000)):
        experiment = evolve(base, bound=bound, conditions=2, trials=count)
        name = f"{bound}, {count:,} trials"
        yield f"{name}: simulate", experiment.simulate
        yield f"{name}: one likelihood", partial(experiment.loss, "likelihood")
        yield f"{name}: fit by g2", experiment.fit
        yield f"{name}: fit by likelihood", partial(experiment.fit, "likelihood")
        yield f"{name}: study", experiment.study
    yield "fixed, 100 subjects: fit by g2", evolve(base, subjects=100).fit
    yield "fixed, 100 subjects: study", evolve(base, subjects=100).study


def _analyses(base: Experiment) -> Paths:
    collapsing = evolve(base, bound="hyperbolic")
    group = evolve(collapsing, subjects=16)
    for selector in SELECTORS:
        name = " ".join(map(str, selector.values()))
        yield f"{name}: compare", partial(collapsing.compare, selector)
        if selector.get("method", "parametric") == "parametric":
            yield (
                f"{name}, average of 16: compare",
                partial(group.compare, selector, level="average"),
            )
            yield f"{name}: study", partial(collapsing.study, compare={"selectors": [selector]})
    for bound in MAIN_BOUNDS:
        experiment = evolve(base, bound=bound)
        yield f"{bound}, 50 bootstrap replicates: fit by g2", partial(experiment.fit, intervals=50)
        yield f"{bound}, 20 exact points: sweep", partial(experiment.sweep, data="exact")
        yield f"{bound}, 20 points of 2 replicates: sweep", partial(experiment.sweep, replicates=2)
        yield f"{bound}: study with its report", partial(experiment.study, report=True)


def _published() -> Paths:
    for file, objective in product(published.STUDIES, ("g2", "likelihood")):
        if (FOLDER / file).exists():
            yield f"{file}: study by {objective}", partial(published.study, file, objective)


@cache
def paths(seed: int) -> dict[str, Callable[[], Work]]:
    base = Experiment(seed)
    return dict([*_models(base), *_sizes(base), *_analyses(base), *_published()])


def time_path(name: str, seed: int) -> float:
    """The CPU time of a path, without its preparation."""
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        _warm_up()
        return cpu_times(paths(seed)[name](), budget=0.05)[0]


@cache
def _warm_up() -> None:
    """Pay for the imports, which would otherwise be charged to the first path that needs each."""
    Experiment(0, variability={"drift": "beta"}).study()()
    import_module("matplotlib.figure")
