"""The `predict` section: exact predictions, and whole distributions at chosen times."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from ddmlab import limits
from ddmlab.analyses.conditions import conditions_for
from ddmlab.analyses.fit.settings import fit_settings, models_to_fit
from ddmlab.analyses.fit.tables import PREDICTIONS
from ddmlab.analyses.protocol import Analysis, Plan, Setup
from ddmlab.errors import UserError, located
from ddmlab.jobs import Runner
from ddmlab.model.engine.prediction import RESPONSES, Prediction, predict_within, summary_columns
from ddmlab.model.spec.selection import known_models
from ddmlab.report.words import count
from ddmlab.results.columns import renamed_for_tables
from ddmlab.results.tables import Table

if TYPE_CHECKING:
    import pandas as pd

DISTRIBUTIONS = Table("distributions", "model response", "rt cdf pdf")
_FEWEST_STEPS = 200
_COVERED = 0.999


@attrs.frozen
class TimeSteps:
    """Evenly spaced times, in seconds, with both ends included."""

    stop: float
    step: float
    start: float = 0.0

    def __attrs_post_init__(self) -> None:
        if not 0 <= self.start < self.stop < math.inf:
            raise UserError("Give a time in seconds that comes after `start`.", ("stop",))
        if not (self.stop - self.start) / limits.DISTRIBUTION_ROWS < self.step < math.inf:
            raise UserError("Give a longer step, in seconds, such as 0.01.", ("step",))

    @property
    def times(self) -> np.ndarray:
        count = int((self.stop - self.start) / self.step + 1e-9) + 1
        return self.start + self.step * np.arange(count)


@attrs.frozen
class PredictSection:
    models: tuple[str, ...] | None = None
    times: tuple[float, ...] | TimeSteps | None = None

    def __attrs_post_init__(self) -> None:
        if isinstance(self.times, tuple) and not min(self.times, default=-1) >= 0:
            raise UserError("List at least one time, in seconds from 0.", ("times",))


@attrs.define(eq=False)
class PredictPlan(Plan):
    section: PredictSection
    by_model: dict[str, Prediction]
    seconds: np.ndarray
    quantiles: Sequence[float]

    def outline(self) -> Iterator[str]:
        conditions = next(iter(self.by_model.values())).conditions
        yield f"Predict: {', '.join(self.by_model)}, in {count(len(conditions), 'condition')}"

    def run(self, runner: Runner) -> Iterator[tuple[Table, pd.DataFrame]]:
        import pandas as pd

        times, quantiles = self.seconds, self.quantiles
        for name, prediction in self.by_model.items():
            conditions = renamed_for_tables(prediction.conditions)
            values = prediction.probability, prediction.mean_rt, prediction.quantiles(quantiles)
            summary = summary_columns(conditions, *values, quantiles)
            yield PREDICTIONS, pd.DataFrame({"model": name, "subject": "all", **summary})
            each = len(RESPONSES) * len(times)
            with located("models", name):
                curves = {
                    "model": name,
                    **{key: levels.repeat(each) for key, levels in conditions.columns.items()},
                    "response": np.tile(np.repeat(RESPONSES, len(times)), len(conditions)),
                    "rt": np.tile(times, len(RESPONSES) * len(conditions)),
                    "cdf": prediction.cdf(times).ravel(),
                    "pdf": prediction.pdf(times).ravel(),
                }
            yield DISTRIBUTIONS, pd.DataFrame(curves)


def _plan(section: PredictSection, setup: Setup) -> PredictPlan:
    fitted = models_to_fit(setup)
    with located("predict", "models"):
        models = known_models(setup.models, section.models)
    conditions, by_model = conditions_for(fitted | models, setup), {}
    for name, model in models.items():
        with located("models", name):
            by_model[name] = predict_within(model, conditions, setup.window)
        setup.solvers[name] |= by_model[name].solvers_used
    times = section.times or _default_times(list(by_model.values()))
    seconds = times.times if isinstance(times, TimeSteps) else np.array(times)
    rows = len(models) * len(conditions) * len(RESPONSES) * len(seconds)
    if rows > limits.DISTRIBUTION_ROWS:
        raise UserError(
            f"The distributions would fill {rows:,} rows, and the limit is "
            f"{limits.DISTRIBUTION_ROWS:,}. List fewer `times`.",
            ("predict", "times"),
        )
    section = PredictSection(tuple(models), times)
    return PredictPlan(section, by_model, seconds, fit_settings(setup).quantiles)


def _default_times(predictions: Sequence[Prediction]) -> TimeSteps:
    """Round steps, up to a time by which nearly every response has been made."""
    ends = [each.quantiles(_COVERED)[each.probability > 1 - _COVERED] for each in predictions]
    end = float(np.fmax.reduce(np.concatenate(ends), None, initial=0)) or 1.0
    power = math.floor(math.log10(end / _FEWEST_STEPS))
    steps = [float(f"{digit}e{power}") for digit in (1, 2, 5)]
    step = max(each for each in steps if each <= max(steps[0], end / _FEWEST_STEPS))
    return TimeSteps(round(math.ceil(end / step) * step, -power), step)


PREDICT = Analysis(
    "predict",
    PredictSection,
    (PREDICTIONS, DISTRIBUTIONS),
    _plan,
    "ddmlab.analyses.predict.report:PredictChapter",
)
