"""What the fits of many subjects say of the population, and how the finding puts it."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ddmlab

BY_CUE = ddmlab.Model(name="by_cue", parameters={"a": {"by": "cue"}})
CUES = {"cue": ["fast", "slow"]}


def simulated(subjects=6, trials=200, slow=1.6, seed=0, **changes):
    a = {"by": "cue", "value": {"fast": 1.2, "slow": slow}, "sd": 0.1}
    values = {"a": a, "v": {"value": 1, "sd": 0.2}, "ter": 0.3} | changes
    truth = ddmlab.Model(parameters=values)
    return ddmlab.simulate(truth, CUES, trials=trials, subjects=subjects, seed=seed)


@pytest.fixture(scope="module")
def result():
    contrasts = {"ratio": "log(a[slow] / a[ fast ])", "sum": "a[slow] + a[fast]"}
    return ddmlab.fit([ddmlab.Model(), BY_CUE], simulated(), contrasts=contrasts, jobs=1)


def estimates(result, model="by_cue"):
    rows = result.parameters.query("model == @model and parameter == 'a'")
    return rows.pivot(index="subject", columns="level", values="estimate")


def test_means_have_students_intervals(result):
    (row,) = result.population.query("model == 'by_cue' and level == 'slow'").itertuples()
    own = estimates(result)["slow"]
    assert (row.n, row.mean, row.sd) == pytest.approx((6, own.mean(), own.std()))
    assert (row.lower, row.upper) == pytest.approx(stats.ttest_1samp(own, 0).confidence_interval())


def test_contrasts_are_paired(result):
    rows, own = result.contrasts.set_index("parameter"), estimates(result)
    test = stats.ttest_rel(own["fast"], own["slow"])
    expected = [*test.confidence_interval(), test.pvalue]
    assert rows.loc["a", ["lower", "upper", "p"]].tolist() == pytest.approx(expected)
    assert rows.loc["ratio", "difference"] == pytest.approx(
        np.log(own["slow"] / own["fast"]).mean()
    )
    assert set(rows["model"]) == {"by_cue"}


def test_a_star_takes_the_mean_over_each_models_own_levels():
    trials = simulated(3).assign(hand=lambda x: x.index % 2, key=lambda x: x.index % 3)
    models = {x: ddmlab.Model(parameters={"a": {"by": ["cue", x]}}) for x in ("hand", "key")}
    contrasts = {"cue": "a[slow, *] - a[fast,*]"}
    result = ddmlab.fit(models | {"plain": ddmlab.Model()}, trials, contrasts=contrasts, jobs=1)
    found = result.contrasts.query("parameter == 'cue'").set_index("model")["difference"]
    assert list(found.index) == list(models)
    for name in models:
        own = estimates(result, name)
        slow, fast = (own.filter(like=cue).mean(axis=None) for cue in ("slow", "fast"))
        assert found[name] == pytest.approx(slow - fast)


@pytest.mark.parametrize(
    ("cues", "contrast", "message"),
    [
        ({"fast": "fast", "slow": "slow"}, "a[slow, *] - a[fast, *]", r"needs `a\[fast, 1\]`"),
        ({"fast": "very, fast", "slow": "slow"}, "a[*, 0]", "holds a comma"),
        ({"fast": "fast", "slow": "slow"}, "a[*]", "No fitted model estimates"),
    ],
)
def test_a_star_is_refused_where_its_mean_would_mislead(cues, contrast, message):
    trials = simulated(3).assign(hand=lambda x: x.index % 2 * (x.cue == "slow"))
    model = ddmlab.Model(parameters={"a": {"by": ["cue", "hand"]}})
    with pytest.raises(ddmlab.UserError, match=message):
        ddmlab.fit(model, trials.replace({"cue": cues}), contrasts={"main": contrast}, jobs=1)


def test_a_contrast_says_how_many_subjects_have_its_terms():
    trials = simulated(4).query("subject != 1 or cue == 'fast'")
    result = ddmlab.fit(BY_CUE, trials, contrasts={"cue": "a[slow] - a[fast]"}, jobs=1)
    assert "] for the 3 who have its terms (p " in result.finding


def test_a_drift_that_only_signs_a_parameter_is_told_through_it():
    trials = simulated(4).assign(way=lambda x: np.where(x.index % 2, 1, -1))
    trials["response"] = np.where(trials["way"] > 0, trials["response"], 1 - trials["response"])
    model = ddmlab.Model(parameters={"v": "k * way", "k": {"range": [0, 5]}})
    finding = ddmlab.fit(model, trials, jobs=1).finding
    assert "`k` is " in finding
    assert "`v" not in finding


def test_a_level_may_hold_a_star_or_a_bracket():
    trials = simulated(3).replace({"cue": {"fast": "A*", "slow": "A[1]"}})
    result = ddmlab.fit(BY_CUE, trials, contrasts={"cue": "a[A*] - a[A[1]]"}, jobs=1)
    own, found = estimates(result), result.contrasts.set_index("parameter")["difference"]
    assert found["cue"] == pytest.approx((own["A*"] - own["A[1]"]).mean())


def test_groups_that_are_all_at_a_limit_do_not_differ():
    trials = simulated(28, 40).assign(group=lambda x: np.where(x.subject > 12, "x", "y"))
    model = ddmlab.Model(parameters={"ter": {"range": [0.05, 0.1]}})
    result = ddmlab.fit(model, ddmlab.read_trials(trials, subject="subject", group="group"), jobs=1)
    assert result.parameters.query("parameter == 'ter'")["at_limit"].all()
    assert result.groups.query("parameter == 'ter'")["p"].isna().all()


def test_the_finding_leads_with_the_population_and_ends_with_the_misfit(result):
    first, _, effect, ranking, misfit, _ = result.finding.split(". ")
    assert first.startswith("Across 6 subjects, the contrast `ratio`, which is `log(a[slow] / a[")
    assert "(`a`) is higher where `cue` is `slow` than where it is `fast`, by 0." in effect
    assert ranking.startswith("Summed over 6 subjects, BIC ranks `by_cue` first")
    assert misfit.startswith("The model `by_cue` fits as well as chance allows")


def test_what_cannot_be_negative_is_never_said_to_differ_from_0(result):
    assert np.isnan(result.contrasts.set_index("parameter").loc["sum", "p"])
    collapsing = ddmlab.Model(extends=BY_CUE, bound="linear")
    other = ddmlab.fit(collapsing, simulated(12, 50), jobs=1)
    rows = other.population.set_index("parameter")
    assert rows.loc["rate", "mean"] > 0  # though the truth is 0
    assert rows.loc[["rate", "share_lost"], "p"].isna().all()
    assert not re.search("`rate`|differs from 0", other.finding)


@pytest.mark.parametrize(
    "keys",
    [
        {"bound": "linear"},  # where `a` is larger, any rate loses more
        {"parameters": {"a": 1.4, "v": "k * (1 + (cue == 'slow'))", "k": {"range": [0, 5]}}},
    ],
)
def test_a_difference_that_can_have_only_one_sign_is_not_tested(keys):
    result = ddmlab.fit(ddmlab.Model(extends=BY_CUE, **keys), simulated(12, 50), jobs=1)
    (row,) = result.contrasts.query("parameter != 'a'").itertuples()
    assert np.isnan(row.p)
    assert not re.search(r"(`v`\)|share lost) is higher", result.finding)


def test_constants_are_not_estimates():
    model = ddmlab.Model(parameters={"a": "1.2 + 0.4 * (cue == 'slow')"})
    result = ddmlab.fit(model, simulated(), jobs=1)
    assert result.contrasts.empty and set(result.population["parameter"]) == {"v", "ter"}


def test_a_slope_is_tested_against_0():
    slope = {"a": "a0 + b * (cue == 'slow')", "a0": {"range": [0.5, 3]}, "b": {"range": [-1, 1]}}
    result = ddmlab.fit(ddmlab.Model(parameters=slope), simulated())
    assert "`b` differs from 0, at 0." in result.finding


def test_an_effect_that_belongs_to_another_parameter_is_not_reported():
    wrong = ddmlab.Model(name="wrong", parameters={"ter": {"by": "cue"}})
    result = ddmlab.fit([wrong, BY_CUE], simulated(slow=2), jobs=1)
    assert result.contrasts.query("model == 'wrong'")["p"].item() < 0.01
    assert "`ter`" not in result.finding


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a[slwo] - a[fast]", r"fit.contrasts.x: No fitted model estimates .* `a\[slow\]`"),
        ("a[slow] - a", "from the estimates of one model"),
        ("2", "from the estimates of one model"),
    ],
)
def test_a_wrong_contrast_is_refused(text, message):
    with pytest.raises(ddmlab.UserError, match=message):
        ddmlab.fit([ddmlab.Model(), BY_CUE], simulated(3, 20), contrasts={"x": text})


def test_two_subjects_are_no_population_but_get_their_contrast():
    result = ddmlab.fit(BY_CUE, simulated(2), contrasts={"gap": "a[slow] - a[fast]"}, jobs=1)
    assert result.population.empty
    assert result.contrasts["parameter"].tolist() == ["gap"]
    assert result.contrasts[["lower", "p"]].isna().all(axis=None)


def test_models_are_ranked_across_the_scenarios_that_share_their_data(tmp_path):
    study = {
        "data": {"subject": "subject"},
        "models": {"one": {}, "by_cue": {"parameters": {"a": {"by": "cue"}}}},
        "compare": {},
        "scenarios": {
            "stuck": {"models": {"by_cue": {"parameters": {"ter": 0.1}}}},
            "trimmed": {"data": {"rt_range": [0.3, 1.5]}},
        },
    }
    result = ddmlab.run(study, tmp_path, data=simulated(), jobs=1, report=False)
    rows = result.models
    assert rows[["scenario", "model", "ranked_with"]].to_numpy().tolist() == [
        ["base", "by_cue", "base"],
        ["base", "one", "base"],
        ["stuck", "by_cue", "base"],
        ["trimmed", "by_cue", "trimmed"],
        ["trimmed", "one", "trimmed"],
    ]
    fits = result.fits.query("scenario == 'base'")
    bic = (fits["value"] + fits["n_parameters"] * np.log(400)).groupby(fits["model"]).sum()
    assert rows["delta_bic"][1] == pytest.approx(bic["one"] - bic["by_cue"])
    assert rows.groupby("ranked_with")["wins"].sum().tolist() == [6, 6]
    assert re.search(
        r"The scenario `stuck` changes \d of 6 verdicts, and its best model fits worse than the "
        r"best as written, by [\d,]+ in BIC, and misfits 6 of 6 subjects",
        result.finding,
    )


@pytest.mark.parametrize("objective", ["g2", "likelihood"])
def test_misfit_is_tested_and_placed_with_no_bootstrap(objective):
    trials = simulated(4, 600)
    slowest = trials["rt"] > trials.groupby(["subject", "cue"])["rt"].transform("quantile", 0.85)
    trials.loc[slowest & (trials["cue"] == "fast") & (trials["response"] == 0), "rt"] += 3
    model = ddmlab.Model(extends=BY_CUE, parameters={"lapse": 0, "ter": 0.3, "v": 1})
    model = model.with_values({"a": {"by": "cue", "value": {"fast": 1.2, "slow": 1.6}}})
    result = ddmlab.fit(model, trials, objective, jobs=1)
    fits = result.fits
    assert fits["df"].tolist() == [22] * 4
    assert fits["p_misfit"].tolist() == pytest.approx(stats.chi2.sf(fits["misfit_value"], 22))
    assert (
        "90% quantile of lower responses where cue = fast, which it makes too fast"
        in result.finding
    )


def test_a_likelihood_is_judged_by_the_g2_of_its_estimates():
    data = ddmlab.read_trials(simulated(1), rt_range=[0.35, 5], deadline=1.2)
    result = ddmlab.fit(BY_CUE, data, "likelihood", jobs=1)
    g2 = ddmlab.objective(BY_CUE, data)(list(result.fitted[0].free.values()))
    assert result.fits["misfit_value"].item() == pytest.approx(g2, abs=1e-3)


def test_groups_are_compared_on_matched_numbers_of_trials():
    poor, rich = simulated(4, 50).assign(arm="poor"), simulated(4, 400, seed=1).assign(arm="rich")
    data = ddmlab.read_trials(pd.concat([poor, rich]), subject="subject", group="arm")
    result = ddmlab.fit(BY_CUE, data, jobs=1)
    assert set(result.fits["n_trials"]) == {100, 800}
    (row,) = result.groups.query("parameter == 'v'").itertuples()
    means = result.population.query("parameter == 'v'").set_index("group")["mean"]
    assert (row.trials, row.mean_a) == ("matched", pytest.approx(means["poor"]))
    assert row.mean_b != pytest.approx(means["rich"], rel=1e-3)
    assert "On matched numbers of trials" in result.finding


def test_each_pair_of_groups_is_matched_on_its_own_and_effects_are_given_for_all():
    arms = {"a": simulated(4, 300), "b": simulated(4, 300, v=2), "c": simulated(3, 30)}
    trials = pd.concat(each.assign(arm=name) for name, each in arms.items())
    result = ddmlab.fit(BY_CUE, ddmlab.read_trials(trials, subject="subject", group="arm"), jobs=1)
    rows = result.groups.query("parameter == 'v'")
    assert (rows["group_a"] + rows["group_b"] + rows["trials"]).tolist() == [
        "aball",
        "acmatched",
        "bcmatched",
    ]
    assert re.search(r"by .* in group `a`, .* in group `b` and .* in group `c`", result.finding)


def test_groups_are_matched_level_by_level():
    arms = (simulated(3, f"where(cue == '{x}', 30, 300)").assign(arm=x) for x in CUES["cue"])
    data = ddmlab.read_trials(pd.concat(arms), subject="subject", group="arm")
    result = ddmlab.fit(BY_CUE, data, "likelihood", jobs=1)
    assert set(result.groups["trials"]) == set(result.contrasts["trials"]) == {"matched"}


@pytest.mark.parametrize(("few", "trials"), [(150, "all"), (40, "matched"), (10, "unequal")])
def test_levels_are_compared_on_matched_numbers_of_trials(few, trials):
    data = simulated(trials=f"where(cue == 'fast', {few}, 200)")
    result = ddmlab.fit(BY_CUE, data, "likelihood", jobs=1)
    (row,), own = result.contrasts.itertuples(), estimates(result)
    assert row.trials == trials
    of_all_trials = (own["fast"] - own["slow"]).mean()
    assert np.isclose(row.difference, of_all_trials) == (trials != "matched")
    assert bool(np.isnan(row.p)) is (trials == "unequal")
    assert ("too few trials to be contrasted" in result.finding) is (trials == "unequal")


def test_the_published_effects_are_in_the_findings(shared):
    patients = ddmlab.read_trials(shared / "data" / "cavanagh2011.csv", subject="subj_idx")
    none = ddmlab.Model(name="none", parameters={"v": {"by": "stim"}, "lapse": 0.02})
    slopes = {"a0": {"range": [0.5, 5]}, "b": {"by": ["conf", "dbs"], "range": [-0.5, 0.5]}}
    theta = ddmlab.Model(name="theta", extends=none, parameters={"a": "a0 + b * theta", **slopes})
    finding = ddmlab.compare([none, theta], patients, objective="likelihood", jobs=1).finding
    assert "is `HC, 0` than where it is `HC, 1`, by 0.11" in finding.partition(". ")[0]

    file = shared / "data" / "forstmann2008.csv"
    people = ddmlab.read_trials(file, subject="subjects", response="S == R", rt_range=[0.25, 1.5])
    caution = ddmlab.Model(parameters={"a": {"by": "E"}})
    finding = ddmlab.fit(caution, people, jobs=1).finding
    assert "(`a`) is higher where `E` is `accuracy` than where it is `speed`, by 0." in finding
