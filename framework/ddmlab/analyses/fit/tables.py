"""The tables that have rows for each fit."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

import attrs

from ddmlab.analyses.fit import histograms, rows
from ddmlab.analyses.fit.diagnoses import diagnosis_columns
from ddmlab.fitting.curves import Curve, curves
from ddmlab.fitting.fit import Fit
from ddmlab.language.parameters import SHARE_LOST
from ddmlab.results.columns import stack
from ddmlab.results.tables import Table, TablePart

if TYPE_CHECKING:
    import pandas as pd

PREDICTIONS = Table("predictions", "model subject response", "probability mean_rt")
DIAGNOSES = Table("diagnoses", "model subject kind parameter message")
TABLES = (
    Table(
        "fits", "model subject group objective", "value n_parameters n_trials converged df p_misfit"
    ),
    Table(
        "parameters",
        "model subject parameter level",
        "estimate free derived at_limit se lower upper",
    ),
    PREDICTIONS,
    Table("observed", "subject response", "probability mean_rt n"),
    Table("histograms", "model subject response", "rt_low rt_high observed predicted"),
    Table("bounds", "model subject level", "t height lower upper"),
    Table("collapse", "model subject level", "t10 t50 t90 share_lost se lower upper"),
    DIAGNOSES,
    Table("residuals", "model subject response", "probability"),
)


@attrs.frozen(eq=False)
class FitTables:
    """Each table is made when it is first asked for, by the property of its name."""

    fitted: list[Fit]

    def parts(self) -> list[tuple[Table, TablePart]]:
        return [(table, partial(getattr, self, table.name)) for table in TABLES]

    @cached_property
    def fits(self) -> "pd.DataFrame":
        return stack(rows.fit_columns(each) for each in self.fitted)

    @cached_property
    def parameters(self) -> "pd.DataFrame":
        return stack(rows.parameter_columns(each) for each in self.fitted)

    @cached_property
    def predictions(self) -> "pd.DataFrame":
        return stack(rows.prediction_columns(each) for each in self.fitted)

    @cached_property
    def observed(self) -> "pd.DataFrame":
        return stack(rows.observed_columns(each) for each in self._by_subject.values())

    @cached_property
    def histograms(self) -> "pd.DataFrame":
        data = {name: histograms.histogram(each) for name, each in self._by_subject.items()}
        pooled = any(len(each.observed) > histograms.MOST_CONDITIONS for each in data.values())
        return stack(
            histograms.histogram_columns(each, data[each.subject], pooled) for each in self.fitted
        )

    @cached_property
    def bounds(self) -> "pd.DataFrame":
        return stack(curve.bounds for curve in self._curves)

    @cached_property
    def collapse(self) -> "pd.DataFrame":
        return stack(curve.collapse for curve in self._curves)

    @cached_property
    def diagnoses(self) -> "pd.DataFrame":
        parts = (row for each in self.fitted for row in diagnosis_columns(each))
        return stack(parts, DIAGNOSES.columns)

    @cached_property
    def residuals(self) -> "pd.DataFrame":
        parts = [rows.residual_columns(each) for each in self.fitted]
        most = max(map(len, parts))  # a fit whose conditions were pooled lacks their columns
        return stack(part for part in parts if len(part) == most)

    @cached_property
    def estimates(self) -> "pd.DataFrame":
        """All that is estimated: parameters that are not fixed, and what moving bounds lose."""
        import pandas as pd

        parts = [self.parameters[self.parameters["free"] | self.parameters["derived"]]]
        if moving := {x.name for x in self.fitted if not x.model.bound.plugin.cls.is_fixed}:
            lost = self.collapse[self.collapse["model"].isin(moving)]
            parts.append(lost.assign(parameter=SHARE_LOST, estimate=lost[SHARE_LOST]))
        groups = {subject: each.group or "" for subject, each in self._by_subject.items()}
        return pd.concat(parts).assign(group=lambda table: table["subject"].map(groups))

    @cached_property
    def _by_subject(self) -> dict[str, Fit]:
        """Any one fit of each subject, for its data."""
        return {each.subject: each for each in self.fitted}

    @cached_property
    def _curves(self) -> list[Curve]:
        return [curve for each in self.fitted for curve in curves(each)]
