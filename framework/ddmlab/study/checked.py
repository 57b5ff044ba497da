"""A whole study, read and checked under each of its scenarios before any work starts."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import attrs

from ddmlab import registry
from ddmlab.errors import UserError, located
from ddmlab.language.document import Document
from ddmlab.language.labels import BASE
from ddmlab.language.merging import depth_written, merged
from ddmlab.study.finder import shipped
from ddmlab.study.models import trace_inherited
from ddmlab.study.plan import Plan, make_plan
from ddmlab.study.scenarios import check_changes, trace_scenario
from ddmlab.study.schema import Sections

_SHIPPED_HINT = (
    "\nThis study ships with ddmlab. To change it, copy it with `ddmlab examples DIR`, or write "
    "one for your own columns with `ddmlab new study NAME --data FILE`."
)


@attrs.frozen(eq=False)
class Study:
    """`plans` begins with the study as written. Paths in them are relative to `folder`."""

    name: str
    folder: Path
    plans: dict[str, Plan]
    outside_data: Any
    """The path, paths or DataFrame given in place of the study's own trials, if any."""
    own_data: frozenset[str]
    """The scenarios that name their own file all the same."""

    @property
    def base(self) -> Plan:
        return self.plans[BASE]

    @property
    def outside_frame(self) -> Any:
        """`outside_data` if it is a DataFrame, with any named index as columns, or else None."""
        frame = self.outside_data
        if not hasattr(frame, "columns"):
            return None
        return frame.reset_index([x for x in frame.index.names if x is not None and x not in frame])

    @property
    def title(self) -> str:
        return self.base.sections.title or self.name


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
    sections = Sections.read(content)
    with located("plugins"):
        plugins = [path.parent / each for each in sections.plugins or ()]
        stack.enter_context(registry.registered(plugins))
    plans = {BASE: _plan(sections, path.parent, data)}
    scenarios = sections.scenarios
    own = {name for name in scenarios if depth_written(scenarios[name], ("data", "file")) == 2}
    for name, changes in scenarios.items():
        check_changes(name, changes)
        try:
            changed = Sections.read(merged(content, changes, null_removes=True))
            plans[name] = _plan(changed, path.parent, None if name in own else data)
        except UserError as error:
            trace_scenario(error, name, content, changes)
            raise
    return Study(path.stem, path.parent, plans, data, frozenset(own))


def _plan(sections: Sections, folder: Path, data: Any) -> Plan:
    try:
        return make_plan(sections, folder, data)
    except UserError as error:
        trace_inherited(error, sections.models)
        if data is not None and error.at == ("data", "file"):
            error.at, error.source = (), "--data"
        raise
