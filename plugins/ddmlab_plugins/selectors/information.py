"""Information criteria: the objective, plus a penalty for each free parameter."""

from __future__ import annotations

import math

import attrs

import ddmlab
from ddmlab_plugins.references import AKAIKE, SCHWARZ


class _Penalised(ddmlab.Selector):
    def check(self, objective: str, exact: bool) -> None:
        if exact:
            raise ddmlab.UserError(
                "Exact predictions have no sampling noise to weigh a penalty against, so "
                "information criteria do not apply. Use `data: simulated`."
            )
        if objective == "chi2":
            raise ddmlab.UserError(
                "χ² is not a log likelihood, so BIC and AIC do not apply to it. Use "
                "`objective: g2`, or the selector `pbcm`."
            )


@attrs.frozen
class Aic(_Penalised):
    """Akaike's criterion: the objective plus 2 for each free parameter."""

    def select(
        self, a: ddmlab.Fitted, b: ddmlab.Fitted, workbench: ddmlab.Workbench
    ) -> ddmlab.Verdict:
        return lower_wins(a, b, *(each.value + 2 * each.n_parameters for each in (a, b)))

    def describe_methods(self, averaged: bool) -> ddmlab.Description:
        text = f"The models were compared by AIC, with a penalty of 2 per parameter ({AKAIKE})."
        return ddmlab.Description(text, (AKAIKE,), "AIC")


@attrs.frozen
class Bic(_Penalised):
    """Schwarz's criterion: the objective plus ln N for each free parameter."""

    def select(
        self, a: ddmlab.Fitted, b: ddmlab.Fitted, workbench: ddmlab.Workbench
    ) -> ddmlab.Verdict:
        return lower_wins(a, b, bic(a), bic(b))

    def describe_methods(self, averaged: bool) -> ddmlab.Description:
        text = (
            "The models were compared by BIC, with a penalty of ln N per parameter for N trials "
            f"({SCHWARZ})."
        )
        return ddmlab.Description(text, (SCHWARZ,), "BIC")


def bic(fitted: ddmlab.Fitted, dispersion: float = 1.0) -> float:
    """BIC as if there were `dispersion` times as many trials."""
    return dispersion * fitted.value + fitted.n_parameters * math.log(dispersion * fitted.n_trials)


def lower_wins(
    a: ddmlab.Fitted, b: ddmlab.Fitted, score_a: float, score_b: float
) -> ddmlab.Verdict:
    difference, details = score_a - score_b, {"score_a": score_a, "score_b": score_b}
    if abs(difference) > 0:
        return ddmlab.Verdict(b.name if difference > 0 else a.name, difference, details=details)
    why = "Neither model has the lower score."
    return ddmlab.Verdict(ddmlab.Verdict.UNDECIDED, difference, message=why, details=details)
