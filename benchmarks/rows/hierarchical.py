"""Hierarchical fits at default settings, which sample until every ESS is 400 and R-hat under 1.01.

How long that takes varies with the seed, so the quick rows give the mean of several.
"""

import time
from collections.abc import Iterator
from functools import cache
from statistics import mean
from typing import Any

import ddmlab
from benchmarks import published
from benchmarks.collapse.models import SIGNED
from benchmarks.collapse.people import people
from benchmarks.hierarchical import cavanagh
from benchmarks.rows.row import Row, Side, yardstick


def of_cavanagh() -> Iterator[Row]:
    for name, model, seeds, most in (
        ("`v` by `stim`", cavanagh.PLAIN, 5, 30),
        ("and a linear collapse", cavanagh.LINEAR, 3, 120),
        ("and `theta` in `a`", cavanagh.THETA, 2, 250),
    ):
        seconds = _seconds(model, cavanagh.trials(published.FOLDER), seeds)
        yield Row(f"Cavanagh, {name}", Side(seconds), yardstick(), most)


def beside_stan() -> Iterator[Row]:
    """With the same model and priors. It needs CmdStan, where the variable CMDSTAN says."""
    ours = _seconds(cavanagh.PLAIN, cavanagh.trials(published.FOLDER), 5, **cavanagh.REFERENCE_KEYS)
    theirs = Side(cavanagh.seconds_of_stan(published.FOLDER), name="CmdStan")
    yield Row("Cavanagh, uncorrelated", Side(ours), theirs, 1 / 50)


def full() -> Iterator[Row]:
    seconds = _seconds(SIGNED, people(["hyperbolic"], count=20, seed=0))
    yield Row("20 × 1,000, `eta`, `sz`, `st`, collapse", Side(seconds), yardstick(), 1500)


def scaling() -> Iterator[Row]:
    model = ddmlab.Model(parameters={"v": {"by": "coherence"}, "lapse": 0})
    few, many = (people([], count, seed=0, trials=280) for count in (14, 140))
    small, large = _seconds(model, few, 5), _seconds(model, many, 2, time.perf_counter)
    yield Row("140 subjects", Side(large), Side(small, name="14 subjects"), 12)
    spread = _seconds(model, many, 2, time.perf_counter, jobs=2)
    yield Row("140 subjects, two workers (wall)", Side(spread), Side(large, name="one"), 1 / 1.7)


def _seconds(
    model: ddmlab.Model, data: Any, seeds: int = 1, clock: Any = time.process_time, **keys: Any
) -> float:
    _load_libraries()
    each = []
    for seed in range(seeds):
        began = clock()
        result = ddmlab.hierarchical(model, data, seed=seed, **{"jobs": 1} | keys)
        each.append(clock() - began)
        if not result.sampling["converged"].all():
            raise RuntimeError(f"It has not converged, so its time means nothing. {result.finding}")
    return mean(each)


@cache
def _load_libraries() -> None:
    model = ddmlab.Model(parameters={"lapse": 0})
    ddmlab.hierarchical(model, people([], 3, seed=0, trials=8), most_iterations=100, jobs=1)
