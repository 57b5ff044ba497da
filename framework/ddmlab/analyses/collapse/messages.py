"""A verdict in words: what it rests on, what takes it away and what would settle it."""

import math
from collections.abc import Iterator, Mapping, Sequence

import attrs
import numpy as np

from ddmlab import limits
from ddmlab.analyses.collapse.evidence import Evidence
from ddmlab.analyses.collapse.rule import CollapseVerdict
from ddmlab.analyses.collapse.sampling import MOST_RHAT
from ddmlab.analyses.collapse.variants import BUILT_IN, Variant
from ddmlab.analyses.fit.misfits import fits_poorly, how_it_fits
from ddmlab.analyses.hierarchical.posterior import Posterior
from ddmlab.fitting.student import Interval
from ddmlab.report import words
from ddmlab.report.words import count, listed, names, only_if, percent, percent_with_interval

_FEASIBLE = 25  # times the present data
_FOUR_IN_FIVE = 1.43  # margins from a threshold, at which an interval clears it 80% of the time


@attrs.frozen(eq=False)
class Wording:
    evidence: Evidence
    lost: Interval
    variants: Sequence[Variant]
    smallest: float

    def message(self, verdict: CollapseVerdict, left_out: Sequence[str]) -> str:
        """`left_out` are the data's columns that the model does not use."""
        if np.isnan(self.lost.margin).any():
            return "There are too few subjects to tell whether the bounds collapse."
        own = {
            CollapseVerdict.COLLAPSE: self._collapse,
            CollapseVerdict.FRAGILE: self._fragile,
            CollapseVerdict.NONE_FOUND: self._none_found,
        }
        sentences = [*own[verdict](), *self._rise(left_out), self._fit()]
        return " ".join(map(words.sentence, sentences))

    def _collapse(self) -> Iterator[str]:
        stands = self.evidence.stands
        lost = words.span(self.lost.estimate[stands])
        yield (
            f"the bounds collapse: they lose {lost} of their height while decisions "
            f"are being made, and at least {percent(self.lost.lower[stands].min())} under every "
            "variant that stands"
        )

    def _fragile(self) -> Iterator[str]:
        shows = self.evidence.stands & (self.lost.lower > self.smallest)
        others = np.flatnonzero(self.evidence.stands & ~shows).tolist()
        rivals = listed(f"{self._assumption(i)} it is {self._with_interval(i)}" for i in others)
        shown = names(each.name for each, own in zip(self.variants, shows, strict=True) if own)
        lost = words.span(self.lost.estimate[shows])
        yield (
            f"a collapse is fragile: the bounds lose {lost} of their height under "
            f"{shown}, but {rivals}"
        )
        if (self.lost.upper[others] > self.smallest).all():
            yield from self._to_settle(others)

    def _none_found(self) -> Iterator[str]:
        stands = self.evidence.stands
        upper, best = np.where(stands, self.lost.upper, -np.inf), self.evidence.best
        opening = (
            f"no collapse is found: the share lost is {self._with_interval(best)} under the best "
            "variant"
        )
        if upper.max() <= self.smallest:
            yield f"{opening}, and a loss of {percent(self.smallest)} or more is ruled out"
        else:
            widest = int(upper.argmax())
            under = only_if(widest != best, f" under `{self.variants[widest].name}`")
            yield f"{opening}, but the data still allow a loss of {percent(upper.max())}{under}"
            yield from self._to_settle(upper > self.smallest)

    def _to_settle(self, undecided: np.ndarray | list[int]) -> Iterator[str]:
        """How much data would take these variants' intervals clear of `smallest`."""
        gaps = np.maximum(np.abs(self.lost.estimate - self.smallest), 1e-9)
        times = float((_FOUR_IN_FIVE * self.lost.margin / gaps)[undecided].max() ** 2)
        more_trials = f"{math.ceil(times)} times the trials"
        settle = f"settle whether the loss is over {percent(self.smallest)}"
        if times > _FEASIBLE:
            data = "subjects" if self._is_pooled else "trials"
            yield f"it would take over {_FEASIBLE} times the {data} to {settle}"
        elif self._is_pooled:
            subjects = count(math.ceil(times * len(self.evidence.members)), "subject")
            yield f"about {subjects} would {settle}, or {more_trials} if people differ little"
        else:
            yield f"about {more_trials} would {settle}"

    def _rise(self, left_out: Sequence[str]) -> Iterator[str]:
        if round(self.lost.estimate[self.evidence.best], 2) < 0:
            hint = only_if(left_out, f" (the model leaves out {names(left_out, 6)})")
            yield (
                "a share under 0 is a rise, which may mean that the separation varies with "
                f"something that the model does not know of, and that can hide a collapse{hint}"
            )

    def _fit(self) -> str:
        best = self.evidence.best
        p = np.array([each.p_misfit[best] for each in self.evidence.members])
        return fit_of_best([self.variants[best].name], p)

    @property
    def _is_pooled(self) -> bool:
        return self.evidence.is_pooled

    def _assumption(self, index: int) -> str:
        name = self.variants[index].name
        is_built_in = self.variants[index].is_built_in
        return f"with {BUILT_IN[name]} (`{name}`)" if is_built_in else f"under `{name}`"

    def _with_interval(self, index: int) -> str:
        lost = self.lost
        return percent_with_interval(lost.estimate[index], lost.lower[index], lost.upper[index])


def why_no_verdict(unconverged: Mapping[str, Posterior]) -> str:
    worst = max(unconverged.values(), key=lambda each: each.diagnosis.shortfall.max())
    diagnosis = worst.diagnosis
    needed = min(2 * diagnosis.shortfall.max() * worst.iterations, limits.ITERATIONS)
    return (
        "There is no verdict on the bounds, since the hierarchical fit has not converged under "
        f"{names(unconverged)}. After {worst.iterations:,} iterations the share lost has at worst "
        f"an ESS of {diagnosis.ess.min():.0f}, which must be {diagnosis.wanted_ess}, and an R-hat "
        f"of {diagnosis.rhat.max():.2f}, which must be under {MOST_RHAT}. Write "
        f"`sampling: {{most_iterations: {math.ceil(needed / 1000) * 1000}}}` under `collapse`, or "
        "simplify the model."
    )


def fit_of_best(variants: Sequence[str], p: np.ndarray) -> str:
    """`p` has each subject's test of misfit, under whichever of the `variants` is best for them."""
    even = only_if(fits_poorly(p), "even ")
    return f"{even}the best variant, {names(variants, last='or')}, {how_it_fits(p)}"
