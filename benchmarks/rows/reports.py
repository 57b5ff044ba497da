"""The report of a usual study: simulated subjects, in the design of Forstmann et al. (2008)."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import ddmlab
from benchmarks.rows.row import Row, Side, yardstick
from benchmarks.timing import process_usage

_DESIGN = {"instruction": ["speed", "neutral", "accuracy"], "stimulus": [0, 1]}
_TRUTH = {
    "a": {"by": "instruction", "value": {"speed": 0.7, "neutral": 0.9, "accuracy": 1}, "sd": 0.1},
    "v": "where(stimulus == 1, d, -d)",
    "d": {"value": 2.3, "sd": 0.5},
    "ter": {"value": 0.33, "sd": 0.03},
    "st": 0.13,
}
_VARIED = [[], ["a"], ["d"], ["ter"], ["a", "ter"], ["a", "ter", "d"]]


def six_models() -> Iterator[Row]:
    """The whole process of `ddmlab report`, from start-up."""
    trials = ddmlab.simulate(ddmlab.Model(parameters=_TRUTH), _DESIGN, trials=140, subjects=19)
    study = {
        "data": {"subject": "subject", "stimulus": "stimulus"},
        "models": {"_".join(names) or "none": _varying(names) for names in _VARIED},
        "compare": {},
    }
    with tempfile.TemporaryDirectory() as folder:
        ddmlab.run(study, Path(folder), data=trials, jobs=1, report=False)
        command = sys.executable, "-m", "ddmlab", "report", folder
        seconds = min(process_usage(*command).cpu for _ in range(3))
    yield Row("report, 19 subjects × 6 models", Side(seconds), yardstick(), 40)


def _varying(names: list[str]) -> dict[str, object]:
    """A model in which these parameters follow the instruction."""
    parameters: dict[str, object] = {"v": "d * side", "d": {"range": [0, 8]}, "st": "free"}
    for name in names:
        parameters[name] = {"by": "instruction"} | ({"range": [0, 8]} if name == "d" else {})
    return {"parameters": parameters}
