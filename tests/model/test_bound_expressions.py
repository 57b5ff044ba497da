"""Bounds that a model writes as an expression."""

import numpy as np
import pytest
from pages import page_of
from random_walk import assert_agrees, walk

import ddmlab

TIMES = np.linspace(0.05, 3, 30)
BY_TASK = {"fraction": "1 - rate * t * (task == 'speed')"}
TASKS = {"task": ["accuracy", "speed"]}


def model(bound, **parameters):
    return ddmlab.Model(bound=bound, parameters={"a": 1.6, "v": 1, "ter": 0.3} | parameters)


@pytest.mark.parametrize("more", [{}, {"eta": 1, "sz": 0.3, "leak": 2}, {"sb": 0.2, "v": "2 * t"}])
def test_it_predicts_what_the_same_built_in_does(more):
    values = {"kappa": 0.6, "t_half": 0.4} | more
    written, built_in = (
        ddmlab.predict(model(bound, **values)).cdf(TIMES)
        for bound in ({"fraction": "1 - kappa * t / (t + t_half)"}, "hyperbolic")
    )
    np.testing.assert_allclose(written, built_in, atol=1e-5)


def test_it_may_use_columns_and_standard_parameters_at_any_noise():
    bound = {"fraction": "where(task == 'speed', 1 - fall * t / a, 1 - tanh(t) / 2)"}
    values = {"a": 0.16, "v": 0.1, "ter": 0, "fall": 0.08}
    predicted = ddmlab.predict(ddmlab.Model(noise=0.1, bound=bound, parameters=values), TASKS)
    rng = np.random.default_rng(0)
    for i, share in enumerate([lambda t: 1 - np.tanh(t) / 2, lambda t: 1 - t / 2]):
        bounds = [lambda t, x=x, share=share: x * share(t) for x in (0.8, -0.8)]
        assert_agrees(predicted, i, *walk(*bounds, lambda t: 1, np.zeros(20_000), rng))


@pytest.mark.parametrize("objective", ["g2", "likelihood"])
def test_a_collapse_in_one_condition_is_recovered(objective):
    trials = ddmlab.simulate(model(BY_TASK, rate=0.6), TASKS, trials=2000, seed=1)
    free = ddmlab.Model(bound=BY_TASK, parameters={"rate": {"range": [0, 3]}})
    result = ddmlab.fit(free, trials, objective)
    estimates = result.parameters.set_index("parameter")["estimate"]
    assert estimates[["a", "rate", "ter"]].tolist() == pytest.approx([1.6, 0.6, 0.3], rel=0.1)
    lost = result.collapse.set_index("level")["share_lost"]
    assert lost["accuracy"] == 0 < 0.3 < lost["speed"]


@pytest.mark.parametrize(
    ("text", "flat"),
    [
        ("1 - p * t / (t + q)", {"p": 0}),
        ("p + (1 - p) * exp(-t / (q + 1))", {"p": 1}),
        ("1 - t * where(task == 'speed', p, q)", {"p": 0, "q": 0}),
        ("1 - p * t - q * t * (block > 12)", {"p": 0, "q": 0}),
        ("exp(-t / (p + q + 1))", {}),
    ],
)
def test_the_values_that_make_it_fixed_are_found(text, flat):
    free = model({"fraction": text}, p={"range": [0, 1]}, q={"range": [0, 2]})
    found = {name: x.flat for name, x in free.bound_parameters.items() if x.flat is not None}
    assert found == flat


def test_it_is_never_worse_than_fixed_bounds_and_is_reported(tmp_path):
    ranges = {"kappa": {"range": [0, 1]}, "tau": {"range": [0.5, 2]}}
    study = {
        "design": {"trials": 2000},
        "models": {
            "truth": {
                "bound": {"fraction": "1 + tanh(t)"},
                "parameters": {"a": 1, "v": 1, "ter": 0.3},
            },
            "fixed": {},
            "weibull": {"bound": {"name": "weibull"}, "parameters": {"shape": 2}},
            "own": {
                "extends": "weibull",
                "bound": {"fraction": "1 - kappa * tanh(t / tau)"},
                "parameters": ranges,
            },
        },
        "simulate": {},
        "fit": {"models": ["fixed", "own"]},
    }
    result = ddmlab.run(study, tmp_path, jobs=1)
    fixed, own = result.fits["value"]
    assert own <= fixed
    assert "so the best bound is fixed" in " ".join(result.diagnoses["message"])
    assert "undetermined" not in result.diagnoses["kind"].tolist()
    assert "1 - kappa * tanh(t / tau)" in page_of(result)
    assert result.model("own").bound.expression == "1 - kappa * tanh(t / tau)"


@pytest.mark.parametrize(
    ("bound", "message"),
    [
        ({"fraction": "0.8 - t"}, "bound.fraction: This can be 0.8 at t = 0"),
        ({"fraction": "0.8"}, "does not use `t`"),
        ({"fraction": "1 - rat * t"}, "bound.fraction: `rat` is not a known name"),
        ({"fraction": "1 - t * (task == 'sped')"}, "`task` is never `sped`"),
        ({"fraction": "where(t < 0.3, 1, 0.5)"}, "jump"),
        ("1 - t", "write `bound: {fraction:"),
    ],
)
def test_a_mistake_is_named(bound, message):
    with pytest.raises(ddmlab.UserError, match=message):
        ddmlab.predict(model(bound), TASKS)
