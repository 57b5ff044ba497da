"""Options of a shape that are parameters."""

import attrs
import numpy as np
import pytest
from pages import page_of
from random_walk import assert_agrees, walk
from scipy import stats

import ddmlab

TIMES = np.linspace(0.05, 3, 30)
VALUES = {"a": 1.4, "v": 1.2, "ter": 0.4, "eta": 1, "sz": 0.4, "st": 0.25}
SKEWED = {"nondecision": {"name": "lognormal", "sigma": "skew"}}
TASKS = {"task": [1, 2]}


@attrs.frozen
class Student(ddmlab.VariabilityDistribution):
    df: float

    def cdf(self, x):
        return stats.t.cdf(x, self.df)

    def ppf(self, p):
        return stats.t.ppf(p, self.df)


def by_task(*values):
    return {"by": "task", "value": dict(enumerate(values, 1))}


@pytest.mark.parametrize("more", [{}, {"leak": 2}, {"sb": 0.1}])
@pytest.mark.parametrize("role", ["drift", "start", "nondecision"])
@pytest.mark.parametrize(("shape", "option"), [("gamma", "shape"), ("beta", "alpha")])
def test_each_condition_has_the_shape_of_its_own_value(role, shape, option, more):
    def cdfs(value, conditions=None, **own):
        variability = {role: {"name": shape, option: value}}
        model = ddmlab.Model(variability=variability, parameters=VALUES | more | own)
        return ddmlab.predict(model, conditions).cdf(TIMES)

    linked = cdfs("skew", TASKS, skew=by_task(1.5, 4))
    np.testing.assert_allclose(linked, np.concatenate([cdfs(1.5), cdfs(4)]), atol=2e-6)


def test_lognormal_times_agree_with_a_random_walk_and_with_simulation():
    values = {"a": 1, "v": 2, "ter": 0.4, "st": 0.4, "skew": by_task(0.2, 1)}
    model = ddmlab.Model(variability=SKEWED, parameters=values)
    predicted, rng = ddmlab.predict(model, TASKS), np.random.default_rng(0)
    response, time = walk(lambda t: 0.5, lambda t: -0.5, lambda t: 2, np.zeros(20_000), rng)
    trials = ddmlab.simulate(model, TASKS, trials=20_000)
    for i, shape in enumerate(map(stats.lognorm, (0.2, 1))):
        scores = (shape.rvs(len(time), rng) - shape.mean()) / shape.std()
        assert_agrees(predicted, i, response, time + 0.4 + scores * 0.4 / 12**0.5)
        assert_agrees(
            predicted, i, *trials[trials["task"] == i + 1][["response", "rt"]].to_numpy().T
        )


@pytest.mark.parametrize(
    ("role", "shape", "option"),
    [("nondecision", "gamma", "shape"), ("drift", "gamma", "shape"), ("start", "beta", "alpha")],
)
def test_an_option_is_swept_and_recovered(role, shape, option):
    variability = {role: {"name": shape, option: "skew"}}
    truth = ddmlab.Model(variability=variability, parameters=VALUES | {"skew": 2})
    free = truth.with_values({"a": "free", "v": "free", "skew": {"range": [0.8, 10]}})
    result = ddmlab.sweep(truth, free, {}, grid={"skew": [1.5, 3]}, data="exact", jobs=1)
    found = result.recovery.query("parameter == 'skew'")
    assert found["truth"].tolist() == [1.5, 3]
    assert found["estimate"].tolist() == pytest.approx([1.5, 3], rel=0.1)


def test_the_skew_of_non_decision_time_is_recovered_from_trials(tmp_path):
    values = {"a": 0.8, "v": 3, "ter": 0.4, "st": 0.35, "skew": 0.6}
    free = {"st": "free", "skew": {"range": [0.05, 1.5]}}
    study = {
        "design": {"trials": 3000},
        "models": {
            "truth": {"variability": SKEWED, "parameters": values},
            "free": {"variability": SKEWED, "parameters": free},
        },
        "simulate": {},
        "fit": {"objective": "likelihood"},
    }
    result = ddmlab.run(study, tmp_path, jobs=1)
    estimates = result.parameters.set_index("parameter")["estimate"]
    assert estimates[list(values)].tolist() == pytest.approx(list(values.values()), rel=0.2)
    assert "lognormal (sigma skew)" in page_of(result)
    assert ddmlab.predict(result).mean_rt[0, 0] == pytest.approx(result.predictions["mean_rt"][0])


@pytest.mark.parametrize(
    ("shape", "skew", "message"),
    [
        ({"name": "gamma", "shape": "free"}, None, "variability.start.shape: Give a number, or"),
        ({"name": "gamma", "shape": "skew"}, {"range": [0, 5]}, "0.1 to 1000.*`range` of `skew`"),
        ({"name": "gamma", "shape": "skew"}, by_task(2, 0.01), "task 2, x 0. It is an option of a"),
        ({"name": "gamma", "shape": "skew"}, "1 + x", "30 different shapes"),
        ({"name": "beta", "beta": "skew"}, by_task(2, 0.1), "`sz` is 0.6 in the condition task 2"),
        ({"name": Student, "df": "skew"}, {"range": [2, 9]}, "infinite variance.*`skew`"),
    ],
)
def test_a_mistake_is_named(shape, skew, message):
    values = VALUES | {"sz": 0.6} | ({"skew": skew} if skew else {})
    with pytest.raises(ddmlab.UserError, match=message):
        model = ddmlab.Model(variability={"start": shape}, parameters=values)
        ddmlab.predict(model, TASKS | {"x": list(range(30))})
