"""What to say of a posterior that has not converged."""

from collections.abc import Iterator, Sequence

from ddmlab.analyses.hierarchical.convergence import MOST_RHAT, Diagnosis
from ddmlab.analyses.hierarchical.posterior import Posterior
from ddmlab.report.words import names, only_if, sentence

_WITHIN_REACH = 3  # times as many iterations
_CORE = "a", "v", "ter"


def why_unconverged(posterior: Posterior, subjects: Sequence[str]) -> str:
    """It names the free parameter whose population or subjects mix worst."""
    coordinates, outcomes = posterior.target.cohort.coordinates, posterior.target.outcomes().each
    sources = [(each.source, "") for each in posterior.quantities]
    sources += [(each.label, subject) for subject in subjects for each in outcomes]
    by_label = {each.label: each for each in coordinates.each}
    diagnosis, slowest_first = posterior.diagnosis, posterior.diagnosis.shortfall.argsort()[::-1]
    label, subject = next(sources[i] for i in slowest_first if sources[i][0] in by_label)
    culprit, whose = by_label[label], only_if(subject, f" of subject `{subject}`")

    cause = (
        f"After {posterior.iterations:,} iterations {', and '.join(_shortfalls(diagnosis))}. "
        f"The chains agree least on `{label}`{whose}."
    )
    remedy = f"list `{culprit.name}` under `shared`, or give it a value in the model"
    if culprit.is_shared or culprit.name in _CORE:
        others = dict.fromkeys(x.name for x in coordinates.each if x.name != culprit.name)
        extras = [name for name in others if name not in _CORE]
        simpler = f"give a value to {names(extras, 6, 'or')}" if extras else "simplify the model"
        remedy = f"give `{culprit.name}` a narrower prior, or {simpler}"
    if diagnosis.shortfall.max() < _WITHIN_REACH or posterior.iterations < 1000:
        return f"{cause} Raise `most_iterations`. Failing that, {remedy}."
    if subject and diagnosis.shortfall[: len(posterior.quantities)].max() < _WITHIN_REACH:
        first = "Look for stray responses of theirs, or raise `most_iterations`"
        return f"{cause} {first}. Failing that, {remedy}."
    return f"{cause} {sentence(remedy)}"


def _shortfalls(diagnosis: Diagnosis) -> Iterator[str]:
    rhat, ess = diagnosis.rhat.max(), diagnosis.ess.min()
    if not rhat < MOST_RHAT:
        yield f"the largest R-hat is {rhat:.3f}, which must be under {MOST_RHAT}"
    if not ess > diagnosis.wanted_ess:
        yield f"the least ESS is {ess:.0f}, which must be over {diagnosis.wanted_ess}"
