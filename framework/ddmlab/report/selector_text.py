"""A study's selectors in prose. See docs/comparing.md."""

from collections.abc import Iterator, Mapping
from typing import Any

from ddmlab.report import words
from ddmlab.report.references import Citations
from ddmlab.report.view import View

_PBCM_VALUES = {
    "parametric": "at its estimates",
    "resampled": "at its estimates from a fresh resample of the trials each time",
    "uninformed": "at values drawn uniformly from its parameters' ranges",
}
_SIMULATED_SUBJECTS = {
    "individual": "the average of all subjects, each simulated from their own fit",
    "identical": "the average of all subjects, each simulated from the fit to the average",
    "single": "one subject, simulated from the fit to the average",
}


def selector_sentences(view: View, cite: Citations) -> Iterator[str]:
    written = [*view.setting("compare", "selectors", []), *view.setting("sweep", "selectors", [])]
    for each in {str(each): each for each in written}.values():
        options = each if isinstance(each, Mapping) else {"name": each}
        match options:
            case {"name": "bic"}:
                yield (
                    "The models were compared by BIC, with a penalty of ln N per parameter for N "
                    f"trials ({cite('schwarz')})."
                )
            case {"name": "aic"}:
                yield (
                    "The models were compared by AIC, with a penalty of 2 per parameter "
                    f"({cite('akaike')})."
                )
            case {"name": "adjusted_bic", "replicates": replicates}:
                yield (
                    "The models were compared by an adjusted BIC, d·G² + M·ln(d·N) for M "
                    f"parameters and N trials ({cite('schwarz', 'voskuilen')}). The dispersion "
                    "factor d was the larger model's degrees of freedom over its mean G², without "
                    f"refitting, on {replicates:,} data sets simulated from it."
                )
                yield from _who_was_simulated(view, options)
            case {"name": "pbcm", "replicates": replicates, "method": method, "alpha": alpha}:
                yield (
                    f"In parametric bootstrap cross-fitting (PBCM; {cite('pbcm', 'voskuilen')}), "
                    f"both models were refitted to {replicates:,} data sets simulated from each, "
                    f"{_PBCM_VALUES[method]}."
                )
                yield from _who_was_simulated(view, options)
                yield from _pbcm_rule(replicates, alpha)
            case _:
                yield f"The models were compared by the selector {words.plugin(each)}."


def _who_was_simulated(view: View, options: Mapping[str, Any]) -> Iterator[str]:
    if not view.averaged:
        return
    who = _SIMULATED_SUBJECTS[options["subjects"]]
    if options.get("method") == "uninformed":  # no fit is simulated from
        single = options["subjects"] == "single"
        who = "one subject" if single else "the average of all subjects, who shared one draw"
    yield f"Each such data set was {who}."


def _pbcm_rule(replicates: int, alpha: float) -> Iterator[str]:
    yield (
        "The observed difference in fit was compared with the criterion that best separated the "
        "two distributions of differences. The verdict was undecided if that criterion's accuracy, "
        "by tenfold cross-validation, was under 60%."
    )
    if alpha < 1:
        smallest_p = 1 / (replicates + 1)
        rarely, p = ("rarely", alpha) if smallest_p <= alpha else ("never", smallest_p)
        yield (
            "It was also undecided if it favoured a model with more parameters, unless the other "
            f"model's data sets {rarely} favoured that model as much (p ≤ {p:.3g})."
        )
