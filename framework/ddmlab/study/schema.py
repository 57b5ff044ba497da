"""A study's sections: those that any analysis may use, and one for each analysis."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import attrs

from ddmlab import limits
from ddmlab.analyses.catalogue import ANALYSES
from ddmlab.analyses.protocol import Analysis, Setup
from ddmlab.analyses.running import planned
from ddmlab.data import DataSettings, load_trials
from ddmlab.errors import UserError, located
from ddmlab.language.labels import fold
from ddmlab.language.structuring import structure
from ddmlab.model.engine.simulation import Design
from ddmlab.report.settings import ReportSection
from ddmlab.study.models import build_models


@attrs.frozen
class Sections:
    """A study as written. A section that is absent is None."""

    title: str | None = None
    seed: int = 0
    plugins: tuple[str, ...] | None = None
    data: DataSettings | None = None
    design: Design | None = None
    models: dict[str, dict[str, Any]] = attrs.field(factory=dict)
    scenarios: dict[str, dict[str, Any]] = attrs.field(factory=dict)
    report: ReportSection | None = None

    def __attrs_post_init__(self) -> None:
        for key, most in (("models", limits.MODELS), ("scenarios", limits.SCENARIOS)):
            names = getattr(self, key)
            if len(names) > most:
                raise UserError(f"A study may have {most} {key}. Split it into several.", (key,))
            if not all(name.strip() for name in names):
                raise UserError("One of these has a blank name. Give it a name.", (key,))


def read_sections(content: Mapping[Any, Any]) -> Sections:
    """A heading with nothing under it asks for the section's defaults."""
    headings = ["data", "design", "report", *(each.key for each in ANALYSES)]
    bare = [key for key in headings if key in content and content[key] is None]
    return structure(_with_fields_for(tuple(ANALYSES)), {**content, **{key: {} for key in bare}})


@cache
def _with_fields_for(analyses: tuple[Analysis, ...]) -> type[Sections]:
    fields = {each.key: attrs.field(default=None, type=each.settings | None) for each in analyses}
    return attrs.make_class("Sections", fields, bases=(Sections,), frozen=True)


def plan_sections(sections: Sections, folder: Path, source: Any) -> Setup:
    """Find every mistake that can be found without fitting. `source` replaces the data's file."""
    if not sections.models:
        raise UserError(
            "This study has no models, so there is nothing to do. Add one, as in "
            "`models: {fixed: {parameters: {v: free}}}`.",
            ("models",),
        )
    asked = {x.key: own for x in ANALYSES if (own := getattr(sections, x.key)) is not None}
    models = build_models(sections.models)
    setup = Setup(
        ANALYSES, asked, models, None, sections.data, sections.design, sections.seed, folder
    )
    if source is not None or (sections.data and sections.data.file is not None):
        with located("data"):
            _read_trials(setup, source)
    return planned(setup)


def _read_trials(setup: Setup, source: Any) -> None:
    """Trials from outside stand in for the study's own, whether those are read or simulated."""
    data = setup.data or DataSettings()
    trials = load_trials(data, source, setup.folder)
    if data.file is None:
        replaced = [setup.sections.pop(each.key) for each in setup.asked if each.makes_trials]
        if replaced and not data.subject and "subject" in map(fold, trials.columns):
            data = attrs.evolve(data, subject="subject")
            trials = load_trials(data, source)
        setup.design = None
    setup.data, setup.recorded, setup.trials = data, trials, trials
