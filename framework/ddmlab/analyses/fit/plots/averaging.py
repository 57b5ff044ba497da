"""Data and predictions, pooled over conditions and averaged over subjects."""

from collections.abc import Collection
from typing import Any

import attrs
import numpy as np
import pandas as pd

from ddmlab.analyses.fit.plots.factors import needs_bins
from ddmlab.analyses.fit.plots.layers import Layer, as_condition, summaries
from ddmlab.analyses.fit.view import FitView
from ddmlab.data.response_names import BY_BOUND
from ddmlab.errors import check_choice
from ddmlab.report.rows import condition_columns, quantile_columns, select
from ddmlab.report.words import only_if

_FEWEST_BINS, _MOST_BINS, _TRIALS_PER_BIN = 5, 10, 1000


def averages(
    view: FitView,
    subject: Any,
    model: Any,
    condition: Any,
    x: str | None,
    pool: Collection[str],
    response: str | None = None,
) -> list[Layer]:
    """One row for each condition and response. The stimulus's sides are pooled unless chosen.

    A figure's panels differ only in their `condition`, so the rest of the work is remembered.
    """
    table = view.predictions
    columns, condition = condition_columns(table), as_condition(table, condition)
    pool = [pool] if isinstance(pool, str) else pool
    for name in (*pool, *condition, *filter(None, [x])):
        check_choice("condition", name, columns)
    pooled = {*pool, view.run.get("side")} - {x, *condition}
    kept = [name for name in columns if name not in pooled]
    binned = [name for name in columns if needs_bins(table[name]) and name not in condition]
    by_accuracy = view.responses_in(table) != BY_BOUND and response not in BY_BOUND
    key = repr((subject, model, kept, binned, by_accuracy))
    if key not in view.averages:
        layers = summaries(view, subject, model, None, response)
        if binned or kept != columns:
            layers = _pooled(layers, kept, binned)
        view.averages[key] = _over_subjects(view, layers) if layers[0].is_data else layers
    return [attrs.evolve(each, rows=select(each.rows, **condition)) for each in view.averages[key]]


def _pooled(layers: list[Layer], kept: list[str], binned: list[str]) -> list[Layer]:
    """Each subject's conditions that agree in the `kept` columns, weighted by their trials.

    Quantiles are averaged. A covariate has none, as it leaves a condition too few trials.
    """
    first = layers[0].rows
    subject = only_if("subject" in first, ["subject"])
    own = [*subject, *condition_columns(first)]
    cells, trials = first[[*own, "response"]], _trials(first, own)
    keys = [
        _bin_means(cells[name], trials.sum() / 2) if name in binned else cells[name]
        for name in (*subject, *kept, "response")
    ]
    times = ["mean_rt", *([] if binned else quantile_columns(first))]
    pooled = []
    for each in layers:
        rows = cells.merge(each.rows, how="left").set_axis(cells.index)
        responses = trials * rows["probability"]
        weights = rows[times].notna().mul(responses, axis=0)
        weights["probability"] = trials.where(responses.notna())
        means = (weights * rows[list(weights)]).groupby(keys).sum() / weights.groupby(keys).sum()
        pooled.append(attrs.evolve(each, rows=means.reset_index()))
    return pooled


def _trials(rows: pd.DataFrame, condition: list[str]) -> pd.Series:
    """How many each row's condition has, timeouts included. Exact predictions count alike."""
    if "n" not in rows:
        return pd.Series(1, rows.index)
    sums = rows.groupby(condition)[["n", "probability"]].transform("sum")
    return (sums["n"] / sums["probability"]).fillna(0)


def _bin_means(covariate: pd.Series, trials: float) -> pd.Series:
    count = int(np.clip(trials // _TRIALS_PER_BIN, _FEWEST_BINS, _MOST_BINS))
    bins = pd.qcut(covariate, count, labels=False, duplicates="drop")
    return covariate.groupby(bins).transform("mean")


def _over_subjects(view: FitView, layers: list[Layer]) -> list[Layer]:
    """Means, and for the data their standard errors, in columns that end in `_se`.

    A model is always averaged over everyone. But only some subjects may have made a response, and
    they are no fair sample. So their mean RT is moved by as much as the best model expects it to
    differ from everyone's. If under half of the subjects have an RT, none is shown.
    """
    data, *models = layers
    cell = [*condition_columns(data.rows), "response"]
    times = ["mean_rt", *quantile_columns(data.rows)]
    observed, *predicted = (
        each.rows.set_index(["subject", *cell])[["probability", *times]] for each in layers
    )
    cells, means = observed.groupby(cell), [each.groupby(cell).mean() for each in predicted]
    mean, present = cells.mean(), observed[times].notna()
    if models:
        best = min(range(len(models)), key=lambda i: view.ranked.index(models[i].label))
        of_present = predicted[best][times].where(present).groupby(cell).mean()
        mean[times] += (means[best][times] - of_present).reindex(mean.index).fillna(0)
    mean[times] = mean[times].where(present.groupby(cell).mean() >= 0.5)
    mean = mean.join(cells[["probability", "mean_rt"]].sem().add_suffix("_se"))
    frames = zip(layers, [mean, *means], strict=True)
    return [attrs.evolve(each, rows=rows.reset_index()) for each, rows in frames]
