"""One fit's rows in the tables of fits, parameters, predictions and observations."""

import numpy as np

from ddmlab.fitting.fit import Fit
from ddmlab.fitting.intervals import interval
from ddmlab.fitting.levels import columns_behind, levels_in
from ddmlab.fitting.misfit import chi_square, judged_bins, residuals
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.prediction import summary_columns
from ddmlab.results.columns import Columns, renamed_for_tables


def fit_columns(fit: Fit) -> Columns:
    columns = fit.keyed(
        group=fit.group,
        objective=fit.settings.objective,
        value=fit.value,
        n_parameters=fit.n_parameters,
        n_trials=fit.n_trials,
        converged=fit.estimate.converged,
    )
    if fit.group is None:
        del columns["group"]
    test = chi_square(fit)
    p = np.nan if fit.dataset.bins.exact else fit.bootstrap.p_misfit if fit.bootstrap else test.p
    return columns | {"misfit_value": test.value, "df": test.df, "p_misfit": p}


def parameter_columns(fit: Fit) -> Columns:
    """Free parameters, fixed ones that are not simply 0, and those of expressions."""
    layout, derived = fit.layout, derived_places(fit.layout)
    # Whether a 0 was named must not matter, since the filled-in study names them all.
    slots = [s for s in layout.slots if s.value != 0 or s.level]
    places = [(slot.name, slot.level, slot.conditions.argmax()) for slot in slots] + derived
    names, levels, conditions = map(list, zip(*places, strict=True))
    values = fit.values_with_replicates(np.array(conditions))
    rows = values[:, np.arange(len(names)), [layout.column[name] for name in names]]
    free = np.array([slot.value is None for slot in slots] + [False] * len(derived))
    is_derived = np.arange(len(names)) >= len(slots)
    at_limit = np.zeros(len(names), bool)
    at_limit[free] = fit.estimate.at_limit
    spread = {}
    for name, of_derived in interval(rows[:, is_derived], fit.bootstrap).items():
        spread[name] = column = np.full(len(names), np.nan)
        column[free], column[is_derived] = fit.intervals[name], of_derived
    return fit.keyed(
        parameter=names,
        level=levels,
        estimate=rows[0],
        free=free,
        derived=is_derived,
        at_limit=at_limit,
        **spread,
    )


def prediction_columns(fit: Fit) -> Columns:
    own = fit.prediction
    quantiles = own.quantiles(fit.settings.quantiles)
    return fit.keyed(**_summary(fit, own.probability, own.mean_rt, quantiles))


def observed_columns(fit: Fit) -> Columns:
    bins = fit.dataset.bins
    shares = bins.choices / np.maximum(fit.counts, 1e-300)[:, None]
    columns = _summary(fit, shares, bins.mean_rt, bins.quantile_rts)
    return {"subject": fit.subject, **columns, "n": bins.choices.ravel()}


def residual_columns(fit: Fit) -> Columns:
    bins = judged_bins(fit)
    of_choices, of_times = residuals(fit, bins)
    conditions = renamed_for_tables(bins.conditions)
    columns = summary_columns(conditions, of_choices, of_choices, of_times, fit.settings.quantiles)
    del columns["mean_rt"]
    return fit.keyed(**columns)


def _summary(fit: Fit, shares: np.ndarray, mean_rt: np.ndarray, quantiles: np.ndarray) -> Columns:
    conditions = renamed_for_tables(fit.dataset.bins.conditions)
    return summary_columns(conditions, shares, mean_rt, quantiles, fit.settings.quantiles)


def derived_places(layout: Layout) -> list[tuple[str, str, int]]:
    """The name, level and a condition of each value that an expression gives.

    Those that follow a continuous column are left out: they have one for every trial.
    """
    places = []
    for name in layout.expressions:
        discrete, continuous = columns_behind(layout, [name])
        if not continuous:
            levels = levels_in(layout.conditions, discrete)
            places += [(name, level, members[0]) for level, members in levels.items()]
    return places
