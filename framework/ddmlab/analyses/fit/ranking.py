"""One ranking of all the models that were fitted to the same data, under whichever scenario."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ddmlab.analyses.fit.tables import FitTables
from ddmlab.fitting.fit import Fit
from ddmlab.fitting.misfit import MISFIT
from ddmlab.jobs import fingerprint
from ddmlab.results.columns import stack
from ddmlab.results.tables import Table

if TYPE_CHECKING:
    import pandas as pd

MODELS = Table(
    "models", "model ranked_with", "n_parameters value df misfits delta_bic delta_aic wins n"
)


def ranked_models(scenarios: Mapping[str, FitTables]) -> pd.DataFrame:
    """A model that a scenario leaves as it was stands once, under the first scenario to have it."""
    import pandas as pd

    alike: dict[str, list[pd.DataFrame]] = {}
    seen = []
    for scenario, tables in scenarios.items():
        data = _data_key(tables.fitted) if len(scenarios) > 1 else ""
        models = {fit.name: fit.model for fit in tables.fitted}
        new = [name for name, model in models.items() if (data, name, model) not in seen]
        seen += [(data, name, models[name]) for name in new]
        rows = tables.fits[tables.fits["model"].isin(new)].assign(scenario=scenario)
        alike.setdefault(data, []).append(rows)
    every = [pd.concat(parts, ignore_index=True) for parts in alike.values()]
    rankings = [_ranked(fits) for fits in every if fits.groupby(["scenario", "model"]).ngroups > 1]
    return pd.concat(rankings, ignore_index=True) if rankings else stack([], MODELS.columns)


def _data_key(fits: Sequence[Fit]) -> str:
    """Objectives can be compared only on the same bins or, for likelihoods, the same trials."""
    objective = fits[0].settings.objective
    parts: dict[str, tuple] = {}
    for fit in fits:
        bins = fit.dataset.bins
        if objective == "likelihood":
            (sample,) = fit.dataset.samples
            parts[fit.subject] = sample.outcome, sample.rt, bins.window
        else:
            parts[fit.subject] = bins.edges, bins.counts, bins.timeouts, bins.window
    return fingerprint(objective, parts)


def _ranked(fits: pd.DataFrame) -> pd.DataFrame:
    keys, first = ["scenario", "model"], fits["scenario"].iloc[0]
    # A subject whose fit failed under one model would count against all the others.
    fits = fits[fits.groupby("subject")["value"].transform("size") == fits.groupby(keys).ngroups]
    is_likelihood = fits["objective"] != "chi2"  # G² is one, up to a constant
    value = fits["value"].where(is_likelihood)
    bic = value + fits["n_parameters"] * np.log(fits["n_trials"])
    score = bic.fillna(fits["value"])
    fits = fits.assign(
        misfits=(fits["p_misfit"] <= MISFIT).astype(float).where(fits["p_misfit"].notna()),
        delta_bic=bic,
        delta_aic=value + 2 * fits["n_parameters"],
        wins=score.groupby(fits["subject"]).rank(method="first") == 1,
        n=1,
    )
    sums = fits.groupby(keys, sort=False)[list(MODELS.values)].sum(min_count=1)
    sums[["delta_bic", "delta_aic"]] -= sums[["delta_bic", "delta_aic"]].min()
    ranked = sums.sort_values(["delta_bic", "value"], kind="stable").reset_index()
    return ranked.assign(ranked_with=first)
