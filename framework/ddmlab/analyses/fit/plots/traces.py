"""The data and each model's predictions, side by side and averaged over subjects."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
import pandas as pd

from ddmlab.analyses.fit.view import BY_ACCURACY, BY_BOUND, FitView
from ddmlab.errors import UserError
from ddmlab.language.labels import natural_order
from ddmlab.report.figures.style import DATA, Pen, model_pen
from ddmlab.report.rows import condition_columns, distinct, quantile_columns, select

MOST_LEVELS, COVARIATE_BINS = 40, 10


@attrs.frozen(eq=False)
class Trace:
    label: str
    pen: Pen
    rows: pd.DataFrame
    is_data: bool = False


def data_label(view: FitView) -> str:
    return "Simulated data" if view.run["simulated"] else "Data"


def in_condition(table: pd.DataFrame, condition: Any) -> pd.DataFrame:
    """`condition` maps columns to values. Where there is one column, its value is enough."""
    if condition is None or isinstance(condition, Mapping):
        return select(table, **(condition or {}))
    if len(columns := condition_columns(table)) != 1:
        raise UserError("Give the condition as a dict, such as {'coherence': 10}.")
    return select(table, **{columns[0]: condition})


def main_factor(table: pd.DataFrame) -> tuple[str | None, list[str]]:
    """The condition column with the most levels, and the others that vary."""
    sizes = {name: table[name].nunique() for name in condition_columns(table)}
    ranked = sorted(sizes, key=lambda name: -sizes[name])
    return next(iter(ranked), None), [name for name in ranked[1:] if sizes[name] > 1]


def combinations(table: pd.DataFrame, columns: list[str]) -> list[dict[str, Any]]:
    rows = table[columns].drop_duplicates().to_dict("records") if columns else [{}]
    return sorted(rows, key=lambda row: [natural_order(each) for each in row.values()])


def summaries(
    view: FitView, subject: Any, model: Any, condition: Any, response: str | None = None
) -> list[Trace]:
    """The rows of `observed` and `predictions`, for each subject.

    With a stimulus they are by correct and error, unless the `response` that is wanted is a bound.
    """
    traces = _summaries(view, subject, model, condition)
    if response in BY_BOUND:
        return traces
    return [attrs.evolve(each, rows=view.by_accuracy(each.rows)) for each in traces]


def responses_of(rows: pd.DataFrame) -> tuple[str, str]:
    """The names of the two responses in the rows of a trace."""
    return BY_ACCURACY if rows["response"].iloc[0] in BY_ACCURACY else BY_BOUND


def _summaries(view: FitView, subject: Any, model: Any, condition: Any) -> list[Trace]:
    predicted = view.need("predictions", "a fit, or a study with `predict`")
    if "point" in predicted:
        raise UserError("A sweep has no data of its own. Use `plot.mimicry` or `plot.generated`.")
    predicted = in_condition(select(predicted, subject=subject, model=model), condition)
    traces = [
        Trace(name, model_pen(view, name), rows)
        for name, rows in predicted.groupby("model", sort=False)
    ]
    if not view.fitted:
        return traces
    observed = in_condition(select(view["observed"], subject=subject), condition)
    fitted = [each for each in traces if each.label in distinct(view["fits"], "model")]
    return [Trace(data_label(view), DATA, observed, is_data=True), *fitted] if fitted else traces


def averages(traces: list[Trace]) -> list[Trace]:
    """Means over subjects. The data's gain standard errors, in columns that end in `_se`.

    An RT is shown where half the subjects have one. The models' RTs are then averaged over the same
    subjects, since those who make errors are not a fair sample.
    """
    data, *models = traces
    if not data.is_data:
        return traces
    cell = [*condition_columns(data.rows), "response"]
    times = ["mean_rt", *quantile_columns(data.rows)]
    index = pd.MultiIndex.from_frame(data.rows[["subject", *cell]])
    observed = data.rows.set_index(index)[["probability", "n", *times]]
    predicted = [
        each.rows.set_index(["subject", *cell])[["probability", *times]].reindex(index)
        for each in models
    ]
    if any(is_covariate(data.rows[name]) for name in cell):
        observed, *predicted = _binned(observed, predicted)
        times = ["mean_rt"]

    present = observed[times].notna()
    common = present.groupby(cell).transform("mean") >= 0.5
    observed[times] = observed[times].where(common)
    cells = observed.groupby(cell)
    means = cells.mean().join(cells[["probability", "mean_rt"]].sem().add_suffix("_se"))
    result = [attrs.evolve(data, rows=means.reset_index())]
    for each, rows in zip(models, predicted, strict=True):
        rows[times] = rows[times].where(present | ~common)
        result.append(attrs.evolve(each, rows=rows.groupby(cell).mean().reset_index()))
    return result


def is_covariate(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and column.nunique() > MOST_LEVELS


def _binned(observed: pd.DataFrame, predicted: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """Pool the conditions within each tenth of a covariate, each by its number of trials."""
    keys = observed.index.to_frame(index=False)
    counts = observed["n"].reset_index(drop=True)
    trials = counts.groupby([keys[name] for name in keys if name != "response"]).transform("sum")
    for name in keys:
        if is_covariate(keys[name]):
            tenths = pd.qcut(keys[name], COVARIATE_BINS, labels=False, duplicates="drop")
            keys[name] = keys[name].groupby(tenths).transform("mean")
    pooled = []
    for rows in (observed, *predicted):
        responses = trials * rows["probability"].to_numpy()
        time = responses * np.nan_to_num(rows["mean_rt"].to_numpy())
        parts = pd.DataFrame({"trials": trials, "responses": responses, "time": time})
        sums = parts.groupby([keys[name] for name in keys]).sum()
        shares, rts = sums["responses"] / sums["trials"], sums["time"] / sums["responses"]
        pooled.append(pd.DataFrame({"probability": shares, "mean_rt": rts}))
    return pooled
