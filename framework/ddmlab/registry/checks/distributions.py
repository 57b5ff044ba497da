"""What every distribution must do."""

from typing import Any

import attrs
import numpy as np

from ddmlab.errors import UserError
from ddmlab.registry.checks import NOT_FINITE, described
from ddmlab.registry.plugin import Plugin

_TOLERANCE = 1e-5
_FAR, _FARTHEST = 1e-9, 1e-13  # shapes are tabulated out to the second
_TAIL = np.array([_FARTHEST, _FAR, 1e-6, 1e-4, 1e-3])
_SHARES = np.concatenate([_TAIL, np.linspace(0.01, 0.99, 99), 1 - _TAIL[::-1]])


@attrs.frozen(eq=False)
class DistributionProbe:
    plugin: Plugin
    options: dict[str, Any]

    def call(self, method: str, argument: np.ndarray) -> np.ndarray:
        argument = argument.copy()
        argument.flags.writeable = False
        with self.plugin.blamed(), np.errstate(all="ignore"):
            result = getattr(self.plugin.build(self.options), method)(argument)
            if np.shape(result) == argument.shape:
                return np.asarray(result, dtype=float)
        raise UserError(
            f"{self.plugin} returns {described(result)} from `{method}`, for an array of shape "
            f"{argument.shape}. Return an array with a value for each one given."
        )


def broadcasts(probe: DistributionProbe) -> None:
    p = np.linspace(0.05, 0.95, 12)
    for method, argument in (("ppf", p), ("cdf", probe.call("ppf", p))):
        part = probe.call(method, argument[6:].reshape(2, 3)).ravel()
        if not np.allclose(part, probe.call(method, argument)[6:], atol=1e-7, equal_nan=True):
            raise UserError(
                f"{probe.plugin} gives other values from `{method}` when they come in another "
                "array. Work out each value on its own, with nothing random."
            )


def is_finite(probe: DistributionProbe) -> None:
    quantiles = probe.call("ppf", _SHARES)
    _refuse_unless_finite(probe, "ppf", _SHARES, quantiles)
    ends = probe.call("ppf", np.array([0.0, 1.0]))
    x = np.append(quantiles, ends[np.isfinite(ends)])
    _refuse_unless_finite(probe, "cdf", x, probe.call("cdf", x))


def _refuse_unless_finite(
    probe: DistributionProbe, method: str, given: np.ndarray, result: np.ndarray
) -> None:
    for i in np.flatnonzero(~np.isfinite(result)):
        raise UserError(
            f"{probe.plugin} gives {result[i]} for {method}({given[i]:.14g}). {NOT_FINITE}"
        )


def rises(probe: DistributionProbe) -> None:
    p = np.linspace(0, 1, 11)
    quantiles = probe.call("ppf", p)
    with np.errstate(invalid="ignore"):
        steps = np.diff(quantiles)
    # Rounding may leave nothing between an outer decile and the end of the support.
    for i in np.flatnonzero((steps < 0) | ((steps == 0) & (p[:-1] > 0) & (p[1:] < 1))):
        raise UserError(
            f"{probe.plugin} gives {quantiles[i]:.4g} for ppf({p[i]:.1f}) and "
            f"{quantiles[i + 1]:.4g} for ppf({p[i + 1]:.1f}). Make `ppf` rise: the distribution "
            "must be continuous."
        )


def cdf_and_ppf_agree(probe: DistributionProbe) -> None:
    quantiles = probe.call("ppf", _SHARES)
    back = probe.call("cdf", quantiles)
    # An infinite density at an end of the support puts real probability within rounding of it.
    near = 1e-12 * np.maximum(np.abs(quantiles), 1e-200)
    ends = probe.call("ppf", np.array([[0.0], [1.0]]))
    misses = np.nan_to_num(np.abs(back - _SHARES)) * ~(np.abs(quantiles - ends) < near).any(axis=0)
    if misses[i := misses.argmax()] > _TOLERANCE:
        raise UserError(
            f"{probe.plugin} gives {back[i]:.6g} for cdf(ppf({_SHARES[i]:.6g})). Make `ppf` the "
            "inverse of `cdf`, at the same location and scale, with no jump in `cdf`."
        )


def has_finite_variance(probe: DistributionProbe) -> None:
    """The variance is the integral of p·(ppf(p) − mean)² over ln p, so that must die away."""
    tail = np.array([_FAR, _FARTHEST])
    quantiles = probe.call("ppf", np.array([tail, 1 - tail, [0.5, 0.5]]))
    with np.errstate(all="ignore"):
        far, farthest = (tail * (quantiles[:2] - quantiles[2]) ** 2).T
    if (farthest > far / 2).any():
        raise UserError(
            f"{probe.plugin} has an infinite variance, or nearly so, and cannot be scaled to an "
            "SD. Give it lighter tails, or truncate them."
        )


def is_normal_if_it_says(probe: DistributionProbe) -> None:
    if probe.plugin.cls.is_normal:
        from statistics import NormalDist

        median, above = probe.call("ppf", np.array([0.5, NormalDist().cdf(1)]))
        u = np.linspace(-3, 3, 13)
        shares = probe.call("cdf", median + (above - median) * u)
        if np.abs(shares - [NormalDist().cdf(each) for each in u]).max() > _TOLERANCE:
            raise UserError(f"{probe.plugin} is not normal. Set its `is_normal` to False.")


CHECKS = (
    broadcasts,
    is_finite,
    rises,
    cdf_and_ppf_agree,
    has_finite_variance,
    is_normal_if_it_says,
)
