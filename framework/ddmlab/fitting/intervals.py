"""From bootstrap replicates to standard errors and 95% intervals.

An interval is the estimate ± 1.96 standard errors, on the scale on which the replicates are normal.
So it follows their skew, as a percentile interval does, but does not count their bias twice. See
docs/validation.md for its coverage.
"""

from functools import lru_cache
from statistics import NormalDist
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

TAIL = 0.025
Z95 = NormalDist().inv_cdf(1 - TAIL)


@attrs.frozen(eq=False)
class Bootstrap:
    """What the replicates of one fit gave."""

    free: np.ndarray
    """A row of estimates for each replicate."""
    p_misfit: float
    subjects: int = 0
    """How many subjects were resampled, or 0 if the replicates are simulated."""
    may_be_fixed: bool = False
    """Whether the same model with fixed bounds fits too well to be rejected."""


def interval(
    rows: np.ndarray,
    bootstrap: Bootstrap | None,
    least: ArrayLike = -np.inf,
    most: ArrayLike = np.inf,
) -> dict[str, np.ndarray]:
    """`se`, `lower` and `upper` of each column. Row 0 is the estimate; the rest are replicates."""
    if bootstrap is None:
        return dict.fromkeys(("se", "lower", "upper"), np.full(rows.shape[1], np.nan))
    subjects, ordered, scores = bootstrap.subjects, np.sort(rows, axis=0), _scores(len(rows))
    # Resampling n subjects finds only (n - 1) / n of their variance.
    inflation = np.sqrt(subjects / (subjects - 1)) if subjects else 1.0
    reach = inflation * critical_t(min(subjects or np.inf, len(rows)) - 1)
    # Replicates tie with an estimate that is at a limit. Each end starts from its side of the tie.
    first, last = (ordered < rows[0]).sum(axis=0), (ordered <= rows[0]).sum(axis=0) - 1
    if not subjects:  # simulated replicates tie only at a limit, such as one behind an expression
        least = np.where(ordered[0] == ordered[1], ordered[0], least)
        most = np.where(ordered[-1] == ordered[-2], ordered[-1], most)
    return {
        "se": inflation * (rows[1:] - rows[0]).std(axis=0, ddof=1),
        "lower": np.maximum(_value_at(scores[first] - reach, scores, ordered), least),
        "upper": np.minimum(_value_at(scores[last] + reach, scores, ordered), most),
    }


def critical_t(freedom: Any) -> Any:
    from scipy.special import stdtrit

    return stdtrit(freedom, 1 - TAIL)


@lru_cache(maxsize=8)
def _scores(count: int) -> np.ndarray:
    """The normal score of each rank."""
    return np.array([NormalDist().inv_cdf((rank + 1) / (count + 1)) for rank in range(count)])


def _value_at(score: np.ndarray, scores: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Each column's value at its score. Past an end, the line from the median goes on."""
    above = scores.searchsorted(score)
    beyond, middle = (above == 0) | (above == len(scores)), len(scores) // 2
    i, j = np.where(beyond, middle, above - 1), above.clip(0, len(scores) - 1)
    columns = np.arange(len(score))
    slope = (ordered[j, columns] - ordered[i, columns]) / (scores[j] - scores[i])
    return ordered[i, columns] + slope * (score - scores[i])
