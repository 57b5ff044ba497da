"""Labels that look like numbers, or like nothing, and the columns that models use."""

import numpy as np
import pandas as pd
import pytest

import ddmlab
from ddmlab.errors import UserError

VALUES = {"a": 1.5, "v": 1, "ter": 0.3}
TRIALS = ddmlab.simulate(ddmlab.Model(parameters=VALUES), trials=400).drop(columns="subject")


def halves(**columns):
    return TRIALS.assign(**{name: np.repeat(pair, 200) for name, pair in columns.items()})


def saved(data, path):
    data.to_csv(path, index=False)
    return path


@pytest.mark.parametrize("ids", [["1.1", "1.10"], ["01", "1"], ["1", "01"], ["1000", "1e3"]])
def test_subjects_that_are_one_number_stay_apart(ids, tmp_path):
    trials = ddmlab.read_trials(saved(halves(id=ids), tmp_path / "t.csv"), subject="ID")
    assert set(trials.samples([])) == set(ids)
    assert "kept apart" in str(trials.ledger)


@pytest.mark.parametrize(
    ("cells", "levels"),
    [(["10", "010"], ["010", 10]), (["1", "1.0"], [1]), (["TRUE", "1"], [1])],
)
def test_levels_and_subjects_as_they_are_spelt(cells, levels, tmp_path):
    path = saved(halves(code=cells), tmp_path / "t.csv")
    sample = ddmlab.read_trials(path).samples(["code"])["all"]
    assert sample.conditions.columns["code"].tolist() == levels
    assert list(ddmlab.read_trials(path, subject="code").samples([])) == list(map(str, levels))


def test_zeros_that_one_file_has_lost_make_no_new_level(tmp_path):
    saved(halves(code=["01", "02"]), tmp_path / "a.csv")
    saved(halves(code=[1, 2]), tmp_path / "b.csv")
    assert len(ddmlab.read_trials(tmp_path).samples(["code"])["all"].conditions) == 2


def test_a_padded_label_is_a_level_of_a_design():
    by_code = {"ter": {"by": "code", "value": {"010": 0.2, 10: 5}}}
    data = ddmlab.simulate(
        ddmlab.Model(parameters=VALUES | by_code), {"code": ["010", 10]}, trials=9
    )
    assert (data.rt > 5).tolist() == [False] * 9 + [True] * 9
    assert len(ddmlab.read_trials(data, keep="code == '010'")) == 9
    assert len(ddmlab.read_trials(data, keep="code == 10")) == 18


def fit(data, **parameters):
    return ddmlab.fit(ddmlab.Model(parameters=parameters), data, jobs=1)


@pytest.mark.parametrize("test", ["hand == 'Lft'", "'Lft' != hand", "hand in ['right', 'Lft']"])
def test_a_label_that_no_row_has_is_refused(test):
    message = r"parameters.v: `hand` is never `Lft`. Did you mean `left`"
    with pytest.raises(UserError, match=message):
        fit(halves(hand=["left", "right"]), v=f"where({test}, 1, 2)")
    model = ddmlab.Model(parameters=VALUES | {"v": test})
    with pytest.raises(UserError, match=message):
        ddmlab.simulate(model, {"hand": ["left", "right"]}, trials=1)


def test_a_label_may_be_another_subjects_or_a_dropped_rows():
    data = halves(subject=[1, 2], hand=["left", "right"])
    assert len(fit(data, v="1 + (hand == 'LEFT')").fits) == 2
    kept = ddmlab.read_trials(data, subject="subject", keep="hand == 'right'")
    assert len(fit(kept, v="1 + (hand == 'left')").fits) == 1


@pytest.mark.parametrize("text", ["catch", "none"])
def test_text_used_as_a_number_stops_at_its_row(text):
    data = halves(c=["1", text])
    with pytest.raises(UserError, match=f"row 201: models.fixed.parameters.v: `c` holds `{text}`"):
        fit(data, v="k * c", k={"range": [0, 5]})
    assert len(fit(data, v=f"k * where(c == '{text}', 0, c)", k={"range": [0, 5]}).fits) == 1


def test_a_subject_with_no_row_left_is_named(tmp_path):
    saved(halves(c=[1, 2]), tmp_path / "a.csv")
    saved(TRIALS, tmp_path / "b.csv")
    with pytest.warns(UserWarning, match=r"b is not fitted.*no value of c \(blank or NA\)"):
        fit(ddmlab.read_trials(tmp_path, subject="file"), v={"by": "c"})


def test_bare_data_are_split_by_subject():
    data = halves(Subject=[1, 2])
    assert fit(data).fits.subject.tolist() == ["1", "2"]
    assert fit(ddmlab.read_trials(data, allow="pooled_subjects")).fits.subject.tolist() == ["all"]
    with pytest.raises(UserError, match="one subject's trials"):
        ddmlab.objective(ddmlab.Model(), data)


@pytest.mark.parametrize("column", [{"x": TRIALS.response}, {"error": 1 - TRIALS.response}])
def test_a_column_that_repeats_the_response_stops(column):
    with pytest.raises(UserError, match="gives away the response"):
        fit(TRIALS.assign(**column), v={"by": next(iter(column))})


def test_a_stimulus_that_all_but_fixes_the_response_is_noted():
    def notes(stimulus):
        result = fit(TRIALS.assign(stimulus=stimulus), v={"by": "stimulus"})
        return " ".join(result.trials.ledger.notes)

    one_error = TRIALS.response.mask(TRIALS.index == 0, 1 - TRIALS.response)
    assert "follows from `stimulus`" in notes(one_error)
    assert "follows from `stimulus`" in notes(TRIALS.response.map({0: "left", 1: "right"}))
    assert notes(TRIALS.index % 2) == ""


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"v": {"by": "response"}}, "v.by: `response` comes from the response"),
        ({"v": "slow"}, "v: `slow` comes from the response or its time"),
        ({"v": {"by": "nothing"}}, "There is no column"),
        ({"a": "2 - t"}, "a: Only `v` may use `t`"),
        ({"v": {"by": "c"}}, r"(?s)one level, `go`.*200 dropped: no value of c \(blank or NA\)"),
    ],
)
def test_messages_give_the_real_reason(parameters, message):
    with pytest.raises(UserError, match=message):
        fit(ddmlab.read_trials(halves(c=["go", "NA"]), columns={"slow": "rt > 1"}), **parameters)


def test_the_note_on_blanks_gives_a_keep_that_keeps_them():
    data = TRIALS.assign(flag=pd.Series(["bad"] * 5 + ["good"] * 5))
    keep = "flag != 'bad' or blank(flag)"
    assert f"`keep: {keep}`" in str(ddmlab.read_trials(data, keep="flag != 'bad'").ledger)
    assert len(ddmlab.read_trials(data, keep=keep)) == 395


def test_a_range_may_have_an_open_end():
    assert ddmlab.read_trials(TRIALS, rt_range=[0.5, None]).window.rt_range == (0.5, np.inf)
