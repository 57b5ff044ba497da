"""Interpolated log densities against direct ones, for random models.

`python tests/model/test_interpolation.py FIRST LAST` prints the worst errors of those seeds.
"""

import sys
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import ddmlab
from ddmlab.data.sample import Window
from ddmlab.model.engine import leaky_drifts, validity
from ddmlab.model.engine.decisions import CDF, LOG_DENSITY, Decisions
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.prediction import as_conditions
from ddmlab.model.engine.response_times import Predictor, Times
from ddmlab.model.engine.solving import Solving

KINDS = "covariate", "two covariates", "outliers", "meeting", "steps", "in time", "leak", "shape"
# Enough to repay interpolation, but no more. The other kinds have 300.
CONDITIONS = {"two covariates": 1000, "in time": 500, "leak": 100}
RAREST = 1e-4  # density, per second
BOUNDS = {
    "fixed": {},
    "hyperbolic": {"kappa": (0.1, 0.9), "t_half": (0.1, 1)},
    "weibull": {"kappa": (0.2, 0.8), "t_scale": (0.3, 1.2), "shape": (1, 5)},
    "linear": {"rate": (0.3, 1.5)},
}
USUAL = {"a": (0.9, 2.2), "v": (-1, 3), "zr": (0.42, 0.58), "ter": (0.25, 0.4)}
SPREADS = {"eta": (0.3, 1.5), "sz": (0.05, 0.25), "st": (0.03, 0.2)}


def random_model(kind, rng):
    """`x` and `y` lie within ±1, but for outliers."""
    bound = "linear" if kind == "meeting" else str(rng.choice(list(BOUNDS)))
    ranges = USUAL | BOUNDS[bound] | {k: x for k, x in SPREADS.items() if rng.random() < 0.7}
    if kind == "leak":
        ranges |= {"leak": (0.5, 6), "eta": SPREADS["eta"]}
    shapes = {}
    if kind == "shape" or rng.random() < 0.15:
        ranges["st"] = 0.02, 0.3
        shapes["nondecision"] = str(rng.choice(["normal", "exponential", "gamma", "lognormal"]))
    values = {name: round(rng.uniform(*ends), 3) for name, ends in ranges.items()}
    if kind == "meeting" and rng.random() < 0.3:
        values["sb"] = 0.1

    movable = ["a", "v", "zr", "ter", *({"eta", "st", "rate", "t_half", "leak"} & set(values))]
    needs_a_covariate = kind not in ("in time", "leak", "shape")
    count = 2 if kind == "two covariates" else int(rng.random() < 0.6 or needs_a_covariate)
    moved = rng.choice(sorted(movable), count, replace=False).tolist()
    if kind == "meeting" and rng.random() < 0.6:
        moved = ["rate"]
    for name, column in zip(moved, ["x", str(rng.choice(["x", "y"]))], strict=False):
        size, value = rng.uniform(0.1, 1), values[name]
        if name == "v":
            values[name] = f"{value} + {3 * size} * {column}"
        elif name in ("zr", "ter"):
            values[name] = f"{value} + {0.1 * size} * tanh({column})"
        else:
            values[name] = f"{value} * exp({0.4 * size} * min({column}, 5))"
    if kind == "in time":
        values["steady"], size = values["v"], rng.uniform(0.5, 4)
        effect = rng.choice(["x", "x", "exp(-(30 * x - 9) ** 2)"])  # the last fits between nodes
        values["v"] = f"steady + {size} * {effect} * exp(-t / {rng.uniform(0.05, 0.5)})"
    if kind == "steps":
        onset, values["steady"] = round(rng.uniform(0.05, 0.5), 2), values["v"]
        values["v"] = f"steady * (t > {onset}) + {rng.choice([0, 1])} * (t > {onset + 0.1})"
        if moved == ["a"]:
            values["a"] += " * (1 + 0.2 * (x > 0.3))"
    return ddmlab.Model(bound=bound, parameters=values, variability=shapes, noise=1)


def random_case(seed):
    """Each condition has a time that the model drew, and a time from anywhere for each response."""
    rng = np.random.default_rng(seed)
    kind = KINDS[seed % len(KINDS)]
    count = CONDITIONS.get(kind, 300)
    columns = pd.DataFrame(rng.uniform(-1, 1, (count, 2)), columns=["x", "y"])
    if kind == "outliers":
        columns["x"] = np.append(columns.x[3:] / 2, rng.uniform(3, 8, 3) * [1, 1, -0.5])
    while True:
        layout = Layout(random_model(kind, rng), as_conditions(columns))
        if validity.faults(layout, values := layout.known_values()) is None:
            break
    predictor = Predictor(layout, Window())
    with np.errstate(all="ignore"):
        drawn = predictor(values).draw(np.ones((1, count), np.intp), rng)[1]
    rts = np.exp(rng.uniform(np.log(0.15), np.log(4), (count, 2, 2)))
    rts[..., 0] = np.fmin(drawn, 6)[:, None]
    return predictor, values, Times.grid(np.sort(rts))


def errors(seed):
    """The largest in a log density, and in a CDF."""
    predictor, values, times = random_case(seed)
    with np.errstate(all="ignore"):
        solved = predictor(values, latest=6)
        logs, cdfs = solved.log_density(times), solved.cdf(times)
        direct = Decisions(predictor.solving, values, 1, 6, 1)
        with mock.patch.object(leaky_drifts, "MOST_PANELS", 0):
            # With so few times in each condition, each is convolved on its own.
            exact_logs, exact_cdfs = (direct.read(times, each) for each in (LOG_DENSITY, CDF))
        likely = np.maximum(logs, exact_logs) > np.log(RAREST)
        assert (np.isfinite(logs) == np.isfinite(exact_logs)).all()
        return np.abs(logs - exact_logs)[likely].max(), np.abs(cdfs - exact_cdfs).max()


@pytest.mark.parametrize("seed", range(4 * len(KINDS)))
def test_interpolated_readings_agree_with_direct_ones(seed):
    in_logs, in_cdfs = errors(seed)
    assert in_logs < 1e-3
    assert in_cdfs < 2e-5


def covariate_trials(parameters, count, **keys):
    columns = pd.DataFrame({"x": np.random.default_rng(1).normal(size=count)})
    model = ddmlab.Model(parameters=parameters, noise=1, **keys)
    return ddmlab.simulate(model, columns, trials=1, seed=1)


COVARIATE = {"a": "a0 + 0.1 * x", "a0": 1.5, "v": 1, "ter": 0.3, "st": 0.1}
FREE_COVARIATE = COVARIATE | {"a0": {"range": [1, 3]}}


def test_a_few_solves_serve_every_trial():
    trials, solved, solve = covariate_trials(COVARIATE, 2000), [], Solving.solve

    def counting(self, batch):
        solved.append(len(batch.cells))
        return solve(self, batch)

    loss = ddmlab.objective(ddmlab.Model(parameters=FREE_COVARIATE), trials, "likelihood")
    with mock.patch.object(Solving, "solve", counting):
        assert np.isfinite(loss([1.5]))
    assert 0 < sum(solved) < 50


@pytest.mark.parametrize(
    ("changes", "shape", "tick", "window"),
    [
        ({}, "uniform", 1 / 60, {}),
        ({"lapse": 0.03}, "uniform", 0, {"rt_range": (0.4, 2), "deadline": 1.2}),
        ({"ter": "0.3 + 0.02 * x", "ter_gap": "0.01 * x"}, "gamma", 1 / 60, {}),
        ({"ter": "0.15 + 0.02 * x", "st": 0.3, "a": "a0"}, "normal", 0, {}),  # cut at time 0
    ],
)
def test_a_likelihood_is_that_of_direct_solves(changes, shape, tick, window):
    keys = {"variability": {"nondecision": shape}, "lapse_range": (0.1, 2)}
    trials = covariate_trials(COVARIATE | changes, 600, **keys)
    if tick:
        trials["rt"] = (trials.rt / tick).round() * tick
    model = ddmlab.Model(parameters={"lapse": 0} | FREE_COVARIATE | changes, **keys)
    data, tried = ddmlab.read_trials(trials, **window), [[1.4], [1.7]]
    interpolated = ddmlab.objective(model, data, "likelihood")(tried)
    with mock.patch.object(Predictor, "interpolates", False):
        direct = ddmlab.objective(model, data, "likelihood")(tried)
    assert (interpolated != direct).all()
    assert interpolated == pytest.approx(direct, abs=0.02)


def test_a_value_does_not_depend_on_earlier_calls():
    trials = covariate_trials(COVARIATE, 500)
    loss = ddmlab.objective(ddmlab.Model(parameters=FREE_COVARIATE), trials, "likelihood")
    first = loss([1.5])
    assert loss([2.9]) > first
    assert loss([1.5]) == first


def test_conditions_are_told_apart_by_their_values_alone():
    """As when each subject's trials are given that subject's parameters."""
    columns = as_conditions(pd.DataFrame({"x": np.linspace(-2, 2, 400)}))
    layout = Layout(ddmlab.Model(parameters=COVARIATE), columns)
    values, times = layout.known_values(), Times.grid(np.full((400, 2, 1), 0.7))
    values[:, ::2, layout.column["v"]] = 2
    values[:, ::3, layout.column["ter"]] = 0.4
    with np.errstate(all="ignore"):
        solved = Predictor(layout, Window())(values, latest=1)
        exact = solved.decisions.direct(values).read(times, LOG_DENSITY)
        assert solved.log_density(times) == pytest.approx(exact, abs=2e-4)


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]), int(sys.argv[2]))
    table = pd.DataFrame(map(errors, seeds), seeds, ["log density", "CDF"])
    kinds = table.groupby([KINDS[seed % len(KINDS)] for seed in seeds])
    print(kinds.agg(["median", "max", "idxmax"]).to_string(float_format="%.1e"))
