"""From a table of cells to trials, with an account of every row."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import ddmlab
from ddmlab.data import read_trials
from ddmlab.data.sample import LOWER, TIMEOUT, UPPER
from ddmlab.errors import UserError


@pytest.fixture
def simulated():
    rng = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "id": np.tile([1, 2], 1000),
            "block": np.repeat(np.arange(10), 200),
            "stimulus": rng.choice(["left", "right"], 2000),
            "response": rng.binomial(1, 0.8, 2000),
            "rt": 0.3 + rng.gamma(2, 0.2, 2000),
        }
    )


def table(**columns):
    return pd.DataFrame(columns)


@pytest.mark.parametrize(
    ("rt", "keys", "message"),
    [
        ([512, 634, 701], {}, "rt_unit: ms"),
        ([0.512, 0.634, 0.701], {"rt_unit": "ms"}, "rt_unit: s"),
        ([0.512, 0.634, 701], {"subject": "id"}, "row 3.*one unit"),
        ([512, 634, 701], {"rt_unit": "ms", "rt_range": [200, 2500]}, "rt_range.*seconds"),
        ([512, 634, 701], {"rt_unit": "ms", "deadline": 1500}, "deadline.*seconds"),
    ],
)
def test_wrong_units_stop(rt, keys, message):
    with pytest.raises(UserError, match=message):
        read_trials(table(id=[1, 1, 2], response=[1, 0, 1], rt=rt), **keys)


def test_missing_times_are_dropped_or_are_timeouts():
    data = table(
        response=[1, 0, 1, -1, 1, None, None, 1], rt=[0.5, 0.6, 0, -0.001, -999, None, 1, 2]
    )
    account = read_trials(data).ledger.to_dict()
    assert account["dropped"] == {"no response time": 4, "no response": 1}
    assert (account["read"], account["used"]) == (8, 3)

    trials = read_trials(data, deadline=1.5)
    sample = trials.samples([])["all"]
    assert sample.outcome.tolist() == [UPPER, LOWER, *[TIMEOUT] * 5]
    assert np.isnan(sample.rt[2:]).all()
    assert read_trials(trials.table, deadline=1.5).digest == trials.digest

    trimmed = read_trials(data, deadline=1.5, rt_range=[0.55, 1.2])
    assert trimmed.table.rt.tolist() == [0.6]
    assert trimmed.ledger.to_dict()["dropped"]["slower than rt_range"] == 5


def test_the_ledger_accounts_for_every_row(simulated):
    simulated.loc[[300, 301, 302], "stimulus"] = None
    simulated.loc[303, "id"] = None
    trials = read_trials(simulated, subject="id", keep="block > 0", rt_range=[0, 1.5])
    ledger = trials.complete(["Stimulus"]).ledger
    account = json.loads(json.dumps(ledger.to_dict()))
    assert account["dropped"] == {
        "removed by keep": 200,
        "no subject (blank or NA)": 1,
        "slower than rt_range": (simulated.rt[200:] > 1.5).sum(),
        "no value of stimulus (blank or NA)": 3,
    }
    for subject, sample in trials.samples(["stimulus"]).items():
        assert account["subjects"][subject]["used"] == len(sample.rt)
    counts = ledger.table.set_index("subject")
    assert counts.read.to_dict() == {"1": 1000, "2": 999, "(none)": 1}
    assert counts.drop(columns="read").sum(axis=1).equals(counts.read)


def test_responses_must_be_two_of_which_one_is_upper():
    data = table(key=["F", "j ", "f", "None", "k"], rt=[0.5, 0.6, 0.7, 0.8, 0.9])
    with pytest.raises(UserError, match=r"upper: No response is `1`.*`F`"):
        read_trials(data, response="key")
    with pytest.raises(UserError, match=r"row 5.*`k` is a third.*keep: key in \['f', 'j'\]"):
        read_trials(data, response="key", upper="f")
    trials = read_trials(data, response="key", upper="f", keep="key in ['f', 'j']")
    assert trials.table.response.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"keep": "rt < 2"}, "keep.*rt_range"),
        ({"keep": "not slow", "columns": {"slow": "RT > 2"}}, "keep.*rt_range"),
        ({"keep": "response == 1"}, "keep.*one of the two"),
        ({"keep": "correct and block > 0", "response": "correct * 1"}, "keep.*one of the two"),
        ({"keep": "correct", "response": "choice", "upper": "left"}, "keep.*one of the two"),
        ({"keep": "block > 99"}, "No trial is left"),
        ({"subject": "ids"}, "subject.*Did you mean `id`"),
        ({"columns": {"x": "blok + 1"}}, "columns.x.*Did you mean `block`"),
        ({"rt_rang": [0, 1]}, "Did you mean `rt_range`"),
    ],
)
def test_keys_that_would_spoil_the_data_are_refused(simulated, keys, message):
    other = simulated.stimulus.map({"left": "right", "right": "left"})
    simulated["choice"] = simulated.stimulus.where(simulated.response == 1, other)
    simulated["correct"] = simulated.response
    with pytest.raises(UserError, match=message):
        read_trials(simulated, **keys).samples(["stimulus"])


@pytest.fixture
def timed_out(simulated):
    """A real timeout is blank in the response's own columns, whatever those are called."""
    trials = simulated.assign(task="dots", correct=simulated.response)
    trials.loc[trials.rt > 1, ["response", "rt", "correct"]] = None
    return trials


@pytest.mark.parametrize(
    ("screen", "remedy"),
    [
        ({"id": 1, "block": 0, "task": "dots"}, "stimulus in ['left', 'right']"),
        ({"id": 1, "stimulus": "left", "task": "dots"}, "block == block"),
        ({"id": 1, "block": 0, "stimulus": "+", "task": "fixation"}, "task in ['dots']"),
        ({"id": 1, "block": 0, "stimulus": "Welcome", "rt": 9}, "task in ['dots']"),
    ],
)
def test_rows_that_are_not_trials_are_not_taken_for_timeouts(timed_out, screen, remedy):
    data = pd.concat([timed_out, pd.DataFrame([screen] * 3)])
    with pytest.raises(UserError, match=rf"row 2001.*3 in all.*`keep: {re.escape(remedy)}`"):
        read_trials(data, deadline=1).samples([])
    for trials in (read_trials(timed_out, deadline=1), read_trials(data, deadline=1, keep=remedy)):
        assert (trials.samples([])["all"].outcome == TIMEOUT).sum() == timed_out.rt.isna().sum()


def test_rows_without_a_condition_leave_the_count_of_timeouts(timed_out):
    data = pd.concat([timed_out, pd.DataFrame({"id": [1] * 50})])
    notes = read_trials(data, subject="id", deadline=1).complete(["stimulus"]).ledger.notes
    assert notes == read_trials(timed_out, subject="id", deadline=1).ledger.notes != []


def test_a_timeout_may_be_blank_in_the_columns_listed_as_the_responses(timed_out):
    data = timed_out.assign(rating=timed_out.response * 0 + 3)
    with pytest.raises(UserError, match=r"`rating`.*`response_columns`"):
        read_trials(data, deadline=1).samples([])
    trials = read_trials(data, deadline=1, response_columns="Rating")
    assert len(trials.samples([])["all"].rt) == len(data)


def test_a_model_may_not_use_what_it_predicts(simulated):
    trials = read_trials(simulated, columns={"slow": "rt > 1", "late": "BLOCK > 4"})
    assert trials.columns == ("id", "block", "stimulus", "late")
    with pytest.raises(UserError, match="has to predict"):
        trials.samples(["slow"])


def test_the_ledger_notes_only_what_looks_wrong(simulated):
    def notes(data, **keys):
        return " ".join(read_trials(data, **{"subject": "id"} | keys).ledger.notes)

    assert notes(simulated, keep="block > 0") == ""
    assert "`subject: id`" in notes(simulated, subject=None)
    assert "removed no rows" in notes(simulated, keep="stimulus != 'rihgt'")
    flagged = simulated.assign(outlier=simulated.rt > 1.6)
    assert "trimmed the slowest" in notes(flagged, keep="not outlier")
    assert notes(flagged, keep="not outlier", rt_range=[0, 1.6]) == ""
    cut = simulated[simulated.rt < 1.2]
    assert "cut off at 1.2 s" in notes(cut)
    assert "cut off at 1.2 s" in notes(cut, deadline=1.2)
    assert notes(cut, rt_range=[0, 1.2]) == ""
    assert "set `deadline`" in notes(simulated.assign(rt=simulated.rt.mask(simulated.block == 0)))
    away = simulated.assign(rt=simulated.rt.mask(simulated.index == 7, 42.5))
    assert f"of subject {away.id[7]} took 42.5 s, though" in notes(away)
    often = simulated.assign(rt=simulated.rt.mask(simulated.index % 50 == 0, 30 + simulated.rt))
    assert "more took over" in notes(often)
    assert notes(away, rt_range=[0, 20]) == ""


def test_subjects_and_their_conditions():
    data = table(
        group=["old", "old", "young", "young"],
        id=["s10", "s2", "s2", "s2"],
        level=[5.0, 10.0, 10.0, 5.0],
        response=1,
        rt=[0.5, 0.6, 0.7, 0.8],
    )
    trials = read_trials(data, subject="id", group="group")
    samples = trials.samples(["level"])
    assert {name: each.group for name, each in samples.items()} == {
        "old s2": "old",
        "old s10": "old",
        "young s2": "young",
    }
    assert [len(each.conditions) for each in samples.values()] == [1, 1, 2]
    young = samples["young s2"]
    assert young.conditions.describe(0) == "level 5"
    assert young.condition.tolist() == [1, 0]
    assert list(map(trials.place, young.rows)) == ["row 3", "row 4"]
    assert list(read_trials(data[:2], subject="id", group="group").samples([])) == ["s2", "s10"]
    assert next(iter(read_trials(data, subject=["id", "level"]).samples([]))) == "s2 5"


def test_a_fast_guess_is_placed_in_its_own_file(simulated, tmp_path):
    simulated.loc[1005, "rt"] = 0.05
    simulated[:1000].to_csv(tmp_path / "a.csv", index=False)
    simulated[1000:].to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(UserError, match=r"0\.05 s in .*b\.csv, row 7 \(subject 2\)"):
        ddmlab.fit(ddmlab.Model(), read_trials(tmp_path, subject="id"), "likelihood")
