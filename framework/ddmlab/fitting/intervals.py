"""From bootstrap replicates to standard errors and 95% intervals."""

import attrs
import numpy as np

TAIL = 0.025


@attrs.frozen(eq=False)
class Bootstrap:
    """What the replicates of one fit gave."""

    free: np.ndarray
    """A row of estimates for each replicate."""
    p_misfit: float
    subjects: int = 0
    """How many subjects were resampled, or 0 if the replicates are simulated."""


def interval(rows: np.ndarray, bootstrap: Bootstrap | None) -> dict[str, np.ndarray]:
    """`se`, `lower` and `upper` of each column. Row 0 is the estimate; the rest are replicates."""
    if bootstrap is None:
        return dict.fromkeys(("se", "lower", "upper"), np.full(rows.shape[1:], np.nan))
    lower, upper = np.quantile(rows[1:], [TAIL, 1 - TAIL], axis=0, method="weibull")
    return {"se": rows[1:].std(axis=0, ddof=1), "lower": lower, "upper": upper}
