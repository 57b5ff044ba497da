"""How clearly a column changes the speed or the response."""

import math

import numpy as np

from ddmlab.data.proposal.columns import Column, crossed
from ddmlab.data.proposal.draft import Draft

CLEAR_EFFECT = 3.5  # standard deviations
_SMALLEST_EFFECT = 0.002  # as a share of the variance


def trials_per_cell(draft: Draft, columns: list[Column]) -> float:
    return np.count_nonzero(draft.trials) / (cells_of(draft, columns).max() + 1)


def cells_of(draft: Draft, columns: list[Column]) -> np.ndarray:
    return crossed(draft.subject[draft.trials], *(x.codes[draft.trials] for x in columns))


def measures(draft: Draft) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's slowness, as its rank so that outliers count for little, and its response."""
    return draft.rt[draft.trials].argsort().argsort().astype(float), draft.upper[draft.trials]


def effect_of(column: Column, cells: np.ndarray, draft: Draft) -> float:
    """How clearly it changes speed or response beyond the `cells`, alike in all subjects or not."""
    codes, subject = crossed(column.codes[draft.trials]), cells_of(draft, [])
    groupings = [(codes, 1), (crossed(subject, codes), subject.max() + 1)]
    slowness, upper = measures(draft)
    # A rare error is far from normal, so its share is judged only where there are enough.
    fewest = min(upper.sum(), len(upper) - upper.sum())
    return max(
        z_of_groups(residuals_of(measure, cells), groups, known)
        for groups, known in groupings
        for measure in ([slowness, upper] if fewest >= 3 * (groups.max() + 1) else [slowness])
    )


def large_effect(draft: Draft) -> float:
    """The size of an effect that accounts for a tenth of the variance, and is clear."""
    return max(2 * CLEAR_EFFECT, as_z(0.1 * np.count_nonzero(draft.trials), 1))


def residuals_of(measure: np.ndarray, cells: np.ndarray) -> np.ndarray:
    return measure - (np.bincount(cells, measure) / np.bincount(cells))[cells]


def z_of_groups(residuals: np.ndarray, groups: np.ndarray, known: int) -> float:
    """How far the groups' means differ beyond chance, if `known` of them were fixed beforehand."""
    df, variance = groups.max() + 1 - known, residuals.var()
    if not (df and variance):
        return 0.0
    chi2 = (np.bincount(groups, residuals) ** 2 / np.bincount(groups)).sum() / variance
    return as_z(chi2, df) if chi2 - df > _SMALLEST_EFFECT * len(residuals) else 0.0


def as_z(chi2: float, df: int) -> float:
    """By Fisher's approximation."""
    return math.sqrt(2 * chi2) - math.sqrt(2 * df - 1)
