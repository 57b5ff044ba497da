"""The solvers against each other, the forward equation, a random walk and an exact identity."""

import attrs
import forward_equation
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_walk import walk
from scipy import stats

import ddmlab
from ddmlab_plugins.solvers.volterra import Volterra

TIMES = np.geomspace(1e-4, 60, 120)
BOUNDS = {
    "hyperbolic": {"kappa": 0.8, "t_half": 0.3},
    "weibull": {"kappa": 0.7, "t_scale": 0.5, "shape": 4},
    "exponential": {"kappa": 0.6, "t_scale": 0.2},
    "linear": {"rate": 0.6},
}


@attrs.frozen
class FlatThenLinear(ddmlab.Bound):
    delay: float = ddmlab.parameter(0.05, 2)

    def fraction(self, t):
        return np.clip(1 - 1.5 * (t - self.delay), 0.2, 1)


def as_plugin(frozen):
    """One of SciPy's distributions, as a user would wrap it."""

    @attrs.frozen
    class Shape(ddmlab.VariabilityDistribution):
        def cdf(self, x):
            return frozen.cdf(x)

        def ppf(self, p):
            return frozen.ppf(p)

    return Shape


def predicted(parameters, conditions=None, **keys):
    return ddmlab.predict(ddmlab.Model(parameters={"ter": 0, **parameters}, **keys), conditions)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    a=st.floats(0.1, 10),
    v=st.floats(-20, 20),
    eta=st.floats(0, 6),
    zr=st.floats(0.05, 0.95),
    room=st.floats(0, 0.95),
)
def test_the_two_solvers_agree_on_fixed_bounds(a, v, eta, zr, room):
    parameters = {"a": a, "v": v, "eta": eta, "zr": zr, "sz": room * 2 * a * min(zr, 1 - zr)}
    series, volterra = (predicted(parameters, solver=name) for name in ("series", "volterra"))
    np.testing.assert_allclose(volterra.cdf(TIMES), series.cdf(TIMES), atol=1e-5)
    logs, others = series.logpdf(TIMES), volterra.logpdf(TIMES)
    assert np.isfinite(others).all()
    np.testing.assert_allclose(others[logs > -9], logs[logs > -9], atol=1e-3)


@pytest.mark.parametrize("bound", BOUNDS)
def test_the_ratio_of_the_two_densities(bound):
    v, eta, t = 1.3, 0.9, np.linspace(0.02, 1.5, 20)
    model = ddmlab.Model(bound=bound, parameters={"a": 2, "v": v, "eta": eta, "ter": 0})
    model = model.with_values(BOUNDS[bound])
    upper, lower = ddmlab.predict(model).logpdf(t)[0]
    height = model.bound.plugin.cls(**BOUNDS[bound]).fraction(t)
    np.testing.assert_allclose(upper - lower, 2 * v * height / (1 + eta**2 * t), atol=1e-4)


@pytest.mark.parametrize(
    ("keys", "height", "drift"),
    [
        ({"bound": FlatThenLinear, "delay": 0.3}, FlatThenLinear(0.3).fraction, lambda t: 1),
        ({"leak": 4}, lambda t: 1, lambda t: 1),
        ({"leak": -2}, lambda t: 1, lambda t: 1),
        (
            {"bound": "hyperbolic", "kappa": 1, "t_half": 0.6, "leak": 8},
            lambda t: 0.6 / (t + 0.6),
            lambda t: 1,
        ),
        ({"v": "1 + 9 * exp(-t / 0.004)"}, lambda t: 1, lambda t: 1 + 9 * np.exp(-t / 0.004)),
        ({"v": "where(t < 0.2, -2, 3)"}, lambda t: 1, lambda t: -2 if t < 0.2 else 3),
        ({"v": "where(t < 0.005, 20, 1)"}, lambda t: 1, lambda t: 20 if t < 0.005 else 1),
        ({"v": "where(t < 0.7, -3, 12)", "leak": 9}, lambda t: 1, lambda t: -3 if t < 0.7 else 12),
        (
            {"bound": "exponential", "kappa": 1, "t_scale": 2, "leak": 19},
            lambda t: np.exp(-t / 2),
            lambda t: 1,
        ),
        ({"bound": "linear", "rate": -0.2}, lambda t: 1 + 0.2 * t, lambda t: 1),
        ({"v": "3 * t", "leak": 2}, lambda t: 1, lambda t: 3 * t),
    ],
)
def test_against_the_forward_equation(keys, height, drift):
    parameters = {"a": 2, "v": 1, "zr": 0.45, **keys}
    prediction = predicted(parameters, bound=parameters.pop("bound", "fixed"))
    times = np.linspace(0.05, 2.5, 50)
    expected = forward_equation.cdf(height, drift, keys.get("leak", 0), -0.1, times)
    np.testing.assert_allclose(prediction.cdf(times)[0], expected, atol=1e-5)


def test_a_brief_pulse_is_not_missed():
    def upper(v):
        return predicted({"a": 2, "v": v}).probability[0, 0]

    brief, briefer = (upper(f"where(abs(t - 0.5) < {h}, {0.05 / h}, 0)") for h in (0.005, 0.002))
    assert brief > 0.53
    assert briefer == pytest.approx(brief, abs=1e-4)


@pytest.mark.parametrize("scale", [0.01, 1, 100, 10_000])
def test_a_pulse_is_found_on_any_time_scale(scale):
    v = f"where(t > {0.11 * scale} and t < {0.115 * scale}, {6 / scale**0.5}, 0)"
    probability = predicted({"a": scale**0.5, "v": v}).probability[0]
    np.testing.assert_allclose(probability, [0.521823, 0.478177], atol=1e-5)


def test_a_smooth_pulse_between_the_usual_probes():
    smooth = predicted({"a": 2, "v": "28.2095 * exp(-((t - 0.5) / 0.001) ** 2)"})
    square = predicted({"a": 2, "v": "where(abs(t - 0.5) < 0.002, 12.5, 0)"})
    np.testing.assert_allclose(smooth.probability, square.probability, atol=1e-4)


@pytest.mark.parametrize(
    ("v", "drift"),
    [
        ("where((t // 1) % 2 == 0, 1, -0.5)", lambda t: 1 if t // 1 % 2 == 0 else -0.5),
        ("where(t > 3.1, -1, -0.3)", lambda t: -1 if t > 3.1 else -0.3),
    ],
)
def test_late_and_repeated_steps(v, drift):
    times = np.linspace(0.25, 8.25, 17)
    expected = forward_equation.cdf(lambda t: 1, drift, 0, 0, times)
    np.testing.assert_allclose(predicted({"a": 2, "v": v}).cdf(times)[0], expected, atol=1e-5)


def test_a_drift_with_too_many_steps_is_refused_for_that():
    with pytest.raises(ddmlab.UserError, match="`v` has too many steps"):
        predicted({"a": 2, "v": "where((t // 0.05) % 2 == 0, 1, -0.5)"})


def assert_walks_match(prediction, response, time, step=2e-3):
    times = step * np.round(np.quantile(time, np.linspace(0.05, 0.95, 10)) / step + 0.01)
    observed = [(time[response == side, None] < times).sum(0) / len(time) for side in (1, 0)]
    np.testing.assert_allclose(observed, prediction.cdf(times)[0], atol=2 / np.sqrt(len(time)))


def test_a_step_in_the_drift_against_a_random_walk():
    rng, n = np.random.default_rng(1), 60_000
    own = rng.normal(0, 0.8, n)
    start = rng.uniform(-0.15, 0.15, n)

    def drift(t):
        return own + (-1.5 if t < 0.2 else 2.5)

    walked = walk(lambda t: 0.7, lambda t: -0.7, drift, start, rng, step=2e-3)
    parameters = {"a": 1.4, "v": "where(t < 0.2, -1.5, 2.5)", "eta": 0.8, "sz": 0.3}
    assert_walks_match(predicted(parameters), *walked)


@pytest.mark.parametrize("leak", [0, 3])
def test_shifted_collapsing_bounds_against_a_random_walk(leak):
    rng, n = np.random.default_rng(2), 60_000
    up, down = rng.uniform(-0.45, 0.45, (2, n))

    def height(t):
        return 1 - 0.5 * t / (t + 0.1)

    walked = walk(
        lambda t: height(t) + up,
        lambda t: down - height(t),
        lambda t: 2,
        np.zeros(n),
        rng,
        step=2e-3,
        leak=leak,
    )
    parameters = {"a": 2, "v": 2, "sb": 0.9, "kappa": 0.5, "t_half": 0.1, "leak": leak}
    assert_walks_match(predicted(parameters, bound="hyperbolic"), *walked)


@pytest.mark.parametrize("role", ["drift", "start", "nondecision"])
@pytest.mark.parametrize(
    ("shape", "frozen"),
    [
        *((as_plugin(x), x) for x in (stats.triang(0.3), stats.laplace(), stats.lognorm(0.8))),
        ("normal", stats.norm()),
        ({"name": "gamma", "shape": 0.5}, stats.gamma(0.5)),
    ],
)
def test_shapes_with_corners_and_long_tails(role, shape, frozen):
    """Against a plain average, over thousands of values, of models without the variability."""
    name, spread, mean, sd, low, high = {
        "drift": ("v", {"eta": 1.5}, 1, 1.5, -np.inf, np.inf),
        "start": ("zr", {"sz": 0.8}, 0.45, 0.5 / np.sqrt(12), 0, 1),
        "nondecision": ("ter", {"st": 0.35}, 0.3, 0.35 / np.sqrt(12), 0, np.inf),
    }[role]
    base, times = {"a": 1.6, "v": 1, "zr": 0.45, "ter": 0.3}, 0.3 + np.geomspace(0.002, 3, 25)
    keys = {"bound": "hyperbolic"}
    base |= {"kappa": 0.5, "t_half": 0.4}

    ends = frozen.cdf(frozen.mean() + (np.array([low, high]) - mean) / sd * frozen.std())
    u = np.linspace(-5.6, 5.6, 1501)
    drawn = frozen.ppf(ends[0] + (ends[1] - ends[0]) * stats.norm.cdf(u))
    values = np.clip(mean + sd * (drawn - frozen.mean()) / frozen.std(), low + 1e-6, high - 1e-6)
    values, which = np.unique(values.round(12), return_inverse=True)
    weights = np.bincount(which, stats.norm.pdf(u))
    each = predicted({**base, name: "x"}, {"x": values}, **keys).cdf(times)

    prediction = predicted(base | spread, variability={role: shape}, **keys)
    np.testing.assert_allclose(prediction.cdf(times)[0], np.average(each, 0, weights), atol=1e-5)


def test_shifted_bounds_truncate_the_starts_where_they_stand():
    shifts, shares = np.polynomial.legendre.leggauss(12)
    up, down = np.meshgrid(0.2 * shifts, 0.2 * shifts)
    a, below = (1.5 + up - down).ravel(), (0.75 - down).ravel()
    keys, parameters = {"variability": {"start": "normal"}}, {"v": 1, "sz": 1}
    each = predicted(
        parameters | {"a": "width", "zr": "below / width"},
        pd.DataFrame({"width": a, "below": below}),
        **keys,
    )
    expected = np.average(each.cdf(TIMES), axis=0, weights=np.outer(shares, shares).ravel())
    prediction = predicted(parameters | {"a": 1.5, "sb": 0.4}, **keys)
    np.testing.assert_allclose(prediction.cdf(TIMES)[0], expected, atol=1e-5)


def test_a_leak_that_holds_paths_back_for_hours():
    prediction = predicted({"a": 2.78, "v": -0.05, "zr": 0.5578, "leak": 6.917})
    assert 0.9 < prediction.probability.sum() < 1 + 1e-5


@pytest.mark.parametrize("rate", [-0.01, -0.3, -3])
def test_rising_bounds_let_some_trials_run_for_ever(rate):
    prediction = predicted({"a": 1.5, "v": 0, "rate": rate}, bound="linear")
    k = np.arange(1, 100)
    ended = 2 * ((-1.0) ** (k + 1) * np.exp(2 * k**2 * 0.75**2 * rate)).sum()
    assert prediction.probability.sum() == pytest.approx(ended, abs=1e-5)


def test_a_start_too_near_a_bound_to_solve_is_refused():
    with pytest.raises(ddmlab.UserError, match="cannot be solved accurately"):
        predicted({"a": 1, "v": 1, "zr": 1e-8})


@pytest.mark.parametrize(("keys", "expected"), [({}, 12), ({"rate": 1}, 12 / 13)])
def test_a_plugin_solver_is_told_how_far_to_solve(keys, expected):
    horizons = []

    @attrs.frozen
    class Watching(Volterra):
        def solve(self, problems):
            horizons.extend(problem.horizon for problem in problems)
            return Volterra.solve(self, problems)

    predicted({"a": 2, "v": 1, **keys}, bound="linear" if keys else "fixed", solver=Watching)
    assert horizons[-1] == pytest.approx(expected, rel=1e-4)


def test_a_solver_that_cannot_take_the_model_says_so():
    with pytest.raises(ddmlab.UserError, match=r"`series`.*cannot solve"):
        predicted({"a": 2, "v": 1, "rate": 1}, bound="linear", solver="series")


def test_very_fast_leaky_drifts_make_up_no_probability():
    """An `eta` of 5 reaches drifts of over 30, under which the slowest mode can blow up."""
    values = {"a": 6.101, "sz": 0.82, "ter": 0.33, "st": 0.208, "leak": 0.021, "eta": 5.354}
    values |= {"kappa": 1, "t_half": 0.1219}
    trials = {"rt": np.linspace(0.4, 2.5, 100), "response": np.arange(100) % 2}
    model = ddmlab.Model(bound="hyperbolic", parameters=values | {"v": {"range": [0, 20]}})
    loss = ddmlab.objective(model, pd.DataFrame(trials), "likelihood")
    assert (np.diff(loss(np.arange(8.0, 20)[:, None])) > 0).all()  # as these trials are slow
