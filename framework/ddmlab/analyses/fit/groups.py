"""Differences between groups of subjects, with Welch's intervals."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import TYPE_CHECKING

from ddmlab.fitting.student import Interval
from ddmlab.language.labels import natural_order
from ddmlab.results.columns import Columns

if TYPE_CHECKING:
    import pandas as pd


def group_columns(estimates: "pd.DataFrame", averaged: Mapping[str, int]) -> Iterator[Columns]:
    """Every pair of groups, for each model, parameter and level of `estimates`.

    Where each group was fitted as one average, `averaged` gives its number of subjects.
    """
    for key, rows in estimates.groupby(["model", "parameter", "level"], sort=False):
        means = {}
        for group, own in rows.groupby("group"):
            if averaged:
                (estimate,), (error,) = own["estimate"].to_numpy(), own["se"].to_numpy()
                means[group] = Interval(estimate, error, averaged[group] - 1)
            else:
                means[group] = Interval.of_mean(own["estimate"].dropna().to_numpy())
        for a, b in combinations(sorted(means, key=natural_order), 2):
            gap = means[a].less(means[b])
            yield {
                **dict(zip(("model", "parameter", "level"), key, strict=True)),
                "group_a": a,
                "group_b": b,
                "mean_a": means[a].estimate,
                "mean_b": means[b].estimate,
                "difference": gap.estimate,
                "lower": gap.lower,
                "upper": gap.upper,
                "p": gap.p,
            }
