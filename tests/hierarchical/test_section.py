"""The `hierarchical` section of a study: its files, its jobs, and mistakes in it."""

import re
import sqlite3
import warnings
from contextlib import closing

import pandas as pd
import pytest

import ddmlab

PEOPLE = {"a": {"value": 1.5, "sd": 0.15}, "v": {"value": 1, "sd": 0.3}, "ter": 0.3}
TRIALS = ddmlab.simulate(ddmlab.Model(parameters=PEOPLE), {"x": [1, 2]}, trials=4, subjects=5)
TRIALS = TRIALS.assign(age=20 + TRIALS["subject"], months=240 + 12 * TRIALS["subject"], site="A")
QUICK = {"ess": 50, "most_iterations": 100}


def study(section=QUICK, **more):
    models = {"a/b": {"parameters": {"v": "free"}}}
    return {"data": {"subject": "subject"}, "models": models, "hierarchical": section, **more}


def run(content, out, data=TRIALS, **keys):
    return ddmlab.run(content, out, data=data, report=False, **keys)


def test_a_study_writes_draws_that_arviz_opens(tmp_path):
    result = run(study(scenarios={"late": {"seed": 1}}), tmp_path, jobs=1)
    assert "fits" not in result.tables  # eight trials are too few for those
    with warnings.catch_warnings(action="ignore"):
        import arviz

        draws = arviz.from_netcdf(tmp_path / "posterior/a%2Fb.late.nc").posterior
    rows = result.posterior.query("scenario == 'late' and statistic == 'mean'")
    estimates = rows.set_index("parameter")["estimate"]
    assert float(draws["v_mean"].mean()) == pytest.approx(estimates["v"])
    assert result.draws(scenario="late")["posterior"]["v_mean"].equals(draws["v_mean"])
    assert draws["a_subject"].dims == ("chain", "draw", "subject")
    as_written = result.posterior.query("scenario == 'base' and statistic == 'mean'")
    drawn = ddmlab.load(tmp_path).draws()["posterior"]["v_mean"]
    assert float(drawn.mean()) == pytest.approx(as_written.set_index("parameter")["estimate"]["v"])


def test_the_draws_are_the_same_on_workers_and_after_a_stop(tmp_path):
    content = study(QUICK | {"chains": 3})
    content["models"]["a/b"]["bound"] = "linear"  # whose chains need more than one job
    trials = pd.concat([TRIALS.assign(subject=TRIALS["subject"] + 5 * i) for i in range(5)])
    here = run(content, tmp_path / "here", data=trials, jobs=1).posterior_draws
    spread = run(content, tmp_path / "spread", data=trials, jobs=2)
    pd.testing.assert_frame_equal(spread.posterior_draws, here)

    with closing(sqlite3.connect(tmp_path / "here/.ddmlab/jobs.sqlite")) as store, store:
        ((table,),) = store.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        store.execute(f"DELETE FROM {table} WHERE rowid > (SELECT max(rowid) - 7 FROM {table})")
    resumed = run(content, tmp_path / "here", data=trials, jobs=1)
    assert resumed.run["jobs"]["computed"] == 7
    pd.testing.assert_frame_equal(resumed.posterior_draws, here)


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"shared": ["sz"]}, "hierarchical.shared.0: No model here has a free `sz`"),
        ({"shared": ["a", "v", "ter"]}, "hierarchical.shared: Every free parameter of `a/b`"),
        ({"predictors": {"a": ["agee"]}}, "Did you mean `age`?"),
        ({"predictors": {"a": ["x"]}}, "predictors.a: `x` changes within subject 1"),
        ({"predictors": {"a": ["site"]}}, "`site` is A for every subject"),
        ({"predictors": {"a": ["age", "months"]}}, "cannot be told apart"),
        ({"predictors": {"a": ["age"]}, "shared": ["a"]}, "`a` is shared"),
        ({"priors": {"t": {"centre": 1}}}, "priors.t: No model here has a free `t`"),
        ({"priors": {"a": {"centre": -1}}}, "priors.a.centre: A prior cannot reach -1"),
        ({"priors": {"a": {"sd": 0}}}, "list the parameter under `shared`"),
        ({"priors": {"ter": {"between": [300, 500]}}}, "priors.ter: This is centred on 387"),
        ({"priors": {"a": {"between": [2, 1]}}}, "the lower one first"),
        ({"contrasts": {"c": "v[3] - a"}}, "hierarchical.contrasts.c: No fitted model estimates"),
        ({"models": ["b"]}, "There is no model `b`"),
        ({"ess": 10**6}, "hierarchical.ess: Give a number from 50"),
    ],
)
def test_a_mistake_is_named_before_any_work(section, message, tmp_path):
    with pytest.raises(ddmlab.UserError, match=re.escape(message)):
        run(study(section), tmp_path)


def test_a_population_needs_three_subjects():
    with pytest.raises(ddmlab.UserError, match="at least 3 subjects, and these data have 2"):
        ddmlab.hierarchical(ddmlab.Model(), TRIALS.query("subject < 3"))


def test_a_subject_with_no_value_of_a_predictor_is_named():
    trials = TRIALS.assign(age=TRIALS["age"].mask(TRIALS["subject"] == 4))
    with pytest.raises(ddmlab.UserError, match="Subject 4 has no `age`"):
        ddmlab.hierarchical(ddmlab.Model(), trials, predictors={"a": ["age"]})


def test_a_fast_guess_among_a_handful_of_trials_is_not_left_to_set_ter():
    trials = TRIALS.assign(rt=TRIALS["rt"].mask(TRIALS.index == 9, 0.04))
    with pytest.raises(ddmlab.UserError, match=r"0\.04 s .*subject 2.* is far faster"):
        ddmlab.hierarchical(ddmlab.Model(), trials)
