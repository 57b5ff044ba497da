import numpy as np
import pytest

import ddmlab

TRUE = {"a": 1.5, "v": 1.0, "ter": 0.3}


def simulated(trials=400, subjects=1, bound="fixed", **parameters):
    model = ddmlab.Model(bound=bound, parameters=TRUE | parameters)
    table = ddmlab.simulate(model, trials=trials, subjects=subjects, seed=1)
    return ddmlab.read_trials(table, subject="subject")


def test_intervals_cover_the_truth_and_errors_match_the_spread_of_estimates():
    result = ddmlab.fit(ddmlab.Model(), simulated(subjects=40), intervals=20, jobs=1)
    rows = result.parameters.query("free")
    truth = rows.parameter.map(TRUE)
    assert ((rows.lower < truth) & (truth < rows.upper)).mean() > 0.88
    by_name = rows.groupby("parameter")
    assert np.allclose(by_name.se.mean() / by_name.estimate.std(), 1, atol=0.3)
    assert 3.5 < ((rows.upper - rows.lower) / rows.se).median() < 5
    assert 0.35 < result.fits.p_misfit.mean() < 0.65


def test_a_collapse_has_a_band_and_an_interval_that_excludes_zero():
    data = simulated(3000, bound="linear", rate=0.6)
    result = ddmlab.fit(ddmlab.Model(bound="linear"), data, intervals=30, jobs=1)
    band, lost = result.bounds, result.collapse.iloc[0]
    assert ((band.lower < band.height) & (band.height < band.upper)).all()
    true_share = 1 - (1 - 0.6 * lost.t90) / (1 - 0.6 * lost.t10)
    assert 0.15 < lost.lower < true_share < lost.upper < 0.6


def test_the_share_lost_may_be_zero_unless_fixed_bounds_fit_clearly_worse():
    models = [ddmlab.Model(), ddmlab.Model(bound="linear")]
    data = simulated(subjects=8, bound="linear", rate=0.2)
    result = ddmlab.fit(models, data, intervals=20, jobs=1)
    values = result.fits.pivot(index="subject", columns="model", values="value")
    lower = result.collapse.query("model == 'linear'").set_index("subject").lower
    unclear = values.fixed - values.linear < 3.84
    assert unclear.any()
    assert (lower[unclear] == 0).all()
    assert (lower[~unclear] > 0).any()


def test_an_interval_stays_within_the_range():
    model = ddmlab.Model(parameters={"a": {"range": [1, 1.3]}, "eta": "free"})
    rows = ddmlab.fit(model, simulated(), intervals=20, jobs=1).parameters.set_index("parameter")
    assert rows.lower["a"] < rows.estimate["a"] == rows.upper["a"] == pytest.approx(1.3)
    assert rows.lower["eta"] == 0 < rows.upper["eta"]


def test_the_seed_decides_the_intervals_but_not_the_estimates():
    first, again, other = (
        ddmlab.fit(ddmlab.Model(), simulated(), intervals=20, seed=seed, jobs=1).parameters
        for seed in (1, 1, 2)
    )
    assert first.equals(again)
    assert first.estimate.equals(other.estimate)
    assert not first.lower.equals(other.lower)


def test_an_average_of_subjects_who_differ_is_not_taken_for_misfit():
    data = simulated(2000, subjects=12, a={"value": 1.5, "sd": 0.4}, v={"value": 1, "sd": 0.6})
    result = ddmlab.fit(ddmlab.Model(), data, level="average", intervals=20, jobs=1)
    assert result.fits.p_misfit.item() > 0.05


def test_more_replicates_reuse_those_that_are_stored(tmp_path):
    for intervals, computed in (20, 21), (25, 5):
        study = {"models": {"fixed": {}}, "fit": {"intervals": intervals}}
        result = ddmlab.run(study, tmp_path, data=simulated().table, jobs=1, report=False)
        assert result.run["jobs"]["computed"] == computed
