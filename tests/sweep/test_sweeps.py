"""What a sweep simulates, and what its tables say."""

import attrs
import numpy as np
import pandas as pd
import pytest

import ddmlab
from ddmlab import Model

DESIGN = {"factors": {"c": [1, 2]}, "trials": 150}
KNOWN = Model(name="known", parameters={"a": 1.5, "ter": 0.3, "k": 0.8, "v": "k * c"})
FITTED = Model(name="fitted", parameters={"v": {"by": "c"}})


def sweep(generate=KNOWN, recover=FITTED, design=DESIGN, **keys):
    return ddmlab.sweep(generate, recover, design, **{"jobs": 1} | keys)


def truths(result):
    rows = result.recovery
    return dict(zip(rows["parameter"] + rows["level"], rows["truth"], strict=True))


def test_the_truth_is_the_generating_value_over_a_slot_if_it_has_one():
    assert truths(sweep(data="exact")) == {"a": 1.5, "v1": 0.8, "v2": 1.6, "ter": 0.3}
    result = sweep(recover=Model(bound="linear", parameters={"eta": "free"}), data="exact")
    found = truths(result)
    assert np.isnan([found["v"], found["rate"]]).all()
    assert found["eta"] == 0
    points = result.misses.set_index("parameter")["points"].to_dict()
    assert points == {"a": 1, "v": 0, "eta": 0, "ter": 1, "rate": 0}


def test_the_truth_is_in_the_units_of_the_recovered_model():
    result = sweep(recover=Model(extends=FITTED, noise=0.1), data="exact", start="truth")
    np.testing.assert_allclose(result.recovery["truth"], [0.15, 0.08, 0.16, 0.3])
    np.testing.assert_allclose(result.recovery["estimate"], result.recovery["truth"], rtol=1e-4)


def test_generated_and_fitted_predictions_are_exact():
    result = sweep(design={"factors": {"c": [1, 2]}}, data="exact", deadline=1.2)
    expected = ddmlab.predict(KNOWN, {"c": [1, 2]}, deadline=1.2).table
    pd.testing.assert_frame_equal(result.generated[expected.columns], expected)
    pd.testing.assert_frame_equal(result.predictions[expected.columns], expected, rtol=1e-4)
    assert result.fits["n_trials"].tolist() == [2000]


def test_bias_and_misses_summarise_recovery():
    result = sweep(grid={"a": [1, 2]}, replicates=12, tolerance=0.01)
    for point, rows in result.recovery.groupby("point"):
        labels = np.where(rows["level"] == "", rows["parameter"], "v[" + rows["level"] + "]")
        order = ["a", "v[1]", "v[2]", "ter"]
        wide = rows.assign(label=labels).pivot(
            index="replicate", columns="label", values="estimate"
        )
        wide, bias = wide[order], result.bias[result.bias["point"] == point]
        np.testing.assert_allclose(bias["median"], wide.median())
        np.testing.assert_allclose(bias["bias"], wide.mean() - bias["truth"].to_numpy())
        np.testing.assert_allclose(bias["sd"], wide.std())
        np.testing.assert_allclose(bias[[f"r_{label}" for label in order]], wide.corr())
        assert bias["miss"].tolist() == ((bias["median"] / bias["truth"] - 1).abs() > 0.01).tolist()
    any_level = result.bias.groupby(["parameter", "point"])["miss"].any().groupby("parameter").sum()
    assert 0 < any_level.sum() < 6
    assert result.misses.set_index("parameter")["misses"].to_dict() == any_level.to_dict()


def test_every_replicate_differs_even_at_a_repeated_point():
    twins = {"one": KNOWN, "two": KNOWN}
    result = sweep(twins, grid={"a": [1.5, "5 * ter"]}, replicates=25)
    assert result.fits["value"].nunique() == 100
    assert not set(sweep(twins, replicates=2, seed=1).fits["value"]) & set(result.fits["value"])


def test_each_subject_draws_its_own_values_and_is_judged_against_them():
    varied = Model(extends=KNOWN, parameters={"a": {"value": 1, "sd": 0.3}})
    result = sweep(varied, grid={"a": [2]}, design=DESIGN | {"trials": 1000}, replicates=30)
    a = result.recovery.query("parameter == 'a'")
    assert a["truth"].mean() == pytest.approx(2, abs=0.2)
    assert a["truth"].std() == pytest.approx(0.3, abs=0.1)
    assert result.bias.query("parameter == 'a'")["sd"].item() < 0.1


def test_an_average_is_of_the_designs_subjects():
    varied = Model(extends=KNOWN, parameters={"a": {"value": 1.5, "sd": 0.2}})
    result = sweep(varied, design=DESIGN | {"subjects": 16}, level="average", replicates=12)
    a = result.recovery.query("parameter == 'a'")
    assert a["truth"].std() == pytest.approx(0.2 / 4, rel=0.5)
    np.testing.assert_allclose(a["estimate"], a["truth"], rtol=0.05)


def test_subjects_that_are_not_averaged_are_refused():
    with pytest.raises(ddmlab.UserError, match=r"design\.subjects.*`replicates`"):
        sweep(design=DESIGN | {"subjects": 16})


def test_replicates_copy_real_subjects_in_turn():
    first = ddmlab.simulate(KNOWN, {"c": [1, 2]}, trials=100)
    second = ddmlab.simulate(KNOWN, {"c": [2, 3]}, trials=60, seed=1).assign(subject=2)
    trials = ddmlab.read_trials(pd.concat([first, second]), subject="subject", deadline=1.5)
    result = sweep(design=trials, replicates=5)
    assert result.fits["n_trials"].tolist() == [200, 120, 200, 120, 200]
    assert result.bias.query("parameter == 'v'")["replicates"].tolist() == [3, 5, 2]
    assert result.generated.groupby("c")["probability"].sum().max() < 0.999


def test_likelihood_fits_simulated_trials():
    result = sweep(objective="likelihood", replicates=6)
    assert result.misses["misses"].sum() == 0


def test_power_is_how_often_each_selector_chose_each_model():
    biased = Model(extends=FITTED, name="biased", parameters={"zr": "free"})
    result = sweep(
        recover=[FITTED, biased], grid={"zr": [0.5, 0.8]}, selectors=["bic", "aic"], replicates=10
    )
    share = result.power.set_index(["zr", "selector", "winner"])["share"].sort_index()
    assert share[0.5, "bic", "fitted"] >= 0.9
    assert share[0.8, "bic", "biased"] == 1
    assert share.groupby(["zr", "selector"]).sum().tolist() == pytest.approx([1] * 4)
    values = result.fits.pivot(index=["point", "replicate"], columns="model", values="value")
    by_aic = (values["fitted"] - values["biased"] > 2).groupby("point").mean()
    assert share[:, "aic", "biased"].tolist() == by_aic.tolist()


def test_a_failed_job_is_counted_and_the_rest_go_on():
    @attrs.frozen
    class Brittle(ddmlab.Bound):
        rate: float = ddmlab.parameter(0, 1)

        def fraction(self, t):
            if np.any(self.rate == 7):
                raise ArithmeticError("unlucky")
            return np.exp(-self.rate * t)

    brittle = Model(extends=KNOWN, bound=Brittle)
    with pytest.warns(UserWarning, match=r"Jobs failed \(2 in all.*point 1 \(rate 7\).*unlucky"):
        result = sweep(brittle, grid={"rate": [7, 0.1]}, replicates=2)
    assert result.fits["point"].tolist() == [2, 2]
    assert result.misses["points"].tolist() == [1, 1, 1]
    with pytest.raises(ddmlab.UserError, match="unlucky"):
        sweep(brittle, grid={"rate": [7]}, replicates=1)


def test_a_notebook_shows_misses_and_power_with_names_as_text():
    biased = Model(extends=FITTED, name="<b>mine", parameters={"zr": "free"})
    html = sweep(recover=[FITTED, biased], selectors="bic", replicates=2)._repr_html_()
    assert "Recovery of each parameter" in html and "Verdicts, as shares" in html
    assert "<td>&lt;b&gt;mine</td>" in html and "<b>" not in html


@pytest.mark.parametrize(
    ("bound", "values", "free", "size", "timing"),
    [
        ("hyperbolic", {"v": 1, "kappa": 0, "t_half": 0.4}, {}, "kappa", "t_half"),
        (
            "fixed",
            {"v": "1 + late * (t > onset)", "late": 0, "onset": 0.3},
            {"v": "1 + late * (t > onset)", "late": {"range": [-3, 3]}, "onset": {"range": [0, 1]}},
            "late",
            "onset",
        ),
    ],
)
def test_a_true_value_that_has_no_effect_cannot_be_missed(bound, values, free, size, timing):
    known = ddmlab.Model(bound=bound, parameters={"a": 2, "ter": 0.3} | values)
    model = ddmlab.Model(bound=bound, parameters=free)
    result = ddmlab.sweep(known, model, {"trials": 500}, grid={size: [0, 0.6]}, data="exact")
    counted = result.misses.set_index("parameter")
    assert (counted.points[timing], counted.misses[timing], counted.points["a"]) == (1, 0, 2)
