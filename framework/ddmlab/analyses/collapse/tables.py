"""The evidence and the verdicts, as tidy tables."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from ddmlab.analyses.collapse.evidence import Evidence
from ddmlab.analyses.collapse.messages import Wording, why_no_verdict
from ddmlab.analyses.collapse.rule import NOT_CONVERGED, CollapseVerdict, verdicts
from ddmlab.analyses.collapse.subjects import POINTS, SubjectFits
from ddmlab.analyses.collapse.variants import Variants
from ddmlab.analyses.hierarchical.loo import Loo
from ddmlab.analyses.hierarchical.posterior import Posterior
from ddmlab.analyses.hierarchical.tables import PRIORS as HIERARCHICAL_PRIORS
from ddmlab.fitting.misfit import MISFIT
from ddmlab.results.columns import Columns
from ddmlab.results.tables import Table

CASE = ["subject", "group", "level"]
"""What one verdict is about."""
VERDICT = Table("verdict", "subject group level verdict message", "share_lost lower upper")
VARIANTS = Table(
    "variants", "subject group level variant", "n share_lost lower upper value misfits standing"
)
BOUNDS = Table("variant_bounds", "subject group level variant", "t height lower upper")
FITS = Table(
    "variant_fits", "subject group level variant", "share_lost value n_parameters p_misfit"
)
CONTRASTS = Table(
    "variant_contrasts",
    "subject group_a group_b level_a level_b variant trials",
    "difference lower upper standing",
)
SAMPLING = Table("variant_sampling", "variant", "converged warm_up iterations ess rhat elpd bad_k")
PRIORS = HIERARCHICAL_PRIORS.called("variant_priors")
TABLES = VERDICT, VARIANTS, BOUNDS, FITS, CONTRASTS, SAMPLING, PRIORS


def verdict_row(
    evidence: Evidence, level: str, variants: Variants, smallest: float, left_out: Sequence[str]
) -> Columns:
    """The best variant's estimate, within the widest limits of those that stand."""
    lost, stands = evidence.share_lost(level), evidence.stands
    verdict = CollapseVerdict(verdicts(lost, stands, smallest).item())
    return _case(evidence, level) | {
        "verdict": verdict.value,
        "share_lost": lost.estimate[evidence.best],
        "lower": lost.lower[stands].min(),
        "upper": lost.upper[stands].max(),
        "message": Wording(evidence, lost, variants.each, smallest).message(verdict, left_out),
    }


def no_verdict_rows(unconverged: Mapping[str, Posterior]) -> Iterator[Columns]:
    target, message = next(iter(unconverged.values())).target, why_no_verdict(unconverged)
    blanks = dict.fromkeys(["share_lost", "lower", "upper"], np.nan)
    for group, level in product(target.regression.groups, target.outcomes().bound_levels):
        case = {"subject": "all", "group": group, "level": level}
        yield case | {"verdict": NOT_CONVERGED, **blanks, "message": message}


def variant_rows(evidence: Evidence, level: str, variants: Variants) -> Columns:
    members = evidence.members
    return _case(evidence, level) | {
        "variant": variants.names,
        "n": len(members),
        **evidence.share_lost(level).columns("share_lost"),
        "value": np.mean([each.value for each in members], axis=0),
        "misfits": np.sum([each.p_misfit <= MISFIT for each in members], axis=0),
        "standing": evidence.stands,
    }


def bound_rows(evidence: Evidence, level: str, variants: Variants) -> Columns:
    return _case(evidence, level) | {
        "variant": [name for name in variants.names for _ in range(POINTS)],
        "t": evidence.interval(lambda traces: traces[level].times).estimate.ravel(),
        **evidence.interval(lambda traces: traces[level].heights).columns("height"),
    }


def fit_rows(subject: str, group: str, level: str, own: SubjectFits, variants: Variants) -> Columns:
    return {
        "subject": subject,
        "group": group,
        "level": level,
        "variant": variants.names,
        "share_lost": own.traces[level].share_lost,
        "value": own.value,
        "n_parameters": own.n_parameters,
        "p_misfit": own.p_misfit,
    }


def sampling_rows(
    posteriors: Mapping[str, Posterior], loos: Mapping[str, Loo]
) -> Iterator[Columns]:
    for name, posterior in posteriors.items():
        yield {
            "variant": name,
            "converged": posterior.diagnosis.has_converged,
            "warm_up": posterior.warm_up,
            "iterations": posterior.iterations,
            "ess": posterior.diagnosis.ess.min(),
            "rhat": posterior.diagnosis.rhat.max(),
            "elpd": loos[name].elpd.sum() if loos else np.nan,
            "bad_k": int(loos[name].bad_k.sum()) if loos else np.nan,
        }


def _case(evidence: Evidence, level: str) -> Columns:
    return {"subject": evidence.subject, "group": evidence.group, "level": level}
