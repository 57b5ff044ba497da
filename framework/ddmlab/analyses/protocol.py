"""What an analysis is, what it is given, and what it hands back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

import attrs

from ddmlab.data import DataSettings, Trials
from ddmlab.data.sample import Window
from ddmlab.errors import UserError
from ddmlab.fitting.datasets import Datasets
from ddmlab.jobs import Runner
from ddmlab.language.labels import BASE
from ddmlab.model.engine.simulation import Design
from ddmlab.model.spec.model import Model
from ddmlab.results.tables import Table, TablePart


class Need(Enum):
    NOTHING = auto()
    FIT_SETTINGS = auto()
    """It makes fits of its own, for which the keys of `fit` hold."""
    TRIALS = auto()
    """It fits the data in its own way, so they get the usual fits only if those are asked for."""
    FITS = auto()
    """It works on the study's fits to its data, and so implies them."""


@attrs.frozen
class Analysis:
    key: str
    """Its heading in a study."""
    settings: Any
    """The class that the section is read as."""
    tables: tuple[Table, ...]
    plan: Callable[[Any, Setup], Plan | None]
    """Given its settings, it finds every mistake that it can without fitting."""
    chapter: str
    """Its `Chapter` of the report, as "module:Class", so that checking a study need not load it."""
    needs: Need | Callable[[Any], Need] = Need.NOTHING
    """A function is given its settings, or None where it has no section."""
    makes_trials: bool = False
    path_keys: tuple[str, ...] = ()
    """The settings that may hold a path."""
    may_run_unasked: bool = False
    """If so, it is planned without its section too, with None for its settings."""
    across_scenarios: Callable[[Mapping[str, Plan]], Iterable[tuple[Table, TablePart]]] | None = (
        None
    )
    """Given each scenario's plan once all have run, it gives tables with a column `scenario`."""
    kept_in_folder: Callable[[Path, Mapping[str, Any]], Mapping[str, Any]] | None = None
    """Given a results folder and each scenario's section, it gives what `Plan.kept` would."""


class Plan(ABC):
    """One analysis, checked and ready to run."""

    section: Any
    """Its settings, with every default filled in."""

    @abstractmethod
    def run(self, runner: Runner) -> Iterator[tuple[Table, TablePart]]:
        """Do the work, and give its tables, each in any number of parts."""

    def count_fits(self) -> int:
        return 0

    def forecast(self) -> float:
        """Roughly the seconds that `run` takes on one core. It must itself take next to none."""
        return 0.0

    def outline(self) -> Iterable[str]:
        """What `ddmlab check` says that it will do."""
        return ()

    def files(self) -> Mapping[str, Callable[[Path], None]]:
        """What a results folder holds besides the tables. Each writer is called after `run`."""
        return {}

    def kept(self) -> Mapping[str, Any]:
        """What the results of a call from Python offer besides the tables."""
        return {}


@attrs.define(eq=False)
class Setup:
    """One scenario of a study, or one call from Python. Each analysis in turn plans from it."""

    analyses: Sequence[Analysis]
    sections: dict[str, Any]
    """The settings of the analyses that are asked for, by key."""
    models: dict[str, Model]
    recorded: Trials | None = None
    """The trials that were read, if any."""
    data: DataSettings | None = None
    design: Design | None = None
    seed: int = 0
    folder: Path = Path()
    """Where relative paths begin."""

    # The analyses fill in the rest.
    trials: Trials | None = attrs.Factory(lambda self: self.recorded, takes_self=True)
    """The data, real or simulated, as they are used."""
    simulated: bool = False
    skipped: dict[str, str] = attrs.Factory(dict)
    notes: list[str] = attrs.Factory(list)
    """Cautions on work that was left undone."""
    data_sets: dict[str, dict[str, Any]] = attrs.Factory(dict)
    """What run.json says of each data set that is fitted."""
    plans: dict[str, Plan] = attrs.Factory(dict)
    solvers: dict[str, set[str]] = attrs.Factory(lambda: defaultdict(set))
    """For each model, the solvers that it has been solved by."""
    plugins: list[dict[str, Any]] = attrs.Factory(list)
    """What each plugin in use says of itself: see `record.described`."""

    @property
    def window(self) -> Window:
        if self.recorded is not None:
            return self.recorded.window
        return self.data.window if self.data else Window()

    def need_trials(self) -> Trials:
        if self.trials is None:
            raise UserError("There are no trials. Give a `file` under `data`, or run with --data.")
        return self.trials

    def use(self, datasets: Datasets) -> None:
        """Put on record which trials and subjects are used, unless `fit` has done so."""
        if "fit" not in self.plans:
            self.trials, self.skipped = datasets.trials, datasets.skipped

    def widen(self, names: Iterable[str], time_scales: set[float]) -> None:
        """Make these models' default ranges serve trials on these time scales too."""
        self.models = self.models | {name: self.models[name].widened(time_scales) for name in names}

    def need_of(self, analysis: Analysis) -> Need:
        needs = analysis.needs
        return needs if isinstance(needs, Need) else needs(self.sections.get(analysis.key))

    @property
    def asked(self) -> list[Analysis]:
        return [each for each in self.analyses if self.sections.get(each.key, False) is not False]


def in_scenario(file: str, scenario: str) -> str:
    """One of a plan's `files`, with any scenario's name before its ending."""
    path = PurePosixPath(file)
    marked = path.with_stem(f"{path.stem}.{quote(scenario, safe=' ')}")
    return file if scenario == BASE else str(marked)
