"""What a results folder says of its own origin: study.yaml and run.json."""

import glob
import os
from pathlib import Path
from typing import Any

from ddmlab.analyses.record import facts, filled_sections, versions
from ddmlab.jobs import Runner
from ddmlab.language.labels import BASE
from ddmlab.language.merging import changes_between
from ddmlab.language.structuring import unstructure
from ddmlab.results.spool import Spool
from ddmlab.study.checked import Study

DATA_COPY = "data.csv"  # of trials that were given as a DataFrame


def filled_study(study: Study, out: Path) -> dict[str, Any]:
    """The study with every default filled in, and with paths that hold from the folder `out`."""
    filled = {name: _filled(study, name, out) for name in study.setups}
    base = filled.pop(BASE)
    scenarios = {name: changes_between(base, each) for name, each in filled.items()}
    if study.sections.report:
        base["report"] = unstructure(study.sections.report)
    return base | ({"scenarios": scenarios} if scenarios else {})


def _filled(study: Study, scenario: str, out: Path) -> dict[str, Any]:
    plugins = moved(unstructure(study.sections.plugins), study.folder, out)
    filled: dict[str, Any] = {"title": study.title} | ({"plugins": plugins} if plugins else {})
    setup = study.setups[scenario]
    filled |= filled_sections(setup)
    if data := filled.get("data"):
        outside = None if scenario in study.own_data else study.outside_data
        if outside is None:
            data["file"] = moved(data["file"], study.folder, out)
        elif hasattr(outside, "columns"):
            data["file"] = DATA_COPY
        else:
            data["file"] = moved(unstructure(outside), Path(), out)
    for analysis in setup.asked:
        for key in analysis.path_keys:
            if isinstance(path := filled[analysis.key][key], str):
                filled[analysis.key][key] = moved(path, study.folder, out)
    return filled


def moved(written: Any, folder: Path, out: Path) -> Any:
    """A path, a glob or a list of them, relative to `out` where it was relative to `folder`."""
    if isinstance(written, list):
        return [moved(each, folder, out) for each in written]
    if written is None or written.startswith("~") or Path(written).is_absolute():
        return written
    start, end = out.resolve(), folder.resolve()
    way = os.path.relpath(end, start) if start.drive == end.drive else str(end)
    return Path(way if os.path.lexists(folder / written) else glob.escape(way), written).as_posix()


def run_record(study: Study, runner: Runner, spool: Spool) -> dict[str, Any]:
    return {
        **versions(),
        **facts(study.base),
        "scenarios": {name: facts(setup) for name, setup in study.setups.items() if name != BASE},
        "tables": spool.names,
        "empty_tables": spool.empty_names,
        "jobs": {"computed": runner.computed, "reused": runner.reused},
        "failures": [str(failure) for failure in runner.failures],
    }
