"""What subjects' estimates say of the population: means and paired contrasts, by Student's t."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import combinations, pairwise
from typing import TYPE_CHECKING

import numpy as np

from ddmlab.analyses.fit.possible import Possible, has_both_signs
from ddmlab.fitting.student import Interval, spread
from ddmlab.language.parameters import parameter_label
from ddmlab.results.columns import Columns

if TYPE_CHECKING:
    import pandas as pd

FEWEST_SUBJECTS = 3
_MOST_LEVELS_IN_PAIRS = 12  # of more, only neighbours are contrasted


def t_test(values: np.ndarray) -> Columns:
    """The count, mean and SD of the values that are known, the mean's interval, and p against 0."""
    values = values[np.isfinite(values)]
    n = len(values)
    mean = values.mean() if n else np.nan
    sd = spread(values) if n >= FEWEST_SUBJECTS else np.nan
    error = sd / np.sqrt(n) if sd > 0 else np.nan  # all alike, as at a limit, is not certainty
    of_mean = Interval(mean, error, n - 1)
    ends = {"lower": of_mean.lower, "upper": of_mean.upper}
    return {"n": n, "mean": mean, "sd": sd, **ends, "p": of_mean.p}


def population_rows(estimates: pd.DataFrame, possible: Mapping[str, Possible]) -> Iterator[Columns]:
    keys = ["model", "group", "parameter", "level"]
    for key, values in estimates.groupby(keys, sort=False)["estimate"]:
        row = dict(zip(keys, key, strict=True)) | t_test(values.to_numpy())
        if not has_both_signs(possible[row["model"]][parameter_label(*key[2:])]):
            row["p"] = np.nan
        yield row | {"median": values.median()}


def level_pairs(levels: list[str]) -> Iterator[tuple[str, str]]:
    return combinations(levels, 2) if len(levels) <= _MOST_LEVELS_IN_PAIRS else pairwise(levels)
