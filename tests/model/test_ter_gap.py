"""A non-decision time for each response."""

import numpy as np
import pandas as pd
import pytest
from random_walk import assert_agrees, walk

import ddmlab

VALUES = {"a": 1.2, "v": "side", "zr": 0.45, "ter": 0.35, "st": 0.15, "ter_gap": 0.08}
TRUTH = ddmlab.Model(parameters=VALUES)
FREE = ddmlab.Model(parameters={"v": {"by": "side"}, "zr": "free", "st": "free"})
SIDES = {"side": [-1, 1]}


@pytest.mark.parametrize("shape", ["uniform", "normal"])
def test_it_agrees_with_a_random_walk_and_with_simulation(shape):
    values = VALUES | {"ter": 0.3, "ter_gap": -0.3, "st": 0.3, "rate": 0.4}
    model = ddmlab.Model(bound="linear", variability={"nondecision": shape}, parameters=values)
    rng, size = np.random.default_rng(0), 20_000
    bounds = [lambda t, x=x: x * (1 - 0.4 * t) for x in (0.6, -0.6)]
    response, time = walk(*bounds, lambda t: 1, np.full(size, -0.06), rng)
    spread = rng.uniform(-0.15, 0.15, (size, 9))
    if shape == "normal":
        spread = rng.normal(0, 0.3 / 12**0.5, (size, 9))
    delays = np.where(response, 0.45, 0.15)[:, None] + spread
    first_possible = delays[np.arange(size), (delays > 0).argmax(axis=1)]
    predicted = ddmlab.predict(model, {"side": [1]})
    assert_agrees(predicted, 0, response, time + first_possible)
    trials = ddmlab.simulate(model, {"side": [1]}, trials=size)
    assert_agrees(predicted, 0, *trials[["response", "rt"]].to_numpy().T)


@pytest.mark.parametrize("more", [{}, {"st": 0}, {"sb": 0.1}])
def test_it_only_moves_each_responses_density(more):
    times = np.array([0.4, 0.5, 1])
    apart, together = (
        ddmlab.predict(TRUTH.with_values(more | {"ter_gap": gap}), SIDES) for gap in (0.08, 0)
    )
    moved = together.logpdf(times + np.array([[0.04], [-0.04]]))
    np.testing.assert_allclose(apart.logpdf(times), moved, atol=1e-4)
    np.testing.assert_allclose(apart.mean_rt - together.mean_rt, [[-0.04, 0.04]] * 2, atol=1e-5)


@pytest.mark.parametrize("objective", ["g2", "likelihood"])
def test_it_is_recovered_and_preferred(objective):
    trials = ddmlab.simulate(TRUTH, SIDES, trials=20_000, seed=1)  # for an SD of 0.005 in the gap
    result = ddmlab.fit(
        {"one": FREE, "two": FREE.with_values({"ter_gap": "free"})}, trials, objective
    )
    estimates = result.parameters.query("model == 'two'").set_index("parameter")["estimate"]
    expected = pytest.approx([1.2, 0.45, 0.35, 0.08], rel=0.15)
    assert estimates[["a", "zr", "ter", "ter_gap"]].tolist() == expected
    assert result.models["model"].tolist() == ["two", "one"]
    assert result.fits["converged"].all()


def test_it_is_not_taken_for_idle_beside_an_expression():
    own = {"v": "d * side", "d": {"range": [0, 9]}, "ter_gap": "free", "guess": "free"}
    result = ddmlab.fit(ddmlab.Model(parameters=own), ddmlab.simulate(TRUTH, SIDES, trials=300))
    assert "undetermined" not in result.diagnoses["kind"].tolist()


def test_a_parameter_or_column_of_that_name_keeps_its_meaning():
    trials = ddmlab.simulate(TRUTH, SIDES, trials=200)

    def fitted(name):
        own = {"ter": f"0.3 + {name} * side", name: {"range": [-0.1, 0.1]}}
        return ddmlab.fit(FREE.with_values(own), trials).predictions

    pd.testing.assert_frame_equal(fitted("ter_gap"), fitted("other"))
    by_column = FREE.with_values({"v": {"by": "ter_gap"}})
    values = ddmlab.fit(by_column, trials.rename(columns={"side": "ter_gap"})).fits["value"]
    assert values.item() == ddmlab.fit(FREE, trials).fits["value"].item()


@pytest.mark.parametrize(
    ("gap", "keys", "message"),
    [(-0.6, {}, "`ter_gap` is -0.6.*would be negative"), (0.1, {"untimed": "lower"}, "no gap")],
)
def test_a_mistake_is_named(gap, keys, message):
    with pytest.raises(ddmlab.UserError, match=message):
        ddmlab.predict(TRUTH.with_values({"ter_gap": gap}), SIDES, **keys)


def test_its_truth_in_a_sweep_is_0_where_the_generating_model_does_not_name_it():
    truth = ddmlab.Model(name="truth", parameters={"a": 1.2, "v": 1, "ter": 0.35})
    free = ddmlab.Model(parameters={"ter_gap": "free"})
    bias = ddmlab.sweep(truth, free, {}, data="exact", jobs=1).bias.set_index("parameter")
    assert bias.loc["ter_gap", "truth"] == 0
    assert bias.loc["ter_gap", "bias"] == pytest.approx(0, abs=1e-4)
