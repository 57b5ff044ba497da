"""Sites: cheap stand-ins for the subjects' log likelihoods.

A likelihood levels off where a parameter nears the end of its range, which is infinitely far away
on the unbounded scale. So a site is a concave quadratic in warped coordinates, which level off too.
"""

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.sampler import _laplace

_RIDGE = 0.5  # as if two points vouched for each term of the old site
_MOST_STEPS, _SMALL_GAIN, _LEAST_WEIGHT = 12, 5e-4, 0.02
_LEAST_SPREAD = 0.05  # of points, as a share of the variance that the old site allows
_WEAKEST_PRECISION = 100


@attrs.frozen(eq=False)
class Warps:
    """A coordinate x becomes logistic(x − shift) to a power of 1 or 2, or stays if that is 0."""

    powers: np.ndarray
    shifts: np.ndarray

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """The warped points, and the warps' slopes."""
        rows = np.ascontiguousarray(points).reshape(-1, points.shape[-1])
        return _laplace.warped(rows, self.powers, self.shifts).reshape(2, *points.shape)


@attrs.frozen(eq=False)
class Sites:
    """At the warped point w, a subject's site is pull·w − w·precision·w / 2."""

    warps: Warps
    precision: np.ndarray
    pull: np.ndarray
    anchors: np.ndarray
    """A point in the middle of each subject's posterior."""

    @classmethod
    def about(
        cls, warps: Warps, points: np.ndarray, gradients: np.ndarray, curvatures: np.ndarray
    ) -> "Sites":
        warped, slopes = warps(points)
        precision = curvatures / (slopes[:, None] * slopes[..., None])
        return cls(warps, precision, gradients / slopes + times(precision, warped), points)

    def refitted(self, points: np.ndarray, logs: np.ndarray, anchors: np.ndarray) -> "Sites":
        """To log likelihoods whose axes are subject and evaluation.

        About half of the points should be draws, and half proposals from these sites.
        """
        subjects = zip(self.precision, self.pull, self.warps(points)[0], logs, strict=True)
        precision, pull = map(np.array, zip(*(_refit(*each) for each in subjects), strict=True))
        return Sites(self.warps, precision, pull, anchors)


def times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[..., None])[..., 0]


def _refit(
    precision: np.ndarray, pull: np.ndarray, warped: np.ndarray, logs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One subject's new precision and pull. What is fitted is the old site's error."""
    is_point = np.isfinite(warped).all(axis=1)
    warped, logs = warped[is_point], logs[is_point]
    middle, size = warped.mean(axis=0), warped.shape[1]
    offsets, slope = warped - middle, pull - precision @ middle
    floor = np.diag(_LEAST_SPREAD / (precision.diagonal() + _WEAKEST_PRECISION))
    root = np.linalg.cholesky(offsets.T @ offsets / len(offsets) + floor)
    whiten = np.linalg.inv(root)

    scores, (row, column) = offsets @ whiten.T, np.triu_indices(size)
    terms = np.hstack([scores, scores[:, row] * scores[:, column], np.ones((len(scores), 1))])
    errors = logs - offsets @ slope + np.vecdot(offsets @ precision, offsets) / 2
    fitted = _logistic_fit(terms, errors - np.median(errors[np.isfinite(errors)]))[:-1]

    bend = np.zeros((size, size))
    bend[row, column] = fitted[size:]
    curvatures, axes = np.linalg.eigh(root.T @ precision @ root - bend - bend.T)
    axes = whiten.T @ axes
    precision = axes * np.maximum(curvatures, 0) @ axes.T
    return precision, slope + fitted[:size] @ whiten + precision @ middle


def _logistic_fit(terms: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Coefficients whose logistic is near that of the errors.

    For small errors this is least squares. Unlike that, it heeds proposals that are hopeless or
    impossible, and is not ruled by them, so that a site covers its posterior and little else.
    """
    aims, fitted = _logistic(errors), np.zeros(terms.shape[1])
    for _ in range(_MOST_STEPS):
        shares = _logistic(terms @ fitted)
        weights = np.maximum(shares * (1 - shares), _LEAST_WEIGHT)
        uphill = (aims - shares) @ terms - _RIDGE * fitted
        step = np.linalg.solve(terms.T * weights @ terms + _RIDGE * np.eye(len(fitted)), uphill)
        fitted += step
        if uphill @ step < _SMALL_GAIN * len(terms):
            break
    return fitted


def _logistic(x: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(x / 2)) / 2
