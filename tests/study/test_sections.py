"""What each section of a study does."""

import math

import numpy as np
import pandas as pd
import pytest
import yaml

import ddmlab

KNOWN = {"known": {"parameters": {"a": 2, "v": 1, "ter": 0.3}}}


def run(study, out="out", **keys):
    return ddmlab.run(study, out, report=False, jobs=1, **keys)


@pytest.fixture
def study(here, small):
    return yaml.safe_load(small)


@pytest.fixture
def motion(here):
    """Simulated trials of two people, who saw different coherences."""
    model = ddmlab.Model(parameters={"a": 1.4, "v": "coherence / 10", "ter": 0.3, "eta": 0.5})
    parts = [
        ddmlab.simulate(model, {"coherence": levels}, trials=count, seed=count).assign(subject=name)
        for name, levels, count in (("ann", [5, 20], 120), ("bo", [5, 10], 150))
    ]
    frame = pd.concat(parts).assign(block=1, diagnosis="none")
    frame = frame.rename(columns={"subject": "id", "coherence": "Coherence (%)"})
    frame.to_csv("motion.csv", index=False)
    return {"file": "motion.csv", "subject": "id", "columns": {"coherence": "Coherence (%)"}}


def test_predictions_match_the_closed_form_and_their_default_times_cover_them(here):
    result = run({"models": KNOWN, "predict": None})
    upper = result.predictions.set_index("response").loc["upper"]
    assert upper["probability"] == pytest.approx(1 / (1 + math.exp(-2)), abs=1e-5)
    assert upper["mean_rt"] == pytest.approx(0.3 + math.tanh(1), abs=1e-4)
    curve = result.distributions.query("response == 'upper'")
    assert 200 <= len(curve) <= 520
    assert curve["cdf"].iloc[-1] == pytest.approx(upper["probability"], abs=1e-3)
    assert np.trapezoid(curve["pdf"], curve["rt"]) == pytest.approx(upper["probability"], abs=2e-3)


def test_a_deadline_with_no_file_holds_for_predictions_simulations_and_sweeps(here):
    result = run(
        {
            "data": {"deadline": 1.5},
            "design": {"trials": 4000},
            "models": {**KNOWN, "fitted": {}},
            "predict": {"times": [1.5, 9]},
            "simulate": None,
            "sweep": {"data": "exact"},
        }
    )
    timeouts = 0.174586
    predicted = result.predictions.query("model == 'known'")["probability"]
    assert 1 - predicted.sum() == pytest.approx(timeouts, abs=1e-5)
    assert 1 - result.generated["probability"].sum() == pytest.approx(timeouts, abs=1e-5)
    assert result.distributions["rt"].tolist() == [1.5, 9, 1.5, 9]
    assert result.trials["rt"].isna().mean() == pytest.approx(timeouts, abs=0.02)
    estimates = result.parameters.query("free")["estimate"]
    assert estimates.tolist() == pytest.approx([2, 1, 0.3], rel=0.06)
    assert {"sweep_fits", "sweep_predictions", "recovery", "bias"} <= set(result.tables)


def test_data_give_their_conditions_counts_and_window_to_other_sections(motion):
    result = run(
        {
            "data": motion | {"rt_range": [0.2, 1.0]},
            "models": {"known": {"parameters": {"a": 1.4, "v": "coherence / 10", "ter": 0.3}}},
            "predict": {"times": 1.0},
            "simulate": {},
        }
    )
    assert result.predictions["coherence"].tolist() == [5, 5, 10, 10, 20, 20]
    assert result.distributions.groupby("coherence")["cdf"].sum().tolist() == pytest.approx([1] * 3)
    real = pd.read_csv("motion.csv").query("rt <= 1").groupby(["id", "Coherence (%)"]).size()
    assert result.trials.groupby(["subject", "coherence"]).size().to_dict() == real.to_dict()
    assert result.trials["rt"].max() <= 1
    assert not result.run["simulated"]


@pytest.mark.parametrize(
    ("design", "counts"),
    [
        (None, {240, 300}),
        ({"trials": 50}, {150}),
        ({"factors": {"coherence": 7}, "trials": 60}, {60}),
    ],
)
def test_a_sweep_copies_from_the_data_what_the_design_leaves_unsaid(motion, design, counts):
    models = {
        "known": {"parameters": {"a": 1.4, "v": "coherence / 10", "ter": 0.3}},
        "fitted": {"parameters": {"v": "k * coherence", "k": {"range": [0, 1]}}},
    }
    study = {"data": motion, "models": models, "fit": {"models": []}, "sweep": {"replicates": 2}}
    result = run(study | ({"design": design} if design else {}))
    assert set(result.fits["n_trials"]) == counts


def test_models_extend_each_other_in_any_order(study):
    reordered = study | {"models": dict(reversed(study["models"].items()))}
    one, other = (run(each).fits.set_index(["model", "subject"]) for each in (study, reordered))
    pd.testing.assert_frame_equal(one.sort_index(), other.sort_index())


def test_scenarios_run_the_whole_study_again_and_share_its_fits(study):
    study["fit"] = {}
    study["scenarios"] = {
        "by_aic": {"compare": {"selectors": "aic"}},
        "biased": {"models": {"fixed": {"parameters": {"zr": "free"}}}, "compare": None},
        "coarse": {"fit": {"quantiles": [0.25, 0.75]}},
    }
    result = run(study)
    assert result.run["jobs"] == {"computed": 12, "reused": 4}
    assert all(getattr(result, name).columns[0] == "scenario" for name in result.tables)
    assert result.comparison["scenario"].unique().tolist() == ["base", "by_aic", "coarse"]
    counts = result.fits.query("model == 'collapsing'").groupby("scenario")["n_parameters"].max()
    assert counts["biased"] == counts["base"] + 1
    given = result.observed.groupby("scenario")[["q10", "q25"]].count() > 0
    assert given.loc[["base", "coarse"]].to_numpy().tolist() == [[True, False], [False, True]]


def test_a_study_with_every_data_key_a_plugin_and_scenarios(motion, write, cli):
    cli("new", "bound", "my")
    study = """\
        title: Do the bounds collapse?
        seed: 1
        plugins: [my_bound.py]
        data:
          file: motion.csv
          rt: rt
          response: response
          upper: 1
          subject: id
          group: diagnosis
          rt_unit: s
          columns: {coherence: "Coherence (%)"}
          keep: block > 0
          rt_range: [0.2, 2.5]
          deadline: 1.5
        models:
          fixed:
            parameters: {v: {by: coherence}, eta: free, sz: free, st: free}
          collapsing:
            extends: fixed
            bound: hyperbolic
        fit:
          objective: g2
          level: subject
        compare:
          selectors: [bic, {name: pbcm, replicates: 1000}]
        scenarios:
          trimmed_hard: {data: {rt_range: [0.25, 1.5]}}
          by_likelihood: {fit: {objective: likelihood}}
        """
    assert "In all: 24,522 fits" in cli("check", write("full.yaml", study))
    brief = study.replace(", {name: pbcm, replicates: 1000}]", "]\n        collapse: false")
    result = run(write("brief.yaml", brief))
    assert result.comparison["winner"].tolist() == ["fixed"] * 6
    assert result.fits.groupby("scenario")["objective"].first()["by_likelihood"] == "likelihood"


def test_a_sweep_over_blocks_with_expressions(write, cli):
    study = """\
        design: {factors: {condition: [1, 2, 3]}}
        models:
          standard:
            noise: 0.1
            parameters:
              {a: 0.12, eta: 0.08, spread: 0.005, sz: spread, ter: 0.4, st: 0.1,
               v: {by: condition, value: {1: -0.3, 2: 0.1, 3: 0.4}}}
          skewed: {extends: standard, variability: {nondecision: exponential}}
          loose_bounds: {extends: standard, parameters: {sz: 0, sb: spread}}
          fitted:
            noise: 0.1
            parameters: {v: {by: condition}, zr: free, eta: free, sz: free, st: free}
        fit: {objective: chi2}
        sweep:
          grid:
            - {st: [0.1, 0.25], spread: [0.005, a / 4], eta: [0.08, 0.25], a: [0.06, 0.12, 0.3],
               zr: [0.5, 0.3, 0.7]}
            - {st: [0.1, 0.25], spread: [2 * a / 3], eta: [0.08, 0.25], a: [0.06, 0.12, 0.3],
               zr: [0.5]}
          generate: [standard, skewed, loose_bounds]
          recover: [fitted]
          data: exact
          start: truth
          tolerance: 0.15
        """
    assert "In all: 252 fits" in cli("check", write("grid.yaml", study))
    result = run("grid.yaml")
    assert result.recovery["point"].max() == 84
    misses = result.misses.query("generating == 'standard' and parameter in ['a', 'v', 'ter']")
    assert misses["misses"].tolist() == [0, 0, 0]


@pytest.mark.parametrize("with_subjects", [True, False])
def test_outside_data_stand_in_for_simulated_trials(study, with_subjects):
    first = run(study, "first")
    trials = first.trials if with_subjects else first.trials.drop(columns="subject")
    trials.replace({"level": {"easy": "light"}}).to_csv("mine.csv", index=False)
    result = run(study, data="mine.csv")
    assert not result.run["simulated"]
    assert "trials" not in result.tables
    assert not {"simulate", "design"} & result.study.keys()
    assert result.comparison["subject"].tolist() == (["1", "2"] if with_subjects else ["all"])


def test_outside_data_replace_the_file_except_in_a_scenario_that_names_its_own(motion):
    frame = pd.read_csv("motion.csv")
    frame.query("id == 'bo'").to_csv("bo.csv", index=False)
    scenarios = {"own": {"data": {"file": "bo.csv"}}, "same": {"seed": 5}}
    study = {"data": motion | {"file": "gone.csv"}, "models": {"m": {}}, "scenarios": scenarios}
    for data in ("motion.csv", frame.set_index("id")):
        fits = run(study, data=data).fits
        assert fits["subject"].tolist() == ["ann", "bo", "bo", "ann", "bo"]
        again = run("out/study.yaml", "again").fits
        pd.testing.assert_frame_equal(again, fits, rtol=1e-4)
