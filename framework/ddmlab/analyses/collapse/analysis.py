"""The `collapse` section, when it runs unasked, and `ddmlab.collapse`."""

from concurrent.futures import Executor
from typing import Any

import attrs

from ddmlab.analyses.collapse.hierarchical import HierarchicalCollapsePlan
from ddmlab.analyses.collapse.plan import CollapsePlan
from ddmlab.analyses.collapse.separate import SeparateCollapsePlan
from ddmlab.analyses.collapse.settings import HIERARCHICAL, CollapseSampling, CollapseSection
from ddmlab.analyses.collapse.tables import TABLES
from ddmlab.analyses.collapse.variants import (
    make_variants,
    mistakes_placed,
    starting_model,
    written_models,
)
from ddmlab.analyses.fit.population import FEWEST_SUBJECTS
from ddmlab.analyses.protocol import Analysis, Need, Setup
from ddmlab.analyses.running import run_call
from ddmlab.errors import UserError, located
from ddmlab.fitting.datasets import Datasets, as_trials, prepare
from ddmlab.language.structuring import structure
from ddmlab.model.spec.model import Model
from ddmlab.report.words import first_few, only_if
from ddmlab.results.results import Results


def _plan(section: CollapseSection | bool | None, setup: Setup) -> CollapsePlan | None:
    if section is None:
        return _plan_unasked(setup)
    if section is False:
        return None
    return _checked_plan(CollapseSection() if section is True else section, setup, is_asked=True)


def _checked_plan(section: CollapseSection, setup: Setup, is_asked: bool) -> CollapsePlan:
    if is_hierarchical := section.method == HIERARCHICAL:
        sampling = section.sampling or CollapseSampling()
        section = attrs.evolve(section, objective="likelihood", sampling=sampling)
    with located("collapse"):
        name = starting_model(setup.models, section)
        section = attrs.evolve(section, model=name)
        written = written_models(setup.models[name], section)
        trials = setup.need_trials()
    with mistakes_placed(section, "collapse"):
        datasets = prepare(written, trials, section.fit_settings, is_hierarchical)
    written = {name: model.widened(datasets.time_scales) for name, model in written.items()}
    with located("collapse"):
        variants = make_variants(written, section, datasets.conditions)
    setup.use(datasets)
    if is_hierarchical:
        with located("collapse"):
            return HierarchicalCollapsePlan(section, variants, datasets, setup)
    _note_left_out(datasets, setup)
    return SeparateCollapsePlan(section, variants, datasets, setup, is_asked)


def _note_left_out(datasets: Datasets, setup: Setup) -> None:
    """Those who have some trials, but too few for a fit of their own."""
    rowless = datasets.trials.ledger.lost_subjects() if datasets.skipped else {}
    if few := {x: why for x, why in datasets.skipped.items() if x not in rowless}:
        subject, why = next(iter(few.items()))
        is_population = len(few) + len(datasets.by_subject) >= FEWEST_SUBJECTS
        setup.notes.append(
            f"The `collapse` analysis leaves out {first_few(few)}: subject {subject} {why}."
            + only_if(is_population, " With `collapse: {method: hierarchical}` it includes them.")
        )


def _need(section: CollapseSection | bool | None) -> Need:
    """The usual fits would leave out, or stop at, subjects with few trials."""
    is_hierarchical = isinstance(section, CollapseSection) and section.method == HIERARCHICAL
    return Need.TRIALS if is_hierarchical else Need.FITS


def _plan_unasked(setup: Setup) -> CollapsePlan | None:
    """Whatever stands in its way is noted, and the study goes on without it."""
    if (name := _compared_with_a_moving_bound(setup)) is None:
        return None
    try:
        if any(setup.models[name].parameters[each].value != 0 for each in ("leak", "sb")):
            raise UserError("With `leak` or `sb` it can take minutes for each subject.")
        return _checked_plan(CollapseSection(name), setup, is_asked=False)
    except UserError as error:
        in_its_section = "`collapse: {objective: likelihood}`"
        cause = error.message.replace("`objective: likelihood`", in_its_section)
        setup.notes.append(
            "The `collapse` analysis, which gives the safest verdict on the bounds, was not run. "
            f"{cause} Give the study a `collapse` section to set it up, or write "
            "`collapse: false`."
        )
        return None


def _compared_with_a_moving_bound(setup: Setup) -> str | None:
    """The first model that the study compares with a version of it whose bounds move."""
    pairs = setup.plans["compare"].section.pairs if "compare" in setup.plans else ()
    for pair in pairs:
        for name, other in (pair, pair[::-1]):
            fixed, moving = setup.models[name], setup.models[other]
            if fixed.bound.plugin.cls.is_fixed and not moving.bound.plugin.cls.is_fixed:
                flat = moving.with_fixed_bound()
                if (flat.parameters, flat.variability) == (fixed.parameters, fixed.variability):
                    return name
    return None


COLLAPSE = Analysis(
    "collapse",
    CollapseSection | bool,
    TABLES,
    _plan,
    "ddmlab.analyses.collapse.report:CollapseChapter",
    needs=_need,
    may_run_unasked=True,
)


def collapse(
    model: Model,
    data: Any,
    *,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    **keys: Any,
) -> Results:
    """Do the bounds collapse, whichever rival explanation holds? `model` has fixed bounds.

    `data` is as for `fit`. The other keywords are the keys of a study's `collapse` section.
    """
    if not isinstance(model, Model):
        raise UserError("Give one `ddmlab.Model`, with fixed bounds, and then the data.")
    sections = {"collapse": structure(CollapseSection, keys)}
    setup = Setup([COLLAPSE], sections, {model.name: model}, as_trials(data), seed=seed)
    return run_call(setup, jobs, executor)
