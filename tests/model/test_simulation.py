"""Simulated trials follow the predicted distributions, through every window."""

import numpy as np
import pandas as pd
import pytest

import ddmlab

PLAIN = {"a": 2, "v": 1, "ter": 0}
FULL = {"a": 1.5, "v": "0.8 * x", "eta": 1, "zr": 0.55, "sz": 0.4, "ter": 0.2, "st": 0.3}


def test_the_mean_has_no_bias():
    rts = ddmlab.simulate(ddmlab.Model(parameters=PLAIN), trials=1_000_000).rt
    assert rts.mean() == pytest.approx(0.761594, abs=3 * rts.sem())


@pytest.mark.parametrize(
    ("parameters", "keys", "window"),
    [
        ({}, {}, {}),
        ({"rate": 1.5}, {"bound": "linear"}, {}),
        ({"sb": 0.4}, {}, {"rt_range": (0.3, 0.8)}),
        ({"leak": 3}, {}, {"deadline": 1.0}),
        ({"lapse": 0.1}, {"lapse_range": (0, 3)}, {"rt_range": (0.2, 2), "deadline": 0.9}),
        ({"lapse": 0.1, "guess": 0.2}, {"lapse_range": (0, 3), "guess_range": (0.1, 0.3)}, {}),
        ({"st": 0.6}, {"variability": {"nondecision": "normal", "start": "exponential"}}, {}),
    ],
)
def test_trials_follow_the_predictions(parameters, keys, window):
    model, count = ddmlab.Model(parameters=FULL | parameters, **keys), 100_000
    trials = ddmlab.simulate(model, {"x": [1, 3]}, trials=count, seed=1, **window)
    prediction, times = ddmlab.predict(model, {"x": [1, 3]}, **window), np.geomspace(0.05, 5, 30)
    for i, (_, own) in enumerate(trials.groupby("x")):
        assert len(own) == count
        assert own.rt.isna().mean() == pytest.approx(prediction.timeout[i], abs=0.005)
        for side, response in enumerate((1, 0)):
            rts = np.sort(own.rt[own.response == response])
            expected = prediction.cdf(times)[i, side]
            np.testing.assert_allclose(rts.searchsorted(times) / count, expected, atol=0.006)
            sem = rts.std() / np.sqrt(len(rts))
            assert rts.mean() == pytest.approx(prediction.mean_rt[i, side], abs=4 * sem)


def test_a_seed_fixes_the_trials_and_more_subjects_change_none():
    model = ddmlab.Model(parameters=PLAIN)
    two, three = (ddmlab.simulate(model, trials=50, subjects=n, seed=3) for n in (2, 3))
    pd.testing.assert_frame_equal(two, three[:100])
    assert three.rt.is_unique
    assert not two.rt.equals(ddmlab.simulate(model, trials=50, subjects=2, seed=4).rt)


def test_subjects_draw_their_own_values():
    model = ddmlab.Model(parameters={"a": 0.3, "v": 0, "ter": {"value": 0.5, "sd": 0.05}})
    fastest = ddmlab.simulate(model, trials=100, subjects=200).groupby("subject").rt.min()
    assert (fastest.mean(), fastest.std()) == pytest.approx((0.5, 0.05), abs=0.01)


def test_trials_may_be_an_expression_and_have_a_limit():
    model = ddmlab.Model(parameters=PLAIN)
    trials = ddmlab.simulate(model, {"x": [1, 3]}, trials="10 * x")
    assert trials.x.value_counts().to_dict() == {1: 10, 3: 30}
    with pytest.raises(ddmlab.UserError, match="limit"):
        ddmlab.simulate(model, trials=10**10)
