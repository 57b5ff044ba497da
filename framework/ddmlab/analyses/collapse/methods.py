"""The analysis in words, for the methods section."""

from collections.abc import Iterator, Mapping
from typing import Any

from ddmlab.analyses.collapse.rule import WORSE_IN_A_POPULATION, WORSE_IN_ONE
from ddmlab.analyses.collapse.sampling import MOST_RHAT
from ddmlab.analyses.collapse.settings import HIERARCHICAL
from ddmlab.analyses.collapse.variants import BUILT_IN, HALF_TIME, KAPPA_RANGE, MOST_LAPSES
from ddmlab.analyses.fit.view import OBJECTIVES
from ddmlab.analyses.hierarchical.methods import VEHTARI_2017, VEHTARI_2021
from ddmlab.report.references import RATCLIFF_2013, Citations
from ddmlab.report.words import level, listed, names, only_if, percent

_SKEWED = "an exponential non-decision time"
_MIXED = "a uniform drift with its own SD in each condition"
_CHANGES = ("no further change", _SKEWED, _MIXED, f"{_SKEWED}, and {_MIXED}")


def method_sentences(keys: Mapping[str, Any], is_pooled: bool, cite: Citations) -> Iterator[str]:
    """`keys` are the analysis's, filled in."""
    is_hierarchical = keys.get("method") == HIERARCHICAL
    low, high = map(level, KAPPA_RANGE)
    by = only_if(keys["by"], f", for each level of `{keys['by']}`")
    times = "the subject's median decision time"
    how = f"to each subject by {OBJECTIVES[keys['objective']]}"
    mismatch = "misfit, with 1 added for each parameter,"
    if is_hierarchical:
        times = "the median decision time of all subjects' trials"
        how = "to all subjects at once, as a Bayesian hierarchical model,"
        mismatch = f"−2 elpd, by leave-one-out cross-validation ({cite(VEHTARI_2017)}),"
    yield (
        f"To ask whether the bounds collapse, `{keys['model']}` was given bounds of height "
        f"1 − κ·t/(t + h), with κ estimated from {low} to {high}{by}, and h held at "
        f"{HALF_TIME:g} times {times}. Where the model lacked them, "
        "variability in drift, start and non-decision time, fast guesses and lapses (up to "
        f"{percent(MOST_LAPSES)}) were estimated too."
    )
    changes = dict(zip(BUILT_IN, _CHANGES, strict=True))
    changes |= {name: own and "as study.yaml gives it" for name, own in keys["variants"].items()}
    variants = listed(f"`{name}` ({change})" for name, change in changes.items() if change)
    yield (
        f"This model was fitted {how} under each of "
        f"the variants {variants} (cf. {cite(RATCLIFF_2013)}). The share lost was the share of "
        "the bound's height that was lost between the 10% and 90% quantiles of decision time."
    )
    if is_hierarchical:
        yield from _of_sampling(keys["sampling"], cite)
    elif is_pooled:
        yield "Its mean over subjects was given a 95% interval by Student's t."
    worse = f"by over {WORSE_IN_ONE:g}"
    if is_pooled:
        worse = f"by significantly more than {WORSE_IN_A_POPULATION:g} for each subject"
    yield (
        f"A variant stood unless its {mismatch} exceeded the best "
        f"one's {worse}. A collapse was declared if the interval of every variant that stood lay "
        f"above {percent(keys['smallest'])}."
    )


def _of_sampling(keys: Mapping[str, Any], cite: Citations) -> Iterator[str]:
    shared = only_if(keys["shared"], f" All subjects had the same {names(keys['shared'])}.")
    yield (
        "Subjects' parameters were normally distributed, "
        f"{'and could be correlated' if keys['correlations'] else 'each independently'}, on the "
        f"scales and with the priors that variant_priors.csv gives.{shared}"
    )
    yield (
        f"Sampling, in {keys['chains']} chains, was to go on until the population's mean share "
        f"lost had a rank-normalised R-hat under {MOST_RHAT} and a bulk effective sample size of "
        f"{keys['ess']:,} ({cite(VEHTARI_2021)}). Its 95% interval came from its posterior mean "
        "and SD, by Student's t with the effective sample size for its degrees of freedom."
    )
