"""Large inputs, and how the time grows with them."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import ddmlab
from benchmarks.rows.row import Row, Side
from benchmarks.timing import Work, cpu_times
from benchmarks.workload import FIXED, TRIALS
from ddmlab.data.bins import Binning, bin_samples


def read() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trials.csv")
        FIXED.trials(each=167, subjects=1000).round(3).to_csv(path, index=False)

        def read_and_bin() -> object:
            samples = ddmlab.read_trials(path, subject="subject").samples(["condition"])
            return bin_samples(list(samples.values()), Binning())

        ours, theirs = cpu_times(read_and_bin, lambda: pd.read_csv(path), budget=2)
    yield Row("read and bin a million trials", Side(ours), Side(theirs, name="read_csv"), 3)


def scaling() -> Iterator[Row]:
    for name, work, size in (
        ("trials", _trials, 60_000),
        ("subjects", _subjects, 20),
        ("grid points", _points, 20),
        ("replicates", _replicates, 20),
    ):
        large, small = cpu_times(work(10 * size), work(size), budget=3)
        yield Row(f"{10 * size:,} {name}", Side(large), Side(small, name=f"{size:,}"), 11)


def _trials(count: int) -> Work:
    """By likelihood, which visits every trial at every step."""
    model, trials = FIXED.model(free=True), FIXED.trials(each=count // len(FIXED.v))
    return lambda: ddmlab.fit(model, trials, "likelihood", jobs=1).parameters


def _subjects(count: int) -> Work:
    model, trials = FIXED.model(free=True), FIXED.trials(subjects=count)
    data = ddmlab.read_trials(trials, subject="subject")
    return lambda: ddmlab.fit(model, data, jobs=1).parameters


def _points(count: int) -> Work:
    return _sweep(grid={"a": np.linspace(0.08, 0.16, count).tolist()}, replicates=1)


def _replicates(count: int) -> Work:
    return _sweep(replicates=count)


def _sweep(**keys: Any) -> Work:
    truth, model = FIXED.model(), FIXED.model(free=True)
    design = {"factors": FIXED.conditions, "trials": TRIALS}
    return lambda: ddmlab.sweep(truth, model, design, jobs=1, **keys).bias
