"""The ways of writing a parameter, and the errors for those that cannot be."""

import numpy as np
import pytest

import ddmlab

BASE = {"a": 2, "v": 1, "ter": 0.3}


def upper(conditions=None, **parameters):
    model = ddmlab.Model(parameters=BASE | parameters)
    return ddmlab.predict(model, conditions).probability[:, 0]


def test_levels_and_expressions():
    conditions = {"task": ["easy", "hard"], "x": [1, 2]}
    by_level = {"by": ["task", "x"], "value": {"easy": {1: 2, 2: 4}, "hard": {1: 0.5, 2: 1}}}
    gain = {"by": "task", "value": {"easy": 2, "Hard": 0.5}}
    expected = 1 / (1 + np.exp(-2 * np.array([2, 4, 0.5, 1])))
    np.testing.assert_allclose(upper(conditions, v=by_level), expected, atol=1e-5)
    np.testing.assert_allclose(upper(conditions, v="k * x", k=gain), expected, atol=1e-5)
    written = "x * where(task == 'easy', 2, 0.5) + 0 * t"
    np.testing.assert_allclose(upper(conditions, v=written), expected, atol=1e-5)


def test_extends_replaces_a_parameter_whole_and_drops_what_is_unused():
    base = ddmlab.Model(bound="linear", parameters={"v": {"by": "x"}, "rate": 1, "a": 2, "ter": 0})
    child = ddmlab.Model(extends=base, bound="fixed", parameters={"v": 1})
    assert ddmlab.predict(child).probability[0, 0] == pytest.approx(upper()[0])


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"zr": 0.9, "sz": "0.4 * a"}, r"parameters\.sz: `sz` is 0\.8 in the condition x -3"),
        ({"ter": 0.1, "st": 0.3}, r"parameters\.st: `st` is 0\.3 in the condition x -3.*negative"),
        ({"a": "1.5 + 0.8 * x"}, r"parameters\.a: `a` is -0\.9 in the condition x -3"),
        ({"v": "log(x)"}, r"`v` is nan in the condition x -3"),
        ({"sb": 2.5}, "would pass the start"),
        ({"z": 0.5}, "Write `zr`"),
        ({"t0": 0.3}, "Write `ter`"),
        ({"sv": 1}, "Write `eta`"),
        ({"kappa": 0.5}, "bound: hyperbolic"),
        ({"etta": 1}, "Did you mean `eta`"),
        ({"v": "k * x", "k": "free"}, "no default range"),
        ({"v": "k", "k": "2 * v"}, "circle"),
        ({"v": {"by": "y", "value": {1: 1}}}, "no column `y`"),
        ({"v": {"by": "x", "value": {1: 1}}}, "Add a value for x -3"),
        ({"v": [1, 2]}, "cannot be a list"),
        ({"v": "free"}, "`v` is free"),
        ({"a": "1 + t"}, r"parameters\.a.*`t`"),
        ({"lapse": 0.1}, "lapse_range"),
    ],
)
def test_mistakes_name_the_parameter_and_the_remedy(parameters, message):
    with pytest.raises(ddmlab.UserError, match=message):
        upper({"x": [-3, 1]}, **parameters)
