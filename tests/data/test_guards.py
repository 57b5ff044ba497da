"""Each guard stops its fault, says how to go past it, and lets sound data through."""

import re
from pathlib import Path

import numpy as np
import pytest

import ddmlab
from ddmlab.data.guards import GUARDS
from ddmlab.errors import UserError

VALUES = {"a": 1.5, "v": 1, "ter": 0.3}
TRIALS = ddmlab.simulate(ddmlab.Model(parameters=VALUES), trials=600).drop(columns="subject")
ROW, RT, RIGHT = TRIALS.index, TRIALS.rt, TRIALS.response == 1
HAND = TRIALS.response.map({0: "left", 1: "right"})
LATE = TRIALS.mask(RT > 1)


def fit(data, parameters=None, **keys):
    model = ddmlab.Model(parameters=parameters or {})
    return ddmlab.fit(model, ddmlab.read_trials(data, **keys), jobs=1)


FAULTS = [  # the guard, the data, the keys, and a part of the message
    ("limit_unit", TRIALS, {"deadline": 150}, "milliseconds"),
    ("limit_unit", TRIALS.assign(rt=RT * 1e3), {"rt_unit": "ms", "rt_range": [0, 90]}, "seconds"),
    ("keep_uses_time", TRIALS, {"keep": "rt < 2"}, "rt_range"),
    ("keep_uses_time", TRIALS.rename(columns={"rt": "x"}), {"rt": "x", "keep": "rt < 2"}, "tail"),
    ("signed_times", TRIALS.assign(rt=RT.where(RIGHT, -RT)), {}, r"abs\(rt\)"),
    ("signed_times", TRIALS.assign(rt=RT.where(ROW % 2 == 0, -RT)), {}, "minus sign"),
    ("untimed_response", TRIALS.assign(rt=RT.where(RIGHT)), {}, "Write `untimed: lower`"),
    ("untimed_response", TRIALS.assign(rt=RT.where(RIGHT, 0)), {"deadline": 9}, "go/no-go"),
    (
        "untimed_response",
        TRIALS.assign(rt=RT.mask(RIGHT & (ROW % 2 == 0)), acc=TRIALS.response),
        {"response": "acc"},
        "withheld",
    ),
    (
        "constant_times",
        TRIALS.assign(rt=RT.where(ROW < 500, 0.7), id=ROW // 100),
        {"subject": "id"},
        "row 501.*0.7 s on 100 trials",
    ),
    ("time_unit", TRIALS.assign(rt=RT * 100), {}, "rt_unit: ms"),
    (
        "thousands_mark",
        TRIALS.assign(rt=(RT * 1000).round().where(RT < 0.99, RT.round(3) + 0.0101)),
        {"rt_unit": "ms"},
        "thousands",
    ),
    ("placeholder_times", TRIALS.assign(rt=RT.mask(ROW == 7, 999)), {}, "row 8.*999 s"),
    ("placeholder_times", TRIALS.assign(rt=RT.mask(ROW < 3, 30)), {}, "3 rows"),
    ("placeholder_times", TRIALS.assign(rt=RT.clip(upper=1.5)), {}, "1.5 s.*`deadline`"),
    ("placeholder_times", TRIALS.assign(rt=RT.mask(ROW < 20, 0.999)), {}, "0.999 s"),
    (
        "keep_drops_timeouts",
        LATE,
        {"deadline": 1, "keep": "response in [0, 1]"},
        "drops the timeouts",
    ),
    ("keep_drops_response", TRIALS, {"keep": "response == 1"}, "one of the two"),
    ("not_trials", LATE.assign(cue=LATE.rt * 0), {"deadline": 1}, "`cue` is unlike"),
    ("missing_timeouts", TRIALS[RT < 0.7], {"deadline": 0.7}, "crowd"),
    (
        "response_as_condition",
        TRIALS.assign(hand=HAND),
        {"parameters": {"ter": {"by": "hand"}}},
        "other labels.*`ter_gap: free`",
    ),
    (
        "response_as_condition",
        TRIALS.assign(key=(ROW < 300) == RIGHT, id=ROW // 300),
        {"subject": "id", "parameters": {"ter": "0.3 + gap * KEY", "gap": {"range": [-1, 1]}}},
        "`KEY` is the response",
    ),
    ("response_as_condition", TRIALS, {"parameters": {"ter": {"by": "response"}}}, "comes from"),
    *(
        ("pooled_subjects", TRIALS.assign(**{name: ROW // 200}), {}, f"3 people.*subject: {name}")
        for name in ("SubjectID", "subjects", "worker_id", "Participant Private ID", "monkey")
    ),
    (
        "pooled_subjects",
        TRIALS.assign(proefpersoon=ROW // 75, rt=RT * np.repeat([1, 2, 1.2, 1.6] * 2, 75)),
        {},
        "8 people",
    ),
    (
        "pooled_subjects",
        TRIALS.assign(participant=ROW // 100 % 3, group=ROW // 300),
        {"subject": "participant"},
        "share a number.*`group: group`",
    ),
]
NEXT_IN_LINE = {"signed_times": ["untimed_response"], "keep_drops_timeouts": ["missing_timeouts"]}


@pytest.mark.parametrize(
    ("guard", "data", "keys", "message"), FAULTS, ids=[each[0] for each in FAULTS]
)
def test_a_guard_stops_its_fault_unless_it_is_allowed(guard, data, keys, message):
    with pytest.raises(UserError, match=message) as stop:
        fit(data, **keys)
    assert f"`allow: [{guard}]`" in str(stop.value)
    assert len(fit(data, **keys, allow=[guard, *NEXT_IN_LINE.get(guard, [])]).fits)


def test_every_guard_is_tested_and_documented():
    page = (Path(__file__).parents[2] / "docs" / "guards.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE) == list(GUARDS)
    assert {each[0] for each in FAULTS} == set(GUARDS)


def test_a_misspelt_guard_is_refused():
    with pytest.raises(UserError, match="Did you mean `pooled_subjects`"):
        ddmlab.read_trials(TRIALS, allow="pooled_subject")


@pytest.mark.parametrize(
    ("columns", "parameters"),
    [
        ({"id": ROW}, {}),
        ({"animal": ROW % 4}, {}),
        ({"subject_parity": ROW // 300, "block": ROW // 50}, {}),
        ({"participant": ROW // 300}, {"v": {"by": "participant"}}),
    ],
)
def test_these_columns_pool_nobody(columns, parameters):
    assert fit(TRIALS.assign(**columns), parameters).fits.subject.tolist() == ["all"]


def test_saccades_and_long_judgements_are_read():
    saccades = TRIALS.assign(rt=(RT * 100).round())
    assert ddmlab.read_trials(saccades, rt_unit="ms").table.rt.median() == pytest.approx(0.07, 0.1)
    keys = {"rt_range": [50, 400], "deadline": 300, "allow": ["time_unit", "limit_unit"]}
    assert ddmlab.read_trials(TRIALS.assign(rt=RT * 100), **keys).table.rt.min() >= 50


@pytest.mark.parametrize("early", [[-0.04, -0.21, -0.3], [-0.05] * 3, [-0.001, -0.12, -0.12]])
def test_anticipations_are_dropped_and_are_no_timeouts(early):
    data = LATE.copy()
    data.loc[:2, ["response", "rt"]] = np.column_stack([[0, 1, 1], early])
    trials = ddmlab.read_trials(data, deadline=1)
    assert trials.ledger.to_dict()["dropped"] == {"anticipation (negative time)": 3}
    assert trials.digest == ddmlab.read_trials(LATE[3:], deadline=1).digest


@pytest.mark.parametrize("code", [-1, -999, -0.001])
def test_a_negative_code_is_still_a_timeout(code):
    coded = ddmlab.read_trials(LATE.fillna({"response": 0, "rt": code}), deadline=1)
    assert coded.digest == ddmlab.read_trials(LATE, deadline=1).digest


@pytest.mark.parametrize("faster", [RT * 0.6, RT - 0.2], ids=["scaled", "shifted"])
def test_keeping_one_monkey_trims_nothing(faster):
    data = TRIALS.assign(monkey=1 + ROW // 300, rt=RT.where(ROW < 300, faster))
    for monkey in (1, 2):
        assert ddmlab.read_trials(data, keep=f"monkey == {monkey}").ledger.notes == []


def test_keeping_one_real_monkey_trims_nothing(shared):
    for monkey in (1, 2):
        path, keep = shared / "data" / "roitman_rts.csv", f"monkey == {monkey}"
        assert ddmlab.read_trials(path, response="correct", keep=keep).ledger.notes == []


@pytest.mark.parametrize(
    ("subject", "other"),
    [
        ("participant", {"id": ROW // 100}),  # of the session
        ("name", {"person": ROW % 8}),  # whose face was shown
        ("name", {"subjective": ROW // 100}),
    ],
)
def test_a_column_beside_the_subject_need_not_be_people(subject, other):
    data = TRIALS.assign(**{subject: ROW // 300}, **other)
    assert fit(data, subject=subject).parameters.subject.nunique() == 2


def test_a_clock_taken_from_a_missing_time_is_a_timeout():
    missed = RT > 1
    data = TRIALS.assign(rt=RT.mask(missed, -81_000.25 - ROW), response=RIGHT & ~missed)
    assert ddmlab.read_trials(data, deadline=1).table.rt.isna().sum() == missed.sum()


def test_a_stop_says_how_to_go_past_it_in_python():
    with pytest.raises(UserError, match=r'read_trials\(\.\.\., allow=\["time_unit"\]\)'):
        ddmlab.fit(ddmlab.Model(), TRIALS.assign(rt=RT * 100))


def test_the_advice_for_one_objective_passes_the_guards():
    data, model = TRIALS.assign(subject=ROW // 300), ddmlab.Model()
    with pytest.raises(UserError, match="level='average'"):
        ddmlab.objective(model, data)
    assert callable(ddmlab.objective(model, data, level="average"))
