"""Estimates with standard errors, and what Student's t makes of them."""

from typing import Any

import attrs
import numpy as np

from ddmlab.fitting.intervals import critical_t


def spread(values: np.ndarray) -> Any:
    """The SD along the first axis. Of values that are all alike it is 0, despite rounding."""
    if len(values) < 2:
        return np.full(values.shape[1:], np.nan)
    return (values - values[0]).std(axis=0, ddof=1)


@attrs.frozen(eq=False)
class Interval:
    """A 95% interval, for one estimate or an array of them. It is NaN if it cannot be told."""

    estimate: Any
    error: Any
    freedom: Any

    @classmethod
    @np.errstate(invalid="ignore")  # there may be no values
    def of_mean(cls, values: np.ndarray) -> "Interval":
        n = len(values)
        return cls(values.sum(axis=0) / n, spread(values) / np.sqrt(n), n - 1)

    @classmethod
    def of_bootstrap(cls, estimate: np.ndarray, replicates: np.ndarray) -> "Interval":
        return cls(estimate, replicates.std(axis=0, ddof=1), len(replicates) - 1)

    @classmethod
    def of_draws(cls, draws: np.ndarray, ess: np.ndarray) -> "Interval":
        """The axes begin with variant and draw. The fewer the effective draws, the wider it is."""
        mean = draws.mean(axis=1)
        return cls(mean, draws.std(axis=1, ddof=1), ess.reshape(-1, *[1] * (mean.ndim - 1)))

    @np.errstate(all="ignore")
    def less(self, other: "Interval") -> "Interval":
        """The difference from an independent estimate, by Welch's rule."""
        own, others = np.square(self.error), np.square(other.error)
        variance = own + others
        freedom = variance**2 / (own**2 / self.freedom + others**2 / other.freedom)
        return Interval(self.estimate - other.estimate, np.sqrt(variance), freedom)

    @property
    def margin(self) -> np.ndarray:
        return critical_t(self.freedom) * self.error

    @property
    def lower(self) -> np.ndarray:
        return self.estimate - self.margin

    @property
    def upper(self) -> np.ndarray:
        return self.estimate + self.margin

    @property
    @np.errstate(all="ignore")
    def p(self) -> np.ndarray:
        """Of the test against 0."""
        from scipy.special import stdtr

        return 2 * stdtr(self.freedom, -np.abs(self.estimate / self.error))

    def columns(self, name: str) -> dict[str, np.ndarray]:
        columns = {name: self.estimate, "lower": self.lower, "upper": self.upper}
        return {key: each.ravel() for key, each in columns.items()}
