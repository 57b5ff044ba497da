"""Whether the chains have converged, by the rank-based R-hat and ESS of arviz-stats."""

import attrs
import numpy as np

MOST_RHAT = 1.01


def effective_draws(draws: np.ndarray) -> np.ndarray:
    """The bulk ESS of draws whose first axes are chain and draw."""
    from arviz_stats.base import array_stats

    return array_stats.ess(draws, chain_axis=0, draw_axis=1)


def diagnosed(draws: np.ndarray) -> np.ndarray:
    """The ESS of each quantity, and below it the R-hat."""
    from arviz_stats.base import array_stats

    with np.errstate(all="ignore"):
        # An expression may be constant, or have no value, and no length of chain would change that.
        varies = np.isfinite(draws).all(axis=(0, 1)) & (np.ptp(draws, axis=(0, 1)) > 1e-12)
    ess, rhat = np.full(len(varies), float(draws[..., 0].size)), np.ones(len(varies))
    ess[varies] = effective_draws(draws[..., varies])
    rhat[varies] = array_stats.rhat(draws[..., varies], chain_axis=0, draw_axis=1)
    return np.array([ess, rhat])


@attrs.frozen(eq=False)
class Diagnosis:
    """The arrays have an entry for each quantity."""

    ess: np.ndarray
    rhat: np.ndarray
    wanted_ess: int
    most_rhat: float

    @property
    def shortfall(self) -> np.ndarray:
        """About how many times as long the chains must be. Under 1 is enough."""
        by_rhat = (self.rhat - 1) / (self.most_rhat - 1)
        return np.nan_to_num(np.maximum(self.wanted_ess / self.ess, by_rhat), nan=np.inf)

    @property
    def has_converged(self) -> bool:
        return bool((self.shortfall < 1).all())
