"""The `predict` section: exact predictions, and whole distributions at chosen times."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Self

import attrs
import numpy as np

from ddmlab import limits
from ddmlab.data.sample import Conditions, Window
from ddmlab.errors import UserError, located
from ddmlab.model.engine.prediction import RESPONSES, Prediction, predict, summary_columns
from ddmlab.model.spec.model import Model
from ddmlab.results.columns import renamed_for_tables
from ddmlab.study.schema import PredictSection, TimeSteps

if TYPE_CHECKING:
    import pandas as pd

_FEWEST_STEPS = 200
_COVERED = 0.999


@attrs.frozen(eq=False)
class Predictions:
    by_model: dict[str, Prediction]
    times: tuple[float, ...] | TimeSteps

    @classmethod
    def of(
        cls,
        models: Mapping[str, Model],
        conditions: Conditions,
        window: Window,
        times: tuple[float, ...] | TimeSteps | None,
    ) -> Self:
        by_model = {}
        for name, model in models.items():
            with located("models", name):
                by_model[name] = predict(model, conditions, **attrs.asdict(window))
        made = cls(by_model, times or _default_times(list(by_model.values())))
        rows = len(models) * len(conditions) * len(RESPONSES) * len(made._seconds)
        if rows > limits.DISTRIBUTION_ROWS:
            raise UserError(
                f"The distributions would fill {rows:,} rows, and the limit is "
                f"{limits.DISTRIBUTION_ROWS:,}. List fewer `times`.",
                ("predict", "times"),
            )
        return made

    @property
    def section(self) -> PredictSection:
        return PredictSection(tuple(self.by_model), self.times)

    def tables(self, quantiles: Sequence[float]) -> Iterator[tuple[str, pd.DataFrame]]:
        import pandas as pd

        times = self._seconds
        for name, prediction in self.by_model.items():
            conditions = renamed_for_tables(prediction.conditions)
            values = prediction.probability, prediction.mean_rt, prediction.quantiles(quantiles)
            summary = summary_columns(conditions, *values, quantiles)
            yield "predictions", pd.DataFrame({"model": name, "subject": "all", **summary})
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
            yield "distributions", pd.DataFrame(curves)

    @property
    def _seconds(self) -> np.ndarray:
        return self.times.times if isinstance(self.times, TimeSteps) else np.array(self.times)


def _default_times(predictions: Sequence[Prediction]) -> TimeSteps:
    """Round steps, up to a time by which nearly every response has been made."""
    ends = [each.quantiles(_COVERED)[each.probability > 1 - _COVERED] for each in predictions]
    end = float(np.concatenate(ends).max(initial=0)) or 1.0
    power = math.floor(math.log10(end / _FEWEST_STEPS))
    steps = [float(f"{digit}e{power}") for digit in (1, 2, 5)]
    step = max(each for each in steps if each <= max(steps[0], end / _FEWEST_STEPS))
    return TimeSteps(round(math.ceil(end / step) * step, -power), step)
