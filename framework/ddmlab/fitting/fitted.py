"""One model fitted to one data set, and its rows in the result tables."""

from functools import cached_property
from typing import Any

import attrs
import numpy as np

from ddmlab.fitting.estimates import Estimate
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.settings import FitSettings
from ddmlab.model.layout import Layout
from ddmlab.model.model import Model
from ddmlab.model.prediction import Prediction, summary_columns
from ddmlab.model.response_times import Predictor

Columns = dict[str, Any]
"""Part of a table. Each value is an array, or a scalar that holds in every row."""


@attrs.frozen(eq=False)
class Fitted:
    name: str
    subject: str
    model: Model
    dataset: Dataset
    settings: FitSettings
    estimate: Estimate

    @property
    def value(self) -> float:
        """G², χ² or -2 ln L."""
        return self.estimate.value

    @property
    def n_parameters(self) -> int:
        return len(self.estimate.free)

    @property
    def n_trials(self) -> float:
        return self.dataset.bins.n_trials

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.model, self.dataset.bins.conditions)

    @property
    def free(self) -> dict[str, float]:
        """The estimates, by labels such as `a` and `v[10]`."""
        labels = (slot.label for slot in self.layout.free)
        return dict(zip(labels, self.estimate.free.tolist(), strict=True))

    @cached_property
    def values(self) -> np.ndarray:
        return self.layout.values(self.estimate.free[None])

    @cached_property
    def prediction(self) -> Prediction:
        bins = self.dataset.bins
        return Prediction(Predictor(self.layout, bins.window, bins.rt_extent), self.values)

    def fit_columns(self) -> Columns:
        return self._keyed(
            objective=self.settings.objective,
            value=[self.value],
            n_parameters=self.n_parameters,
            n_trials=self.n_trials,
            converged=self.estimate.converged,
        )

    def parameter_columns(self) -> Columns:
        """Free parameters, and those fixed ones that the model names or that are not 0."""
        at_limit = dict(zip(self.free, self.estimate.at_limit.tolist(), strict=True))
        free = self.free
        slots = [s for s in self.layout.slots if s.value != 0 or s.name in self.model.named]
        return self._keyed(
            parameter=[slot.name for slot in slots],
            level=[slot.level for slot in slots],
            estimate=[free.get(slot.label, slot.value) for slot in slots],
            free=[slot.value is None for slot in slots],
            at_limit=[at_limit.get(slot.label, False) for slot in slots],
            se=np.nan,
            lower=np.nan,
            upper=np.nan,
        )

    def prediction_columns(self) -> Columns:
        return self._keyed(**self.prediction.columns(self.settings.quantiles))

    def observed_columns(self) -> Columns:
        bins = self.dataset.bins
        trials = bins.responses.sum(axis=1) + bins.timeouts
        shares = bins.responses / np.maximum(trials, 1e-300)[:, None]
        summary = shares, bins.mean_rt, bins.quantile_rts
        columns = summary_columns(bins.conditions, *summary, self.settings.quantiles)
        return {"subject": self.subject, **columns, "n": bins.responses.ravel()}

    def _keyed(self, **columns: Any) -> Columns:
        return {"model": self.name, "subject": self.subject, **columns}
