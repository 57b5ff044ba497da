import numpy as np
import pandas as pd
import pytest

import ddmlab
from ddmlab_plugins.selectors.classification import Classifier


def pbcm(replicates=20, **options):
    return {"name": "pbcm", "replicates": replicates, **options}


def verdict(*args, **keys):
    return ddmlab.compare(*args, jobs=1, **keys).comparison.iloc[0]


@pytest.mark.parametrize("method", ["parametric", "resampled", "uninformed"])
def test_each_method_finds_a_clear_collapse(collapsed, method):
    result = ddmlab.compare(collapsed, selectors=pbcm(method=method), jobs=1)
    assert result.comparison.winner.tolist() == ["collapsing"]
    assert result.pbcm.groupby("generating").replicate.max().tolist() == [20, 20]
    truths = result.recovery.query("generating == model == 'fixed' and parameter == 'a'").truth
    estimate = collapsed.fitted[0].free["a"]
    low, high = {"parametric": (0, 1e-9), "resampled": (1e-3, 0.2), "uninformed": (0.5, 99)}[method]
    assert low <= (truths - estimate).abs().mean() < high


def test_the_order_of_a_pair_changes_only_the_signs(collapsed):
    forward = verdict(collapsed, selectors=pbcm())
    back = verdict(collapsed, selectors=pbcm(), pairs=[["collapsing", "fixed"]])
    assert (back.winner, back.p_value) == (forward.winner, forward.p_value)
    assert (back.difference, back.criterion) == (-forward.difference, -forward.criterion)


def test_a_negligible_collapse_is_undecided_and_says_so(models, simulated):
    slight = ddmlab.Model(extends=models["collapsing"], parameters={"rate": {"range": [0, 0.005]}})
    row = verdict(models | {"collapsing": slight}, simulated(0), pbcm(60))
    assert (row.winner, row.accuracy < 0.6) == ("undecided", True)
    assert "collapse" in row.message and "negligible" in row.message


def test_a_gain_that_noise_often_gives_does_not_win(models, simulated):
    result = ddmlab.compare(models, simulated(0, subjects=8), [pbcm(), pbcm(alpha=1)], jobs=1)
    by_selector = result.comparison.set_index("subject").groupby("selector")
    guarded, plain = (rows for _, rows in by_selector)
    by_criterion = (plain.difference > plain.criterion) & (plain.accuracy >= 0.6)
    assert (plain.winner == "collapsing").equals(by_criterion)
    assert (guarded.winner == "collapsing").equals(by_criterion & (guarded.p_value <= 0.05))
    spared = guarded[by_criterion & (guarded.winner == "undecided")]
    assert len(spared) and spared.message.str.contains("simulated from fixed").all()


def test_too_few_replicates_to_reach_alpha_decide_and_say_what_they_can_show(collapsed):
    few, enough = (verdict(collapsed, selectors=pbcm(count)) for count in (5, 19))
    assert (few.winner, few.p_value) == ("collapsing", 1 / 6)
    assert "a p under 0.17" in few.message and "at least 19 replicates" in few.message
    assert (enough.winner, enough.p_value, enough.message) == ("collapsing", 0.05, "")


def test_too_few_replicates_do_not_decide_if_one_gains_as_much(models, simulated):
    table = ddmlab.compare(models, simulated(0, subjects=8), pbcm(10), jobs=1).comparison
    favoured = table[(table.difference > table.criterion) & (table.accuracy >= 0.6)]
    matched = favoured[favoured.p_value > 1 / 11]
    assert len(matched) and (matched.winner == "undecided").all()


def test_the_stated_accuracy_is_not_flattered_by_its_own_criterion():
    rng = np.random.default_rng(1)
    alike = [Classifier.between(*rng.normal(size=(2, 50))).accuracy for _ in range(200)]
    assert np.mean(alike) == pytest.approx(0.5, abs=0.015)
    apart = Classifier.between(rng.normal(size=5000), rng.normal(2, size=5000))
    assert apart.criterion == pytest.approx(1, abs=0.2)
    assert apart.accuracy == pytest.approx(0.8413, abs=3 * apart.mc_error)
    assert apart.mc_error == pytest.approx((0.8413 * 0.1587 / 10_000) ** 0.5, rel=0.05)


def test_replicates_of_an_average_are_averaged_too(models, simulated):
    data = simulated(0, subjects=10, trials=150)
    selectors = [pbcm(subjects="identical"), pbcm(subjects="single")]
    result = ddmlab.compare(models, data, selectors, level="average", jobs=1)
    estimates = result.recovery.query("generating == model == 'fixed' and parameter == 'a'")
    identical, single = estimates.groupby("selector").estimate.std()
    assert 0.5 < single / identical / 10**0.5 < 2


def test_by_default_each_subject_of_an_average_is_simulated_from_their_own_fit(models, simulated):
    data = simulated(0, subjects=6, a={"value": 2, "sd": 0.8})
    result = ddmlab.compare(models, data, pbcm(5), level="average", jobs=1)
    truths = result.recovery.query("generating == model == 'fixed' and parameter == 'a'").truth
    own = ddmlab.fit(models["fixed"], data).parameters.query("parameter == 'a'").estimate
    assert truths.tolist() == pytest.approx([own.mean()] * 5)


def test_more_replicates_reuse_the_stored_ones(simulated, tmp_path):
    def run(replicates):
        fixed = {"parameters": {"v": {"by": "level"}}}
        models = {"fixed": fixed, "collapsing": {"extends": "fixed", "bound": "linear"}}
        study = {"models": models, "compare": {"selectors": [pbcm(replicates)]}}
        return ddmlab.run(study, tmp_path, data=simulated(0.5).table, jobs=1, report=False)

    few, more = run(5).pbcm, run(8)
    assert more.run["jobs"]["computed"] == 6
    pd.testing.assert_frame_equal(more.pbcm.query("replicate <= 5").reset_index(drop=True), few)
    assert more.pbcm.query("generating == 'collapsing'").difference.is_unique


def test_failed_replicates_are_counted(simulated):
    # Much of this range of `ter` leaves no response within `rt_range`.
    late = ddmlab.Model(parameters={"v": {"by": "level"}, "ter": {"range": [0.1, 5]}})
    models = {"late": late, "biased": ddmlab.Model(extends=late, parameters={"zr": "free"})}
    data = ddmlab.read_trials(simulated(0).table, rt_range=[0.2, 2.5])
    with pytest.warns(UserWarning, match="Jobs failed.*rt_range"):
        result = ddmlab.compare(models, data, pbcm(8, method="uninformed"), jobs=1)
    row, blank = result.comparison.iloc[0], result.pbcm.difference.isna().sum()
    assert (row.winner, row.failed) == ("undecided", blank)
    assert f"{blank} of 16 replicates failed" in row.message


def test_both_monkeys_collapse(shared):
    fixed = ddmlab.Model(parameters={"v": {"by": "coh"}, "eta": "free", "sz": "free", "st": "free"})
    file = shared / "data" / "roitman_rts.csv"
    data = ddmlab.read_trials(file, subject="monkey", response="correct")
    models = [fixed, ddmlab.Model(extends=fixed, bound="hyperbolic")]
    table = ddmlab.compare(models, data, pbcm(), jobs=1).comparison
    assert table.winner.tolist() == ["hyperbolic", "hyperbolic"]
    assert (table.accuracy > 0.9).all()
