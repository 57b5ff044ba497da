"""The data and each model's predictions, side by side."""

from collections.abc import Mapping
from typing import Any

import attrs
import pandas as pd

from ddmlab.analyses.fit.view import FitView
from ddmlab.data.response_names import BY_ACCURACY, BY_BOUND
from ddmlab.errors import UserError
from ddmlab.report.figures.style import DATA, Pen, model_pen
from ddmlab.report.rows import condition_columns, distinct, select


@attrs.frozen(eq=False)
class Layer:
    label: str
    pen: Pen
    rows: pd.DataFrame
    is_data: bool = False


def data_label(view: FitView) -> str:
    return "Simulated data" if view.run["simulated"] else "Data"


def as_condition(table: pd.DataFrame, condition: Any) -> Mapping[str, Any]:
    """`condition` maps columns to values. Where there is one column, its value is enough."""
    if condition is None or isinstance(condition, Mapping):
        return condition or {}
    if len(columns := condition_columns(table)) != 1:
        raise UserError("Give the condition as a dict, such as {'coherence': 10}.")
    return {columns[0]: condition}


def in_condition(table: pd.DataFrame, condition: Any) -> pd.DataFrame:
    return select(table, **as_condition(table, condition))


def summaries(
    view: FitView, subject: Any, model: Any, condition: Any, response: str | None = None
) -> list[Layer]:
    """The rows of `observed` and `predictions`, for each subject.

    With a stimulus they are by correct and error, unless the `response` that is wanted is a bound.
    """
    layers = _summaries(view, subject, model, condition)
    if response in BY_BOUND:
        return layers
    return [attrs.evolve(each, rows=view.by_accuracy(each.rows)) for each in layers]


def responses_of(rows: pd.DataFrame) -> tuple[str, str]:
    """The names of the two responses in the rows of a layer."""
    return BY_ACCURACY if rows["response"].iloc[0] in BY_ACCURACY else BY_BOUND


def _summaries(view: FitView, subject: Any, model: Any, condition: Any) -> list[Layer]:
    predicted = view.predictions
    if "point" in predicted:
        raise UserError("A sweep has no data of its own. Use `plot.mimicry` or `plot.generated`.")
    predicted = in_condition(select(predicted, model=model, subject=subject), condition)
    layers = [
        Layer(name, model_pen(view, name), rows)
        for name, rows in predicted.groupby("model", sort=False)
    ]
    if not view.fitted:
        return layers
    observed = in_condition(select(view["observed"], subject=subject), condition)
    fitted = [each for each in layers if each.label in distinct(view["fits"], "model")]
    return [Layer(data_label(view), DATA, observed, is_data=True), *fitted] if fitted else layers
