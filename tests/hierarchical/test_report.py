"""What a report says and draws of hierarchical fits."""

import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from pages import figures_of, page_of, prose_of, texts_of

import ddmlab
from ddmlab import plot
from ddmlab.analyses.hierarchical import sampling

ODD = "<i>a - $b$"  # a label with markup, mathematics and the dash of a contrast
QUICK = {"ess": 50, "chains": 2}
BY_TASK = ddmlab.Model(name="by_task", parameters={"v": {"by": "task"}})


def people(seed=0, trials=40, bound="fixed", **changes):
    drifts = {"by": "task", "value": {"easy": 2, "hard": 0.7}, "sd": 0.2}
    values = {"a": {"value": 1.3, "sd": 0.1}, "ter": {"value": 0.3, "sd": 0.02}, "v": drifts}
    truth = ddmlab.Model(bound=bound, parameters=values | changes)
    return ddmlab.simulate(truth, {"task": ["easy", "hard"]}, trials=trials, subjects=6, seed=seed)


def fitted(models, trials, **keys):
    data = ddmlab.read_trials(trials, subject="subject")
    return ddmlab.hierarchical(models, data, jobs=1, **QUICK | keys)


def row_of(table, **labels):
    (row,) = table.merge(pd.DataFrame([labels])).itertuples()
    return row


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """Groups, a predictor, a covariate, a shared parameter, two models, fits and a scenario."""
    cautious = people(1, a={"value": 2.1, "sd": 0.1})
    trials = pd.concat([people().assign(team="quick"), cautious.assign(team=ODD)])
    trials["age"] = 20 + 5 * trials["subject"]
    trials["rt"] += 0.005 * trials["age"]
    trials["pupil"] = np.random.default_rng(0).normal(size=len(trials))
    sloped = {"v": "d + b * pupil", "d": {"by": "task", "range": [-5, 5]}, "b": {"range": [-2, 2]}}
    study = {
        "data": {"subject": "subject", "group": "team"},
        "models": {"flat": {}, "sloped": {"parameters": sloped}},
        "fit": {"models": ["flat"]},
        "hierarchical": QUICK
        | {
            "shared": ["b"],
            "predictors": {"ter": ["age"]},
            "contrasts": {"ease": "d[easy] - d[hard]", "size": "abs(b)"},
            "priors": {"d[easy]": {"between": [1, 3]}},
        },
        "scenarios": {
            "hasty": {"hierarchical": {"ess": 5000, "most_iterations": 100}},
        },
    }
    return ddmlab.run(study, tmp_path_factory.mktemp("full"), data=trials, jobs=1)


@pytest.fixture(scope="module")
def falling():
    trials = people(bound="linear", rate=0.6, a=2, trials=100)
    signed = {"rate": {"range": [-1, 2]}}
    models = {
        "falls": ddmlab.Model(extends=BY_TASK, bound="linear"),
        "moves": ddmlab.Model(extends=BY_TASK, bound="linear", parameters=signed),
    }
    return {name: fitted(each, trials, shared=["rate"]) for name, each in models.items()}


def test_the_finding_leads_with_what_the_study_asked(full):
    openings = [
        "By the hierarchical fit of `sloped`, the contrast `ease` is ",
        "The slope of the mean non-decision time (`ter`) on `age` is 0.00",
        f"The separation of the bounds (`a`) is higher in group `{ODD}` than in `quick`, by 0.",
        "LOO prefers `sloped`, which leads `flat` by ",
    ]
    places = [full.finding.index(each) for each in openings]
    assert places[0] == 0
    assert places == sorted(places)
    ease = row_of(
        full.posterior, scenario="base", statistic="contrast", parameter="ease", group="quick"
    )
    assert (
        f"{ease.estimate:.2f} [{ease.lower:.2f}, {ease.upper:.2f}] in group `quick` (each above 0 "
        "with probability over 99%). Between the groups it differs by "
    ) in full.finding
    assert "mean of `b`" not in full.finding


def test_a_drift_with_a_side_is_told_once_and_groups_have_a_legend(ax):
    trials = pd.concat([people().assign(team="x"), people(1).assign(team="y")], ignore_index=True)
    trials["way"] = np.where(trials.index % 2, 1, -1)
    trials["response"] = np.where(trials["way"] > 0, trials["response"], 1 - trials["response"])
    model = ddmlab.Model(parameters={"v": "d * way", "d": {"by": "task", "range": [-5, 5]}})
    data = ddmlab.read_trials(trials, subject="subject", group="team")
    result = ddmlab.hierarchical(model, data, jobs=1, **QUICK)
    assert "`d` is higher at `task = easy` than at `hard`" in result.finding
    assert "`v`" not in result.finding
    plot.posteriors(result, ax, parameter="d")
    assert [each.get_text() for each in ax.get_yticklabels()] == ["easy", "hard"]
    assert [each.get_text() for each in ax.get_legend().get_texts()] == ["Group x", "Group y"]


def test_opposite_drifts_are_not_said_to_be_alike():
    trials = people(v={"by": "task", "value": {"easy": 1.5, "hard": -1.5}, "sd": 0.2})
    assert fitted(BY_TASK, trials).finding.startswith("The population's means are ")


def test_a_result_can_be_pickled(falling):
    copy = pickle.loads(pickle.dumps(falling["falls"]))
    assert copy.posterior_bounds.equals(falling["falls"].posterior_bounds)


def test_a_contrast_that_has_one_sign_gets_no_probability(full):
    rows = full.posterior.query("parameter == 'size' and statistic == 'contrast'")
    is_in_a_group = rows["group"].isin(["quick", ODD])
    assert rows["p_positive"].isna().tolist() == is_in_a_group.tolist()


def test_the_page_has_the_figures_and_keeps_labels_as_text(full):
    ours = {"posterior_effects", "posterior_means", "posterior_predictions", "loo", "shrinkage"}
    assert ours | {"traces", "parameters"} <= figures_of(full)
    assert "<i>a" not in page_of(full) + full._repr_html_()
    assert ODD in prose_of(full)
    assert ODD in texts_of(full, "posterior_means")
    assert "R-hat is near 1 when the chains agree." in prose_of(full)
    assert "The population under `sloped`" in str(full)


def test_the_methods_state_the_population_and_every_prior(full):
    prose = prose_of(full)
    for expected in (
        "All subjects had the same b.",
        "the mean of ter was linear in age",
        "d[easy], taken as the logit of its place in its range, the prior was 2.10 [1.00, 3.00]",
        "For d[hard], taken",
        "For v, taken on its own scale",
        "For a, taken as a log",
        "sampled in 2 chains",
        "Bayesian Analysis, 16",
    ):
        assert expected in prose


def test_a_scenario_that_has_not_converged_is_named_and_not_drawn(full, ax):
    assert any("`hasty`, the fit of `sloped` has not converged" in each for each in full.cautions)
    with pytest.raises(ddmlab.UserError, match=r"only `plot\.traces` draws it"):
        plot.posteriors(full, ax, scenario="hasty")
    assert len(plot.traces(full, ax, scenario="hasty").lines) == 2


def test_a_folder_redraws_the_same_page(full, cli, tmp_path):
    folder = shutil.copytree(full.folder, tmp_path / "copy")
    (folder / "report.html").unlink()
    cli("report", folder)
    assert page_of(ddmlab.load(folder)) == page_of(full)


def test_a_fit_that_has_not_converged_shows_only_its_traces(tmp_path):
    study = {
        "data": {"subject": "subject"},
        "models": {"plain": {}},
        "hierarchical": {"ess": 5000, "most_iterations": 100},
    }
    result = ddmlab.run(study, tmp_path, data=people(), jobs=1)
    assert result.finding.startswith("The hierarchical fit of `plain` has not converged")
    assert result.sampling["message"].item() in result.finding
    assert figures_of(result) == {"traces"}
    assert "The population under" not in prose_of(result) + str(result) + result._repr_html_()


def test_a_failed_model_is_left_out(monkeypatch):
    posterior = sampling.Sampler.posterior

    def fail_for_flat(self):
        if self._name == "flat":
            raise sampling.JobFailed
        return posterior(self)

    monkeypatch.setattr(sampling.Sampler, "posterior", fail_for_flat)
    finding = fitted([ddmlab.Model(name="flat"), BY_TASK], people()).finding
    assert finding.startswith("By the hierarchical fit of `by_task`, the mean drift")
    assert "There is no posterior of `flat`" in finding
    assert "LOO" not in finding


def test_models_within_two_standard_errors_have_no_winner():
    twin = ddmlab.Model(extends=BY_TASK, name="twin", parameters={"lapse": 1e-5})
    result = fitted([BY_TASK, twin], people())
    behind = result.loo.iloc[1]
    assert -behind["difference"] < 2 * behind["se"]
    assert result.finding.startswith("LOO does not tell ")


def test_a_miss_of_the_predictions_is_placed():
    trials = people()
    trials.loc[trials["task"] == "hard", "rt"] += 0.15
    finding = fitted(BY_TASK, trials).finding
    assert "The predictions of `by_task` miss " in finding
    assert "RT quantile of upper responses at `task = " in finding


def test_a_bound_that_can_only_fall_is_no_evidence(falling):
    assert "can move only one way, so that is no evidence" in falling["falls"].finding
    assert "above 0 with" not in falling["falls"].finding
    assert "%] (above 0 with probability over 99%)" in falling["moves"].finding
    assert any("`collapse` tests for that" in each for each in falling["moves"].cautions)


def test_an_estimate_at_the_end_of_its_range_gets_a_caution():
    model = ddmlab.Model(parameters={"v": {"range": [0, 0.6]}})
    (caution,) = fitted(model, people()).cautions
    assert caution.startswith("In `fixed`, the population's `v` is about 0.5")
    assert "widen its `range`" in caution


def test_posteriors_draws_the_intervals_of_the_table(full, ax):
    plot.posteriors(full, ax, parameter="d", group="quick", level="hard")
    labels = {"scenario": "base", "model": "sloped", "statistic": "mean", "group": "quick"}
    row = row_of(full.posterior, parameter="d", level="hard", **labels)
    assert list(ax.lines[0].get_xdata()) == [row.lower, row.upper]
    assert len(ax.collections) == 1


def test_shrinkage_draws_each_subject(full, ax):
    plot.shrinkage(full, ax, parameter="a", model="flat")
    rows = full.posterior_subjects.query(
        "scenario == 'base' and model == 'flat' and parameter == 'a' and group == 'quick'"
    )
    (points,) = (line.get_xydata() for line in ax.lines if line.get_label() == "Group quick")
    assert points.tolist() == rows[["alone", "estimate"]].to_numpy().tolist()


def test_the_predictions_are_drawn_beside_the_data(falling, ax):
    plot.posterior_quantiles(falling["moves"], ax)
    trials = people(bound="linear", rate=0.6, a=2, trials=100).query("response == 1")
    observed = trials.groupby("task")["rt"].quantile([0.1, 0.3, 0.5, 0.7, 0.9])
    assert ax.lines[-1].get_ydata() == pytest.approx(observed.to_numpy())
    assert ax.lines[-1].get_xdata().tolist() == [0] * 5 + [1] * 5


def test_the_populations_bound_is_near_the_true_one(falling, full, ax):
    t, height = plot.posterior_bounds(falling["moves"], ax).lines[0].get_data()
    assert np.interp([0.2, 0.6], t, height) == pytest.approx([0.88, 0.64], abs=0.06)
    with pytest.raises(ddmlab.UserError, match="bounds that move"):
        plot.posterior_bounds(full, ax)
