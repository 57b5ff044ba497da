"""BIC for averaged data, after Voskuilen, Ratcliff & Smith (2016)."""

from __future__ import annotations

import math

import attrs

import ddmlab
from ddmlab_plugins.references import SCHWARZ, VOSKUILEN
from ddmlab_plugins.selectors.information import Bic, bic, lower_wins
from ddmlab_plugins.selectors.replicates import (
    SIMULATED_SUBJECTS,
    TOO_FEW_LEFT,
    Subjects,
    check_count,
    finished,
    noting_failures,
    too_many_failed,
)


@attrs.frozen
class AdjustedBic(Bic):
    """BIC with N multiplied by a dispersion factor, since an average has less noise than a subject.

    The factor is the larger model's degrees of freedom over its mean G² on data simulated from it.
    """

    replicates: int = attrs.field(default=100, validator=check_count)
    subjects: Subjects = "individual"

    def check(self, objective: str, exact: bool) -> None:
        super().check(objective, exact)
        if objective != "g2":
            raise ddmlab.UserError(
                "The dispersion factor is made from G². Use `objective: g2`, or the selector `bic`."
            )

    def count_fits(self, subjects: int) -> int:
        return subjects if subjects > 1 and self.subjects == "individual" else 0

    def select(
        self, a: ddmlab.Fitted, b: ddmlab.Fitted, workbench: ddmlab.Workbench
    ) -> ddmlab.Verdict:
        larger = max(b, a, key=lambda each: each.n_parameters)
        freedom = workbench.degrees_of_freedom - larger.n_parameters
        if freedom < 1:
            return _undecided(f"{larger.name} leaves no degrees of freedom. Add `quantiles`.")
        scores = workbench.simulate_and_score(larger, self.replicates, self.subjects)
        if too_many_failed(scores):
            return noting_failures(_undecided(TOO_FEW_LEFT), scores)
        dispersion = freedom / float(finished(scores).mean())
        verdict = lower_wins(a, b, bic(a, dispersion), bic(b, dispersion))
        details = verdict.details | {"dispersion": dispersion}
        return noting_failures(attrs.evolve(verdict, details=details), scores)

    def describe_methods(self, averaged: bool) -> ddmlab.Description:
        text = (
            "The models were compared by an adjusted BIC, d·G² + M·ln(d·N) for M parameters and N "
            f"trials ({SCHWARZ}; {VOSKUILEN}). The dispersion factor d was the larger model's "
            f"degrees of freedom over its mean G², without refitting, on {self.replicates:,} data "
            "sets simulated from it."
        )
        if averaged:
            text += f" Each such data set was {SIMULATED_SUBJECTS[self.subjects]}."
        definition = "Adjusted BIC allows for data, such as averages, that have too little noise."
        return ddmlab.Description(text, (SCHWARZ, VOSKUILEN), "adjusted BIC", definition)


def _undecided(why: str) -> ddmlab.Verdict:
    return ddmlab.Verdict(ddmlab.Verdict.UNDECIDED, math.nan, message=why)
