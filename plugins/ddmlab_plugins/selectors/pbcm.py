"""The parametric bootstrap cross-fitting method.

Wagenmakers, Ratcliff, Gomez & Iverson (2004), as used by Voskuilen, Ratcliff & Smith (2016).
"""

from __future__ import annotations

import math
from typing import Literal

import attrs
import numpy as np

import ddmlab
from ddmlab_plugins.references import VOSKUILEN, WAGENMAKERS
from ddmlab_plugins.selectors.classification import FOLDS, Classifier
from ddmlab_plugins.selectors.replicates import (
    SIMULATED_SUBJECTS,
    TOO_FEW_LEFT,
    Subjects,
    check_count,
    finished,
    noting_failures,
    too_many_failed,
)

LEAST_ACCURACY = 0.6
NEGLIGIBLE_COLLAPSE = 0.05
UNDECIDED = ddmlab.Verdict.UNDECIDED
_GENERATING_VALUES = {
    "parametric": "at its estimates",
    "resampled": "at its estimates from a fresh resample of the trials each time",
    "uninformed": "at values drawn uniformly from its parameters' ranges",
}


@attrs.frozen
class Pbcm(ddmlab.Selector):
    """Simulates from each model, refits both, and cuts where their differences in fit part best."""

    replicates: int = attrs.field(default=200, validator=check_count)
    method: Literal["parametric", "resampled", "uninformed"] = "parametric"
    subjects: Subjects = "individual"
    alpha: float = 0.05
    """The model with more parameters wins only if the other gives so large a difference at most
    this often, or in no replicate. A nested model's fit bends to the noise in the data, and the
    criterion with it, so by the criterion alone (`alpha: 1`) noise wins far too often."""

    def __attrs_post_init__(self) -> None:
        if not 0 < self.alpha <= 1:
            raise ddmlab.UserError("Give a share above 0 and up to 1, such as 0.05.", ("alpha",))

    def check(self, objective: str, exact: bool) -> None:
        if exact:
            raise ddmlab.UserError(
                "Exact predictions have no trials for PBCM to copy. Use `data: simulated`."
            )

    def count_fits(self, subjects: int) -> int:
        sources = subjects if self.subjects == "individual" else 1
        if self.method == "resampled":
            return 2 * self.replicates * (2 + sources)
        fits_each_subject = self.method == "parametric" and sources > 1
        return 4 * self.replicates + (2 * sources if fits_each_subject else 0)

    def select(
        self, a: ddmlab.Fitted, b: ddmlab.Fitted, workbench: ddmlab.Workbench
    ) -> ddmlab.Verdict:
        refits = tuple(
            workbench.simulate_and_refit(each, self.replicates, self.subjects, self.method)
            for each in (a, b)
        )
        runs = [each.differences for each in refits]
        if too_many_failed(*runs):
            verdict = ddmlab.Verdict(UNDECIDED, a.value - b.value, math.nan, message=TOO_FEW_LEFT)
        else:
            verdict = self._judge(a, b, workbench, *map(finished, runs))
        return noting_failures(attrs.evolve(verdict, refits=refits), *runs)

    def describe_methods(self, averaged: bool) -> ddmlab.Description:
        text = (
            f"In parametric bootstrap cross-fitting (PBCM; {WAGENMAKERS}; {VOSKUILEN}), both "
            f"models were refitted to {self.replicates:,} data sets simulated from each, "
            f"{_GENERATING_VALUES[self.method]}."
        )
        if averaged:
            text += f" Each such data set was {self._who_is_simulated()}."
        text += (
            " The observed difference in fit was compared with the criterion that best separated "
            "the two distributions of differences. The verdict was undecided if that criterion's "
            f"accuracy, by {FOLDS}-fold cross-validation, was under {LEAST_ACCURACY:.0%}."
        )
        if self.alpha < 1:
            smallest_p = 1 / (self.replicates + 1)
            rarely = "rarely" if smallest_p <= self.alpha else "never"
            p = max(self.alpha, smallest_p)
            text += (
                " It was also undecided if it favoured a model with more parameters, unless the "
                f"other model's data sets {rarely} favoured that model as much (p ≤ {p:.3g})."
            )
        definition = (
            "PBCM (parametric bootstrap cross-fitting) asks which model's simulated data the real "
            "data resemble, in how much better one model fits than the other."
        )
        return ddmlab.Description(text, (WAGENMAKERS, VOSKUILEN), "PBCM", definition)

    def _who_is_simulated(self) -> str:
        if self.method != "uninformed":
            return SIMULATED_SUBJECTS[self.subjects]
        if self.subjects == "single":
            return "one subject"
        return "the average of all subjects, who shared one draw"

    def _judge(
        self,
        a: ddmlab.Fitted,
        b: ddmlab.Fitted,
        workbench: ddmlab.Workbench,
        from_a: np.ndarray,
        from_b: np.ndarray,
    ) -> ddmlab.Verdict:
        difference, classifier = a.value - b.value, Classifier.between(from_a, from_b)
        winner = b if difference > classifier.criterion else a
        smaller, larger = sorted((a, b), key=lambda each: each.n_parameters)
        reached = from_a >= difference if smaller is a else from_b <= difference
        p_value = float(reached.sum() + 1) / (len(reached) + 1)
        unproven = winner.n_parameters > smaller.n_parameters and p_value > self.alpha

        if classifier.accuracy < LEAST_ACCURACY:
            chosen = UNDECIDED
            message = (
                f"{a.name} and {b.name} cannot be told apart (accuracy {classifier.accuracy:.2f}): "
                f"{self._why_alike(smaller, larger, workbench)}."
            )
        elif not unproven:
            chosen, message = winner.name, ""
        elif reached.any():
            chosen = UNDECIDED
            message = (
                f"{larger.name} fits better, but it gained as much in {reached.mean():.0%} of the "
                f"data sets simulated from {smaller.name}."
            )
        else:  # the evidence is as strong as so few replicates can give
            chosen = winner.name
            message = (
                f"{larger.name} gained as much in none of the {len(reached):,} data sets simulated "
                f"from {smaller.name}, but so few cannot show a p under {p_value:.2g}. It takes at "
                f"least {math.ceil(1 / self.alpha - 1):,} replicates to reach `alpha`."
            )
        return ddmlab.Verdict(
            chosen,
            difference,
            classifier.criterion,
            classifier.accuracy,
            message,
            {
                "a_as_b": classifier.a_as_b,
                "b_as_a": classifier.b_as_a,
                "mc_error": classifier.mc_error,
                "p_value": p_value,
            },
        )

    def _why_alike(
        self, smaller: ddmlab.Fitted, larger: ddmlab.Fitted, workbench: ddmlab.Workbench
    ) -> str:
        if self.method == "uninformed":
            return "over their ranges they mimic each other"
        if smaller.model.bound == larger.model.bound or workbench.collapse(smaller):
            return "at their estimates they differ too little for this many trials"
        lost = workbench.collapse(larger)
        size = "negligible" if abs(lost) < NEGLIGIBLE_COLLAPSE else "too small for this many trials"
        return f"the fitted collapse, {lost:.0%} of the bound, is {size}"
