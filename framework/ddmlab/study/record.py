"""What a results folder says of its own origin: study.yaml and run.json."""

import glob
import os
import platform
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ddmlab import registry
from ddmlab.jobs import Runner
from ddmlab.jobs.sources import version
from ddmlab.language.labels import BASE
from ddmlab.language.merging import changes_between
from ddmlab.language.structuring import unstructure
from ddmlab.results.results import FORMAT
from ddmlab.study.checked import Study
from ddmlab.study.plan import Plan

DATA_COPY = "data.csv"  # of trials that were given as a DataFrame


def filled_study(study: Study, out: Path) -> dict[str, Any]:
    """The study with every default filled in, and with paths that hold from the folder `out`."""
    filled = {name: _filled(study, name, out) for name in study.plans}
    base = filled.pop(BASE)
    scenarios = {name: changes_between(base, each) for name, each in filled.items()}
    return base | ({"scenarios": scenarios} if scenarios else {})


def _filled(study: Study, scenario: str, out: Path) -> dict[str, Any]:
    plan = study.plans[scenario]
    filled = unstructure(plan.sections) | {"title": study.title, "scenarios": None}
    filled["models"] = {name: unstructure(model.written()) for name, model in plan.models.items()}
    filled["plugins"] = moved(filled["plugins"], study.folder, out)
    if data := filled["data"]:
        outside = None if scenario in study.own_data else study.outside_data
        if outside is None:
            data["file"] = moved(data["file"], study.folder, out)
        elif hasattr(outside, "columns"):
            data["file"] = DATA_COPY
        else:
            data["file"] = moved(unstructure(outside), Path(), out)
    if filled["sweep"] and isinstance(grid := filled["sweep"]["grid"], str):
        filled["sweep"]["grid"] = moved(grid, study.folder, out)
    return {key: section for key, section in filled.items() if section is not None}


def moved(written: Any, folder: Path, out: Path) -> Any:
    """A path, a glob or a list of them, relative to `out` where it was relative to `folder`."""
    if isinstance(written, list):
        return [moved(each, folder, out) for each in written]
    if written is None or written.startswith("~") or Path(written).is_absolute():
        return written
    start, end = out.resolve(), folder.resolve()
    way = os.path.relpath(end, start) if start.drive == end.drive else str(end)
    return Path(way if os.path.lexists(folder / written) else glob.escape(way), written).as_posix()


def run_record(study: Study, runner: Runner, tables: Sequence[str]) -> dict[str, Any]:
    packages = {"ddmlab", "numpy", "scipy", "pandas"}
    packages |= {plugin.origin for plugin in registry.installed().plugins}
    return {
        "format": FORMAT,
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in sorted(packages)},
        **_data_record(study.base),
        "scenarios": {
            name: _data_record(plan) for name, plan in study.plans.items() if name != BASE
        },
        "tables": list(tables),
        "jobs": {"computed": runner.computed, "reused": runner.reused},
        "failures": [str(failure) for failure in runner.failures],
    }


def _data_record(plan: Plan) -> dict[str, Any]:
    return {
        "simulated": plan.data_are_simulated,
        "data_hash": None if plan.trials is None else plan.trials.digest,
        "ledger": None if plan.trials is None else plan.trials.ledger.to_dict(),
        "skipped": plan.datasets.skipped if plan.datasets else {},
    }
