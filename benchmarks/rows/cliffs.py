"""Fits by likelihood of models one or two steps away from the usual one, at two sizes of data.

The usual one has a hyperbolic bound, with `eta`, `sz` and `st` free, in four conditions. `x` is a
covariate with a new value on every trial. The data are simulated from the model that is fitted.
"""

import sys
import time
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import attrs
import numpy as np
import pandas as pd

import ddmlab
from benchmarks.rows.row import Row, Side, yardstick
from benchmarks.timing import cpu_times, process_usage

TRIALS, MANY_TRIALS = 2000, 20_000
FOR_MANY_TRIALS = 5  # times the goal
FOR_A_PAIR, FOR_V_AND_LEAK = 60, 45
GIGABYTE = 1e9
USUAL = {"a": 1.5, "eta": 0.9, "sz": 0.5, "ter": 0.3, "st": 0.17, "kappa": 0.64, "t_half": 0.36}
DRIFTS = {1: 0.4, 2: 1.1, 3: 1.9, 4: 3.2}
RANGES = {"v": [-10, 10], "a": [0.5, 5], "zr": [0.2, 0.8]}  # of what a covariate moves, at x = 0


@attrs.frozen
class Feature:
    goal: float
    """In Y."""
    variability: dict[str, str] = attrs.field(factory=dict)
    parameters: dict[str, float] = attrs.field(factory=dict)
    slopes: dict[str, float] = attrs.field(factory=dict)
    """How much a parameter rises with `x`."""


FEATURES = {
    "exponential time": Feature(6, {"nondecision": "exponential"}),
    "gamma time": Feature(6, {"nondecision": "gamma"}),
    "normal time": Feature(6, {"nondecision": "normal"}),
    "normal start": Feature(6, {"start": "normal"}),
    "uniform drift": Feature(6, {"drift": "uniform"}),
    "sb": Feature(15, parameters={"sb": 0.3}),
    "leak": Feature(18, parameters={"leak": 2}),
    "x in v": Feature(6, slopes={"v": 0.5}),
    "x in a": Feature(12, slopes={"a": 0.12}),
    "x in zr": Feature(12, slopes={"zr": 0.04}),
}
PAIRS = [
    (one, other)
    for one, other in combinations(FEATURES, 2)
    if not FEATURES[one].variability.keys() & FEATURES[other].variability.keys()
]


def model(names: tuple[str, ...], free: bool) -> ddmlab.Model:
    features = [FEATURES[name] for name in names]
    values = USUAL | {name: x for each in features for name, x in each.parameters.items()}
    given: dict[str, Any] = {name: {} if free else {"value": x} for name, x in values.items()}
    given["v"] = {"by": "condition"} | ({} if free else {"value": DRIFTS})
    for name, slope in (pair for each in features for pair in each.slopes.items()):
        at_0 = given.get(name, {} if free else {"value": 0.5})
        given[f"{name}_0"] = at_0 | ({"range": RANGES[name]} if free else {})
        given[f"{name}_x"] = {"range": [-5 * slope, 5 * slope]} if free else slope
        given[name] = f"{name}_0 + {name}_x * x"
    shapes = {role: shape for each in features for role, shape in each.variability.items()}
    parameters = {name: each or "free" for name, each in given.items()}
    parameters["lapse"] = 0  # or the fastest of many normal times would be taken for a guess
    return ddmlab.Model(bound="hyperbolic", parameters=parameters, variability=shapes)


def simulated(names: tuple[str, ...], count: int, seed: int = 1) -> pd.DataFrame:
    truth = model(names, free=False)
    if not any(FEATURES[name].slopes for name in names):
        each = count // len(DRIFTS)
        return ddmlab.simulate(truth, {"condition": list(DRIFTS)}, trials=each, seed=seed)
    x = np.random.default_rng(seed).normal(size=count).clip(-3.5, 3.5)
    design = pd.DataFrame({"condition": np.resize(list(DRIFTS), count), "x": x})
    return ddmlab.simulate(truth, design, trials=1, seed=seed)


def fit(names: tuple[str, ...], trials: pd.DataFrame) -> object:
    return ddmlab.fit(model(names, free=True), trials, "likelihood", jobs=1).parameters


def single() -> Iterator[Row]:
    return (_row((name,)) for name in FEATURES)


def pairs() -> Iterator[Row]:
    return map(_row, PAIRS)


def large() -> Iterator[Row]:
    """Each in a process of its own, whose memory includes that of simulating the trials."""
    for names in [(name,) for name in FEATURES] + PAIRS:
        code = f"import {__name__} as rows; print(rows.time_large_fit({names}))"
        usage = process_usage(sys.executable, "-c", code)
        work = f"{', '.join(names)}, {MANY_TRIALS:,} trials"
        yield Row(work, Side(float(usage.output)), yardstick(), FOR_MANY_TRIALS * _goal(names))
        most = Side(GIGABYTE, name="the limit")
        yield Row("its memory", Side(usage.memory), most, 1, unit=lambda x: f"{x / 1e6:,.0f} MB")


def _row(names: tuple[str, ...]) -> Row:
    trials = simulated(names, TRIALS)
    [seconds] = cpu_times(lambda: fit(names, trials))
    return Row(f"a fit with {', '.join(names)}", Side(seconds), yardstick(), _goal(names))


def _goal(names: tuple[str, ...]) -> float:
    if len(names) == 1:
        return FEATURES[names[0]].goal
    return FOR_V_AND_LEAK if set(names) == {"x in v", "leak"} else FOR_A_PAIR


def time_large_fit(names: tuple[str, ...]) -> float:
    fit((), simulated((), 200))  # which loads all that a fit needs
    trials = simulated(names, MANY_TRIALS)
    began = time.process_time()
    fit(names, trials)
    return time.process_time() - began
