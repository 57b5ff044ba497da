"""Whole runs of the command line, from start-up to the report, with no stored fits."""

import json
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from benchmarks.rows.row import Row, Side, yardstick
from benchmarks.shipped import SHIPPED, studies_without_downloads
from benchmarks.timing import Usage, process_usage
from benchmarks.workload import COLLAPSING, FIXED, TRIALS

REPLICATES = SHIPPED / "ratcliff2013" / "replicates.yaml"
DDMLAB = sys.executable, "-m", "ddmlab"

_SCRATCH = tempfile.TemporaryDirectory()


def start_up() -> Iterator[Row]:
    baseline = sys.executable, "-c", "import numpy"
    for words, most in ((["--help"], 2), (["check", "quickstart"], 8)):
        turns = [(process_usage(*DDMLAB, *words), process_usage(*baseline)) for _ in range(5)]
        ours, theirs = (min(each.cpu for each in side) for side in zip(*turns, strict=True))
        yield Row(f"ddmlab {' '.join(words)}", Side(ours), Side(theirs, name="import numpy"), most)


def grid() -> Iterator[Row]:
    yield _in_yardsticks("the exact grid, 672 fits", SHIPPED / "ratcliff2013" / "grid.yaml", 200)


def replicates() -> Iterator[Row]:
    yield _in_yardsticks("the simulated grid, 8,400 fits", REPLICATES, 500)


def pbcm() -> Iterator[Row]:
    study = {
        "design": {"factors": COLLAPSING.conditions, "trials": TRIALS},
        "models": {
            "truth": COLLAPSING.keys(free=False),
            "fixed": FIXED.keys(free=True),
            "collapsing": COLLAPSING.keys(free=True),
        },
        "simulate": {"model": "truth"},
        "compare": {"selectors": [{"name": "pbcm", "replicates": 1000}]},
    }
    yield _in_yardsticks("PBCM, 4,000 fits", _written("pbcm", study), 800)


def workers() -> Iterator[Row]:
    two, one = (_sweep_alone(REPLICATES, jobs).wall for jobs in (2, 1))
    yield Row("8,400 fits, two workers (wall)", Side(two), Side(one, name="one worker"), 1 / 1.8)


def memory() -> Iterator[Row]:
    """Flat is taken to mean at most a fifth more, for ten times the fits."""
    study = yaml.safe_load(REPLICATES.read_text())
    study["sweep"]["replicates"] //= 10
    large, small = (_sweep_alone(each, 1).memory for each in (REPLICATES, _written("tenth", study)))
    tenth = Side(small, name="840 fits")
    yield Row("8,400 fits, memory", Side(large), tenth, 1.2, unit=lambda n: f"{n / 1e6:.0f} MB")


def report() -> Iterator[Row]:
    """`ddmlab report` also starts up and loads the tables, so it overstates what a report adds."""
    for study in studies_without_downloads():
        usage = process_usage(*DDMLAB, "report", _run(study, "--no-report")[1])
        yield Row(f"the report of {study.stem}", Side(usage.cpu), Side(5, name="allowed"), 1)


def _in_yardsticks(name: str, study: Path, most: float) -> Row:
    return Row(name, Side(_run(study)[0].cpu), yardstick(), most)


def _sweep_alone(study: Path, jobs: int) -> Usage:
    return _run(study, "--no-report", "--jobs", str(jobs))[0]


@cache
def _run(study: Path, *options: str) -> tuple[Usage, Path]:
    out = Path(tempfile.mkdtemp(dir=_SCRATCH.name))
    usage = process_usage(*DDMLAB, "run", study, "--out", out, *options)
    if failures := json.loads((out / "run.json").read_text())["failures"]:
        raise RuntimeError(f"Jobs of {study.name} failed, so its time means nothing: {failures[0]}")
    return usage, out


def _written(name: str, study: dict[str, Any]) -> Path:
    path = Path(_SCRATCH.name, f"{name}.yaml")
    path.write_text(yaml.safe_dump(study, sort_keys=False))
    return path
