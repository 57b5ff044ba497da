"""A checked study in plain words: its data, and what a run would do."""

from collections.abc import Iterator
from contextlib import suppress

from ddmlab.analyses.protocol import Setup
from ddmlab.errors import UserError
from ddmlab.language.labels import BASE
from ddmlab.report.words import count
from ddmlab.study.checked import Study

_MOST_LISTED = 12
_A_FEW_SECONDS = 8
_UNITS = ("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1)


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
    with suppress(UserError):  # what stops a forecast may spare other subjects, or other points
        yield f"Time: {_roughly(forecast(study))}"


def forecast(study: Study) -> float:
    """The seconds of a run's work on one core, with no stored fits and no report."""
    return sum(plan.forecast() for setup in study.setups.values() for plan in setup.plans.values())


def _roughly(seconds: float) -> str:
    if seconds < _A_FEW_SECONDS:
        return "a few seconds"
    unit, size = next((unit, size) for unit, size in _UNITS if seconds >= 1.5 * size)
    return f"about {count(int(float(f'{seconds / size:.1g}')), unit)} on one core, or less on more"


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
