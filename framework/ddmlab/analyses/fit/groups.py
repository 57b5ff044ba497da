"""Differences between groups of subjects, with Welch's intervals."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import TYPE_CHECKING

import attrs
import numpy as np

from ddmlab.fitting.intervals import critical_t
from ddmlab.language.labels import natural_order
from ddmlab.results.columns import Columns

if TYPE_CHECKING:
    import pandas as pd


@attrs.frozen
class _Mean:
    value: float
    variance: float
    subjects: int


def group_columns(estimates: "pd.DataFrame", averaged: Mapping[str, int]) -> Iterator[Columns]:
    """Every pair of groups, for each model, parameter and level of `estimates`.

    Where each group was fitted as one average, `averaged` gives its number of subjects.
    """
    for key, rows in estimates.groupby(["model", "parameter", "level"], sort=False):
        means = {}
        for group, own in rows.groupby("group"):
            values = own["estimate"]
            if averaged:
                means[group] = _Mean(values.item(), own["se"].item() ** 2, averaged[group])
            else:
                means[group] = _Mean(values.mean(), values.var() / len(values), len(values))
        for a, b in combinations(sorted(means, key=natural_order), 2):
            difference = means[a].value - means[b].value
            margin, p = _welch(means[a], means[b])
            yield {
                **dict(zip(("model", "parameter", "level"), key, strict=True)),
                **{"group_a": a, "group_b": b, "mean_a": means[a].value, "mean_b": means[b].value},
                "difference": difference,
                "lower": difference - margin,
                "upper": difference + margin,
                "p": p,
            }


def _welch(a: _Mean, b: _Mean) -> tuple[float, float]:
    """Half of the interval, and p. They are unknown if a group has one subject, or none differ."""
    from scipy.special import stdtr

    variance = a.variance + b.variance
    if min(a.subjects, b.subjects) < 2 or not variance > 0:
        return np.nan, np.nan
    freedom = 1 / sum((each.variance / variance) ** 2 / (each.subjects - 1) for each in (a, b))
    error = variance**0.5
    return critical_t(freedom) * error, 2 * stdtr(freedom, -abs(a.value - b.value) / error)
