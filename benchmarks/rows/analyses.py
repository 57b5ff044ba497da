"""Whole analyses of a study of usual size."""

from collections.abc import Iterator

import ddmlab
from benchmarks.collapse.models import FIXED
from benchmarks.collapse.people import people
from benchmarks.rows.row import Row, Side, yardstick
from benchmarks.timing import cpu_times


def collapse() -> Iterator[Row]:
    trials = people(["hyperbolic"], count=20, seed=0)
    [seconds] = cpu_times(lambda: ddmlab.collapse(FIXED, trials, jobs=1).verdict, budget=5)
    yield Row("collapse, 20 × 1,000 trials", Side(seconds), yardstick(), 40)
