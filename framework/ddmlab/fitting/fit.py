"""One model fitted to one data set, and the one job that makes such a fit."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from ddmlab.fitting.determinacy import exact_trade_offs
from ddmlab.fitting.estimates import Estimate, Fitter
from ddmlab.fitting.intervals import Bootstrap, interval
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.remembering import laid_out
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import Failure, Job, Runner
from ddmlab.model.engine.layout import Layout, Slot
from ddmlab.model.engine.prediction import Prediction
from ddmlab.model.engine.response_times import Predictor
from ddmlab.model.spec.model import Model


@attrs.frozen(eq=False)
class FitTask:
    """A fit to be made. It will be no worse than that of any of the `others` that it contains."""

    name: str
    subject: str
    model: Model
    dataset: Dataset
    settings: FitSettings
    others: tuple[Model, ...]

    def solved(self, estimate: Estimate) -> "Fit":
        task = self.name, self.subject, self.model, self.dataset, self.settings, self.others
        return Fit(*task, estimate)


@attrs.frozen(eq=False)
class Fit(FitTask):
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
        return self.dataset.bins.trials

    @cached_property
    def layout(self) -> Layout:
        return laid_out(self.model, self.dataset.bins.conditions)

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

    @cached_property
    def trade_offs(self) -> list[list[Slot]]:
        return exact_trade_offs(
            self.layout, self.estimate.free, self.dataset.bins.rt_extent.slowest
        )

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

    def keyed(self, /, **columns: Any) -> dict[str, Any]:
        return {"model": self.name, "subject": self.subject, **columns}


def fit_each(tasks: Sequence[FitTask], runner: Runner, title: str) -> list[Fit | Failure]:
    """Each task's fit, as a job of its own. A `Fit` with some fields changed will do as a task."""
    jobs = (
        Job(
            _estimate,
            *(task.model, task.others, task.dataset, task.settings),
            label=f"The fit of {task.name} to subject {task.subject}",
        )
        for task in tasks
    )
    return [
        outcome if isinstance(outcome, Failure) else task.solved(outcome)
        for task, outcome in zip(tasks, runner.map(jobs, len(tasks), title), strict=True)
    ]


def _estimate(
    model: Model, others: tuple[Model, ...], dataset: Dataset, settings: FitSettings
) -> Estimate:
    return Fitter(dataset, settings).fit(model, others)
