"""A checked study in plain words: its data, and what a run would do."""

from collections.abc import Iterator

from ddmlab.analyses.protocol import Setup
from ddmlab.language.labels import BASE
from ddmlab.report.words import count
from ddmlab.study.checked import Study

_MOST_LISTED = 12


def data_lines(study: Study, with_skipped: bool = True) -> Iterator[str]:
    """The ledger and the skipped subjects, and those of each scenario in which they differ.

    A run's summary names the subjects that the study as written skips, so it can do without them.
    """
    yield from _ledger_lines(study.base)
    if with_skipped:
        yield from _skipped_lines(study.base)
    base = [*_ledger_lines(study.base), *_skipped_lines(study.base)]
    for name, setup in study.setups.items():
        if (own := [*_ledger_lines(setup), *_skipped_lines(setup)]) != base:
            yield f"Scenario {name}:"
            yield from (f"  {line}" for line in own if line not in base or line.startswith(" "))


def work_lines(study: Study) -> Iterator[str]:
    for plan in study.base.plans.values():
        yield from plan.outline()
    fits = {
        name: sum(plan.count_fits() for plan in setup.plans.values())
        for name, setup in study.setups.items()
    }
    yield from (f"Scenario {name}: {count(n, 'fit')}" for name, n in fits.items() if name != BASE)
    yield f"In all: {count(sum(fits.values()), 'fit')}"


def _ledger_lines(setup: Setup) -> Iterator[str]:
    if setup.trials is None:
        return
    first, *rest = str(setup.trials.ledger).split("\n")
    subjects = count(len(setup.trials.ledger.subjects), "subject")
    yield f"{'Simulated data' if setup.simulated else 'Data'}: {first}; {subjects}"
    yield from rest


def _skipped_lines(setup: Setup) -> Iterator[str]:
    skipped = list(setup.skipped.items())
    for subject, why in skipped[:_MOST_LISTED]:
        yield f"Skipped: subject {subject} {why}."
    if len(skipped) > _MOST_LISTED:
        yield f"Skipped: {len(skipped) - _MOST_LISTED:,} more, whom run.json lists."
