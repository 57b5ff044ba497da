"""Telling two distributions of differences apart with one criterion."""

import attrs
import numpy as np

FOLDS = 10


@attrs.frozen
class Classifier:
    """Differences above `criterion` go to model b. The error rates are cross-validated."""

    criterion: float
    a_as_b: float
    b_as_a: float
    mc_error: float
    """The standard error of `accuracy`."""

    @classmethod
    def between(cls, from_a: np.ndarray, from_b: np.ndarray) -> "Classifier":
        fold_a, fold_b = np.arange(len(from_a)) % FOLDS, np.arange(len(from_b)) % FOLDS
        criteria = np.array(
            [best_criterion(from_a[fold_a != k], from_b[fold_b != k]) for k in range(FOLDS)]
        )
        wrong = from_a > criteria[fold_a], from_b <= criteria[fold_b]
        # One right and one wrong are added, so that a clean split does not claim to be certain.
        rates = [((each.sum() + 1) / (len(each) + 2), len(each)) for each in wrong]
        variance = sum(rate * (1 - rate) / count for rate, count in rates) / 4
        a_as_b, b_as_a = (float(each.mean()) for each in wrong)
        return cls(best_criterion(from_a, from_b), a_as_b, b_as_a, float(np.sqrt(variance)))

    @property
    def accuracy(self) -> float:
        return 1 - (self.a_as_b + self.b_as_a) / 2


def best_criterion(from_a: np.ndarray, from_b: np.ndarray) -> float:
    """The cut that classifies most correctly; of equally good ones, the middle one."""
    values = np.unique(np.concatenate([from_a, from_b]))
    below_a, below_b = (np.searchsorted(np.sort(x), values, "right") for x in (from_a, from_b))
    merit = below_a * len(from_b) - below_b * len(from_a)
    best = np.flatnonzero(merit == merit.max())
    cut = best[(len(best) - 1) // 2]
    return float(values[cut : cut + 2].mean())
