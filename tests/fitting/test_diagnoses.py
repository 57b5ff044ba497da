import attrs
import pytest

import ddmlab
from ddmlab.analyses.fit.tables import FitTables

DRIFT = {"v": "k * c", "k": {"range": [0, 5]}}


def diagnosed(parameters, truth=None, trials=1000, **keys):
    true = ddmlab.Model(parameters={"a": 1.5, "v": "c", "ter": 0.3} | (truth or {}))
    data = ddmlab.simulate(true, {"c": [0.5, 1.5]}, trials=trials, seed=1)
    model = ddmlab.Model(parameters=DRIFT | parameters)
    return ddmlab.fit(model, data, jobs=1, **keys)


def messages(result, kind):
    rows = result.diagnoses[result.diagnoses.kind == kind]
    return dict(zip(rows.parameter, rows.message, strict=True))


def test_a_sound_fit_has_no_diagnosis():
    assert diagnosed({}, intervals=20).diagnoses.empty


@pytest.mark.parametrize(("limits", "side"), [([0.5, 1.2], "upper"), ([1.8, 3], "lower")])
def test_the_limit_that_was_reached_is_named(limits, side):
    assert f"{side} limit" in messages(diagnosed({"a": {"range": limits}}), "at_limit")["a"]


def test_a_true_spread_that_is_estimated_as_zero_is_not_denied():
    known = ddmlab.Model(parameters={"a": 1.5, "v": 1.5, "ter": 0.3, "sz": 0.3})
    data = ddmlab.simulate(known, trials=1000, subjects=10)
    diagnoses = ddmlab.fit(ddmlab.Model(parameters={"sz": "free"}), data, jobs=1).diagnoses
    at_zero = diagnoses.query("kind == 'at_limit' and parameter == 'sz'").message
    assert len(at_zero) > 1
    assert at_zero.str.contains("need not be the true value").all()


def test_a_spread_at_zero_is_explained():
    found = messages(diagnosed({"st": "free", "ter": 0.25}), "at_limit")
    assert "need not be the true value" in found["st"]


def test_a_spread_that_fills_its_room_is_explained():
    result = diagnosed({"st": "free", "ter": 0.1}, truth={"ter": 0.4, "st": 0.8}, trials=200)
    assert "shortest non-decision time is 0" in messages(result, "at_limit")["st"]


def test_a_flat_bound_leaves_its_other_parameters_unremarked():
    values = {"a": 1.5, "v": 1, "ter": 0.3, "kappa": -1, "t_scale": 1}
    rising = ddmlab.Model(bound="exponential", parameters=values)
    result = ddmlab.fit(ddmlab.Model(bound="hyperbolic"), ddmlab.simulate(rising, trials=3000))
    assert list(result.diagnoses.parameter) == ["kappa"]
    assert "`t_half` can then be ignored" in result.diagnoses.message.item()


@pytest.mark.parametrize(
    ("drift", "named"),
    [
        ("k * g * c", "k, g"),
        ("k * c + g * (c > 9)", "g"),
        ("c + (k + g) * t", "k, g"),
        ("k * c + g", None),
        ("k * c + g * t", None),
    ],
)
def test_exact_trade_offs_and_unused_parameters_need_no_bootstrap(drift, named):
    result = diagnosed({"v": drift, "g": {"range": [-1, 3]}})
    assert list(messages(result, "undetermined")) == ([named] if named else [])


def test_an_exact_trade_off_has_no_intervals_but_its_product_has():
    result = diagnosed({"v": "k * g * c", "g": {"range": [0, 3]}}, intervals=20)
    known = result.parameters.dropna(subset="lower")
    assert set(known.parameter) == {"a", "ter", "v"}


def test_too_few_bins_are_reported():
    spreads = dict.fromkeys(["eta", "sz", "st", "zr"], "free")
    found = messages(diagnosed(spreads, quantiles=[0.5]), "undetermined")
    assert "6 numbers for 7 parameters" in found[""]


def test_the_bootstrap_finds_a_parameter_that_hardly_matters():
    result = diagnosed({"v": "k * c + g / 100", "g": {"range": [0, 1]}}, intervals=20)
    assert list(messages(result, "undetermined")) == ["g"]


@pytest.mark.parametrize("objective", ["g2", "likelihood"])
def test_misfit_is_found_under_any_objective(objective):
    result = diagnosed({}, truth={"st": 0.6}, trials=1500, objective=objective, intervals=20)
    assert result.fits.p_misfit.item() == pytest.approx(1 / 21)
    assert messages(result, "misfit")


@pytest.mark.parametrize(
    ("converged", "gap", "kinds"),
    [(False, 50, ["not_converged"]), (True, 0.5, ["starts_disagreed"]), (True, 10, [])],
)
def test_the_search_is_mentioned_only_if_it_is_in_doubt(converged, gap, kinds):
    result = diagnosed({})
    (fitted,) = result.fitted
    estimate = attrs.evolve(fitted.estimate, converged=converged, runner_up=fitted.value + gap)
    changed = FitTables([attrs.evolve(fitted, estimate=estimate)])
    assert list(changed.diagnoses.kind) == kinds
