"""Whether a fit is worse than chance allows, and where."""

import attrs
import numpy as np

from ddmlab.data.bins import Bins, bin_sample
from ddmlab.data.sample import Conditions
from ddmlab.fitting.fit import Fit

MISFIT = 0.05
"""A fit is a misfit if its p is at most this."""


@attrs.frozen
class ChiSquare:
    """G², and its degrees of freedom. With none, there is nothing to test."""

    value: float
    df: int

    @property
    def p(self) -> float:
        from scipy.special import chdtrc

        return float(chdtrc(self.df, self.value)) if self.df > 0 else np.nan


def chi_square(fit: Fit) -> ChiSquare:
    """Every fit is judged by G² at its estimates. Pearson's χ² fails true models on small bins.

    Estimates by likelihood did not minimise anything like it, so no degrees of freedom are taken
    off for them. That errs on the side of passing a model. Nor are any for an estimate at a limit
    of its range, which could not follow the noise.
    """
    spent = 0 if fit.settings.objective == "likelihood" else int((~fit.estimate.at_limit).sum())
    if fit.settings.objective == "g2":
        return ChiSquare(fit.value, fit.dataset.bins.degrees_of_freedom - spent)
    bins = judged_bins(fit)
    zeros = np.zeros((*bins.edges.shape[:2], 1))
    cdfs = _predicted_cdf(fit, bins, np.concatenate([zeros, bins.edges, zeros + np.inf], axis=2))
    shares = np.diff(cdfs) * bins.kept[..., None]
    shares = shares.reshape(len(shares), -1)
    unanswered = np.maximum(1 - cdfs[..., -1:].sum(axis=1), 0)
    counted = bins.window.counts_timeouts(bins.conditions)[:, None]
    shares = np.hstack([shares, unanswered * counted]) + 1e-12
    observed = np.column_stack([bins.counts.reshape(len(shares), -1), bins.timeouts])
    expected = shares / shares.sum(axis=1, keepdims=True) * observed.sum(axis=1, keepdims=True)
    seen = observed > 0
    value = 2 * (observed[seen] * np.log(observed[seen] / expected[seen])).sum()
    return ChiSquare(float(value), bins.degrees_of_freedom - spent)


def judged_bins(fit: Fit) -> Bins:
    """The data's bins or, where conditions have too few trials for any, those of all together."""
    if fit.settings.objective != "likelihood" or fit.dataset.bins.sparse_share <= 0.5:
        return fit.dataset.bins
    (sample,) = fit.dataset.samples
    pooled = attrs.evolve(
        sample,
        conditions=Conditions({}, 1),
        condition=0 * sample.condition,
        window=sample.window.pooled(sample.conditions),
    )
    return bin_sample(pooled, fit.settings.binning)


def residuals(fit: Fit, bins: Bins) -> tuple[np.ndarray, np.ndarray]:
    """By how many standard errors the model overstates each probability, and each RT quantile."""
    shares = np.array(fit.settings.quantiles)
    rts = np.pad(np.nan_to_num(bins.quantile_rts), [(0, 0), (0, 0), (0, 1)], constant_values=np.inf)
    cdfs = _predicted_cdf(fit, bins, rts)
    probability, trials = cdfs[..., -1], bins.trials[:, None]
    with np.errstate(all="ignore"):
        # On the arcsine scale a share has one standard error, however near it is to 0 or 1.
        choices = bins.window.with_withheld(probability, 1 - probability.sum(axis=1))
        of_choices = _arcsine(choices) - _arcsine(bins.choices / trials)
        of_times = _arcsine(shares) - _arcsine(cdfs[..., :-1] / probability[..., None])
    of_times[np.isnan(bins.quantile_rts)] = np.nan
    return of_choices * np.sqrt(trials), of_times * np.sqrt(bins.responses)[..., None]


def _arcsine(shares: np.ndarray) -> np.ndarray:
    return 2 * np.arcsin(np.sqrt(np.clip(shares, 0, 1)))


def _predicted_cdf(fit: Fit, bins: Bins, times: np.ndarray) -> np.ndarray:
    cdfs = fit.prediction.cdf(times)
    if bins is fit.dataset.bins:
        return cdfs
    return np.average(cdfs, axis=0, weights=fit.counts)[None]
