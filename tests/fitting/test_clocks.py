"""Fits to times that lie on the ticks of a clock, or near them."""

import numpy as np
import pytest

import ddmlab

KNOWN = ddmlab.Model(parameters={"a": 1.2, "v": "c", "ter": 0.3})
FIXED = ddmlab.Model(parameters={"v": {"by": "c"}})
MODELS = [FIXED, ddmlab.Model(extends=FIXED, bound="hyperbolic")]


def on_clock(tick, seed, jitter=0.0, trials=500):
    data = ddmlab.simulate(KNOWN, {"c": [0.4, 1.6, 4]}, trials=trials, seed=seed)
    noise = np.random.default_rng(seed).normal(0, jitter * tick, len(data))
    return data.assign(rt=(np.rint(data.rt / tick) * tick + noise).round(3))


def tick_of(data):
    return ddmlab.read_trials(data).samples([])["all"].tick


@pytest.mark.parametrize("tick", [0.1, 0.25])
@pytest.mark.parametrize("seed", range(5))
def test_a_coarse_clock_invents_no_collapse_by_likelihood(tick, seed):
    result = ddmlab.compare(MODELS, on_clock(tick, seed), ["bic"], objective="likelihood", jobs=1)
    assert list(result.comparison.winner) == ["fixed"]
    estimates = result.fitted[0].free
    assert estimates["a"] == pytest.approx(1.2, rel=0.06)
    assert estimates["ter"] == pytest.approx(0.3, abs=0.02)


def test_a_tick_far_out_in_the_tail_keeps_its_likelihood():
    data = on_clock(0.05, 0)
    model, x = ddmlab.Model(parameters={"lapse": 0}), [1.2, 1.6, 0.3]

    def value(slowest):
        data.loc[0, "rt"] = slowest
        return ddmlab.objective(model, data, "likelihood")(x)

    decay = np.pi**2 / (2 * 1.2**2) + 1.6**2 / 2
    assert value(22) - value(2) == pytest.approx(2 * 20 * decay, abs=0.01)


@pytest.mark.parametrize(("tick", "jitter"), [(0.008, 0.09), (0.008, 0.18), (1 / 60, 0.15)])
def test_times_near_a_grid_are_on_a_clock(tick, jitter):
    assert tick_of(on_clock(tick, 0, jitter)) == pytest.approx(tick, rel=0.005)


@pytest.mark.parametrize("modes", [2, 3, 5])
def test_the_modes_of_a_distribution_are_no_clock(modes):
    data, rng = on_clock(0.001, 0), np.random.default_rng(0)
    data["rt"] = rng.normal(0.4 * rng.integers(1, modes + 1, len(data)), 0.03)
    assert tick_of(data) == 0
