"""Data and predictions, pooled over conditions and averaged over subjects."""

from collections.abc import Collection
from typing import Any

import attrs
import numpy as np
import pandas as pd

from ddmlab.analyses.fit.plots.factors import is_covariate
from ddmlab.analyses.fit.plots.traces import Trace, as_condition, summaries
from ddmlab.analyses.fit.view import FitView
from ddmlab.report.rows import check_choice, condition_columns, quantile_columns, select

_FEWEST_BINS, _MOST_BINS, _TRIALS_PER_BIN = 5, 10, 1000


def averages(
    view: FitView,
    subject: Any,
    model: Any,
    condition: Any,
    x: str | None,
    pool: Collection[str],
    response: str | None = None,
) -> list[Trace]:
    """One row for each condition and response. The stimulus's sides are pooled unless chosen.

    A figure's panels differ only in their `condition`, so the rest of the work is remembered.
    """
    table = view.need("predictions", "a fit, or a study with `predict`")
    columns, condition = condition_columns(table), as_condition(table, condition)
    for name in (*pool, *condition, *filter(None, [x])):
        check_choice("condition", name, columns)
    pooled = {*pool, view.run.get("side")} - {x, *condition}
    by_bound = response is not None and response not in view.responses_in(table)
    key = repr((subject, model, sorted(filter(None, pooled)), list(condition), by_bound))
    if key not in view.averages:
        traces = summaries(view, subject, model, None, response)
        binned = [name for name in columns if is_covariate(table[name]) and name not in condition]
        if binned or pooled & set(columns):
            traces = _pooled(traces, [name for name in columns if name not in pooled], binned)
        view.averages[key] = _over_subjects(view, traces) if traces[0].is_data else traces
    return [attrs.evolve(each, rows=select(each.rows, **condition)) for each in view.averages[key]]


def _pooled(traces: list[Trace], kept: list[str], binned: list[str]) -> list[Trace]:
    """Each subject's conditions that agree in the `kept` columns, weighted by their trials.

    Quantiles are averaged. A covariate has none, as it leaves a condition too few trials.
    """
    first = traces[0].rows
    subject = ["subject"] * ("subject" in first)
    own = [*subject, *condition_columns(first)]
    cells = first[[*own, "response"]].assign(trials=_trials(first, own))
    keys = cells[[*subject, *kept, "response"]].copy()
    for name in set(binned) & set(kept):
        keys[name] = _bin_means(keys[name], cells["trials"].sum() / 2)
    times = ["mean_rt", *([] if binned else quantile_columns(first))]
    pooled = []
    for each in traces:
        rows = cells.merge(each.rows, how="left").set_axis(cells.index)
        responses = rows["trials"] * rows["probability"]
        weights = rows[times].notna().mul(responses, axis=0)
        weights["probability"] = rows["trials"].where(responses.notna())
        values = rows[list(weights)]
        sums, totals = (
            x.groupby([keys[k] for k in keys]).sum() for x in (weights * values, weights)
        )
        pooled.append(attrs.evolve(each, rows=(sums / totals).reset_index()))
    return pooled


def _trials(rows: pd.DataFrame, condition: list[str]) -> Any:
    """How many each row's condition has, timeouts included. Exact predictions count alike."""
    if "n" not in rows:
        return 1
    sums = rows.groupby(condition)[["n", "probability"]].transform("sum")
    return (sums["n"] / sums["probability"]).fillna(0)


def _bin_means(covariate: pd.Series, trials: float) -> pd.Series:
    count = int(np.clip(trials // _TRIALS_PER_BIN, _FEWEST_BINS, _MOST_BINS))
    bins = pd.qcut(covariate, count, labels=False, duplicates="drop")
    return covariate.groupby(bins).transform("mean")


def _over_subjects(view: FitView, traces: list[Trace]) -> list[Trace]:
    """Means, and for the data their standard errors, in columns that end in `_se`.

    A model is always averaged over everyone. But only some subjects may have made a response, and
    they are no fair sample. So their mean RT is moved by as much as the best model expects it to
    differ from everyone's. If under half of the subjects have an RT, none is shown.
    """
    data, *models = traces
    cell = [*condition_columns(data.rows), "response"]
    times = ["mean_rt", *quantile_columns(data.rows)]
    observed, *predicted = (
        each.rows.set_index(["subject", *cell])[["probability", *times]] for each in traces
    )
    cells, means = observed.groupby(cell), [each.groupby(cell).mean() for each in predicted]
    mean, present = cells.mean(), observed[times].notna()
    if models:
        best = min(range(len(models)), key=lambda i: view.ranked.index(models[i].label))
        of_present = predicted[best][times].where(present).groupby(cell).mean()
        mean[times] += (means[best][times] - of_present).reindex(mean.index).fillna(0)
    mean[times] = mean[times].where(present.groupby(cell).mean() >= 0.5)
    mean = mean.join(cells[["probability", "mean_rt"]].sem().add_suffix("_se"))
    frames = zip(traces, [mean, *means], strict=True)
    return [attrs.evolve(each, rows=rows.reset_index()) for each, rows in frames]
