"""Cavanagh's data, and the model and priors of the reference posterior, for ddmlab and for Stan."""

import resource
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import ddmlab
from benchmarks.published import read_published
from ddmlab.data import Trials
from ddmlab.fitting.intervals import Z95

FILE = "cavanagh2011.csv"
PLAIN = ddmlab.Model(parameters={"v": {"by": "stim"}})
LINEAR = ddmlab.Model(extends=PLAIN, bound="linear")
THETA = ddmlab.Model(
    extends=PLAIN,
    parameters={
        "a": "a0 + b * theta",
        "a0": {"range": [0.3, 5]},
        "b": {"range": [-1, 1], "by": ["conf", "dbs"]},
    },
)


def _log_normal(centre: float) -> dict[str, Any]:
    return {"between": np.exp([centre - Z95, centre + Z95]).tolist(), "sd": float(np.exp(centre))}


REFERENCE_KEYS: dict[str, Any] = {
    "correlations": False,
    "priors": {
        "v": {"between": [-3 * Z95, 3 * Z95], "sd": 1},
        "a": _log_normal(0.4),
        "ter": _log_normal(-1),
    },
}

_PROGRAM = """
data {
  int trials, subjects;
  array[trials] int subject, stim, response;
  vector[trials] rt;
  vector[subjects] fastest;
}
parameters {
  vector[5] mu;
  vector<lower=0>[5] sigma;
  matrix[subjects, 3] v;
  vector[subjects] log_a;
  vector<upper=log(fastest)>[subjects] log_t;
}
model {
  vector[trials] drift;
  for (i in 1:trials) drift[i] = (2 * response[i] - 1) * v[subject[i], stim[i]];
  mu ~ normal([0, 0, 0, 0.4, -1], [3, 3, 3, 1, 1]);
  sigma ~ normal(0, 1);
  for (k in 1:3) v[, k] ~ normal(mu[k], sigma[k]);
  log_a ~ normal(mu[4], sigma[4]);
  log_t ~ normal(mu[5], sigma[5]);
  rt ~ wiener(exp(log_a)[subject], exp(log_t)[subject], 0.5, drift);
}
"""


def trials(folder: Path) -> Trials:
    return read_published(folder / FILE)


def on_reference_scales(result: ddmlab.Results) -> dict[str, np.ndarray]:
    """The draws, by the reference's names. It has `a` and `ter` in logs."""
    draws, found = result.draws()["posterior"], {}
    for level in ("LL", "WL", "WW"):
        found[f"mu_v[{level}]"] = draws["v_mean"].sel(v_mean_level=level)
        found[f"sd_v[{level}]"] = draws["v_sd"].sel(v_sd_level=level)
        own = draws["v_subject"].sel(v_subject_level=level)
        found |= {f"v[{x},{level}]": own.sel(subject=x) for x in own["subject"].to_numpy()}
    for name, short in (("a", "a"), ("ter", "t")):
        found[f"mu_{short}"] = np.log(draws[f"{name}_median"])
        found[f"sd_{short}"] = np.sqrt(2 * np.log(draws[f"{name}_mean"] / draws[f"{name}_median"]))
        own = np.log(draws[f"{name}_subject"])
        found |= {f"log_{name}[{x}]": own.sel(subject=x) for x in own["subject"].to_numpy()}
    return {name: each.to_numpy() for name, each in found.items()}


def seconds_of_stan(folder: Path, ess: int = 400) -> float:
    """CmdStan's CPU time for 4 chains to reach this ESS, without compiling.

    One chain is run, with a warm-up of 200 where the default is 1,000, and its time is scaled.
    """
    import cmdstanpy
    from arviz_stats.base import array_stats

    table = pd.read_csv(folder / FILE)
    fastest = table.groupby("subj_idx")["rt"].min().to_numpy()
    data = {
        "trials": len(table),
        "subjects": len(fastest),
        "subject": table["subj_idx"] + 1,
        "stim": table["stim"].astype("category").cat.codes + 1,
        "response": table["response"].astype(int),
        "rt": table["rt"],
        "fastest": fastest,
    }
    with tempfile.TemporaryDirectory() as scratch:
        (program := Path(scratch, "cavanagh.stan")).write_text(_PROGRAM)
        model = cmdstanpy.CmdStanModel(stan_file=program, stanc_options={"O1": True})
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        keys = {"iter_warmup": 200, "iter_sampling": 300, "inits": 0.5, "show_progress": False}
        fit = model.sample(data, chains=1, seed=1, save_warmup=True, **keys)
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        draws = fit.draws_pd(inc_warmup=True)
    warm_up, kept = draws[: fit.num_draws_warmup], draws[fit.num_draws_warmup :]
    parameters = kept.loc[:, ~kept.columns.str.endswith("__")].to_numpy()
    reached = array_stats.ess(parameters[None], chain_axis=0, draw_axis=1).min()
    steps = 4 * warm_up["n_leapfrog__"].sum() + ess / reached * kept["n_leapfrog__"].sum()
    return seconds * steps / draws["n_leapfrog__"].sum()
