"""The `compare` section, and `ddmlab.compare`."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from copy import copy
from typing import Any

import attrs

from ddmlab.analyses.compare.judging import judge_all
from ddmlab.analyses.compare.settings import (
    CompareSection,
    SelectorChoice,
    checked_selectors,
    describe,
    filled,
)
from ddmlab.analyses.compare.tables import TABLES, tables
from ddmlab.analyses.fit.analysis import FIT, FitPlan, setup_of_fit
from ddmlab.analyses.fit.settings import FitSection, fit_settings, models_to_fit
from ddmlab.analyses.protocol import Analysis, Need, Plan, Setup
from ddmlab.analyses.running import Models, by_name, run_call
from ddmlab.errors import UserError, located
from ddmlab.jobs import Runner
from ddmlab.language.structuring import structure
from ddmlab.report.words import first_few
from ddmlab.results.results import Results
from ddmlab.results.tables import Table, TablePart


@attrs.define(eq=False)
class ComparePlan(Plan):
    section: CompareSection
    choices: Sequence[SelectorChoice]
    fit_plan: FitPlan
    seed: int

    def run(self, runner: Runner) -> Iterator[tuple[Table, TablePart]]:
        if fits := self.fit_plan.fits:
            judged = judge_all(fits, self.section.pairs, self.choices, runner, self.seed)
            yield from tables(list(judged))

    def count_fits(self) -> int:
        return len(self.section.pairs) * sum(
            choice.selector.count_fits(len(dataset.samples))
            for choice in self.choices
            for dataset in self.fit_plan.datasets.by_subject.values()
        )

    def forecast(self) -> float:
        each = [self.fit_plan.seconds_each[name] for pair in self.section.pairs for name in pair]
        return self.count_fits() * sum(each) / max(len(each), 1)

    def outline(self) -> Iterator[str]:
        pairs = first_few(" with ".join(pair) for pair in self.section.pairs)
        yield f"Compare: {pairs}, by {first_few(each.name for each in self.choices)}"


def _plan(section: CompareSection, setup: Setup) -> ComparePlan:
    models = models_to_fit(setup)
    with located("compare"):
        choices = checked_selectors(section, models, fit_settings(setup))
        describe(choices, setup)
    fit_plan = setup.plans["fit"]
    assert isinstance(fit_plan, FitPlan)
    section = CompareSection(filled(choices), tuple(section.pairs_of(models)))
    return ComparePlan(section, choices, fit_plan, setup.seed)


COMPARE = Analysis(
    "compare",
    CompareSection,
    TABLES,
    _plan,
    "ddmlab.analyses.compare.report:CompareChapter",
    needs=Need.FITS,
)


def compare(
    models: Results | Models,
    data: Any = None,
    selectors: Any = (),
    *,
    pairs: Sequence[Sequence[str]] = (),
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    **keys: Any,
) -> Results:
    """Choose between models, for each subject: `compare(fits)`, or `compare(models, data)`.

    `selectors` and `pairs` are as in a study's `compare` section. The other keywords are the keys
    of its `fit` section.
    """
    section = structure(CompareSection, {"selectors": selectors, "pairs": pairs})
    earlier = models if isinstance(models, Results) else None
    if isinstance(models, Results):
        setup = _carrying_on(models, seed, keys if data is None else {"data": data})
    elif data is None:
        raise UserError("Give the data as well as the models, or give the result of `ddmlab.fit`.")
    else:
        checked_selectors(section, by_name(models), structure(FitSection, keys))  # before reading
        setup = setup_of_fit(models, data, seed, **keys)
    setup.analyses, setup.sections = [FIT, COMPARE], setup.sections | {"compare": section}
    return run_call(setup, jobs, executor, earlier)


def _carrying_on(fits: Results, seed: int, unwanted: dict[str, Any]) -> Setup:
    if unwanted:
        raise UserError(
            f"These models are already fitted, so `{next(iter(unwanted))}` would do nothing. Leave "
            "it out, or pass the models and data in place of their fits."
        )
    if not hasattr(fits, "fitted"):
        raise UserError("Give the result of `ddmlab.fit`. In a study, add a `compare` section.")
    setup = copy(fits.setup)
    setup.seed, setup.plans, setup.plugins = seed, {"fit": setup.plans["fit"]}, []
    return setup
