"""What the selectors that simulate have in common."""

from typing import Literal

import attrs
import numpy as np

import ddmlab

Subjects = Literal["individual", "identical", "single"]

FEWEST, MOST = 5, 100_000
MOST_FAILED = 0.1  # beyond this share, those that are left may not be typical
TOO_FEW_LEFT = "Too few replicates are left to judge by."
SIMULATED_SUBJECTS = {
    "individual": "the average of all subjects, each simulated from their own fit",
    "identical": "the average of all subjects, each simulated from the fit to the average",
    "single": "one subject, simulated from the fit to the average",
}


def check_count(_: object, field: attrs.Attribute, replicates: int) -> None:
    if not FEWEST <= replicates <= MOST:
        raise ddmlab.UserError(
            f"Give from {FEWEST} to {MOST:,} replicates; {field.default} is usual.", (field.name,)
        )


def finished(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def too_many_failed(*runs: np.ndarray) -> bool:
    return any(np.isnan(run).mean() > MOST_FAILED for run in runs)


def noting_failures(verdict: ddmlab.Verdict, *runs: np.ndarray) -> ddmlab.Verdict:
    """The verdict, with the count of failed replicates in its details and its message."""
    failed, total = sum(int(np.isnan(run).sum()) for run in runs), sum(map(len, runs))
    note = f"{failed:,} of {total:,} replicates failed." if failed else ""
    return attrs.evolve(
        verdict,
        message=f"{verdict.message} {note}".strip(),
        details=verdict.details | {"failed": failed},
    )
