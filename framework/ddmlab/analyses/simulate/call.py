"""`ddmlab.simulate`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ddmlab.analyses.sources import fitted_subjects, window_of
from ddmlab.data.sample import Conditions, Window
from ddmlab.errors import UserError
from ddmlab.language.labels import BASE
from ddmlab.language.structuring import structure
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.prediction import as_conditions
from ddmlab.model.engine.response_times import Predictor
from ddmlab.model.engine.simulation import Design, draw_like, draw_trials
from ddmlab.model.spec.model import Model

if TYPE_CHECKING:
    import pandas as pd


def simulate(
    model: Any,
    conditions: Mapping[str, Sequence] | pd.DataFrame | None = None,
    *,
    trials: int | str | None = None,
    subjects: int = 1,
    seed: int = 0,
    rt_range: tuple[float, float] | None = None,
    deadline: float | str | None = None,
    untimed: str | None = None,
    name: str | None = None,
    subject: Any = None,
    scenario: str = BASE,
) -> pd.DataFrame:
    """Draw `trials` for each condition and subject, from a model whose parameters all have values.

    The results of a fit bring their data's subjects, conditions, counts, window and clock, and
    `name`, `subject` and `scenario` choose among their fits.

    `response` is 1 at the upper bound and 0 at the lower. A timeout has neither response nor RT,
    and an `untimed` response has no RT.
    """
    import pandas as pd

    design = structure(Design, {"trials": trials, "subjects": subjects})
    keys = {"rt_range": rt_range, "deadline": deadline, "untimed": untimed}
    if (fits := fitted_subjects(model, name, subject, scenario)) is None:
        predictor = _predictor(model, as_conditions(conditions), window_of(keys))
        return draw_trials(predictor, design, seed)
    if subjects != 1:
        raise UserError(
            "Results bring their own subjects. For copies of one, simulate `result.model(...)`.",
            ("subjects",),
        )
    parts = []
    for label, fit in fits.items():
        own = fit.design.conditions if conditions is None else as_conditions(conditions)
        as_recorded = conditions is None and trials is None
        counts = fit.design.counts.round().astype(np.intp) if as_recorded else design.counts(own)
        predictor = _predictor(fit.model, own, window_of(keys, fit.design.window))
        parts.append(draw_like(predictor, counts, label, seed, fit.design.tick))
    return pd.concat(parts, ignore_index=True)


def _predictor(model: Model, conditions: Conditions, window: Window) -> Predictor:
    model.check_labels(conditions)
    return Predictor(Layout(model, conditions), window)
