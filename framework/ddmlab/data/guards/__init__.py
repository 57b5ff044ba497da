"""The guards: named checks that stop a study whose data would give a wrong answer.

Each raises a `UserError` with the cause and the remedy. The key `allow` turns it off by name.
"""

from collections.abc import Callable, Collection
from typing import Any

from ddmlab.data.guards import filters, giveaways, pooling, timeouts, times, units
from ddmlab.errors import UserError

# The stages of reading. A check takes what is known by its stage.
SETTINGS = "the `DataSettings`"
ROWS = "the `Rows`"
SAMPLES = "the `Rows`, the models' factors and each subject's `Sample`"
MODELS = "the `Rows`, the models' factors and those of them that set more than the drift"

# In the order in which they run. A go/no-go task's placeholders would also upset `time_unit`.
GUARDS: dict[str, dict[str, Callable[..., None]]] = {
    "limit_unit": {SETTINGS: units.check_limits, ROWS: units.check_deadlines},
    "keep_uses_time": {ROWS: filters.check_time_unused},
    "signed_times": {ROWS: times.check_unsigned},
    "untimed_response": {ROWS: times.check_both_responses_timed},
    "constant_times": {ROWS: times.check_varied},
    "time_unit": {ROWS: units.check_times},
    "thousands_mark": {ROWS: units.check_thousands},
    "placeholder_times": {ROWS: times.check_no_placeholder},
    "keep_drops_timeouts": {ROWS: filters.check_timeouts_kept},
    "keep_drops_response": {ROWS: filters.check_overall, SAMPLES: filters.check_by_condition},
    "not_trials": {SAMPLES: timeouts.check_are_trials},
    "missing_timeouts": {SAMPLES: timeouts.check_none_missing},
    "response_as_condition": {MODELS: giveaways.check_not_given_away},
    "pooled_subjects": {MODELS: pooling.check_apart},
}


def run_guards(stage: str, allow: Collection[str], *known: Any) -> None:
    for name, checks in GUARDS.items():
        if stage in checks and name not in allow:
            try:
                checks[stage](*known)
            except UserError as error:
                raise stopped(name, error) from None


def stopped(guard: str, error: UserError) -> UserError:
    """The error, ending with the way past its guard."""
    way_past = (
        f"To go ahead as it is, add `allow: [{guard}]` under `data`. In Python, read the trials "
        f'with `ddmlab.read_trials(..., allow=["{guard}"])`.'
    )
    return UserError(f"{error.message} {way_past}", error.at, error.source)
