"""The population, its priors and the sampler in words, for the methods section."""

from collections.abc import Iterator
from typing import Any

from ddmlab.analyses.hierarchical.convergence import MOST_RHAT
from ddmlab.analyses.hierarchical.loo import BAD_K
from ddmlab.analyses.hierarchical.sampler.population import FREEDOM
from ddmlab.analyses.hierarchical.view import PosteriorView
from ddmlab.interfaces.description import Reference
from ddmlab.language.parameters import parameter_label
from ddmlab.report.references import Citations
from ddmlab.report.rows import distinct
from ddmlab.report.words import count, listed, names, number, only_if

HUANG_WAND_2013 = Reference(
    "Huang & Wand, 2013",
    "Huang, A., & Wand, M. P. (2013). Simple marginally noninformative prior distributions for "
    "covariance matrices.",
    "Bayesian Analysis, 8",
    ", 439–452.",
)
VEHTARI_2017 = Reference(
    "Vehtari, Gelman, & Gabry, 2017",
    "Vehtari, A., Gelman, A., & Gabry, J. (2017). Practical Bayesian model evaluation using "
    "leave-one-out cross-validation and WAIC.",
    "Statistics and Computing, 27",
    ", 1413–1432.",
)
VEHTARI_2021 = Reference(
    "Vehtari et al., 2021",
    "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B., & Bürkner, P.-C. (2021). "
    "Rank-normalization, folding, and localization: An improved R̂ for assessing convergence of "
    "MCMC.",
    "Bayesian Analysis, 16",
    ", 667–718.",
)
_SCALES = {
    "plain": "on its own scale",
    "log": "as a log",
    "logit": "as the logit of its place in its range",
    "share of room": "as the logit of its share of the room that the other parameters left",
}
_MOST_PRIORS = 40


def of_population(view: PosteriorView) -> Iterator[str]:
    keys, subjects = view.study["hierarchical"], view["posterior_subjects"]["subject"].nunique()
    models = distinct(view["sampling"], "model")
    yield (
        f"{names(models)} {'was' if len(models) == 1 else 'were each'} fitted to all {subjects} "
        "subjects at once, as a Bayesian hierarchical model, by the exact likelihood of each trial."
    )
    yield (
        "On the scales that are given below, subjects' parameters were normally distributed, "
        f"{'and could be correlated' if keys['correlations'] else 'each independently'}."
    )
    if len(view.group_names) > 1:
        yield (
            f"The groups {names(view.group_names)} each had their own means, and shared the spread "
            "about them."
        )
    for name, columns in keys["predictors"].items():
        yield f"On its scale, the mean of `{name}` was linear in {names(columns)}."
    if keys["shared"]:
        yield f"All subjects had the same {names(keys['shared'])}."


def of_priors(view: PosteriorView, cite: Citations) -> Iterator[str]:
    keys = view.study["hierarchical"]
    yield (
        "The population's median of each parameter had a normal prior on its scale, which is given "
        "here in the parameter's own units, as a centre with a 95% interval."
    )
    if keys["correlations"]:
        yield (
            f"Each SD across subjects had a half-t prior with {FREEDOM} degrees of freedom, and "
            f"each correlation r a density in proportion to 1 − r² ({cite(HUANG_WAND_2013)})."
        )
    else:
        yield "Each SD across subjects had a half-normal prior."
    yield "The size of an SD's prior is given in the parameter's units too, at the centre."
    if keys["predictors"]:
        yield "A slope's prior was normal about 0, with that size for one SD of its predictor."
    yield from _each_prior(view)


def _each_prior(view: PosteriorView) -> Iterator[str]:
    """Levels and models that have the same prior are told together."""
    rows = view["priors"].assign(text=[_prior(row) for row in view["priors"].itertuples()])
    alike = list(rows.groupby(["parameter", "text"], sort=False))
    for (name, text), own in alike[:_MOST_PRIORS]:
        every, whose = rows[rows["parameter"] == name], f"`{name}`"
        if own["level"].nunique() < every[every["model"].isin(own["model"])]["level"].nunique():
            whose = names(parameter_label(name, level) for level in distinct(own, "level"))
        if own["model"].nunique() < every["model"].nunique():
            whose += f" in {names(distinct(own, 'model'))}"
        yield f"For {whose}, {text}."
    if len(alike) > _MOST_PRIORS:
        yield "The other priors are in priors.csv."


def _prior(row: Any) -> str:
    text = f"taken {_SCALES[row.scale]}"
    if row.at_time > 0:
        text += f" and at a decision time of {number(row.at_time)} s"
    text += f", the prior was {number(row.centre)} [{number(row.lower)}, {number(row.upper)}]"
    return text + only_if(row.sd > 0, f", and that of the SD had the size {number(row.sd)}")


def of_sampling(view: PosteriorView, cite: Citations) -> Iterator[str]:
    keys, rows = view.study["hierarchical"], view["sampling"]
    yield (
        f"The posterior was sampled in {keys['chains']} chains, by Gibbs steps for the population, "
        "Metropolis–Hastings steps for the subjects, and Hamiltonian and random-walk moves of both "
        "together, which were proposed under an approximation of the likelihood and accepted by "
        "the exact one."
    )
    lengths = (
        f"{count(row.iterations, 'iteration')} after a warm-up of {row.warm_up:,.0f}"
        + only_if(len(rows) > 1, f" for `{row.model}`")
        for row in rows.itertuples()
    )
    yield (
        f"Sampling was to go on until every reported quantity had a rank-normalised R-hat under "
        f"{MOST_RHAT} and a bulk effective sample size of {keys['ess']:,} ({cite(VEHTARI_2021)}), "
        f"for at most {count(keys['most_iterations'], 'iteration')}. Each chain took "
        f"{listed(lengths)}."
    )
    if view.unconverged:
        yield f"That was not enough for {names(view.unconverged)}, of which nothing is reported."
    if view.converged:
        yield (
            "Estimates are posterior means, with central 95% intervals. A difference was called "
            "clear if its interval left out 0 once it was widened, by Bonferroni's rule, for the "
            "number of differences of its kind."
        )
    if view.has("loo"):
        yield (
            "The models were compared by leave-one-out cross-validation over trials, with "
            f"Pareto-smoothed importance sampling ({cite(VEHTARI_2017)}). A trial's estimate was "
            f"taken as unreliable if its Pareto k exceeded {BAD_K}, and the standard error of a "
            "difference was taken across subjects."
        )
