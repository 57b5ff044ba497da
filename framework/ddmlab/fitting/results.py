"""Every model fitted to every subject, as tidy tables."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import attrs
import numpy as np

from ddmlab.data import Trials
from ddmlab.fitting.fitted import Columns, Fitted
from ddmlab.jobs import Failure

if TYPE_CHECKING:
    import pandas as pd


@attrs.frozen(eq=False, repr=False)
class FitResult:
    fitted: list[Fitted]
    """By model, then by subject."""
    trials: Trials
    skipped: dict[str, str]
    failures: list[Failure]

    @cached_property
    def fits(self) -> "pd.DataFrame":
        return stack(each.fit_columns() for each in self.fitted)

    @cached_property
    def parameters(self) -> "pd.DataFrame":
        return stack(each.parameter_columns() for each in self.fitted)

    @cached_property
    def predictions(self) -> "pd.DataFrame":
        return stack(each.prediction_columns() for each in self.fitted)

    @cached_property
    def observed(self) -> "pd.DataFrame":
        one_each = {each.subject: each for each in self.fitted}
        return stack(each.observed_columns() for each in one_each.values())

    def __repr__(self) -> str:
        return self.fits.to_string(index=False, max_rows=20)


def stack(parts: Iterable[Columns]) -> "pd.DataFrame":
    """One table from parts that have the same columns."""
    import pandas as pd

    columns: dict[str, list] = {}
    for part in parts:
        rows = max(len(each) for each in part.values() if isinstance(each, list | np.ndarray))
        for name, each in part.items():
            cells = each.tolist() if isinstance(each, np.ndarray) else each
            columns.setdefault(name, []).extend(
                cells if isinstance(cells, list) else [cells] * rows
            )
    return pd.DataFrame(columns)
