"""Every model fitted to every subject, as tidy tables."""

from functools import cached_property
from typing import TYPE_CHECKING

import attrs

from ddmlab.analyses.fit import histograms
from ddmlab.analyses.fit.diagnoses import DIAGNOSIS_COLUMNS, diagnosis_columns
from ddmlab.analyses.fit.groups import GROUP_COLUMNS, group_columns
from ddmlab.data import Trials
from ddmlab.fitting.curves import Curve, curves
from ddmlab.fitting.fitted import Fitted
from ddmlab.fitting.overview import Overview
from ddmlab.jobs import Failure
from ddmlab.results.columns import stack

if TYPE_CHECKING:
    import pandas as pd

TABLES = (
    *("fits", "parameters", "predictions", "observed", "histograms"),
    *("bounds", "collapse", "diagnoses", "groups"),
)


@attrs.frozen(eq=False, repr=False)
class FitResult:
    """Each table is made when it is first asked for."""

    fitted: list[Fitted]
    """By model, then by subject."""
    trials: Trials
    skipped: dict[str, str]
    failures: list[Failure]

    def tables(self) -> dict[str, "pd.DataFrame"]:
        """Every table that has rows, by name."""
        return {name: table for name in TABLES if len(table := getattr(self, name))}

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
        return stack(each.observed_columns() for each in self._by_subject.values())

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
        rows = (row for each in self.fitted for row in diagnosis_columns(each))
        return stack(rows, DIAGNOSIS_COLUMNS)

    @cached_property
    def groups(self) -> "pd.DataFrame":
        groups = {subject: each.group for subject, each in self._by_subject.items()}
        if len(set(groups.values())) < 2:
            return stack([], GROUP_COLUMNS)
        estimates = self._estimates
        averaged = {f.subject: len(f.dataset.samples) for f in self.fitted if f.dataset.averaged}
        rows = group_columns(estimates.assign(group=estimates["subject"].map(groups)), averaged)
        return stack(rows, GROUP_COLUMNS)

    @cached_property
    def _estimates(self) -> "pd.DataFrame":
        """All that is estimated: parameters that are not fixed, and what moving bounds lose."""
        import pandas as pd

        varying = self.parameters[self.parameters["free"] | self.parameters["derived"]]
        moving = {each.name for each in self.fitted if not each.model.bound.plugin.cls.is_fixed}
        lost = self.collapse[self.collapse["model"].isin(moving)]
        return pd.concat(
            [varying, lost.assign(parameter="share_lost", estimate=lost["share_lost"])]
        )

    @cached_property
    def _by_subject(self) -> dict[str, Fitted]:
        """Any one fit of each subject, for its data."""
        return {each.subject: each for each in self.fitted}

    @cached_property
    def _curves(self) -> list[Curve]:
        return [curve for each in self.fitted for curve in curves(each)]

    def __repr__(self) -> str:
        return self._overview.text()

    def _repr_html_(self) -> str:
        return self._overview.html()

    @property
    def _overview(self) -> Overview:
        return Overview(self.fits, self._estimates, self.diagnoses)
