"""What to say of a posterior that has not converged."""

from collections.abc import Sequence

from ddmlab.analyses.hierarchical.convergence import MOST_RHAT
from ddmlab.analyses.hierarchical.posterior import Posterior

_WITHIN_REACH = 3  # times as many iterations


def why_unconverged(posterior: Posterior, subjects: Sequence[str]) -> str:
    """It names the free parameter whose population or subjects mix worst."""
    coordinates, outcomes = posterior.target.cohort.coordinates, posterior.target.outcomes().each
    labels = [each.source for each in posterior.quantities]
    labels += [each.label for _ in subjects for each in outcomes]
    by_label = {each.label: each for each in coordinates.each}
    diagnosis, slowest_first = posterior.diagnosis, posterior.diagnosis.shortfall.argsort()[::-1]
    culprit = next(by_label[labels[i]] for i in slowest_first if labels[i] in by_label)

    cause = (
        f"After {posterior.iterations:,} iterations the largest R-hat is "
        f"{diagnosis.rhat.max():.3f}, which must be under {MOST_RHAT}, and the least ESS is "
        f"{int(diagnosis.ess.min())}, which must be {diagnosis.wanted_ess}. The chains agree least "
        f"on `{culprit.label}`."
    )
    remedy = f"List `{culprit.name}` under `shared`, or give it a value in the model."
    if culprit.is_shared or culprit.name in ("a", "v", "ter"):
        remedy = (
            f"Give a value to a parameter that trades off with `{culprit.name}`, or give "
            f"`{culprit.name}` a narrower prior."
        )
    if diagnosis.shortfall.max() < _WITHIN_REACH or posterior.iterations < 1000:
        remedy = f"Raise `most_iterations`, or {remedy[0].lower()}{remedy[1:]}"
    return f"{cause} {remedy}"
