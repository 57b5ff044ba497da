"""A checked study in plain words: its data, and what a run would do."""

from collections.abc import Iterator

from ddmlab.analyses.compare import selectors_for
from ddmlab.language.labels import BASE
from ddmlab.model.engine.layout import Layout, Slot
from ddmlab.report.words import count
from ddmlab.study.checked import Study
from ddmlab.study.plan import Plan

_MOST_LISTED = 12


def data_lines(study: Study, with_skipped: bool = True) -> Iterator[str]:
    """The ledger and the skipped subjects, and those of each scenario in which they differ.

    A run's summary names the subjects that the study as written skips, so it can do without them.
    """
    yield from _ledger_lines(study.base)
    if with_skipped:
        yield from _skipped_lines(study.base)
    base = [*_ledger_lines(study.base), *_skipped_lines(study.base)]
    for name, plan in study.plans.items():
        if (own := [*_ledger_lines(plan), *_skipped_lines(plan)]) != base:
            yield f"Scenario {name}:"
            yield from (f"  {line}" for line in own if line not in base or line.startswith(" "))


def work_lines(study: Study) -> Iterator[str]:
    yield from _work_lines(study.base)
    for name, plan in study.plans.items():
        if name != BASE:
            yield f"Scenario {name}: {count(plan.n_fits, 'fit')}"
    yield f"In all: {count(sum(plan.n_fits for plan in study.plans.values()), 'fit')}"


def _ledger_lines(plan: Plan) -> Iterator[str]:
    if plan.trials is None:
        return
    first, *rest = str(plan.trials.ledger).split("\n")
    subjects = count(len(plan.trials.ledger.subjects), "subject")
    yield f"{'Simulated data' if plan.data_are_simulated else 'Data'}: {first}; {subjects}"
    yield from rest


def _skipped_lines(plan: Plan) -> Iterator[str]:
    skipped = list(plan.datasets.skipped.items()) if plan.datasets else []
    for subject, why in skipped[:_MOST_LISTED]:
        yield f"Skipped: subject {subject} {why}."
    if len(skipped) > _MOST_LISTED:
        yield f"Skipped: {len(skipped) - _MOST_LISTED:,} more, whom run.json lists."


def _work_lines(plan: Plan) -> Iterator[str]:
    if plan.simulated is not None and plan.sections.simulate:
        yield f"Simulate: {count(len(plan.simulated), 'trial')} of {plan.sections.simulate.model}"
    if plan.predictions:
        conditions = next(iter(plan.predictions.by_model.values())).conditions
        names = ", ".join(plan.predictions.by_model)
        yield f"Predict: {names}, in {count(len(conditions), 'condition')}"
    if plan.datasets:
        datasets = plan.datasets.by_subject.values()
        conditions = max((each.bins.conditions for each in datasets), key=len)
        yield f"Conditions: {len(conditions):,}"
        for name, levels in conditions.columns.items():
            yield f"  {name}: {_listed(list(dict.fromkeys(map(str, levels))))}"
        yield f"Fit: {count(len(datasets), 'data set')}, by {plan.fit_settings.objective}"
        for name, model in plan.fitted.items():
            yield _parameter_line(name, Layout(model, conditions).free)
    if compare := plan.sections.compare:
        selectors = [each.name for each in selectors_for(compare.selectors, plan.fit_settings)]
        pairs = [" with ".join(pair) for pair in compare.pairs]
        yield f"Compare: {_listed(pairs)}, by {_listed(selectors)}"
    if sweep := plan.sweep:
        settings = sweep.settings
        data = "exact predictions" if settings.exact else count(settings.replicates, "replicate")
        generating = _listed([each.name for each in sweep.generating])
        yield f"Sweep: {count(sweep.n_points, 'point')}, with {data} of {generating}"
        design = plan.sections.design
        if design and design.subjects > 1 and plan.fit_settings.level != "average":
            yield "  Each data set is one subject: `design.subjects` is for `level: average`."
        for name, slots in sweep.slots.items():
            yield _parameter_line(name, slots)


def _parameter_line(model: str, free: list[Slot]) -> str:
    labels = _listed([slot.label for slot in free], 40)
    return f"  {model}: {count(len(free), 'free parameter')}" + f" ({labels})" * bool(free)


def _listed(names: list[str], most: int = _MOST_LISTED) -> str:
    return ", ".join(names[:most] + ["…"] * (len(names) > most))
