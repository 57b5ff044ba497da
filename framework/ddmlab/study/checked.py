"""A whole study, read and checked under each of its scenarios before any work starts."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import attrs

from ddmlab import registry
from ddmlab.analyses.conditions import levels_by_column
from ddmlab.analyses.protocol import Analysis, Setup
from ddmlab.data.table import with_index_as_columns
from ddmlab.errors import UserError, located
from ddmlab.language.document import Document
from ddmlab.language.labels import BASE
from ddmlab.language.merging import Content, depth_written, merged
from ddmlab.study.finder import shipped
from ddmlab.study.models import trace_inherited
from ddmlab.study.schema import Sections, plan_sections, read_sections

_FOR_THE_WHOLE_STUDY = ("title", "plugins", "scenarios", "report")
_SHIPPED_HINT = (
    "\nThis study ships with ddmlab. To change it, copy it with `ddmlab examples DIR`, or write "
    "one for your own columns with `ddmlab new study NAME --data FILE`."
)


@attrs.frozen(eq=False)
class Study:
    """`setups` begins with the study as written. Paths in them are relative to `folder`."""

    name: str
    folder: Path
    sections: Sections
    setups: dict[str, Setup]
    outside_data: Any
    """The path, paths or DataFrame given in place of the study's own trials, if any."""
    own_data: frozenset[str]
    """The scenarios that name their own file all the same."""

    @property
    def base(self) -> Setup:
        return self.setups[BASE]

    @property
    def analyses(self) -> list[Analysis]:
        """Those that any scenario will run."""
        keys = {key for setup in self.setups.values() for key in setup.plans}
        return [each for each in self.base.analyses if each.key in keys]

    @property
    def outside_frame(self) -> Any:
        """`outside_data` if it is a DataFrame, with any named index as columns, or else None."""
        frame = self.outside_data
        return with_index_as_columns(frame) if hasattr(frame, "columns") else None

    @property
    def title(self) -> str:
        return self.sections.title or self.name


@contextmanager
def open_study(source: Path | Mapping[str, Any], data: Any = None) -> Iterator[Study]:
    """The checked study, whose plugins are known for the length of the block."""
    with ExitStack() as stack:
        if isinstance(source, Mapping):
            yield _checked(source, Path("study"), data, stack)
            return
        document = Document.read(source)
        try:
            study = _checked(document.content, source, data, stack)
        except UserError as error:
            document.locate(error)
            if data is not None and source in shipped().values():
                error.message += _SHIPPED_HINT
            raise
        yield study


def _checked(content: Mapping[str, Any], path: Path, data: Any, stack: ExitStack) -> Study:
    sections = read_sections(content)
    with located("plugins"):
        plugins = [path.parent / each for each in sections.plugins or ()]
        stack.enter_context(registry.registered(plugins))
    setups = {BASE: _plan(sections, path.parent, data)}
    if sections.report:
        with located("report"):
            sections.report.check(levels_by_column(setups[BASE]), sections.models)
    scenarios = sections.scenarios
    own = {name for name in scenarios if depth_written(scenarios[name], ("data", "file")) == 2}
    for name, changes in scenarios.items():
        _check_changes(name, changes)
        try:
            changed = read_sections(merged(content, changes, null_removes=True))
            setups[name] = _plan(changed, path.parent, None if name in own else data)
        except UserError as error:
            _trace_scenario(error, name, content, changes)
            raise
    return Study(path.stem, path.parent, sections, setups, data, frozenset(own))


def _plan(sections: Sections, folder: Path, data: Any) -> Setup:
    try:
        return plan_sections(sections, folder, data)
    except UserError as error:
        trace_inherited(error, sections.models)
        if data is not None and error.at == ("data", "file"):
            error.at, error.source = (), "--data"
        raise


def _check_changes(name: str, changes: Content) -> None:
    if name == BASE:
        message = f"`{BASE}` stands for the study as written. Choose another name."
        raise UserError(message, ("scenarios", name))
    for key in _FOR_THE_WHOLE_STUDY:
        if key in changes:
            message = f"A scenario cannot change `{key}`. Move it to the top level."
            raise UserError(message, ("scenarios", name, key))


def _trace_scenario(error: UserError, name: str, content: Content, changes: Content) -> None:
    """Place a mistake in the scenario that wrote it, or else say under which one it arises."""
    if depth_written(changes, error.at) >= depth_written(content, error.at):
        error.at = ("scenarios", name, *error.at)
    else:
        error.message += f" (This arises under the scenario `{name}`.)"
