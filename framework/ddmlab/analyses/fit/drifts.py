"""What is not worth saying of the drift. `means` has a row for each of the population's means."""

from collections.abc import Iterable

import numpy as np
import pandas as pd


def are_restated(rows: pd.DataFrame, means: pd.DataFrame) -> pd.Series:
    """The rows of a `v` that is another parameter but for its sign, as in `v: drift * side`."""
    restating = []
    for model, own in means.groupby("model"):
        sizes, is_drift = own["estimate"].abs().to_numpy(), (own["parameter"] == "v").to_numpy()
        if np.isclose(sizes[is_drift, None], sizes[~is_drift], rtol=1e-8, atol=0).any(axis=1).all():
            restating.append(model)
    return (rows["parameter"] == "v") & rows["model"].isin(restating)


def are_opposite(
    rows: pd.DataFrame, levels: Iterable[tuple[str, str]], means: pd.DataFrame
) -> np.ndarray:
    """Drifts towards different bounds only show that two stimuli call for different responses.

    Each of the `rows` is a contrast between a pair of `levels`.
    """
    drifts = means[means["parameter"] == "v"].set_index(["model", "group", "level"])
    direction = ((drifts["lower"] > 0).astype(int) - (drifts["upper"] < 0)).to_dict()
    found = [
        row.parameter == "v"
        and {direction.get((row.model, row.group, level)) for level in pair} == {-1, 1}
        for row, pair in zip(rows.itertuples(), levels, strict=True)
    ]
    return np.array(found, bool)
