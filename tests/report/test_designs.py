"""Figures and findings can be read on the designs that labs really run."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from pages import page_of, prose_of, texts_of, without_markup

import ddmlab
from ddmlab import plot

EMPHASES = ["speed", "neutral", "accuracy"]
CODED = {"subject": "subject", "response": "R", "upper": "right", "stimulus": "S"}
BY_E = {"by": "E"}


@pytest.fixture(scope="module")
def choices():
    """Left and right, under three instructions."""
    a = {"by": "E", "value": dict(zip(EMPHASES, [0.9, 1.3, 1.7], strict=True))}
    truth = ddmlab.Model(parameters={"a": a, "v": "1.2 * x", "ter": 0.3})
    trials = ddmlab.simulate(truth, {"E": EMPHASES, "x": [-1, 1]}, trials=120, subjects=4, seed=1)
    labels = {1: "right", 0: "left", -1: "left"}
    return trials.assign(S=trials.pop("x").map(labels), R=trials.pop("response").map(labels))


def study_of(*varied, **sections):
    plain = {"parameters": {"v": "d * side", "d": {"range": [0, 5]}}}
    rivals = {
        "_".join(own): {"extends": "none", "parameters": dict.fromkeys(own, BY_E)} for own in varied
    }
    return {"data": CODED, "models": {"none": plain, **rivals}, **sections}


@pytest.fixture(scope="module")
def contest(choices, tmp_path_factory):
    study = study_of(["a"], ["ter"], ["a", "ter"], compare={"selectors": ["bic", "aic"]})
    return ddmlab.run(study, tmp_path_factory.mktemp("contest"), data=choices, jobs=1)


def ticks_of(ax):
    return [each.get_text() for each in ax.get_xticklabels()]


def line_of(ax, label):
    return next(line for line in ax.lines if line.get_label() == label)


def test_the_first_screen_has_the_answer_its_trust_and_one_figure(contest):
    header = re.search("<header>.*</header>", page_of(contest), re.DOTALL)[0]
    assert "Summed over 4 subjects, BIC ranks a first" in without_markup(header)
    assert "How far it can be trusted The model a fits as well as chance" in without_markup(header)
    assert re.findall(r"figures/(\w+).png", header) == ["ranking"]


def test_each_term_is_defined_once_where_it_first_appears(contest):
    header, rest = page_of(contest).split("</header>")
    assert "BIC (the Bayesian information criterion)" in header
    assert "Bayesian information" not in rest
    assert "G² measures" in rest and "G²" not in header
    assert "BIC (the Bayesian" in repr(contest) and "BIC (the Bayesian" in contest._repr_html_()
    assert not re.search("ledger|blind", prose_of(contest) + repr(contest))


def test_the_methods_state_the_ranges(contest):
    assert re.search("ranges 0.1 to 10 for a, .*0 to 5 for d", prose_of(contest))


def test_panels_follow_the_manipulation_in_its_natural_order(contest):
    texts = texts_of(contest, "quantiles")
    assert [each for each in texts if " = " in each] == [f"E = {each}" for each in EMPHASES]
    assert {"Data, correct", "Data, error", "a"} <= set(texts) and "none" not in texts


def test_the_two_stimuli_are_pooled(contest, choices, ax):
    plot.accuracy(contest, ax)
    correct = (choices["S"] == choices["R"]).groupby(choices["E"]).mean()
    assert ticks_of(ax) == EMPHASES
    assert line_of(ax, "Data").get_ydata() == pytest.approx(correct[EMPHASES].to_numpy())


def test_many_models_make_one_bar_for_each_selector(contest, ax):
    plot.verdicts(contest, ax)
    assert [each.get_text() for each in ax.get_yticklabels()] == ["BIC", "AIC"]


def test_the_ranking_is_drawn_best_first(contest, ax):
    plot.ranking(contest, ax)
    assert [each.get_text() for each in ax.get_yticklabels()] == contest.models["model"].tolist()
    assert [bar.get_width() for bar in ax.patches] == contest.models["delta_bic"].tolist()


def test_estimates_have_paired_lines_and_intervals(contest, ax):
    plot.parameters(contest, ax, parameter="a", model="a")
    subjects, means, bars = (line.get_ydata() for line in ax.lines)
    own = contest.parameters.query("model == 'a' and parameter == 'a'")
    own = own.pivot(index="subject", columns="level", values="estimate")[EMPHASES]
    pooled = contest.population.query("model == 'a' and parameter == 'a'").set_index("level")
    assert subjects.reshape(4, 4)[:, :3] == pytest.approx(own.to_numpy())
    assert means[:3] == pytest.approx(own.mean().to_numpy())
    intervals = pooled.loc[EMPHASES, ["lower", "upper"]].to_numpy()
    assert bars.reshape(3, 3)[:, :2] == pytest.approx(intervals)


def test_the_finding_does_not_contrast_the_drifts_of_opposite_stimuli(choices):
    model = ddmlab.Model(parameters={"v": {"by": "side"}, "a": BY_E})
    finding = ddmlab.fit(model, ddmlab.read_trials(choices, **CODED), jobs=1).finding
    assert finding.startswith("Across 4 subjects, the separation of the bounds (`a`) is higher")
    assert "`v`" not in finding


@pytest.mark.parametrize(
    ("keys", "names"),
    [
        ({"response": "R", "upper": "right"}, ["right", "left"]),
        ({"response": "S == R"}, ["correct", "error"]),
        ({"response": "Correct (1)"}, ["correct", "error"]),
        ({"response": "Error", "upper": 0}, ["correct", "error"]),
        ({"response": "Error"}, ["error", "correct"]),
        ({"response": "R == 'right'"}, ["upper", "lower"]),
    ],
)
def test_responses_have_the_names_of_the_data(choices, ax, keys, names):
    trials = choices.query("subject == 1")
    right = (trials["S"] == trials["R"]).astype(int)
    trials = trials.assign(**{"Correct (1)": right, "Error": 1 - right})
    result = ddmlab.fit(ddmlab.Model(), ddmlab.read_trials(trials, **keys), jobs=1)
    labels = plot.quantiles(result, ax).get_legend_handles_labels()[1]
    assert labels[:2] == [f"Data, {name}" for name in names]
    assert plot.mean_rt(result, ax, response=names[1]).get_ylabel() == f"Mean RT, {names[1]} (s)"


def test_a_study_chooses_its_panels(choices, tmp_path):
    report = {"panels": "side", "x": "E", "models": "a", "order": ["Neutral", "accuracy"]}
    result = ddmlab.run(study_of(["a"], report=report), tmp_path, data=choices, jobs=1)
    texts = texts_of(result, "means")
    assert [each for each in texts if " = " in each] == ["side = −1", "side = 1"]
    assert [each for each in texts if each in EMPHASES][:3] == ["neutral", "accuracy", "speed"]
    assert "none" not in texts


@pytest.mark.parametrize(
    ("report", "message"),
    [
        ({"panels": ["S"]}, "report.panels: No model uses a column `S`"),
        ({"x": "e"}, "report.x: .* Did you mean `E`"),
        ({"x": "E", "panels": ["E"]}, "Give it one place"),
        ({"models": ["nnoe"]}, "Did you mean `none`"),
        ({"order": ["sped"]}, "Did you mean `speed`"),
    ],
)
def test_a_wrong_choice_of_panels_stops_before_any_fit(choices, tmp_path, report, message):
    with pytest.raises(ddmlab.UserError, match=message):
        ddmlab.run(study_of(["a"], report=report), tmp_path / "out", data=choices)
    assert not (tmp_path / "out").exists()


def test_python_chooses_its_panels(choices):
    trials = choices.assign(age=np.where(choices["subject"] > 2, "old", "young"))
    data = ddmlab.read_trials(trials, **CODED, group="age")
    result = ddmlab.fit(ddmlab.Model(parameters={"v": {"by": "side"}, "a": BY_E}), data, jobs=1)
    figure = plot.panels(result, plot.accuracy, by="group", condition={"side": 1})
    pyplot.close(figure)
    assert [ax.get_title("left") for ax in figure.axes] == ["Group old", "Group young"]
    own = trials.query("age == 'old' and S == 'right'")
    shares = (own["R"] == "right").groupby(own["E"]).mean()[EMPHASES]
    assert line_of(figure.axes[0], "Data").get_ydata() == pytest.approx(shares.to_numpy())


def test_a_symmetric_model_is_drawn_symmetric_though_some_subjects_lack_a_response(ax):
    parts = []
    for subject, ter in enumerate([0.2, 0.2, 0.8, 0.8]):
        truth = ddmlab.Model(parameters={"a": 1.5, "v": "c", "ter": ter})
        own = ddmlab.simulate(truth, {"c": [-2, 0, 2]}, trials=500, seed=subject)
        is_error = (own["c"] == 2) & (own["response"] == 0)
        parts.append(own[~is_error | (ter > 0.5)].assign(subject=subject))
    model = ddmlab.Model(parameters={"v": "k * c", "k": {"range": [0, 3]}})
    plot.mean_rt(ddmlab.fit(model, pd.concat(parts), jobs=1), ax, response="lower")
    predicted, observed = (line_of(ax, label).get_ydata() for label in ("fixed", "Data"))
    assert predicted[0] == pytest.approx(predicted[2], abs=1e-3)
    assert observed == pytest.approx(predicted, abs=0.06)


def test_many_subjects_bounds_are_one_curve_while_decisions_are_made(ax):
    speeds = [ddmlab.Model(parameters={"a": a, "v": 0.8, "ter": 0.3}) for a in (1, 1.2, 1.4, 4)]
    trials = pd.concat(
        ddmlab.simulate(x, trials=200).assign(subject=i) for i, x in enumerate(speeds)
    )
    result = ddmlab.fit(ddmlab.Model(bound="linear"), trials, jobs=1)
    plot.bounds(result, ax)
    assert sum(len(line.get_xdata()) > 3 for line in ax.lines) == 1
    assert ax.get_xlim()[1] < 1.5 * result.collapse["t90"].median() < result.collapse["t90"].max()


@pytest.fixture
def covariate(tmp_path):
    """A study in which each trial has its own value of a measure, as from EEG."""
    truth = ddmlab.Model(parameters={"a": 1.5, "v": 1, "ter": 0.3})
    design = {"conf": ["high", "low"], "dbs": [1, 0]}
    trials = ddmlab.simulate(truth, design, trials=30, subjects=4, seed=2)
    trials["theta"] = np.random.default_rng(0).normal(size=len(trials)).round(6)
    trials.to_csv(tmp_path / "trials.csv", index=False)
    (tmp_path / "study.yaml").write_text(
        "data: {file: trials.csv, subject: subject}\n"
        "fit: {objective: likelihood}\n"
        "models: {m: {parameters: {a: a0 + b * theta, a0: {range: [1, 3]}, lapse: 0,\n"
        "                          b: {by: [conf, dbs], range: [-0.2, 0.2]}}}}\n"
    )
    return tmp_path / "study.yaml"


def test_a_covariate_is_binned_in_a_panel_for_each_condition(covariate, ax):
    result = ddmlab.run(covariate, covariate.parent / "out", jobs=1)
    titles = [each for each in texts_of(result, "means") if " = " in each]
    assert titles == [f"conf = {x}, dbs = {y}" for x in ("low", "high") for y in (0, 1)]
    plot.parameters(result, ax, parameter="b")
    assert ticks_of(ax) == ["low, 0", "low, 1", "high, 0", "high, 1"]


def test_check_counts_the_conditions_of_all_subjects(covariate, cli):
    output = cli("check", covariate)
    assert "Conditions: 480" in output and "theta: 480 values from -" in output
