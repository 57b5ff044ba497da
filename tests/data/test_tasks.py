"""Go/no-go tasks, deadlines that change, stimulus coding and earlier trials."""

import numpy as np
import pandas as pd
import pytest
from pages import page_of
from random_walk import assert_agrees, walk

import ddmlab
from ddmlab import UserError, plot

VALUES = {"a": 1.5, "v": "1.5 * side", "zr": 0.6, "ter": 0.3}
TRUTH = ddmlab.Model(parameters=VALUES)
FREE = ddmlab.Model(parameters={"v": {"by": "side"}, "zr": "free"})
SIDES = {"side": [-1, 1]}
LIMITS = SIDES | {"limit": [700, 1100, 3000]}
WINDOWS = {
    "go/no-go": {"untimed": "lower"},
    "withheld above": {"untimed": "upper", "deadline": 1.0},
    "trimmed go/no-go": {"untimed": "lower", "deadline": 1.5, "rt_range": (0.4, 0.9)},
    "by trial": {"deadline": "limit / 1000"},
    "trimmed by trial": {"deadline": "limit / 1000", "rt_range": (0.4, 1.3)},
    "go/no-go by trial": {"deadline": "limit / 1000", "untimed": "lower"},
}


def estimates(result):
    return result.parameters.query("free")["estimate"].tolist()


@pytest.fixture(scope="module")
def walked():
    """Walks with `side` at 1, as in the last three conditions of `LIMITS`."""
    start, rng = np.full(30_000, 0.15), np.random.default_rng(0)
    response, time = walk(lambda t: 0.75, lambda t: -0.75, lambda t: 1.5, start, rng)
    return response, time + 0.3


@pytest.mark.parametrize("window", WINDOWS.values(), ids=WINDOWS)
def test_predictions_agree_with_a_random_walk(walked, window):
    predicted = ddmlab.predict(TRUTH, LIMITS, **window)
    earliest, latest = window.get("rt_range", (0, np.inf))
    untimed = {"upper": 1, "lower": 0, None: None}[window.get("untimed")]
    for condition, limit in enumerate(LIMITS["limit"], 3):
        response, rt = walked
        deadline = window.get("deadline", np.inf)
        deadline = limit / 1000 if isinstance(deadline, str) else deadline
        unseen = (response == untimed) | (rt > deadline)
        counted = unseen & (untimed is not None or deadline <= latest)
        kept = counted | (~unseen & (rt > earliest) & (rt < latest))
        assert_agrees(predicted, condition, response[kept], np.where(unseen, np.inf, rt)[kept])
        share = predicted.timeout if untimed is None else predicted.probability[:, 1 - untimed]
        assert share[condition] == pytest.approx(unseen[kept].mean(), abs=0.01)


@pytest.mark.parametrize("objective", ["g2", "chi2", "likelihood"])
@pytest.mark.parametrize("window", WINDOWS.values(), ids=WINDOWS)
def test_the_values_are_recovered_and_fit(window, objective):
    trials = ddmlab.simulate(TRUTH, LIMITS, trials=2500, seed=2, **window)
    result = ddmlab.fit(FREE, ddmlab.read_trials(trials, **window), objective)
    assert estimates(result) == pytest.approx([1.5, -1.5, 1.5, 0.6, 0.3], rel=0.1)
    assert result.fits["p_misfit"].item() > 0.01
    for table in result.predictions, ddmlab.predict(result).table:
        np.testing.assert_allclose(table["probability"], result.observed["probability"], atol=0.035)
    assert len(ddmlab.simulate(result)) == len(trials)


@pytest.mark.parametrize("window", WINDOWS.values(), ids=WINDOWS)
def test_exact_predictions_are_fitted_exactly(window):
    result = ddmlab.sweep(TRUTH, FREE, {"factors": LIMITS}, data="exact", jobs=1, **window)
    np.testing.assert_allclose(result.recovery["estimate"], result.recovery["truth"], rtol=2e-3)


def test_a_study_with_no_data_predicts_and_simulates_them(tmp_path):
    study = {
        "data": WINDOWS["go/no-go by trial"],
        "design": {"factors": LIMITS, "trials": 500},
        "models": {"truth": {"parameters": VALUES}},
        "predict": {},
        "simulate": {},
    }
    result = ddmlab.run(study, tmp_path, jobs=1)
    withheld = result.predictions.query("response == 'lower'")
    assert withheld["q50"].isna().all()
    assert result.trials["rt"].isna().mean() == pytest.approx(
        withheld["probability"].mean(), abs=0.02
    )


def test_a_deadline_of_its_own_on_every_trial_is_fitted_on_a_coarse_clock():
    limits = np.random.default_rng(0).uniform(0.55, 1.2, 1500).round(4)
    design = pd.DataFrame({"limit": limits, "side": np.tile([-1, 1], 750)})
    trials = ddmlab.simulate(TRUTH, design, trials=1, seed=1)
    trials["rt"] = (trials["rt"] * 60).round() / 60
    result = ddmlab.fit(FREE, ddmlab.read_trials(trials, deadline="limit"), "likelihood")
    assert sorted(estimates(result)) == pytest.approx([-1.5, 0.3, 0.6, 1.5, 1.5], rel=0.15)
    assert result.fits["p_misfit"].item() > 0.01


@pytest.mark.parametrize("mark", [np.nan, 0, -1, 999, 2.0])
@pytest.mark.parametrize("label", ["nogo", None])
def test_a_withheld_response_may_be_saved_in_any_way(label, mark):
    trials = ddmlab.simulate(TRUTH, SIDES, trials=100, untimed="lower")
    key = trials["response"].map({1: "space", 0: label})
    saved = trials.assign(key=key, rt=trials["rt"].fillna(mark)).drop(columns="response")
    table = ddmlab.read_trials(saved, response="key", upper="space", untimed="lower").table
    pd.testing.assert_frame_equal(table[["response", "rt"]], trials[["response", "rt"]])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"untimed": "upper"}, "whether a key was pressed"),
        ({"untimed": "lower", "response": "response == (side > 0)"}, "whether a key was pressed"),
        ({"untimed": "lower", "deadline": "limit"}, r"Write `deadline: \(limit\) / 1000`"),
        ({"untimed": "lower", "deadline": "side"}, "row 1: deadline: The deadline is -1 here"),
        ({"untimed": "lower", "stimulus": "limit"}, "`700` is neither of the responses"),
        ({"untimed": "lower", "stimulus": "response"}, "which response is right"),
        ({"untimed": "lower", "keep": "lag(k) > 0"}, r"`lag\(k\)`, which takes only columns"),
    ],
)
def test_a_mistake_is_named(keys, message):
    trials = ddmlab.simulate(TRUTH, LIMITS, trials=50, untimed="lower")
    with pytest.raises(UserError, match=message):
        ddmlab.read_trials(trials, **keys)


def test_untimed_is_suspected_where_it_leaves_no_responses():
    trials = ddmlab.simulate(TRUTH, SIDES, trials=50, untimed="lower")
    saved = trials.assign(response=trials["response"].map({1: "go"}))
    with pytest.raises(UserError, match="Check `untimed`"):
        ddmlab.fit(FREE, ddmlab.read_trials(saved, upper="go", untimed="upper"))


def test_withheld_responses_are_not_taken_for_timeouts():
    trials = ddmlab.simulate(TRUTH, SIDES, trials=100, untimed="lower", deadline=1.5)
    saved = trials.assign(response=trials["response"].map({1: "go"}))
    with pytest.raises(UserError, match=r"No response is the lower one.*`untimed: lower`"):
        ddmlab.read_trials(saved, upper="go", deadline=1.5)


def test_a_true_model_with_few_bins_to_spare_is_seldom_a_misfit():
    trials = ddmlab.simulate(TRUTH, SIDES, trials=200, subjects=16, untimed="lower")
    data = ddmlab.read_trials(trials, subject="subject", untimed="lower")
    spreads = dict.fromkeys(["eta", "sz", "st", "lapse", "guess"], "free")
    fits = ddmlab.fit(ddmlab.Model(extends=FREE, parameters=spreads), data, jobs=1).fits
    assert (fits["df"] > 12 - fits["n_parameters"]).any()
    assert (fits["p_misfit"] <= 0.05).sum() <= 3


def choices(**keys):
    model = TRUTH.with_values({"v": "1.5 * side + 0.4"})
    trials = ddmlab.simulate(model, SIDES | {"task": [1, 2]}, **keys)
    labels = {1: "right", 0: "left", -1: "left"}
    return trials.assign(S=trials.pop("side").map(labels), R=trials.pop("response").map(labels))


CODED = {"response": "R", "upper": "right", "stimulus": "S"}
BIASED = {"v": "d * side + dc", "d": {"range": [0, 9]}, "dc": {"range": [-3, 3]}, "zr": "free"}


def test_a_start_bias_and_a_drift_criterion_are_told_apart():
    data = ddmlab.read_trials(choices(trials=2000), **CODED)
    result = ddmlab.fit(ddmlab.Model(parameters=BIASED), data)
    assert estimates(result) == pytest.approx([1.5, 0.6, 0.3, 1.5, 0.4], rel=0.15)
    ax = plot.accuracy(result)
    assert ax.get_ylabel() == "Share of correct responses"
    right = (data.table["S"] == data.table["R"]).groupby(data.table["side"]).mean()
    assert ax.lines[0].get_ydata().tolist() == pytest.approx(right.tolist())
    assert plot.mean_rt(result, response="upper").get_ylabel() == "Mean RT, right (s)"


def test_a_files_own_side_keeps_its_meaning_unless_it_is_the_stimulus():
    trials = choices(trials=20)
    other = ddmlab.read_trials(trials.assign(side="top"), **CODED)
    assert set(other.table["side"]) == {"top"}
    assert "`stimulus_side`" in str(other.ledger)
    own = ddmlab.read_trials(trials.rename(columns={"S": "side"}), **CODED | {"stimulus": "side"})
    assert own.table["side"].tolist() == other.table["stimulus_side"].tolist()


def test_lag_is_the_subjects_previous_row_before_any_is_dropped():
    trials = pd.DataFrame(
        {"who": list("ababab"), "key": list("LRRLLL"), "rt": [0.5, 0.6, 0.1, 0.7, 0.8, 0.9]}
    )
    columns = {"last": "lag(key)", "earlier": "lag(lag(rt) * 10)"}
    keys = {"subject": "who", "response": "key", "upper": "R", "rt_range": [0.2, 2]}
    table = ddmlab.read_trials(trials, columns=columns, **keys).table
    assert table["last"].fillna("").tolist() == ["", "", "R", "R", "L"]
    assert table["earlier"].fillna(0).tolist() == [0, 0, 0, 5, 6]
    assert len(ddmlab.read_trials(trials, keep="lag(key) == 'R'", **keys)) == 2


def test_a_pull_towards_the_last_response_is_recovered():
    drawn = TRUTH.with_values({"zr": "0.5 + 0.1 * sign(lag(response) - 0.5)"})
    pool = ddmlab.simulate(drawn, SIDES | {"lag(response)": [0, 1]}, trials=3000)
    cells = {key: own.itertuples() for key, own in pool.groupby(["side", "lag(response)"])}
    rows, last = [], 1
    for side in np.random.default_rng(0).choice([-1, 1], 4000):
        trial = next(cells[side, last])
        rows.append({"side": side, "response": (last := trial.response), "rt": trial.rt})
    free = {"zr": "0.5 + pull * sign(lag(response) - 0.5)", "pull": {"range": [-0.4, 0.4]}}
    result = ddmlab.fit(FREE.with_values(free), pd.DataFrame(rows))
    assert estimates(result) == pytest.approx([1.5, -1.5, 1.5, 0.3, 0.1], rel=0.1)
    assert result.fits["n_trials"].item() == 3999


def test_they_all_work_together_in_a_study(tmp_path):
    trials = choices(trials=150, subjects=3, deadline="task", untimed="lower")
    shuffled = trials.sample(frac=1, random_state=0)
    parameters = BIASED | {"a": "a0 + 0.01 * (lag(R) == 'left')", "a0": {"range": [0.5, 3]}}
    study = {
        "data": CODED | {"subject": "subject", "deadline": "task", "untimed": "lower"},
        "models": {"fixed": {"parameters": parameters}},
        "fit": {"intervals": 20, "level": "average"},
    }
    result = ddmlab.run(study, tmp_path, data=shuffled, jobs=1)
    page = page_of(result)
    for words in ("was to withhold", "each trial", "Filled points are correct", "was +1 where"):
        assert words in page
    again = ddmlab.predict(result).table["probability"]
    np.testing.assert_allclose(again, result.predictions["probability"], atol=1e-6)


@pytest.mark.parametrize(("rate", "verdict"), [(0, "none_found"), (0.7, "collapse")])
def test_a_collapse_is_judged_in_a_go_no_go_task(rate, verdict):
    truth = ddmlab.Model(bound="linear", parameters=VALUES | {"v": "c * side", "rate": rate})
    window = {"untimed": "lower", "deadline": "1 + 1 / c"}
    trials = ddmlab.simulate(truth, SIDES | {"c": [0.5, 2]}, trials=3000, subjects=6, **window)
    data = ddmlab.read_trials(trials, subject="subject", stimulus="side > 0", **window)
    free = {"v": "d * side", "d": {"by": "c", "range": [0, 9]}, "zr": "free"}
    result = ddmlab.collapse(ddmlab.Model(parameters=free), data, jobs=1)
    assert result.verdict["verdict"].tolist() == [verdict]


def test_forstmanns_people_are_more_careful_when_told_to_be(shared):
    data = ddmlab.read_trials(shared / "data" / "forstmann2008.csv", subject="subjects", **CODED)
    parameters = {"v": "d * side", "d": {"range": [0, 9]}, "zr": "free", "a": {"by": "E"}}
    result = ddmlab.fit(ddmlab.Model(parameters=parameters), data, jobs=1)
    means = result.population.set_index(["parameter", "level"])["mean"]
    assert means["a", "speed"] < means["a", "neutral"] < means["a", "accuracy"]
    assert means["zr", ""] == pytest.approx(0.5, abs=0.05)
