"""Fits of simulated data recover the values that made them."""

import numpy as np
import pandas as pd
import pytest

import ddmlab

TRUTH = {"a": 2.0, "k": 1.0, "ter": 0.3}
LEVELS = {"x": [0.5, 1, 2]}


def recovered(truth, data, objective="g2", ranges=(), parameters=(), **keys):
    free = {name: {"range": dict(ranges).get(name, [0, 10])} for name in truth}
    model = ddmlab.Model(parameters={"v": "k * x", **dict(parameters), **free}, **keys)
    estimates = ddmlab.fit(model, data, objective, jobs=1).parameters
    own = estimates[estimates.parameter.isin(list(truth))]
    return own.pivot(index="subject", columns="parameter", values="estimate")[list(truth)]


def known(truth, parameters=(), **keys):
    return ddmlab.Model(parameters={"v": "k * x", **dict(parameters), **truth}, **keys)


def assert_unbiased(estimates, truth):
    error = estimates.mean() - pd.Series(truth)
    assert (error.abs() < 3.5 * estimates.sem()).all(), error


@pytest.mark.parametrize("objective", ["g2", "chi2", "likelihood"])
@pytest.mark.parametrize("loss", ["trimming", "timeouts", "lapses"])
def test_no_bias_from_what_the_data_lost(loss, objective):
    truth = dict(TRUTH)
    keys = {"lapse_range": [0, 3]} if loss == "lapses" else {}
    if loss == "lapses":
        truth["lapse"] = 0.05
    whole = ddmlab.simulate(known(truth, **keys), LEVELS, trials=2000, subjects=16, seed=4)
    window = {
        "trimming": {"rt_range": [0, whole.rt.quantile(0.9)]},
        "timeouts": {"deadline": whole.rt.quantile(0.85)},
        "lapses": {},
    }[loss]
    data = ddmlab.read_trials(whole, subject="subject", **window)
    ranges = {"a": [0.5, 5], "ter": [0, 1], "lapse": [0, 0.5]}
    assert_unbiased(recovered(truth, data, objective, ranges, **keys), truth)


def test_trimming_fakes_a_collapse_unless_the_model_knows():
    whole = ddmlab.simulate(known(TRUTH), LEVELS, trials=1500, seed=5)
    cut = whole.rt.quantile(0.9)
    fixed = ddmlab.Model(parameters={"v": {"by": "x"}})
    models = {"fixed": fixed, "collapsing": ddmlab.Model(extends=fixed, bound="hyperbolic")}

    def gain(data):
        return -ddmlab.fit(models, data).fits.value.diff().iloc[-1]

    penalty = 2 * np.log(len(whole))
    assert gain(ddmlab.read_trials(whole, rt_range=[0, cut])) < penalty
    assert gain(whole[whole.rt < cut]) > penalty


@pytest.mark.parametrize(
    ("more", "keys"),
    [
        ({"kappa": 0.7, "t_half": 0.4}, {"bound": "hyperbolic"}),
        ({"eta": 1.2, "st": 0.2}, {"variability": {"drift": "uniform", "nondecision": "gamma"}}),
        ({"sb": 1.2}, {}),
        ({"leak": 2.0}, {}),
        ({"pulse": 4.0, "decay": 0.15}, {"parameters": {"v": "k * x - pulse * exp(-t / decay)"}}),
        ({"onset": 0.25}, {"parameters": {"v": "where(t < onset, 0, k * x)"}}),
    ],
)
def test_each_kind_of_model_is_recovered(more, keys):
    truth = TRUTH | more
    data = ddmlab.simulate(known(truth, **keys), {"x": [0.5, 2, 4]}, trials=60_000, seed=6)
    ranges = {"kappa": [0, 1], "t_half": [0.01, 2], "decay": [0.02, 1], "onset": [0.01, 1]}
    estimates = recovered(truth, data, "g2", ranges | {"a": [0.5, 5], "ter": [0, 1]}, **keys)
    np.testing.assert_allclose(estimates.iloc[0], list(truth.values()), rtol=0.12)


def test_trial_by_trial_covariates_are_recovered():
    truth = {"k": 1.0, "a0": 1.5, "a1": 0.3, "ter": 0.3}
    keys = {"parameters": {"a": "a0 + a1 * y"}}
    rng = np.random.default_rng(7)
    trials = pd.DataFrame({"x": rng.normal(1, 1, 6000), "y": rng.uniform(-1, 1, 6000)})
    data = ddmlab.simulate(known(truth, **keys), trials, trials=1, seed=7)
    estimates = recovered(truth, data, "likelihood", **keys)
    np.testing.assert_allclose(estimates.iloc[0], list(truth.values()), rtol=0.1)
