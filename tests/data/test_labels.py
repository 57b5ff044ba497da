"""Labels that look like numbers, or like nothing, and the columns that models use."""

import numpy as np
import pytest

import ddmlab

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
