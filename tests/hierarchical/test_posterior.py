"""Whether hierarchical fits give the right posterior."""

import calibration
import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from scipy import special, stats

import ddmlab

QUICK = {"ess": 50, "most_iterations": 150, "jobs": 1}
DESIGN = {"level": ["easy", "hard"]}
MODEL = ddmlab.Model(parameters={"v": {"by": "level"}})


def simulated(subjects=8, trials=40, seed=0, bound="fixed", design=DESIGN, **changes):
    people = {"a": {"value": 1.5, "sd": 0.15}, "ter": {"value": 0.3, "sd": 0.03}}
    v = {"by": "level", "value": {"easy": 2, "hard": 0.8}, "sd": 0.3}
    truth = ddmlab.Model(bound=bound, parameters=people | {"v": v} | changes)
    return ddmlab.simulate(truth, design, trials=trials, subjects=subjects, seed=seed)


def row(result, statistic, parameter, level="", group=""):
    rows = result.posterior.set_index(["statistic", "parameter", "level", "group"]).sort_index()
    return rows.loc[[(statistic, parameter, level, group)]].iloc[0]


def holds(found, truth):
    return found["lower"] < truth < found["upper"]


def test_true_values_rank_evenly_among_the_draws():
    each = [calibration.ranks(calibration.PLAIN, seed, 4, 30, 100) for seed in range(20)]
    scores = stats.norm.ppf((pd.DataFrame(each) + 0.5) / calibration.RANKS)
    assert np.abs(scores.mean(axis=0)).max() < 3.3 / np.sqrt(len(scores))
    assert 0.85 < scores.std() < 1.15


def test_the_posterior_is_that_of_summing_over_a_grid():
    """With one value of a subject's own and one that is shared, every integral can be summed."""
    trials = simulated(5, 12, a=1.5, ter=0.3, v={"value": 1, "sd": 0.6})
    model = ddmlab.Model(parameters={"ter": 0.3})
    result = ddmlab.hierarchical(model, trials, shared=["a"], ess=1500, jobs=1)

    a, v = np.geomspace(1, 2.2, 31), np.linspace(-4, 6, 501)
    mean, sd = np.linspace(-2, 4, 61), (np.arange(60) + 0.5) * 0.05
    grid = np.stack(np.meshgrid(a, v, indexing="ij"), axis=-1)
    normal = stats.norm.pdf(v[:, None, None], mean[:, None], sd).reshape(len(v), -1)
    logs = stats.norm.logpdf(np.log(a), np.log(1.5))[:, None, None]
    logs = logs + stats.norm.logpdf(mean, 0, 4)[:, None] + stats.t.logpdf(sd, 4)
    for _, own in trials.groupby("subject"):
        likelihood = np.exp(-ddmlab.objective(model, own, "likelihood")(grid) / 2)
        logs = logs + np.log(likelihood @ normal + 1e-300).reshape(logs.shape)
    weights, draws = special.softmax(logs), result.draws()["posterior"]
    for name, values in ("a_mean", a[:, None, None]), ("v_mean", mean[:, None]), ("v_sd", sd):
        expected = (weights * values).sum()
        spread = np.sqrt((weights * (values - expected) ** 2).sum())
        assert float(draws[name].mean()) == pytest.approx(expected, abs=0.1 * spread)
        assert float(draws[name].std()) == pytest.approx(spread, rel=0.1)


def test_the_default_fit_converges_and_says_so():
    result = ddmlab.hierarchical(MODEL, simulated(), jobs=1)
    assert result.sampling["converged"].all()
    for table in result.posterior, result.posterior_subjects:
        assert table["ess"].min() >= 400
        assert table["rhat"].max() < 1.01
    mine = row(result, "mean", "a")
    assert mine["rhat"] == pytest.approx(
        array_stats.rhat(result.draws()["posterior"]["a_mean"].data)
    )
    assert holds(mine, 1.5)
    assert np.isnan(mine["p_positive"])
    assert holds(row(result, "sd", "ter"), 0.03)
    assert holds(row(result, "contrast", "v", "easy - hard"), 1.2)


def test_a_fit_that_has_not_converged_gives_no_finding_and_names_a_parameter():
    model = ddmlab.Model(extends=MODEL, parameters={"sz": "free", "eta": "free"})
    result = ddmlab.hierarchical({"plain": MODEL, "wide": model}, simulated(), most_iterations=100)
    assert not result.sampling["converged"].any()
    assert result.sampling["message"].str.contains(r"agree least on `\w+").all()
    assert "loo" not in result.tables
    assert f"{row(result, 'mean', 'a')['estimate']:.2f}" not in result.finding


def test_groups_and_predictors_are_in_the_parameters_own_units():
    ages = np.linspace(20, 70, 16)
    parts = [
        simulated(1, 60, i, a=1 + 0.015 * age, ter=0.3 + 0.1 * (i % 2)).assign(
            subject=i, age=age, arm="ab"[i % 2], hand="lr"[i // 2 % 2]
        )
        for i, age in enumerate(ages)
    ]
    data = ddmlab.read_trials(pd.concat(parts), subject="subject", group="arm")
    result = ddmlab.hierarchical(MODEL, data, predictors={"a": ["age", "hand"]}, **QUICK)
    slopes = result.posterior.query("statistic == 'slope'").set_index("versus")
    assert holds(slopes.loc["age"], 0.015)
    assert slopes.loc["age", "lower"] > 0.01
    assert holds(slopes.loc["hand: r - l"], 0)
    assert row(result, "contrast", "ter", group="a - b")["estimate"] == pytest.approx(
        -0.1, abs=0.015
    )


def test_subjects_with_one_trial_or_a_missing_condition_borrow_from_the_rest():
    trials = simulated()
    is_kept = (trials["subject"] > 2) | ((trials["subject"] == 2) & (trials["level"] == "easy"))
    trials = trials[is_kept | (trials.index == 0)]
    rows = ddmlab.hierarchical(MODEL, trials, **QUICK).posterior_subjects
    hard = rows.query("level == 'hard'").set_index("subject")
    widths = hard["upper"] - hard["lower"]
    assert hard["n_trials"].tolist() == [1, 40, *[80] * 6]
    assert widths[["1", "2"]].min() > widths[["3", "4"]].max()
    assert hard.loc[["1", "2"], "estimate"].between(0.3, 1.4).all()


def test_trimming_and_a_deadline_are_allowed_for():
    trials = simulated(10, 100)
    trials.loc[trials["rt"] > 0.9, ["rt", "response"]] = np.nan
    data = ddmlab.read_trials(trials, subject="subject", deadline=0.9, rt_range=(0.42, 2))
    result = ddmlab.hierarchical(MODEL, data, **QUICK)
    assert holds(row(result, "mean", "a"), 1.5)
    assert holds(row(result, "mean", "v", "hard"), 0.8)
    rows = result.posterior_predictions
    assert rows["observed"].between(rows["lower"], rows["upper"]).mean() > 0.85


def test_a_covariate_an_expression_and_a_written_contrast():
    design = DESIGN | {"x": np.linspace(-1, 1, 40).tolist()}
    trials = simulated(6, 2, design=design, a="1.5 + 0.4 * x")
    own = {
        "a": "a0 + b * x",
        "a0": {"range": [0.5, 3]},
        "b": {"range": [-1, 1]},
        "k": {"range": [0, 3]},
    }
    model = ddmlab.Model(parameters=own | {"v": "k * (1 + 1.5 * (level == 'easy'))"})
    result = ddmlab.hierarchical(model, trials, contrasts={"gain": "v[easy] - k"}, **QUICK)
    assert holds(row(result, "mean", "b"), 0.4)
    assert row(result, "mean", "b")["p_positive"] == 1
    k = row(result, "mean", "k")["estimate"]
    assert row(result, "contrast", "gain")["estimate"] == pytest.approx(1.5 * k)


def test_a_collapse_is_found_and_wins_the_comparison():
    trials = simulated(6, 150, bound="linear", rate=0.6, a={"value": 2, "sd": 0.1})
    models = {"fixed": MODEL, "linear": ddmlab.Model(extends=MODEL, bound="linear")}
    result = ddmlab.hierarchical(models, trials, ess=50, jobs=1)
    assert result.loo["model"].tolist() == ["linear", "fixed"]
    assert result.loo["difference"].iloc[1] < -2 * result.loo["se"].iloc[1]
    assert holds(row(result, "mean", "rate"), 0.6)
    t10, t90 = result.posterior_bounds[["t10", "t90"]].iloc[0]
    assert holds(row(result, "mean", "share_lost"), 1 - (1 - 0.6 * t90) / (1 - 0.6 * t10))
    start = result.posterior.query("model == 'linear' and parameter == 'a'")["estimate"].iloc[0]
    assert result.posterior_bounds["height"].iloc[0] == pytest.approx(start / 2, rel=0.02)


def test_loo_is_near_what_refitting_without_each_trial_gives():
    """A prior that pins the population leaves each subject's own integral, which is summed."""
    trials = simulated(3, 4, a=1.5, ter=0.3, v=1)
    model = ddmlab.Model(parameters={"a": 1.5, "ter": 0.3})
    other = ddmlab.Model(parameters={"a": 1.2, "ter": 0.3})
    priors = {"v": {"between": [0.999, 1.001], "sd": 0.5}}
    result = ddmlab.hierarchical({"one": model, "other": other}, trials, priors=priors, jobs=1)

    v, sd = np.linspace(-5, 7, 601), (np.arange(150) + 0.5) * 0.02
    normal, prior = stats.norm.pdf(v[:, None], 1, sd), stats.t.pdf(sd / 0.5, 4)
    each = [
        ddmlab.objective(model, trials.loc[[i]], "likelihood")(v[:, None]) for i in trials.index
    ]
    logs, subject = np.array(each) / -2, trials["subject"].to_numpy()

    def evidence(kept):
        own = [np.exp(logs[kept & (subject == i)].sum(axis=0)) @ normal for i in (1, 2, 3)]
        return np.log(np.prod(own, axis=0) @ prior)

    every = np.arange(len(logs))
    expected = sum(evidence(every >= 0) - evidence(every != i) for i in every)
    assert result.loo.set_index("model").loc["one", "elpd"] == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize(("slowness", "noise"), [(16, 1), (1, 0.1)])
def test_default_priors_follow_the_time_scale_and_the_noise(slowness, noise):
    trials = simulated(6, 10)
    usual = ddmlab.hierarchical(MODEL, trials, **QUICK)
    model = ddmlab.Model(extends=MODEL, noise=noise)
    other = ddmlab.hierarchical(model, trials.assign(rt=slowness * trials["rt"]), **QUICK)
    for name, level, unit in ("a", "", slowness**0.5 * noise), ("v", "easy", noise / slowness**0.5):
        expected = unit * row(usual, "mean", name, level)["estimate"]
        assert row(other, "mean", name, level)["estimate"] == pytest.approx(expected, rel=0.06)


def test_a_written_prior_is_stated_and_used():
    priors = {"a": {"between": [0.99, 1.01]}, "v[hard]": {"centre": 3, "sd": 0.2}}
    result = ddmlab.hierarchical(MODEL, simulated(4, 3), priors=priors, **QUICK)
    stated = result.priors.set_index(["parameter", "level"])
    assert stated.loc[("a", ""), ["lower", "upper"]].tolist() == pytest.approx([0.99, 1.01])
    assert stated.loc["v", "centre"].to_dict() == {"easy": 0, "hard": 3}
    assert row(result, "median", "a")["estimate"] == pytest.approx(1, abs=0.01)


def test_a_shared_spread_may_be_wide():
    trials = simulated(4, 60, a=1, v=2, ter=0.3, st=0.4)
    model = ddmlab.Model(parameters={"st": "free"})
    assert holds(row(ddmlab.hierarchical(model, trials, shared=["st"], **QUICK), "mean", "st"), 0.4)


def test_a_narrow_range_of_a_holds_at_the_start_of_a_moving_bound():
    trials = simulated(4, 60, bound="linear", rate=0.6, a=2, v=1)
    model = ddmlab.Model(bound="linear", parameters={"a": {"range": [1.8, 2.2]}})
    result = ddmlab.hierarchical(model, trials, **QUICK)
    assert holds(row(result, "mean", "a"), 2)
    assert holds(row(result, "mean", "rate"), 0.6)


def test_a_range_that_reaches_below_0_is_used():
    trials = simulated(3, 150, a=1.5, v=1, ter=0.3, leak=-4)
    model = ddmlab.Model(parameters={"a": 1.5, "ter": 0.3, "leak": {"range": [-20, 20]}})
    assert holds(row(ddmlab.hierarchical(model, trials, **QUICK), "mean", "leak"), -4)


def test_what_has_no_value_is_left_out():
    trials = simulated().query("subject > 4 or level == 'easy'")
    data = ddmlab.read_trials(
        trials.assign(arm=trials["subject"] // 5), subject="subject", group="arm"
    )
    contrasts = {"ratio": "log(v[easy] / a)", "none": "log(-a)"}
    result = ddmlab.hierarchical(MODEL, data, contrasts=contrasts, ess=50, jobs=1)
    for table in result.posterior, result.posterior_subjects:
        assert table.loc[table["level"].str.contains("hard"), "group"].unique().tolist() == ["1"]
    assert row(result, "contrast", "ratio", group="0")["estimate"] > 0
    assert "`none`" not in result.finding
    assert any("`none` has no value" in each for each in result.cautions)
    assert result._repr_html_()
