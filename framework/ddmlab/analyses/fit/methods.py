"""How the fits were made, for the methods section."""

from collections.abc import Iterator

from ddmlab.analyses.fit.view import FitView
from ddmlab.report.references import EFRON_1993, RATCLIFF_1979, RATCLIFF_TUERLINCKX_2002, Citations
from ddmlab.report.rows import distinct
from ddmlab.report.words import count, listed, only_if

_IN_FULL = {"g2": ", the likelihood-ratio statistic", "chi2": ", Pearson's statistic"}


def fitting_sentences(view: FitView, cite: Citations, has_trials: bool = True) -> Iterator[str]:
    fit = view.study["fit"]
    enough = f"at least {count(fit['min_responses'], 'time')}"
    target = "each subject's data" if view.fitted else "each data set"
    if view.averaged and has_trials:
        target, within = (
            "the averages",
            only_if(view.setting("data", "group"), " within each group"),
        )
        yield (
            f"Response proportions and RT quantiles were averaged over subjects{within} "
            f"({cite(RATCLIFF_1979)}), a response's quantiles over those who made it {enough}."
        )
    if fit["objective"] == "likelihood":
        yield f"The models were fitted to {target} by maximum likelihood."
    else:
        shares = listed(f"{each:g}".removeprefix("0") for each in fit["quantiles"])
        yield (
            f"The models were fitted to {target} by minimising "
            f"{view.objective}{_IN_FULL[fit['objective']]}, "
            f"with each response of each condition cut into bins at its {shares} RT quantiles "
            f"({cite(RATCLIFF_TUERLINCKX_2002)})."
        )
        if has_trials:
            sparse = f"with fewer than {count(fit['min_responses'], 'trial')}"
            if view.averaged:
                sparse = f"that under half of the subjects made {enough}"
            fate = "formed a single bin"
            if fit["sparse"] == "condition":
                fate = "was dropped, and the fit was conditioned on the other"
            yield f"A response {sparse} {fate}."
    if view.fitted:
        yield (
            "Each fit was the best of several Levenberg–Marquardt searches within the parameters' "
            "ranges, from points derived from the data and from the fit of any nested model."
        )


def interval_sentences(view: FitView, cite: Citations) -> Iterator[str]:
    if not (replicates := view.setting("fit", "intervals")):
        return
    resampled = view.averaged and len(view.run["ledger"]["subjects"]) > len(view.subjects)
    source = "resamples of the subjects" if resampled else "data sets simulated from each fit"
    yield (
        f"Standard errors came from refitting {replicates:,} {source} ({cite(EFRON_1993)}). A 95% "
        "interval was the estimate ± t standard errors, on the scale on which these replicates "
        "were normal."
    )
    if resampled:
        yield "For n subjects, standard errors were multiplied by √(n/(n − 1))."
    if view.moving_models:
        yield (
            "The interval of the share of a bound that was lost was stretched to hold 0, unless "
            "fixed bounds fitted worse at the 5% level of χ² with one degree of freedom."
        )
    judged = only_if(view.setting("fit", "objective") != "g2", ", by G² at the estimates,")
    if resampled:
        source = "averages of subjects who were each simulated from their own fit"
    yield f"Misfit was tested{judged} against refits of {source}."


def pooling_sentences(view: FitView) -> Iterator[str]:
    if "df" in view["fits"] and not view.setting("fit", "intervals"):
        yield "Misfit was tested by referring G² at the estimates to the χ² distribution."
    if view.has("population"):
        yield (
            "Means and paired contrasts across subjects had intervals from Student's t, and a "
            "difference was called clear if p ≤ .05 after Holm's correction."
        )
    if view.has("groups"):
        yield "Groups were compared by Welch's t."
    if any("matched" in distinct(view[name], "trials") for name in ("contrasts", "groups")):
        yield (
            "Where two groups or levels had unequal numbers of trials, the richer was thinned at "
            "random to match the poorer, and they were compared by refits to those data."
        )
