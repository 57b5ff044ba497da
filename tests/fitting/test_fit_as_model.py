"""`result.model`, and `predict` and `simulate` of a result."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from plugin_text import BOUND

import ddmlab

TRUTH = ddmlab.Model(
    lapse_range=(0.2, 2),
    parameters={"a": {"value": 1.4, "sd": 0.1}, "v": "2 * n", "ter": 0.3, "lapse": 0.05},
)
FREE = {"a": {"by": "task"}, "v": {"by": ["n", "task"]}, "lapse": "free", "st": "free"}
SUMMARY = ["probability", "mean_rt", "q10", "q90"]


@pytest.fixture(scope="module")
def trials():
    factors = {"n": [1 / 3, 1], "task": ["easy, quick", "hard"]}
    return ddmlab.simulate(TRUTH, factors, trials="80 + 60 * n", subjects=2, deadline=1.2, seed=1)


@pytest.fixture(scope="module")
def folder(trials, tmp_path_factory):
    root = tmp_path_factory.mktemp("fitted")
    (root / "mine.py").write_text(BOUND)
    study = {
        "plugins": [str(root / "mine.py")],
        "data": {"subject": "subject", "deadline": 1.2, "rt_range": [0.25, None]},
        "models": {"fixed": {"parameters": FREE}, "moving": {"extends": "fixed", "bound": "mine"}},
        "scenarios": {"pooled": {"models": {"fixed": {"parameters": {"v": "free"}}}}},
    }
    ddmlab.run(study, root / "results", data=trials, jobs=1, report=False)
    return root / "results"


def test_a_fit_in_memory_predicts_its_own_table(trials):
    data = ddmlab.read_trials(trials, subject="subject", deadline=1.2)
    result = ddmlab.fit(ddmlab.Model(parameters=FREE), data, jobs=1)
    predicted = ddmlab.predict(result)
    np.testing.assert_allclose(predicted.table[SUMMARY], result.predictions[SUMMARY], rtol=1e-6)
    assert predicted.table["subject"].tolist() == result.predictions["subject"].tolist()
    assert predicted.cdf([0.5, 1.2])[..., 1] == pytest.approx(predicted.probability)
    model = result.model(subject=2)
    assert not model.free
    again = ddmlab.fit(model, ddmlab.read_trials(trials.query("subject == 2"), deadline=1.2))
    assert again.fits["value"].item() == pytest.approx(result.fits["value"][1], abs=1e-3)


@pytest.mark.parametrize("scenario", ["base", "pooled"])
@pytest.mark.parametrize("name", ["fixed", "moving"])
def test_a_loaded_fit_predicts_its_own_table(folder, name, scenario):
    result = ddmlab.load(folder)
    saved = result.predictions.query("model == @name and scenario == @scenario")
    again = ddmlab.predict(result, name=name, scenario=scenario).table
    np.testing.assert_allclose(again[SUMMARY], saved[SUMMARY], rtol=1e-6)


def test_simulated_trials_follow_the_datas_design(folder, trials):
    result = ddmlab.load(folder)
    again = ddmlab.simulate(result, name="fixed")
    used = trials[~(trials["rt"] < 0.25)]
    counts = [x.groupby(["subject", "n", "task"]).size().tolist() for x in (again, used)]
    assert counts[0] == counts[1]
    assert again["rt"].isna().any()
    assert 0.25 <= again["rt"].min() < again["rt"].max() <= 1.2
    one = ddmlab.simulate(result, {"n": [1], "task": ["hard"]}, trials=7, name="fixed", subject=2)
    assert one["subject"].tolist() == ["2"] * 7


def test_a_folder_of_format_1_serves_too():
    result = ddmlab.load(Path(__file__).parents[1] / "study" / "format1")
    saved = result.predictions.query("model == 'fixed'")
    again = ddmlab.predict(result, name="fixed").table
    np.testing.assert_allclose(again[SUMMARY], saved[SUMMARY], rtol=1e-5)
    assert len(ddmlab.simulate(result, name="collapsing")) == 40


def test_without_a_record_lapses_take_their_span_from_the_data(folder, tmp_path):
    copy = shutil.copytree(folder.parent, tmp_path / "copy") / folder.name
    run = json.loads((copy / "run.json").read_text())
    del run["data_sets"]
    (copy / "run.json").write_text(json.dumps(run))
    recorded, found = (ddmlab.load(each).model("fixed", 1) for each in (folder, copy))
    assert found.lapse_range == pytest.approx(recorded.lapse_range)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "Say which model is meant. Choose from `fixed`, `moving`"),
        ({"name": "fixed"}, "Say which subject is meant"),
        ({"name": "fixd"}, "Did you mean `fixed`"),
        ({"name": "fixed", "subject": 3}, "No subject `3` was fitted"),
        ({"scenario": "poled"}, "Did you mean `pooled`"),
    ],
)
def test_a_choice_that_is_unclear_is_refused(folder, keys, message):
    with pytest.raises(ddmlab.UserError, match=message):
        ddmlab.load(folder).model(**keys)


@pytest.mark.parametrize("call", [ddmlab.predict, ddmlab.simulate])
def test_a_misspelt_scenario_is_named(folder, call):
    with pytest.raises(ddmlab.UserError, match="Did you mean `pooled`"):
        call(ddmlab.load(folder), scenario="poled")
