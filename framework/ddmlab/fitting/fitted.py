"""One model fitted to one data set, and its rows in the result tables."""

from functools import cached_property
from typing import Any

import attrs
import numpy as np

from ddmlab.fitting.columns import Columns, renamed_for_tables
from ddmlab.fitting.estimates import Estimate
from ddmlab.fitting.intervals import Bootstrap, interval
from ddmlab.fitting.levels import columns_behind, levels_of
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.settings import FitSettings
from ddmlab.model.layout import Layout
from ddmlab.model.model import Model
from ddmlab.model.prediction import Prediction, summary_columns
from ddmlab.model.response_times import Predictor


@attrs.frozen(eq=False)
class Fitted:
    name: str
    subject: str
    model: Model
    dataset: Dataset
    settings: FitSettings
    estimate: Estimate
    bootstrap: Bootstrap | None = attrs.field(default=None, eq=False)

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

    @property
    def group(self) -> str | None:
        return self.dataset.samples[0].group if self.dataset.samples else None

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of trials in each condition."""
        return self.dataset.bins.responses.sum(axis=1) + self.dataset.bins.timeouts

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
    def predictor(self) -> Predictor:
        return Predictor(self.layout, self.dataset.bins.window, self.dataset.bins.rt_extent)

    @cached_property
    def prediction(self) -> Prediction:
        return Prediction(self.predictor, self.values)

    def values_with_replicates(self, conditions: np.ndarray) -> np.ndarray:
        """The values in these conditions: a row at the estimates, and one for each replicate."""
        replicates = self.bootstrap.free if self.bootstrap else np.empty((0, 0))
        chunks = (replicates[i : i + 50] for i in range(0, len(replicates), 50))
        rows = (self.layout.values(chunk)[:, conditions] for chunk in chunks)
        return np.concatenate([self.values[:, conditions], *rows])

    def fit_columns(self) -> Columns:
        return self.keyed(
            **({} if self.group is None else {"group": self.group}),
            objective=self.settings.objective,
            value=self.value,
            n_parameters=self.n_parameters,
            n_trials=self.n_trials,
            converged=self.estimate.converged,
            **(
                {"p_misfit": self.bootstrap.p_misfit if self.bootstrap else np.nan}
                if self.settings.intervals
                else {}
            ),
        )

    def parameter_columns(self) -> Columns:
        """Free parameters, fixed ones that are not simply 0, and those of expressions."""
        layout = self.layout
        at_limit = dict(zip(layout.free, self.estimate.at_limit.tolist(), strict=True))
        slots = [s for s in layout.slots if s.value != 0 or s.level]
        places = [(slot.name, slot.level, slot.conditions.argmax()) for slot in slots]
        derived = self._derived_places()
        names, levels, conditions = map(list, zip(*places, *derived, strict=True))
        values = self.values_with_replicates(np.array(conditions))
        rows = values[:, np.arange(len(names)), [layout.column[name] for name in names]]
        free = np.array([slot in at_limit for slot in slots] + [False] * len(derived))
        is_derived = np.arange(len(names)) >= len(slots)
        spread = interval(rows, self.bootstrap)
        return self.keyed(
            parameter=names,
            level=levels,
            estimate=rows[0],
            free=free,
            derived=is_derived,
            at_limit=[at_limit.get(slot, False) for slot in slots] + [False] * len(derived),
            **{name: np.where(free | is_derived, each, np.nan) for name, each in spread.items()},
        )

    def prediction_columns(self) -> Columns:
        own = self.prediction
        quantiles = own.quantiles(self.settings.quantiles)
        return self.keyed(**self._summary(own.probability, own.mean_rt, quantiles))

    def observed_columns(self) -> Columns:
        bins = self.dataset.bins
        shares = bins.responses / np.maximum(self.counts, 1e-300)[:, None]
        columns = self._summary(shares, bins.mean_rt, bins.quantile_rts)
        return {"subject": self.subject, **columns, "n": bins.responses.ravel()}

    def keyed(self, /, **columns: Any) -> Columns:
        return {"model": self.name, "subject": self.subject, **columns}

    def _summary(self, shares: np.ndarray, mean_rt: np.ndarray, quantiles: np.ndarray) -> Columns:
        conditions = renamed_for_tables(self.dataset.bins.conditions)
        return summary_columns(conditions, shares, mean_rt, quantiles, self.settings.quantiles)

    def _derived_places(self) -> list[tuple[str, str, int]]:
        """The name, level and a condition of each value that an expression gives.

        Those that follow a continuous column are left out: they have one for every trial.
        """
        places = []
        for name in self.layout.expressions:
            discrete, continuous = columns_behind(self.layout, [name])
            if not continuous:
                levels = levels_of(self.layout, discrete)
                places += [(name, level, members[0]) for level, members in levels.items()]
        return places
