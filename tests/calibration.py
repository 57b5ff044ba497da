"""Simulation-based calibration of hierarchical fits (Talts et al., 2018).

A population is drawn from the priors, and trials from the population. If the posterior is right,
the true values rank anywhere among its draws with equal chance. The priors are written here anew,
from the manual.
"""

import numpy as np
import pandas as pd
from scipy import special, stats

import ddmlab

RANKS = 40  # among 39 draws
AT_TIME = 0.25
KAPPA_RANGE = (-3, 2)


def to_kappa(x):
    return KAPPA_RANGE[0] + np.ptp(KAPPA_RANGE) * special.expit(x)


# For each free value: its scale's inverse, and on that scale the prior's centre, spread and SD.
PLAIN = {
    "a": (np.exp, np.log(1.4), 0.12, 0.1),
    "v[easy]": (np.array, 2, 0.4, 0.3),
    "v[hard]": (np.array, 0.7, 0.4, 0.3),
    "ter": (np.exp, np.log(0.35), 0.15, 0.1),
}
COLLAPSING = PLAIN | {
    "kappa": (to_kappa, 0.8, 0.3, 0.15),
    "st": (special.expit, special.logit(0.25), 1, 0.5),  # the default, as a share of its room
}


def written_priors(priors):
    written = {}
    for label, (own, centre, spread, sd) in priors.items():
        slope = (own(centre + 1e-6) - own(centre - 1e-6)) / 2e-6
        between = own(centre + stats.norm.ppf([0.025, 0.975]) * spread).tolist()
        written[label] = {"between": between, "sd": float(sd * slope)}
    written.pop("st", None)
    return written


def in_own_units(priors, points):
    values = {label: own(x) for (label, (own, *_)), x in zip(priors.items(), points.T, strict=True)}
    if "st" in values:
        values["st"] = values["st"] * np.minimum(2 * values["ter"], 2)
        values["a"] = values["a"] / (1 - values["kappa"] * AT_TIME / (AT_TIME + 1))
    return values


def model_of(priors, **parameters):
    if "kappa" not in priors:
        return ddmlab.Model(parameters=parameters)
    return ddmlab.Model(bound="hyperbolic", parameters={"t_half": 1, **parameters})


def drawn(priors, subjects, trials, rng):
    """Some true values, by their names among the draws, and trials that they gave."""
    _, centre, spread, scale = map(np.array, zip(*priors.values(), strict=True))
    mean = rng.normal(centre, spread)
    hidden = np.diag(4 * rng.normal(0, scale) ** 2)
    covariance = stats.invwishart(4 + len(mean) - 1, hidden).rvs(random_state=rng)
    people = in_own_units(priors, rng.multivariate_normal(mean, covariance, subjects))
    parts = []
    for subject in range(subjects):
        own = {label: float(values[subject]) for label, values in people.items()}
        v = {"by": "level", "value": {x: own.pop(f"v[{x}]") for x in ("easy", "hard")}}
        design, seed = {"level": ["easy", "hard"]}, int(rng.integers(2**31))
        part = ddmlab.simulate(model_of(priors, v=v, **own), design, trials=trials // 2, seed=seed)
        parts.append(part.assign(subject=subject))

    sd, middle = np.sqrt(covariance.diagonal()), in_own_units(priors, mean[None])
    truth = {(label, "median"): values[0] for label, values in middle.items()}
    truth |= {(label, "subject"): values[0] for label, values in people.items()}
    truth |= {("v[easy]", "sd"): sd[1], ("v[hard]", "sd"): sd[2]}
    truth["ter", "sd"] = stats.lognorm(sd[3], scale=np.exp(mean[3])).std()
    truth["v[easy; v[hard]]", "correlation"] = covariance[1, 2] / (sd[1] * sd[2])
    return truth, pd.concat(parts)


def ranks(priors, seed, subjects, trials, iterations):
    """Each true value's rank, or None for a data set that the priors above are not those of.

    Whether a data set is left out depends on its trials alone, which keeps the ranks uniform.
    """
    free = {"v": {"by": "level"}, "lapse": 0}
    if "kappa" in priors:
        free |= {"kappa": {"range": KAPPA_RANGE}, "st": "free"}
    truth, data = drawn(priors, subjects, trials, np.random.default_rng(seed))
    keys = {"priors": written_priors(priors), "ess": 50, "most_iterations": iterations}
    result = ddmlab.hierarchical(model_of(priors, **free), data, seed=seed, jobs=1, **keys)
    if (result.priors["at_time"].dropna() != AT_TIME).any():
        return None
    found, posterior = {}, result.draws()["posterior"]
    for (label, statistic), value in truth.items():
        name, _, level = label.removesuffix("]").partition("[")
        draws = posterior[f"{name}_{statistic}"]
        draws = draws.sel({f"{name}_{statistic}_level": level}) if level else draws
        draws = (draws.isel(subject=0) if statistic == "subject" else draws).to_numpy().ravel()
        spaced = draws[np.linspace(0, len(draws) - 1, RANKS - 1).astype(int)]
        found[f"{statistic} of {label}"] = int((spaced < value).sum())
    return found
