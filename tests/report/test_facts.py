"""The report says what the run did, and calls from Python say the same."""

import pickle

import pandas as pd
import pytest
from pages import page_of

import ddmlab
from ddmlab import plot

TRUTH = {"parameters": {"a": 1.5, "v": 1, "ter": 0.3}}
PLUGINS = """
import attrs
import ddmlab
from ddmlab_plugins.solvers.volterra import Volterra

WORK = ddmlab.Reference("Doe, 2020", "Doe, J. (2020). On sagging.", "Journal of Bounds, 1", ".")

@attrs.frozen
class Eager(Volterra):
    priority = 99

    def describe_methods(self):
        return None

@attrs.frozen
class Sagging(ddmlab.Bound):
    sag: float = ddmlab.parameter(0, 1, flat=0, meaning="rate of sagging", unit="1/s")
    clipped = attrs.field(init=False, default=attrs.Factory(lambda x: x.sag.clip(0), True))

    def fraction(self, t):
        return 1 / (1 + self.clipped * t)

    def describe_methods(self):
        return ddmlab.Description(f"Sagging bounds fell as 1/(1 + sag·t) ({WORK}).", [WORK])

@ddmlab.hookimpl
def ddmlab_solvers():
    return {"eager": Eager}

@ddmlab.hookimpl
def ddmlab_bounds():
    return {"sagging": Sagging}
"""


def simulated(models, factors=None, **sections):
    design = {"factors": factors or {}, "trials": 100, "subjects": 2}
    return {"design": design, "models": {"truth": TRUTH, **models}, "simulate": {}, **sections}


def test_the_methods_are_those_of_the_plugins_that_did_the_work(tmp_path):
    (plugin := tmp_path / "mine.py").write_text(PLUGINS, "utf-8")
    study = simulated({"sagging": {"bound": "sagging"}}, fit={}, plugins=[str(plugin)])
    result = ddmlab.run(study, tmp_path / "out", jobs=1)
    assert result.run["models"]["sagging"]["solvers"] == ["eager"]
    page = page_of(result)
    assert "computed by the solver eager" in page
    assert "series" not in page and "Navarro" not in page
    assert "1/(1 + sag·t) (Doe, 2020)" in page and "<i>Journal of Bounds, 1</i>" in page
    assert "rate of sagging" in page and "sag (1/s)" in page


@pytest.mark.parametrize(
    ("drift", "changes"), [("where(c == 't', 1, 2)", False), ("where(c == 't', 1, 2) + t", True)]
)
def test_only_a_drift_that_changes_in_time_gets_conflict_figures(drift, changes, tmp_path):
    model = {"parameters": TRUTH["parameters"] | {"v": drift}}
    study = {"design": {"factors": {"c": ["t", "u"]}}, "models": {"m": model}, "predict": {}}
    result = ddmlab.run(study, tmp_path)
    assert result.run["models"]["m"]["drift_changes"] is changes
    assert (tmp_path / "figures" / "delta.png").exists() is changes


def test_a_study_and_a_call_give_the_same_results(tmp_path):
    by_level = {"parameters": {"v": {"by": "level"}, "eta": "free"}}
    study = simulated({"fixed": by_level}, {"level": [1, 2]}, fit={})
    run = ddmlab.run(study, tmp_path, jobs=1, report=False)
    call = ddmlab.fit(ddmlab.Model(**by_level), run.trials, jobs=1)
    assert type(call) is type(run) is ddmlab.Results
    assert run.observed["level"].tolist() == call.observed["level"].tolist() == [1, 1, 2, 2] * 2
    assert run.parameters["level"].tolist() == call.parameters["level"].tolist()
    assert run.finding == f"In simulated data, {call.finding}"
    assert run.cautions == call.cautions != []
    assert ["trials", *call.tables] == run.tables == list(run.tables())
    assert run.groups.empty and call.groups.empty
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(call)).fits, call.fits)


def test_a_scenario_may_average(tmp_path, ax):
    scenarios = {"pooled": {"fit": {"level": "average"}}}
    study = simulated({"fixed": {}, "biased": {"parameters": {"zr": "free"}}}, compare={})
    result = ddmlab.run(study | {"scenarios": scenarios}, tmp_path, jobs=1, report=False)
    assert plot.verdicts(result, ax).get_xlabel() == "Number of subjects"
    assert plot.verdicts(result, ax, scenario="pooled").get_xlabel() == "Number of group averages"


def test_a_scenario_may_add_the_model_that_wins(tmp_path):
    models = {"slow": {"parameters": {"v": 0}}, "fast": {"parameters": {"v": 4}}}
    study = simulated(models, compare={}, scenarios={"more": {"models": {"right": {}}}})
    result = ddmlab.run(study, tmp_path, jobs=1)
    assert "BIC ranks `right` under `more` first" in result.finding
    assert "No model as written fits well" in result.finding
    assert "right wins" in (tmp_path / "figures" / "verdicts.svg").read_text("utf-8")


def test_a_model_with_nothing_to_estimate_is_reported(tmp_path):
    result = ddmlab.run(simulated({}, fit={"models": ["truth"]}), tmp_path, jobs=1)
    assert "`truth` was fitted to 2 subjects" in repr(result)
    assert "Goodness of fit" in page_of(result)
