"""Results as the text and plots of hierarchical fits read them."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import pandas as pd

from ddmlab.analyses.fit import drifts
from ddmlab.analyses.fit.view import FitView
from ddmlab.analyses.hierarchical.convergence import MOST_RHAT
from ddmlab.analyses.hierarchical.quantities import MEAN
from ddmlab.analyses.hierarchical.tables import PREDICTIONS
from ddmlab.errors import UserError
from ddmlab.language.parameters import SHARE_LOST
from ddmlab.report import words
from ddmlab.report.rows import distinct, select

SOURCE = "the `hierarchical` analysis"


class PosteriorView(FitView):
    @cached_property
    def unconverged(self) -> dict[str, str]:
        """Each such model's message, which says what to do."""
        rows = self.need("sampling", SOURCE)
        rows = rows[~rows["converged"].astype(bool)]
        return dict(zip(rows["model"], rows["message"], strict=True))

    @cached_property
    def converged(self) -> list[str]:
        """The only models that may be reported, the best first."""
        every = dict.fromkeys(distinct(self["loo"], "model") + distinct(self["sampling"], "model"))
        return [name for name in every if name not in self.unconverged]

    @cached_property
    def group_names(self) -> list[str]:
        """Data without groups have one, whose name is blank."""
        return sorted(distinct(self["posterior_subjects"], "group"), key=self.order)

    @property
    def written_contrasts(self) -> list[str]:
        return list(self.setting("hierarchical", "contrasts") or ())

    def rows(self, name: str, **wanted: Any) -> pd.DataFrame:
        """The rows of a table that have these values, of which there may be none."""
        table = self[name]
        for column, value in wanted.items() if len(table) else ():
            table = table[table[column] == value]
        return table

    def statistics(self, model: str, statistic: str) -> pd.DataFrame:
        """The rows of `posterior` that are worth showing."""
        rows, means = (self.rows("posterior", model=model, statistic=x) for x in (statistic, MEAN))
        return rows[~drifts.are_restated(rows, means)]

    def drawable(self, name: str, model: str | None) -> pd.DataFrame:
        """A table's rows for one model that has converged, by default the best that has any."""
        table = self.need(name, SOURCE)
        if model is None:
            having = distinct(table, "model")
            model = next((each for each in self.converged if each in having), having[0])
        if model in self.unconverged:
            raise UserError(
                f"The fit of `{model}` has not converged, so only `plot.traces` draws it. "
                + self.unconverged[model]
            )
        return select(table, model=model)

    def levels_of(self, model: str, parameter: str) -> list[str]:
        means = self.rows("posterior", model=model, statistic=MEAN, parameter=parameter)
        return distinct(means, "level")

    def amount(self, row: Any, sign: int = 1) -> str:
        """A row's estimate and interval, times `sign`."""
        ends = sorted([sign * row.lower, sign * row.upper])
        if row.parameter == SHARE_LOST:
            return words.percent_with_interval(sign * row.estimate, *ends)
        return words.with_interval(sign * row.estimate, *ends)


def sides(difference: str, known: Collection[str]) -> tuple[str, str]:
    """The two labels in `a - b`, either of which may hold a dash of its own."""
    splits = ((a, difference[len(a) + 3 :]) for a in known if difference.startswith(f"{a} - "))
    return next((a, b) for a, b in splits if b in known)


def conditions_of(predictions: pd.DataFrame) -> list[str]:
    """The columns that divide one model's predictions, each beyond those before it."""
    columns: list[str] = []
    cells = 1
    for name in (name for name in predictions if name not in PREDICTIONS.columns):
        if (finer := len(predictions.drop_duplicates([*columns, name]))) > cells:
            columns.append(name)
            cells = finer
    return columns


def rhat(value: float, /) -> str:
    """One that is under the limit is never rounded up to it."""
    return f"{min(value, MOST_RHAT - 0.001) if value < MOST_RHAT else value:.3f}"


def probability(share: float, /) -> str:
    """A few hundred draws cannot tell one probability near certainty from another."""
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else words.percent(share)
