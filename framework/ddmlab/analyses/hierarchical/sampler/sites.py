"""Sites: cheap stand-ins for the subjects' log likelihoods.

A likelihood levels off where a parameter nears the end of its range, which is infinitely far away
on the unbounded scale. So a site is a concave quadratic in warped coordinates, which level off too.
"""

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.sampler import _laplace

_RIDGE = 2.0  # as many points as vouch for each term of the old site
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

    def refitted(self, points: np.ndarray, logs: np.ndarray, weights: np.ndarray) -> "Sites":
        """By least squares, on log likelihoods whose axes are subject and evaluation."""
        subjects = zip(self.precision, self.pull, self.warps(points)[0], logs, weights, strict=True)
        precision, pull = map(np.array, zip(*(_refit(*each) for each in subjects), strict=True))
        anchors = times(points.mT, weights) / weights.sum(axis=1, keepdims=True)
        return Sites(self.warps, precision, pull, anchors)


def times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[..., None])[..., 0]


def _refit(
    precision: np.ndarray,
    pull: np.ndarray,
    warped: np.ndarray,
    logs: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """One subject's new precision and pull. What is fitted is the old site's error."""
    kept = weights > 1e-3
    warped, logs, weights = warped[kept], logs[kept], weights[kept]
    middle = weights @ warped / weights.sum()
    offsets, slope, size = warped - middle, pull - precision @ middle, len(middle)
    floor = np.diag(_LEAST_SPREAD / (precision.diagonal() + _WEAKEST_PRECISION))
    root = np.linalg.cholesky(offsets.T * weights @ offsets / weights.sum() + floor)
    whiten = np.linalg.inv(root)

    scores, (row, column) = offsets @ whiten.T, np.triu_indices(size)
    terms = np.hstack([scores, scores[:, row] * scores[:, column]])
    terms -= weights @ terms / weights.sum()
    errors = logs - offsets @ slope + np.vecdot(offsets @ precision, offsets) / 2
    weighted = terms.T * weights
    fitted = np.linalg.solve(weighted @ terms + _RIDGE * np.eye(len(weighted)), weighted @ errors)

    bend = np.zeros((size, size))
    bend[row, column] = fitted[size:]
    curvatures, axes = np.linalg.eigh(root.T @ precision @ root - bend - bend.T)
    axes = whiten.T @ axes
    precision = axes * np.maximum(curvatures, 0) @ axes.T
    return precision, slope + fitted[:size] @ whiten + precision @ middle
