"""Fast guesses, and models that use the name `guess` for something of their own."""

import attrs
import numpy as np
import pytest

import ddmlab

PLAIN = {"a": 1.6, "v": 1.1, "ter": 0.3}
SPANS = {"lapse_range": (0.2, 3), "guess_range": (0.1, 0.35)}


def series_density(t, a, v):
    """At the upper bound, from a central start: the large-time series (Feller, 1968)."""
    k = np.arange(1, 400)[:, None]
    terms = k * np.sin(k * np.pi / 2) * np.exp(-(k**2) * np.pi**2 * np.abs(t) / (2 * a**2))
    density = np.pi / a**2 * np.exp(v * a / 2 - v**2 * t / 2) * terms.sum(axis=0)
    return np.where(t > 0.002, density, 0)


def test_guesses_and_lapses_match_a_mixture_that_is_worked_out_here():
    prediction = ddmlab.predict(
        ddmlab.Model(parameters=PLAIN | {"lapse": 0.04, "guess": 0.1}, **SPANS)
    )
    t = np.arange(0.0005, 10, 0.001)
    flips = 0.04 * ((t > 0.2) & (t < 3)) / 2.8 + 0.1 * ((t > 0.1) & (t < 0.35)) / 0.25
    density = np.array([0.86 * series_density(t - 0.3, 1.6, v) + flips / 2 for v in (1.1, -1.1)])
    np.testing.assert_allclose(prediction.pdf(t[:4000])[0], density[:, :4000], atol=1e-3)
    cdf = density.cumsum(axis=1) * 0.001
    np.testing.assert_allclose(prediction.cdf(t + 0.0005)[0], cdf, atol=2e-5)
    np.testing.assert_allclose(prediction.mean_rt[0], density @ t / density.sum(axis=1), atol=1e-4)


@pytest.mark.parametrize("objective", ["g2", "likelihood"])
@pytest.mark.parametrize("slowness", [1, 3])
def test_guesses_are_recovered_with_a_span_from_the_data(objective, slowness):
    values = {"a": 1.5, "v": "x", "ter": 0.35, "st": 0.1, "guess": 0.04}
    truth = ddmlab.Model(parameters=values, guess_range=(0.1, 0.35))
    trials = ddmlab.simulate(truth, {"x": [1, 3]}, trials=4000, seed=2)
    model = ddmlab.Model(parameters={"v": {"by": "x"}, "st": "free", "guess": "free"})
    result = ddmlab.fit(model, trials.assign(rt=slowness * trials.rt), objective)
    found = result.parameters.set_index("parameter")["estimate"]
    assert found["guess"] == pytest.approx(0.04, abs=0.012)
    assert found["ter"] == pytest.approx(0.35 * slowness, rel=0.04)


@pytest.mark.parametrize(
    ("values", "keys", "message"),
    [
        ({"guess": 0.1}, {}, "guess_range: "),
        ({"guess": -0.1}, SPANS, "`guess` is -0.1. It cannot be negative"),
        ({"guess": 0.6, "lapse": 0.5}, SPANS, "add up to at most 1"),
        ({"guess": 0.1}, {"guess_range": (0.3, 0.1)}, "the earlier first"),
    ],
)
def test_impossible_guesses_are_refused(values, keys, message):
    with pytest.raises(ddmlab.UserError, match=message):
        ddmlab.predict(ddmlab.Model(parameters=PLAIN | values, **keys))


@attrs.frozen
class Guessing(ddmlab.Bound):
    guess: float = ddmlab.parameter(0, 1, flat=0)

    def fraction(self, t):
        return 1 - self.guess * t


def test_a_name_of_ones_own_keeps_its_meaning():
    def cdf(model, conditions=None):
        return ddmlab.predict(model, conditions).cdf([0.2, 0.5, 1])

    plain = cdf(ddmlab.Model(parameters=PLAIN))
    in_expression = ddmlab.Model(parameters=PLAIN | {"v": "1 + guess", "guess": 0.1})
    np.testing.assert_allclose(cdf(in_expression), plain)
    np.testing.assert_allclose(cdf(ddmlab.Model(extends=in_expression, parameters=PLAIN)), plain)
    as_column = ddmlab.Model(parameters=PLAIN | {"v": "guess"})
    np.testing.assert_allclose(cdf(as_column, {"guess": [1.1]}), plain)

    of_bound = ddmlab.Model(bound=Guessing, parameters=PLAIN | {"guess": 0.3})
    linear = ddmlab.Model(bound="linear", parameters=PLAIN | {"rate": 0.3})
    np.testing.assert_allclose(cdf(of_bound), cdf(linear))
    np.testing.assert_allclose(cdf(ddmlab.Model(extends=of_bound, bound="fixed")), plain)


def test_a_parameter_of_ones_own_is_fitted_as_under_any_other_name():
    trials = ddmlab.simulate(ddmlab.Model(parameters=PLAIN | {"zr": 0.4}), trials=500)
    own, other = (
        ddmlab.fit(ddmlab.Model(parameters={"zr": f"0.5 + {x}", x: {"range": [-0.4, 0.4]}}), trials)
        for x in ("guess", "bias")
    )
    assert own.parameters["estimate"].tolist() == other.parameters["estimate"].tolist()
