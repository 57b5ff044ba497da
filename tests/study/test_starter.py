"""`ddmlab new study`, as a user meets it."""

from pathlib import Path

import click
import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from layouts import LAYOUTS, simulated

import ddmlab
from ddmlab.study.starter import write_starter


def written(name="s"):
    return yaml.safe_load(Path(f"{name}.yaml").read_text(encoding="utf-8"))


def test_a_new_study_runs_and_replaces_nothing(cli, write, small):
    cli("new", "study", "plain")
    cli("check", "plain.yaml")
    assert "is there already" in cli("new", "study", "plain", status=2)

    trials = ddmlab.run(write("small.yaml", small), report=False).trials
    trials.columns = ["Participant", "no: #1", "Correct", "RT (s)"]
    trials.to_csv("my data.csv", index=False)
    cli("new", "study", "studies/mine", "--data", "my data.csv")
    result = ddmlab.run("studies/mine.yaml", report=False, jobs=1)
    assert result.comparison["subject"].tolist() == ["1", "2"]
    assert set(result.observed["no: #1"]) == {"easy", "hard"}


@pytest.mark.parametrize(("trials", "objective"), [(20, "likelihood"), (100, "g2")])
def test_its_verdict_on_the_bounds_is_never_by_likelihood(cli, trials, objective):
    truth = ddmlab.Model(parameters={"a": 1.5, "v": "coherence / 15", "ter": 0.3})
    table = ddmlab.simulate(truth, {"coherence": [2, 5, 10, 20]}, trials=trials, subjects=5)
    table = table.sample(frac=1, random_state=0).sort_values("subject", kind="stable")
    table.rename(columns={"response": "correct"}).to_csv("t.csv", index=False)
    cli("new", "study", "s", "--data", "t.csv")
    result = ddmlab.run("s.yaml", report=False, jobs=1)
    assert result.study["fit"]["objective"] == objective
    assert result.study["collapse"]["objective"] == "g2"
    assert len(result.verdict) == 1


def test_it_prints_what_it_understood(cli, cases):
    printed = cli("new", "study", "s", "--data", cases / "practice-kept" / "t.csv")
    assert printed.splitlines()[1:-1] == [
        "  Subjects:   1",
        "  Trials:     200",
        "  Conditions: cond (easy, hard)",
        "  Response:   correct: 87.5% correct",
        "  Times:      rt: 0.353 to 2.412 s, median 0.558 s",
        "  Keep:       practice != 'yes'",
        "  Left out:   30 of 230 rows: removed by keep",
    ]


CASES = {  # the subjects, the responses, and how many are right
    "subject-not-recognised/t.csv": (3, 600, 517),
    "opensesame-running-mean/t.csv": (1, 200, 175),
    "eprime-constant-rt/t.txt": (1, 200, 175),
    "answer-key-as-response/t.csv": (1, 198, 173),
    "keep-drops-errors/t.csv": (1, 400, 366),
    "practice-kept/t.csv": (1, 200, 175),
    "bids-runs": (2, 400, 356),
    "bids-runs/*/beh/*.tsv": (2, 400, 356),
    "header-taken-from-data/t.tsv": (1, 200, 175),
    "signed-rt/t.csv": (1, 300, 259),
    "header-case/t.csv": (2, 160, 111),
    "other-formats/t.mat": (1, 200, 175),
    "other-formats/t.zip": (1, 200, 175),
    "folder-of-subject-folders/data": (2, 200, 175),
}


@pytest.mark.parametrize("case", CASES)
def test_a_faulty_file_gets_a_right_study(cli, cases, case):
    assert "ddmlab run" in cli("new", "study", "s", "--data", cases / case)
    table = ddmlab.read_trials(**written()["data"]).table
    assert (table.subject.nunique(), table.rt.count(), table.response.sum()) == CASES[case]
    assert 0.5 < table.rt.median() < 0.8
    by = written()["models"]["fixed"]["parameters"]["v"]["by"]
    assert by in ("cond", "CONDITION", "trial_type", "easy")


@pytest.mark.parametrize("case", ["opensesame-running-mean", "practice-kept"])
def test_its_keys_give_the_right_estimates(cli, cases, case):
    cli("new", "study", "s", "--data", cases / case / "t.csv")
    model = ddmlab.Model(parameters={"v": {"by": "cond"}})
    found = ddmlab.fit(model, ddmlab.read_trials(**written()["data"]), jobs=1).parameters
    assert found.query("free").estimate[:3].tolist() == pytest.approx([1.32, 2.04, 1.1], abs=0.01)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("go-nogo", "`untimed: lower`"),
        ("nogo-without-time", "`untimed: lower`"),
        ("constant-rt-fitted", "vary"),
    ],
)
def test_data_that_cannot_be_fitted_get_a_study_that_stops(cli, cases, case, message):
    assert message in cli("new", "study", "s", "--data", cases / case / "t.csv")
    assert message in cli("run", "s.yaml", status=2)


def test_an_unusual_encoding_is_given_as_an_option(cli, cases):
    cli("new", "study", "s", "--data", cases / "other-formats/shiftjis.csv", "--encoding", "sjis")
    assert "200 used" in cli("check", "s.yaml")


def test_an_open_key_stops_the_study_until_it_is_filled(cli, cases):
    assert "deadline: 1.6" in cli("new", "study", "s", "--data", cases / "rt-999-placeholder/t.csv")
    text = Path("s.yaml").read_text(encoding="utf-8")
    line = text.splitlines().index("  deadline: FILL_IN") + 1
    assert f"s.yaml:{line}: `deadline` is still open" in cli("run", "s.yaml", status=2)
    Path("s.yaml").write_text(text.replace(": FILL_IN", ": 1.6"), encoding="utf-8")
    assert "43 of the trials" in cli("check", "s.yaml")


def test_it_says_when_no_column_will_do(cli, write):
    write("odd.csv", "x,y\n1,2\n3,4\n")
    assert "No column looks like it" in cli("new", "study", "odd", "--data", "odd.csv")


def answering(answers, data):
    data.to_csv("t.csv", index=False)
    command = click.command()(lambda: write_starter("s", "t.csv", None, may_ask=True))
    return CliRunner().invoke(command, input=answers, catch_exceptions=False).output


def test_answers_at_a_terminal_are_written(here):
    data = simulated(0)
    table = data[["level", "correct"]].assign(
        who=data.subject, rt_a=data.rt[::-1].to_numpy(), rt_b=data.ms
    )
    printed = answering("9\n2\n1\n", table)
    assert f"2  rt: rt_b  ({data.ms[0]}, {data.ms[1]}," in printed
    assert "not in the range" in printed
    assert written()["data"].items() >= {"rt": "rt_b", "rt_unit": "ms", "subject": "who"}.items()


@pytest.mark.parametrize(("answer", "median"), [("1\n", 0.078), ("2\n", 78)])
def test_it_asks_whether_times_are_saccades_or_long_judgements(here, answer, median):
    data = simulated(0, people=1)
    table = data[["level", "correct"]].assign(rt=(data.rt / data.rt.median() * 78).round())
    assert "In which unit" in answering(answer, table)
    assert ddmlab.read_trials(**written()["data"]).table.rt.median() == pytest.approx(median, 0.01)


@pytest.mark.parametrize(("name", "labels"), [("modus", ["vlug", "goed"]), ("block", [1, 2])])
def test_blocks_get_their_own_caution_whatever_they_are_called(cli, name, labels):
    data = simulated(0, a={"by": "target", "value": {"left": 0.9, "right": 2}})
    data = data.sort_values(["subject", "target"], kind="stable")
    table = data[["subject", "level", "correct", "rt"]].copy()
    table[name] = np.where(data.target == "left", *labels)
    table.to_csv("t.csv", index=False)
    cli("new", "study", "s", "--data", "t.csv")
    parameters = written()["models"]["fixed"]["parameters"]
    assert (parameters["a"], parameters["lapse"]) == ({"by": name}, "free")


def test_numbered_blocks_add_nothing_to_the_instruction_that_they_alternate(cli):
    data = simulated(0, a={"by": "target", "value": {"left": 0.9, "right": 2}})
    data = data.assign(block=1 + (data.target == "left") + 2 * (data.trial % 2))
    data = data.assign(rt=data.rt + 0.15 * (data.block < 3), condition=data.target)
    data = data.sort_values(["subject", "block"], kind="stable")
    data["condition"] = data["condition"].map({"left": "speed", "right": "accuracy"})
    data[["subject", "level", "condition", "block", "correct", "rt"]].to_csv("t.csv", index=False)
    cli("new", "study", "s", "--data", "t.csv")
    assert written()["models"]["fixed"]["parameters"]["a"] == {"by": "condition"}


def test_a_lopsided_choice_keeps_its_stimulus(cli):
    data = simulated(0).query("target == 'right' or trial % 3 == 0")
    table = data[["subject", "target", "rt"]].assign(response=(data.choice == "right") * 1)
    table.to_csv("t.csv", index=False)
    cli("new", "study", "s", "--data", "t.csv")
    parameters = written()["models"]["fixed"]["parameters"]
    assert (parameters["v"], parameters["zr"]) == ({"by": "target"}, "free")


def test_a_condition_that_holds_the_outcome_drops_no_errors(cli):
    data = simulated(0, people=1, trials=40)
    kind = data.level + data.correct.map({1: "_1", 0: "_0"})
    data[["correct", "rt"]].assign(trial_type=kind).to_csv("t.csv", index=False)
    cli("new", "study", "s", "--data", "t.csv")
    assert "keep" not in written()["data"]
    assert written()["models"]["fixed"]["parameters"]["v"] == {"by": "FILL_IN"}


def test_fixations_are_not_taken_for_trimmed_times(here):
    source, _ = LAYOUTS["gorilla_second_builder"](simulated(1), Path())
    _, lines, is_ready = write_starter("s", str(source), None, may_ask=False)
    assert is_ready
    assert "trimmed" not in "".join(lines)


def test_choices_that_nothing_predicts_are_asked_about(cli):
    simulated(0)[["subject", "level", "choice", "rt"]].to_csv("t.csv", index=False)
    assert "No condition predicts the choice" in cli("new", "study", "s", "--data", "t.csv")
    Path("s.yaml").write_text(Path("s.yaml").read_text("utf-8").replace("FILL_IN", "[]"), "utf-8")
    cli("check", "s.yaml")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["S", "R"], {"response": "R", "stimulus": "S"}),
        (["stimulus", "key"], {"response": "key", "stimulus": "stimulus"}),
        (["x", "choice"], {"response": "choice", "stimulus": "x"}),
        (["x", "y"], {"stimulus": None}),
    ],
)
def test_a_stimulus_is_used_where_names_tell_it_from_the_choice(cli, names, expected):
    model = ddmlab.Model(parameters={"a": 1.4, "v": "1.2 * side", "ter": 0.3})
    trials = ddmlab.simulate(model, {"side": [-1, 1]}, trials=150).sample(frac=1, random_state=0)
    labels = trials[["side", "response"]].map(lambda x: "right" if x > 0 else "left")
    labels.set_axis(names, axis=1).assign(rt=trials["rt"]).to_csv("t.csv", index=False)
    assert "ddmlab run" in cli("new", "study", "s", "--data", "t.csv")
    assert {key: written()["data"].get(key) for key in expected} == expected


PUBLISHED = {  # the subjects, the rows used, the accuracy, and what drift and caution go by
    "cavanagh2011.csv": (14, 3_988, 0.68, {"dbs", "stim"}, "dbs"),
    "evans2020_exp1.csv": (57, 64_712, 0.72, {"Coherence (%)"}, None),
    "forstmann2008.csv": (19, 15_818, 0.84, set(), "E"),
    "med_dec.csv": (55, 10_984, 0.78, {"classification", "difficulty"}, None),
    "roitman_rts.csv": (2, 6_149, 0.81, {"coh"}, None),
    "rr98.csv": (3, 24_358, 0.71, {"strength"}, "instruction"),
    "schumacher_lexdec.csv": (11, 35_199, 0.94, {"stim_type"}, None),
    "speed_acc.csv": (17, 31_516, 0.89, {"frequency"}, "condition"),
    "ulrich2015_flanker.csv": (16, 5_364, 0.94, {"Cond"}, None),
    "lab_files/dmcfun_flankerData.txt": (16, 5_373, 0.94, {"Comp"}, None),
    "lab_files/fastdm_1_errorCoding.dat": (1, 3_200, 0.97, {"column1"}, None),
    "lab_files/opensesame_subject_101.csv": (1, 384, 0.99, {"congruity", "distance"}, None),
    "lab_files/psychopy_random_dot.csv": (1, 80, 0.575, {"part"}, "part"),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_file_gets_a_right_study(cli, shared, name):
    subjects, used, accuracy, drift, caution = PUBLISHED[name]
    assert "ddmlab run" in cli("new", "study", "s", "--data", shared / "data" / name)
    table = ddmlab.read_trials(**written()["data"]).table
    assert (table.subject.nunique(), len(table)) == (subjects, used)
    right = (
        table.response == (table.side > 0) if "stimulus" in written()["data"] else table.response
    )
    assert right[table.response.notna()].mean() == pytest.approx(accuracy, abs=0.006)
    assert 0.3 < table.rt.median() < 1.5
    parameters = written()["models"]["fixed"]["parameters"]
    signed = parameters.get("drift", parameters["v"])
    by = [] if signed == "free" else signed.get("by", [])
    assert ({by} if isinstance(by, str) else set(by)) == drift
    assert parameters.get("a", {}).get("by") == caution


@pytest.mark.parametrize("name", ["roitman_rts.csv", "lab_files/psychopy_random_dot.csv"])
def test_a_published_file_is_fitted_by_the_study_written_for_it(cli, shared, name):
    cli("new", "study", "s", "--data", shared / "data" / name)
    cli("run", "s.yaml", "--no-report", "--jobs", 1)
    result = ddmlab.load("results/s")
    assert result.fits["value"].between(0, 1e5).all()
    if name == "roitman_rts.csv":
        assert result.comparison["winner"].tolist() == ["collapsing"] * 2


def test_a_file_with_too_few_trials_is_read_and_refused(cli, shared):
    file = shared / "data/lab_files/jspsych_demo-simple-rt-task.json"
    assert "has 10 responses" in cli("new", "study", "s", "--data", file)
