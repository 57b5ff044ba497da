"""What any run gives, whether it is a study or a call from Python."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from ddmlab.language.labels import BASE
from ddmlab.language.merging import merged
from ddmlab.results.tables import TablePart, made

if TYPE_CHECKING:
    import pandas as pd

    from ddmlab.model.spec.model import Model

FORMAT = 2


class TableNames(list[str]):
    """The names of the tables that have rows. Calling it gives those tables, by name."""

    def __init__(self, results: Results, names: list[str]) -> None:
        super().__init__(names)
        self._results = results

    def __call__(self) -> dict[str, pd.DataFrame]:
        return {name: self._results.table(name) for name in self}


@attrs.define(eq=False, repr=False, slots=False)
class Results:
    """Each table is an attribute named like its file, such as `.fits`, and is made on first use."""

    _parts: Mapping[str, Sequence[TablePart]]
    _record: Callable[[], tuple[dict[str, Any], ...]]
    """Gives `study` and `run`."""
    _report: Callable[[Results], Any]
    """Gives their `Report`, which puts them into words."""
    folder: Path | None = None
    _kept: Mapping[str, Any] = attrs.Factory(dict)
    """Further attributes, for what a call from Python leaves in memory."""
    _frames: dict[str, pd.DataFrame] = attrs.field(factory=dict, init=False)

    @cached_property
    def tables(self) -> TableNames:
        if self.folder:  # which has no empty file, and may have huge ones
            return TableNames(self, [name for name in self.run["tables"] if self.has_table(name)])
        return TableNames(self, [name for name in self._parts if len(self.table(name))])

    @cached_property
    def _study_and_run(self) -> tuple[dict[str, Any], ...]:
        return self._record()

    @property
    def study(self) -> dict[str, Any]:
        """What was asked for, with every default filled in, as study.yaml has it."""
        return self._study_and_run[0]

    @property
    def run(self) -> dict[str, Any]:
        """What the run did, as run.json has it."""
        return self._study_and_run[1]

    @property
    def scenario_names(self) -> list[str]:
        return [BASE, *self.study.get("scenarios", ())]

    def study_under(self, scenario: str) -> dict[str, Any]:
        """`study`, with a scenario's changes."""
        changes = self.study.get("scenarios", {}).get(scenario, {})
        return merged(self.study, changes, null_removes=True)

    def run_under(self, scenario: str) -> dict[str, Any]:
        """`run`, with a scenario's own facts."""
        return self.run | self.run.get("scenarios", {}).get(scenario, {})

    @property
    def skipped(self) -> dict[str, str]:
        return self.run["skipped"]

    @property
    def failures(self) -> list[str]:
        return self.run["failures"]

    @cached_property
    def report(self) -> Any:
        return self._report(self)

    @cached_property
    def finding(self) -> str:
        return self.report.finding()

    @cached_property
    def cautions(self) -> list[str]:
        """What to know before trusting the finding."""
        return self.report.cautions()

    def model(self, name: str | None = None, subject: Any = None, *, scenario: str = BASE) -> Model:
        """A fitted model at one subject's estimates. Where there is only one, it needs no name."""
        from ddmlab.results.fitted import FittedModel

        return FittedModel(self, name, scenario).one(subject).model

    def has_table(self, name: str) -> bool:
        return name in self._parts

    def table(self, name: str) -> pd.DataFrame:
        import pandas as pd

        if name not in self._frames:
            parts = [made(part) for part in self._parts[name]]
            self._frames[name] = pd.concat(parts, ignore_index=True) if parts[1:] else parts[0]
        return self._frames[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # copying and unpickling ask before there are any fields
            raise AttributeError(name)
        if name in self._parts:
            return self.table(name)
        if name in self._kept:
            return self._kept[name]
        message = (
            f"These results have no table {name!r}. They have {', '.join(self._parts) or 'none'}."
        )
        if self.failures:
            message += f" {failure_note(self.failures)}"
        raise AttributeError(message)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._parts]

    def __repr__(self) -> str:
        place = f"Results in {self.folder}" if self.folder else "Tables"
        return f"{self.report.text()}\n{place}: {', '.join(self.tables)}"

    def _repr_html_(self) -> str:
        return self.report.html()


def failure_note(failures: Sequence[Any]) -> str:
    return f"Jobs failed ({len(failures):,} in all). The first: {failures[0]}"
