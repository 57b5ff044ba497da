"""Whether the best of the models fits, and where it misses, as the finding says it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ddmlab.analyses.fit.view import FitView
from ddmlab.fitting.misfit import MISFIT
from ddmlab.report import words
from ddmlab.report.rows import condition_columns, condition_label, distinct, quantile_columns
from ddmlab.report.words import count, number


def of_misfit(view: FitView) -> Iterator[str]:
    """Of the model that misfits least, since no model here does better."""
    from scipy.special import bdtrc

    if "p_misfit" not in view["fits"] or (fits := view["fits"].dropna(subset="p_misfit")).empty:
        return
    misfits = (fits["p_misfit"] <= MISFIT).groupby(fits["model"]).sum()
    model = min((name for name in view.ranked if name in misfits), key=misfits.__getitem__)
    own, failed = fits[fits["model"] == model], misfits[model]
    if len(own) == 1:
        detail, is_poor = words.p_equals(own["p_misfit"].item()), failed > 0
    else:
        detail = f"p ≤ {MISFIT} for {failed:,} of {count(len(own), view.unit)}"
        # Either too many subjects misfit, or one misfits too badly. Each gets half of the risk.
        too_many = bdtrc(failed - 1, len(own), MISFIT)
        is_poor = min(too_many, len(own) * own["p_misfit"].min()) <= MISFIT / 2
    if not is_poor:
        yield f"`{model}` shows no more misfit than chance allows ({detail})"
        return
    as_written = " as written" * (len(view.scenarios) > 1)
    even = f"no model{as_written} fits well: even " * (len(misfits) > 1)
    yield f"{even}`{model}` misfits the data ({detail}){_worst_miss(view, model)}"


def _worst_miss(view: FitView, model: str) -> str:
    """The probability or quantile whose residuals, taken together, are farthest from 0."""
    if not view.has("residuals") or model not in distinct(view["residuals"], "model"):
        return ""
    rows = view["residuals"][view["residuals"]["model"] == model]
    conditions = condition_columns(rows)
    cells = rows.groupby([*conditions, "response"], sort=False)[
        ["probability", *quantile_columns(rows)]
    ]
    pooled = (cells.sum() / np.sqrt(cells.count())).stack()
    *levels, response, statistic = worst = pooled.abs().round(9).idxmax()
    condition = dict(zip(conditions, levels, strict=True))
    where = f" where {condition_label(condition)}" * bool(condition)
    is_over = pooled[worst] > 0
    if statistic == "probability":
        many = "many" if is_over else "few"
        return f", most of all in making too {many} {response} responses{where}"
    size = ""
    if conditions == condition_columns(view["observed"]):
        cell = condition | {"response": response}
        size = f" by {number(abs(_mean_error(view, model, cell, statistic)))} s"
    return (
        f", most of all in the {statistic[1:]}% quantile of {response} responses{where}, which it "
        f"makes too {'slow' if is_over else 'fast'}{size}"
    )


def _mean_error(view: FitView, model: str, cell: dict[str, Any], statistic: str) -> float:
    predicted, observed = (
        table[(table[list(keys)] == pd.Series(keys)).all(axis=1)].set_index("subject")[statistic]
        for table, keys in (
            (view["predictions"], cell | {"model": model}),
            (view["observed"], cell),
        )
    )
    return (predicted - observed).mean()
