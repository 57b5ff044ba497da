"""One model fitted to one data set, and its rows in the result tables."""

from functools import cached_property
from typing import Any

import attrs
import numpy as np

from ddmlab.fitting.determinacy import exact_trade_offs
from ddmlab.fitting.estimates import Estimate
from ddmlab.fitting.intervals import Bootstrap, interval
from ddmlab.fitting.levels import columns_behind, levels_of
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.settings import FitSettings
from ddmlab.model.engine.layout import Layout, Slot
from ddmlab.model.engine.prediction import Prediction, summary_columns
from ddmlab.model.engine.response_times import Predictor
from ddmlab.model.spec.model import Model
from ddmlab.results.columns import Columns, renamed_for_tables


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
        return labelled(self.layout, self.estimate)

    @cached_property
    def values(self) -> np.ndarray:
        return self.layout.values(self.estimate.free[None])

    @cached_property
    def predictor(self) -> Predictor:
        return Predictor(self.layout, self.dataset.bins.window, self.dataset.bins.rt_extent)

    @cached_property
    def prediction(self) -> Prediction:
        return Prediction(self.predictor, self.values)

    @cached_property
    def trade_offs(self) -> list[list[Slot]]:
        return exact_trade_offs(self.layout, self.estimate.free)

    @cached_property
    def intervals(self) -> dict[str, np.ndarray]:
        """`se`, `lower` and `upper` of each free slot.

        They are blank within an exact trade-off, where replicates may agree for no good reason.
        """
        rows = np.vstack([self.estimate.free, *([self.bootstrap.free] if self.bootstrap else [])])
        ranges = np.array([slot.parameter.range for slot in self.layout.free]).reshape(-1, 2)
        tied = [any(slot in each for each in self.trade_offs) for slot in self.layout.free]
        spread = interval(rows, self.bootstrap, *ranges.T)
        return {name: np.where(tied, np.nan, each) for name, each in spread.items()}

    def values_with_replicates(self, conditions: np.ndarray) -> np.ndarray:
        """The values in these conditions: a row at the estimates, and one for each replicate."""
        replicates = self.bootstrap.free if self.bootstrap else np.empty((0, 0))
        chunks = (replicates[i : i + 50] for i in range(0, len(replicates), 50))
        rows = (self.layout.values(chunk)[:, conditions] for chunk in chunks)
        return np.concatenate([self.values[:, conditions], *rows])

    def fit_columns(self) -> Columns:
        columns = self.keyed(
            group=self.group,
            objective=self.settings.objective,
            value=self.value,
            n_parameters=self.n_parameters,
            n_trials=self.n_trials,
            converged=self.estimate.converged,
        )
        if self.group is None:
            del columns["group"]
        if self.settings.intervals:
            columns["p_misfit"] = self.bootstrap.p_misfit if self.bootstrap else np.nan
        return columns

    def parameter_columns(self) -> Columns:
        """Free parameters, fixed ones that are not simply 0, and those of expressions."""
        layout, derived = self.layout, self._derived_places()
        # Whether a 0 was named must not matter, since the filled-in study names them all.
        slots = [s for s in layout.slots if s.value != 0 or s.level]
        places = [(slot.name, slot.level, slot.conditions.argmax()) for slot in slots] + derived
        names, levels, conditions = map(list, zip(*places, strict=True))
        values = self.values_with_replicates(np.array(conditions))
        rows = values[:, np.arange(len(names)), [layout.column[name] for name in names]]
        free = np.array([slot.value is None for slot in slots] + [False] * len(derived))
        is_derived = np.arange(len(names)) >= len(slots)
        at_limit = np.zeros(len(names), bool)
        at_limit[free] = self.estimate.at_limit
        spread = {}
        for name, of_derived in interval(rows[:, is_derived], self.bootstrap).items():
            spread[name] = column = np.full(len(names), np.nan)
            column[free], column[is_derived] = self.intervals[name], of_derived
        return self.keyed(
            parameter=names,
            level=levels,
            estimate=rows[0],
            free=free,
            derived=is_derived,
            at_limit=at_limit,
            **spread,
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


def labelled(layout: Layout, estimate: Estimate) -> dict[str, float]:
    return dict(zip((slot.label for slot in layout.free), estimate.free.tolist(), strict=True))
