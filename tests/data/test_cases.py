"""Each faulty file in tests/cases is stopped, or gives the right result."""

import pytest

import ddmlab
from ddmlab.errors import UserError


def fit(path, parameters=None, objective="g2", **keys):
    model = ddmlab.Model(parameters=parameters or {})
    return ddmlab.fit(model, ddmlab.read_trials(path, **keys), objective, jobs=1)


@pytest.mark.parametrize(
    ("case", "keys", "message"),
    [
        ("constant-rt-fitted/t.csv", {}, "does not vary"),
        ("signed-rt/t.csv", {}, r"`rt: abs\(rt\)`"),
        ("rt-999-placeholder/t.csv", {}, "999 s.*43 rows.*`deadline`"),
        ("go-nogo/t.csv", {}, "`untimed: lower`"),
        ("go-nogo/t.csv", {"deadline": 2}, "`untimed: lower`"),
        ("nogo-without-time/t.csv", {"response": "resp", "upper": "go"}, "`untimed: lower`"),
        (
            "nogo-without-time/t.csv",
            {"response": "resp", "upper": "go", "deadline": 3},
            "`untimed: lower`",
        ),
        ("subject-not-recognised/t.csv", {"response": "correct"}, "`subject: SubjectID`"),
        ("eprime-raw-log/t.txt", {}, "E-Prime's raw log.*export"),
        ("other-formats/shiftjis.csv", {}, "`encoding`"),
        ("folder-of-subject-folders/data", {}, r"data/\{folder\}/trials.csv"),
    ],
)
def test_a_faulty_file_is_stopped(cases, case, keys, message):
    with pytest.raises(UserError, match=message):
        fit(cases / case, **keys)


@pytest.mark.parametrize("objective", ["g2", "likelihood"])
@pytest.mark.parametrize(
    ("case", "keys", "by", "truth"),
    [
        ("go-nogo", {}, "cond", [1.5, 2, -1.5, 0.6]),
        ("nogo-without-time", {"response": "resp", "upper": "go"}, "side", [1.3, -1.5, 1.5, 0.6]),
    ],
)
def test_a_go_no_go_task_gives_its_values(cases, case, keys, by, truth, objective):
    parameters = {"v": {"by": by}, "zr": "free"}
    result = fit(cases / case / "t.csv", parameters, objective, untimed="lower", **keys)
    assert result.parameters["estimate"][:4].tolist() == pytest.approx(truth, rel=0.15)


@pytest.mark.parametrize(
    ("case", "keys", "a"),
    [("signed-rt", {"rt": "abs(rt)"}, 1.39), ("rt-999-placeholder", {"deadline": 1.6}, 1.84)],
)
def test_a_guards_remedy_gives_the_right_fit(cases, case, keys, a):
    (fitted,) = fit(cases / case / "t.csv", {"v": {"by": "cond"}}, **keys).fitted
    assert fitted.free["a"] == pytest.approx(a, abs=0.01)


@pytest.mark.parametrize("v", [{"by": "condition"}, "where(Condition == 'easy', 2, 1 + 0 * t)"])
def test_a_model_finds_its_columns_whatever_their_case(cases, v):
    result = fit(cases / "header-case" / "t.csv", {"v": v}, subject="subject", response="correct")
    assert set(result.observed["condition" if "by" in v else "Condition"]) == {"easy", "hard"}


@pytest.mark.parametrize("name", ["t.csv.gz", "t.zip", "t.dta", "t.mat", "shiftjis.csv"])
def test_other_formats_hold_the_same_trials(cases, name):
    keys = {"encoding": "shift_jis"} if name == "shiftjis.csv" else {}
    read, plain = (ddmlab.read_trials(cases / "other-formats" / x, **keys) for x in (name, "t.csv"))
    assert read.table[["response", "rt"]].equals(plain.table[["response", "rt"]])
