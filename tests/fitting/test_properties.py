"""What must hold for any model, tried on random ones."""

import numpy as np
import pytest

import ddmlab

SEEDS = range(15)
BOUNDS = {
    "fixed": {},
    "hyperbolic": {"kappa": (0.3, 0.8), "t_half": (0.2, 0.8)},
    "exponential": {"kappa": (0.3, 0.8), "t_scale": (0.2, 1)},
    "weibull": {"kappa": (0.3, 0.8), "t_scale": (0.3, 1), "shape": (1, 6)},
    "linear": {"rate": (0.2, 0.7)},
}
DRIFTS = "k * c", "k * c + where(t > onset, late, 0)", "k * c + late * min(t / onset, 1)"
OWN_RANGES = {"k": [0, 5], "late": [-5, 5], "onset": [0.01, 2]}
POWERS = {"a": 0.5, "v": -0.5, "ter": 1, "st": 1, "t_half": 1, "t_scale": 1, "rate": -1}
CONDITIONS = {"c": [0.5, 1.5]}


def drawn(rng, ranges):
    return {name: rng.uniform(*each) for name, each in ranges.items()}


def random_model(seed):
    """A free model, and true values for it. Bounds and drifts take turns."""
    rng, bound, drift = np.random.default_rng(seed), list(BOUNDS)[seed % 5], DRIFTS[seed % 3]
    ranges = {"a": (1.2, 2.5), "ter": (0.25, 0.5), "k": (0.5, 1.5), **BOUNDS[bound]}
    ranges |= {"late": (-2, 2), "onset": (0.05, 0.5)} if "onset" in drift else {}
    ranges |= {"st": (0, 0.2)} if rng.random() < 0.5 else {}
    free = {name: {"range": OWN_RANGES.get(name)} for name in ranges}
    model = ddmlab.Model(bound=bound, parameters=free | {"v": drift, "lapse": 0})
    return model, drawn(rng, ranges), str(rng.choice(["g2", "likelihood"]))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_fit_is_never_worse_than_the_truth_or_a_model_that_it_contains(seed):
    model, truth, objective = random_model(seed)
    data = ddmlab.simulate(model.with_values(truth), CONDITIONS, trials=150, seed=seed)
    models = {"whole": model, "part": model.with_values({"k": 1}).with_fixed_bound()}
    whole, part = ddmlab.fit(models, data, objective, jobs=1).fits.value
    loss = ddmlab.objective(model, data, objective)
    assert whole <= min(part, loss([truth[name] for name in loss.names]))


@pytest.mark.parametrize("seed", SEEDS)
def test_rescaling_time_rescales_the_estimates_and_keeps_the_verdict(seed):
    rng, bound = np.random.default_rng(seed), list(BOUNDS)[1 + seed % 4]
    factor, objective = np.geomspace(0.1, 30, len(SEEDS))[seed], ["g2", "likelihood"][seed % 2]
    true_bound = bound if seed % 3 else "fixed"
    ranges = {"a": (1.5, 2.2), "k": (0.5, 1.5), "ter": (0.25, 0.5), "st": (0.05, 0.2)}
    truth = drawn(rng, ranges | BOUNDS[true_bound]) | {"v": "k * c"}
    known = ddmlab.Model(bound=true_bound, parameters=truth)
    data = ddmlab.simulate(known, CONDITIONS, trials=600, seed=seed)
    fixed = ddmlab.Model(parameters={"v": {"by": "c"}, "st": "free"})
    models = [fixed, ddmlab.Model(extends=fixed, bound=bound)]

    rescaled = data.assign(rt=data.rt * factor)
    usual, scaled = (
        ddmlab.compare(models, x, ["bic"], objective=objective, jobs=1) for x in (data, rescaled)
    )
    (winner,) = usual.comparison.winner
    assert list(scaled.comparison.winner) == [winner]
    before, after = (x.parameters.query(f"model == {winner!r} and free") for x in (usual, scaled))
    if not before.at_limit.any():  # or a wider range may hold a better optimum
        expected = before.estimate * factor ** before.parameter.map(POWERS).fillna(0)
        loss = ddmlab.objective(models[winner != "fixed"], rescaled, objective)
        assert loss(expected) == pytest.approx(loss(after.estimate), abs=0.02)
        firm = (before.parameter != "st").to_numpy()  # which may move far for less than that
        np.testing.assert_allclose(after.estimate[firm], expected[firm], rtol=0.05)


@pytest.mark.parametrize("seed", range(150))
def test_probabilities_add_up_to_one(seed):
    model, truth, _ = random_model(seed)
    rng = np.random.default_rng(seed)
    truth |= drawn(rng, {"eta": (0, 2), "sz": (0, 0.5), "zr": (0.35, 0.65)})
    truth |= {"leak": rng.uniform(0, 2)} if rng.random() < 0.2 else {}
    powers = POWERS | {"k": -0.5, "late": -0.5, "eta": -0.5, "sz": 0.5, "onset": 1, "leak": -1}
    factor = 0.03 * 2000 ** rng.random()
    scaled = {name: value * factor ** powers.get(name, 0) for name, value in truth.items()}
    totals = ddmlab.predict(model.with_values(scaled), CONDITIONS).probability.sum(axis=1)
    np.testing.assert_allclose(totals, 1, rtol=0, atol=1e-5)
