"""`ddmlab.predict`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ddmlab.analyses.sources import fitted_subjects, window_of
from ddmlab.language.labels import BASE
from ddmlab.model.engine.prediction import QUANTILES, Prediction, as_conditions, predict_within

if TYPE_CHECKING:
    import pandas as pd


def predict(
    model: Any,
    conditions: Mapping[str, Sequence] | pd.DataFrame | None = None,
    *,
    rt_range: tuple[float, float] | None = None,
    deadline: float | str | None = None,
    untimed: str | None = None,
    name: str | None = None,
    subject: Any = None,
    scenario: str = BASE,
) -> Any:
    """The exact predictions of a model whose parameters all have values, or of a fit's results.

    `conditions` maps factors to their levels, which are crossed, or is a table with a row for each
    condition. Results bring their data's conditions and window, and `name`, `subject` and
    `scenario` choose among their fits.
    """
    keys = {"rt_range": rt_range, "deadline": deadline, "untimed": untimed}
    if (fits := fitted_subjects(model, name, subject, scenario)) is None:
        return predict_within(model, as_conditions(conditions), window_of(keys))
    predictions = {}
    for label, fit in fits.items():
        own = fit.design.conditions if conditions is None else as_conditions(conditions)
        predictions[label] = predict_within(fit.model, own, window_of(keys, fit.design.window))
    return SubjectPredictions(predictions) if len(fits) > 1 else predictions[label]


class SubjectPredictions:
    """Read as a `Prediction`, whose conditions are those of one subject after another."""

    def __init__(self, by_subject: dict[str, Prediction]) -> None:
        self.by_subject = by_subject
        self.probability = self._joined(lambda each: each.probability)
        self.timeout = self._joined(lambda each: each.timeout)

    @property
    def mean_rt(self) -> np.ndarray:
        return self._joined(lambda each: each.mean_rt)

    def cdf(self, times: ArrayLike) -> np.ndarray:
        return self._joined(lambda each: each.cdf(times))

    def pdf(self, times: ArrayLike) -> np.ndarray:
        return self._joined(lambda each: each.pdf(times))

    def logpdf(self, times: ArrayLike) -> np.ndarray:
        return self._joined(lambda each: each.logpdf(times))

    def quantiles(self, shares: ArrayLike = QUANTILES) -> np.ndarray:
        return self._joined(lambda each: each.quantiles(shares))

    @property
    def table(self) -> pd.DataFrame:
        import pandas as pd

        parts = (pd.DataFrame({"subject": x} | own.columns()) for x, own in self.by_subject.items())
        return pd.concat(parts, ignore_index=True)

    def _repr_html_(self) -> str:
        return self.table.to_html(index=False)

    def _joined(self, read: Callable[[Prediction], np.ndarray]) -> np.ndarray:
        return np.concatenate([read(each) for each in self.by_subject.values()])
