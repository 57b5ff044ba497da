"""What one model's tests of misfit, one for each subject, say when taken together."""

import math

import numpy as np

from ddmlab.fitting.misfit import MISFIT
from ddmlab.report.words import count, p_equals


def fits_poorly(p: np.ndarray) -> bool:
    """Either too many subjects misfit, or one misfits too badly. Each gets half of the risk."""
    p = p[~np.isnan(p)]
    if len(p) < 2:
        return bool((p <= MISFIT).any())
    too_many = _chance_of_at_least(int((p <= MISFIT).sum()), len(p))
    return min(too_many, len(p) * p.min()) <= MISFIT / 2


def how_it_fits(p: np.ndarray, unit: str = "subject") -> str:
    """What follows the model's name in a sentence. A p is NaN where there was no test."""
    if not len(p := p[~np.isnan(p)]):
        return "cannot be tested for misfit"
    detail = f"p ≤ {MISFIT} for {(p <= MISFIT).sum():,} of {count(len(p), unit)}"
    verdict = "misfits the data" if fits_poorly(p) else "fits as well as chance allows"
    return f"{verdict} ({p_equals(p.item()) if len(p) == 1 else detail})"


def _chance_of_at_least(misfits: int, subjects: int) -> float:
    """A binomial tail. Loading scipy for it would take a tenth of a report's time."""

    def log_chance(k: int) -> float:
        ways = math.lgamma(subjects + 1) - math.lgamma(k + 1) - math.lgamma(subjects - k + 1)
        return ways + k * math.log(MISFIT) + (subjects - k) * math.log1p(-MISFIT)

    return sum(math.exp(log_chance(k)) for k in range(misfits, subjects + 1))
