"""Parameters that move a step in the drift, or a kink in a bound."""

import attrs
import numpy as np
import pytest

import ddmlab

ONSET = {"v": "wt * w + where(t > lag, wh * h, 0)"}
TRUTH = {"a": 2.181, "wt": 0.961, "wh": 0.938, "lag": 0.176, "ter": 0.4}
RANGES = {"wt": {"range": [-5, 5]}, "wh": {"range": [-5, 5]}, "lag": {"range": [0, 2]}}


@attrs.frozen
class Delayed(ddmlab.Bound):
    rate: float = ddmlab.parameter(0, 3, flat=0, unit="1/s")
    delay: float = ddmlab.parameter(0.05, 2, unit="s")

    def fraction(self, t):
        return 1 - self.rate * np.maximum(t - self.delay, 0)


def onset_trials(each=200):
    known = ddmlab.Model(parameters=ONSET | TRUTH)
    return ddmlab.simulate(known, {"h": [-1, 0, 1], "w": [-1, 1]}, trials=each, seed=159)


def value_at(truth, model, data, objective):
    loss = ddmlab.objective(model, data, objective)
    return loss([truth[name] for name in loss.names])


@pytest.mark.parametrize("objective", ["likelihood", "g2"])
def test_an_onset_is_fitted_and_has_an_interval(objective):
    model, data = ddmlab.Model(parameters=ONSET | RANGES), onset_trials()
    result = ddmlab.fit(model, data, objective, intervals=20 * (objective == "g2"), jobs=1)
    assert result.fits.value[0] <= value_at(TRUTH, model, data, objective)
    assert result.diagnoses.empty
    lag = result.parameters.set_index("parameter").loc["lag"]
    assert lag.estimate == pytest.approx(0.176, abs=0.02)
    if objective == "g2":
        assert 0.05 < lag.lower < 0.176 < lag.upper < 0.3


@pytest.mark.parametrize("lag", [0.01, 0.176, 0.9])
def test_a_nudge_to_an_onset_gives_its_true_gradient(lag):
    loss = ddmlab.objective(ddmlab.Model(parameters=ONSET | RANGES), onset_trials())
    objective = loss._objective

    def slope(step, block):
        free = np.array([[(TRUTH | {"lag": lag + x})[n] for n in loss.names] for x in (0, step)])
        terms = objective.terms(objective.layout.values(free), block)
        return np.diff((terms**2).sum(axis=1))[0] / step

    assert slope(1e-7, block=2) == pytest.approx(slope(1e-4, block=1), rel=0.03)


def test_an_onset_of_nothing_changes_no_prediction():
    result = ddmlab.fit(ddmlab.Model(parameters=ONSET | RANGES | {"wh": 0}), onset_trials(60))
    assert "`lag` changes no prediction" in " ".join(result.diagnoses.message)


@pytest.mark.parametrize("objective", ["likelihood", "g2"])
def test_a_kink_in_a_bound_is_fitted(objective):
    truth = {"a": 2, "v": 1, "ter": 0.3, "rate": 1.2, "delay": 0.45}
    data = ddmlab.simulate(ddmlab.Model(bound=Delayed, parameters=truth), trials=2000)
    model = ddmlab.Model(bound=Delayed)
    result = ddmlab.fit(model, data, objective)
    assert result.fits.value[0] <= value_at(truth, model, data, objective)
    assert result.fitted[0].free["delay"] == pytest.approx(0.45, abs=0.08)
