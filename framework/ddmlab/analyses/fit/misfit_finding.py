"""Whether the best of the models fits, and where it misses, as a check of the finding."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ddmlab.analyses.fit.misfits import fits_poorly, how_it_fits
from ddmlab.analyses.fit.view import FitView
from ddmlab.fitting.misfit import MISFIT
from ddmlab.report.chapter import Check
from ddmlab.report.rows import condition_columns, condition_label, distinct, quantile_columns
from ddmlab.report.words import only_if


def of_misfit(view: FitView) -> Iterator[Check]:
    """Of the model that misfits least, since no model here does better."""
    if "p_misfit" not in view["fits"] or (fits := view["fits"].dropna(subset="p_misfit")).empty:
        yield Check("no model was tested for misfit, so judge the fit by the figures")
        return
    misfits = (fits["p_misfit"] <= MISFIT).groupby(fits["model"]).sum()
    model = min((name for name in view.ranked if name in misfits), key=misfits.__getitem__)
    p = fits.loc[fits["model"] == model, "p_misfit"].to_numpy()
    how_well = f"`{model}` {how_it_fits(p, view.unit)}"
    if not fits_poorly(p):
        yield Check(f"the model {how_well}", passed=True)
        return
    as_written = only_if(len(view.scenarios) > 1 or view.has("variants"), " as written")
    opening = f"no model{as_written} fits well: even" if len(misfits) > 1 else "the model"
    clauses = [f"{opening} {how_well}", *_clearest_miss(view, model)]
    yield Check(", and ".join(clauses))


def _clearest_miss(view: FitView, model: str) -> Iterator[str]:
    """The probability or quantile whose residuals, taken together, are farthest from 0."""
    if not view.has("residuals") or model not in distinct(view["residuals"], "model"):
        return
    rows = view["residuals"][view["residuals"]["model"] == model]
    cells = _cells(view, rows)[["probability", *quantile_columns(rows)]]
    pooled = (cells.sum() / np.sqrt(cells.count())).stack()
    worst = pooled.abs().round(9).idxmax()
    responses, is_over = _responses(view, pooled, worst), pooled[worst] > 0
    if worst[-1] == "probability":
        yield f"its clearest miss is to make too {'many' if is_over else 'few'} {responses}"
    else:
        quantile, how = f"{worst[-1][1:]}% quantile", "slow" if is_over else "fast"
        yield f"its clearest miss is the {quantile} of {responses}, which it makes too {how}"


def largest_miss(view: FitView, model: str) -> str:
    """The RT quantile that is most seconds off, on average, of those that most subjects have."""
    predicted = view["predictions"][view["predictions"]["model"] == model]
    keys = ["subject", *condition_columns(view["observed"]), "response"]
    columns = quantile_columns(view["observed"])
    errors = predicted.set_index(keys)[columns] - view["observed"].set_index(keys)[columns]
    cells = _cells(view, errors.reset_index())[columns]
    means = cells.mean().where(cells.count().ge(cells.size() / 2, axis=0)).stack().dropna()
    if means.empty:
        return ""
    worst = means.abs().round(9).idxmax()
    return (
        f" The largest miss of `{model}` is the {worst[-1][1:]}% quantile of "
        f"{_responses(view, means, worst)}, which it makes too "
        f"{'slow' if means[worst] > 0 else 'fast'} by {abs(means[worst]):.2f} s."
    )


def _cells(view: FitView, rows: pd.DataFrame) -> Any:
    """The rows by condition and response, as the figures divide them."""
    conditions = [name for name in condition_columns(rows) if name != view.run.get("side")]
    return view.by_accuracy(rows).groupby([*conditions, "response"], sort=False)


def _responses(view: FitView, values: pd.Series, key: tuple) -> str:
    """Those of one key of `_cells`, which is followed by a statistic."""
    *levels, response, _ = key
    condition = dict(zip(values.index.names[:-2], levels, strict=True))
    where = only_if(condition, f" where {condition_label(condition)}")
    return f"{view.name_of(response)} responses{where}"
