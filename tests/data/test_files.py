"""The same simulated trials, saved in many ways, must read the same."""

import json
import random

import numpy as np
import pandas as pd
import pytest
from ddmlab.data.guess import guess_settings

from ddmlab.data import read_trials
from ddmlab.errors import UserError

rng = np.random.default_rng(0)
TRIALS = pd.DataFrame(
    {
        "subject": np.repeat([2, 10], 20),
        "cue": np.tile(["None", "très", "yes", "no"], 10),
        "coherence": np.tile([0.05, 1, 0.125, 1, 1], 8),
        "response": rng.integers(2, size=40),
        "rt": (0.3 + rng.gamma(2, 0.3, 40)).round(3),
    }
)
CSV = TRIALS.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)
RECORDS = TRIALS.to_dict("records")


def text(table=TRIALS, **options):
    return table.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def assert_same(source, **keys):
    trials = read_trials(source, **{"subject": "subject"} | keys)
    pd.testing.assert_frame_equal(
        trials.table.rename(columns=str.lower).T.groupby(level=0).last().T[list(TRIALS)],
        TRIALS.astype({"subject": str}).astype(object),
        check_dtype=False,
    )
    assert list(trials.samples(["cue", "coherence"])) == ["2", "10"]


TEXTS = {
    "plain": CSV,
    "tabs": text(sep="\t"),
    "spaces": text(sep=" "),
    "aligned": TRIALS.to_string(index=False),
    "semicolons and decimal commas": text(sep=";", decimal=","),
    "spaces and decimal commas": text(sep=" ", decimal=","),
    "quoted decimal commas": text(decimal=","),
    "all quoted": text(quoting=1),
    "padded": text(quoting=1).replace(",", ", "),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "doubled line ends": CSV.replace("\n", "\r\r\n"),
    "trailing separators": CSV.replace("\n", ",\n") + ",,,,,\n",
    "trailing separators on trials only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "title": "Dots, a study of one or two or three more words\n\nRun by:,AB\nN,2\n" + CSV,
    "title over spaces": "A study of dots in one or two more words\n" + text(sep=" "),
    "separator line": "sep=;\n" + text(sep=";"),
    "commented header": "# " + text(sep=" "),
    "header case": HEADER.upper().replace(",", " , ") + "\n" + BODY,
    "label case": CSV.replace("yes", " YES ", 1),
    "true and false": text(TRIALS.assign(response=TRIALS.response == 1)).replace("True", "TRUE", 3),
    "whole numbers with points": text(TRIALS.astype({"subject": float, "response": float})),
    "pandas index": text(index=True),
    "R row names": text(index=True, index_label=False, sep=" ", quoting=2),
    "joined files": text(TRIALS[:20]) + "\n" + text(TRIALS[20:]),
    "json": json.dumps(RECORDS, indent=1),
    "json lines": "\n".join(map(json.dumps, RECORDS)),
    "wrapped json": json.dumps({"version": 1, "trials": RECORDS}),
}


@pytest.mark.parametrize("form", TEXTS)
def test_text_forms(form, tmp_path):
    (tmp_path / "t.txt").write_bytes(TEXTS[form].encode())
    assert_same(tmp_path / "t.txt")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding, tmp_path):
    (tmp_path / "t.csv").write_bytes(CSV.encode(encoding))
    assert_same(tmp_path / "t.csv")


def test_parquet_and_dataframes(tmp_path):
    TRIALS.astype({"rt": "float32", "cue": "category"}).to_parquet(tmp_path / "t.parquet")
    assert_same(tmp_path / "t.parquet")
    assert_same(TRIALS.convert_dtypes().set_index("subject"))
    assert read_trials(tmp_path / "t.parquet").digest == read_trials(TRIALS).digest
    assert read_trials(TRIALS[1:]).digest != read_trials(TRIALS).digest


def test_workbooks(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"who": ["AB"], "when": ["May"]}).to_excel(book, sheet_name="notes")
        TRIALS.astype({"rt": str}).to_excel(book, index=False, startrow=2, startcol=1)
    assert_same(tmp_path / "t.xlsx")
    trials = read_trials(tmp_path / "t.xlsx")
    assert trials.place(trials.samples([])["all"].rows[0]).endswith("t.xlsx, row 4")

    with pd.ExcelWriter(tmp_path / "t.xlsx", mode="a") as book:
        TRIALS[:15].to_excel(book, sheet_name="pilot")
    with pytest.raises(UserError, match=r"`Sheet1`, `pilot`.*`sheet`"):
        read_trials(tmp_path / "t.xlsx")
    assert len(read_trials(tmp_path / "t.xlsx", sheet="Pilot")) == 15


@pytest.mark.parametrize("separator", [",", " ", "\t"])
def test_no_header(separator, tmp_path):
    (path := tmp_path / "t.dat").write_bytes(text(header=False, sep=separator).encode())
    assert_same(path, names=list(TRIALS))
    with pytest.raises(UserError, match=r"no header.*5 columns.*`names`"):
        read_trials(path)
    with pytest.raises(UserError, match="do not have 2 columns"):
        read_trials(path, names=["response", "rt"])


def test_a_file_per_subject(tmp_path):
    (folder := tmp_path / "data [1]").mkdir()
    own = TRIALS.drop(columns="subject")
    own[:20].to_csv(folder / "2.csv", index=False)
    own[20:].rename(columns=str.upper).to_excel(folder / "10.xlsx", index=False)
    (folder / "~$10.xlsx").write_text("a lock")
    for source in (folder, tmp_path / "*" / "*", [folder / "2.csv", folder]):
        assert_same(source, subject="file")
    assert "subject: file" in read_trials(folder).ledger.notes[0]

    own.drop(columns="rt").to_csv(folder / "3.csv", index=False)
    with pytest.raises(UserError, match=r"3\.csv.*no column `rt`"):
        read_trials(folder, deadline=2)


def test_labels_stay_labels(tmp_path):
    (path := tmp_path / "t.csv").write_text("id,code,response,rt\n007,010,1,.5\n007,100,0,.6\n")
    samples = read_trials(path, subject="id").samples(["code"])
    assert samples["007"].conditions.columns["code"].tolist() == ["010", 100]


def test_thousands(tmp_path):
    (path := tmp_path / "t.csv").write_text('response,rt\n1,512\n0,"1,234"\n')
    assert read_trials(path, rt_unit="ms").table.rt.tolist() == [0.512, 1.234]
    path.write_text("response;rt\n1;512\n1;634\n0;1.234\n")
    with pytest.raises(UserError, match=r"row 4.*thousands"):
        read_trials(path, rt_unit="ms")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("response,rt\n", "no rows"),
        ("response,rt\n1,0.5\n0,0.6\n\n1,0,7\n", "row 5.*more cells"),
        ("response,rt\n" + "1,0.5\n" * 200 + "1,0,7\n", "row 202.*more cells"),
        ("cue response rt\na 1 0.5\na 1 0.5\n1 0.6\n", "row 4.*fewer cells"),
        ('response,rt\n1,0.5\n1,0.5\n"0,0.6\n', "quotation mark"),
        ("title\nresponse,rt\n1,0.5\n\n0,fast\n1,0.5\n", "row 5: rt.*`fast`"),
        ("response,rt,rt\n1,0.5,0.6\n", r"no column `rt`.*`rt \(1\)`"),
        ('[{"rt": 1,}]', "not valid JSON"),
        ("PK\x03\x04 cut short", "damaged"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_faulty_files_name_the_cause(content, message, tmp_path):
    (tmp_path / "t.csv").write_bytes(content.encode())
    with pytest.raises(UserError, match=message):
        read_trials(tmp_path / "t.csv")


def test_a_missing_file_suggests_its_neighbour(tmp_path):
    (tmp_path / "motion.csv").touch()
    with pytest.raises(UserError, match=r"Did you mean `motion\.csv`"):
        read_trials(tmp_path / "moton.csv")


def test_damaged_files_give_only_clean_errors(tmp_path):
    rng, path, read = random.Random(0), tmp_path / "t.txt", 0
    for _ in range(250):
        content = bytearray(rng.choice(list(TEXTS.values())).encode())
        for _ in range(rng.randrange(1, 4)):
            at = rng.randrange(rng.choice([60, len(content)]) + 1)
            content[at : at + rng.choice([0, 1, 9, 9999])] = rng.choices(
                b',;"\n\r\t \0\x81#1e', k=2
            )
        path.write_bytes(content)
        try:
            guess_settings(path)
            read += bool(read_trials(path, subject="subject").samples(["cue"]))
        except UserError:
            continue
    assert read > 20


@pytest.mark.parametrize(
    ("name", "used", "subjects", "condition", "accuracy"),
    [
        ("roitman_rts.csv", 6149, 2, "coh", 0.81),
        ("evans2020_exp1.csv", 64712, 57, "Coherence (%)", 0.72),
        ("schumacher_lexdec.csv", 35199, 11, "stim_type", 0.94),
        ("rr98.csv", 24358, 3, "strength", 0.71),
        ("speed_acc.csv", 31516, 17, "stim_cat", 0.53),
        ("med_dec.csv", 10984, 55, "classification", 0.53),
        ("ulrich2015_flanker.csv", 5364, 16, "Cond", 0.94),
        ("lab_files/dmcfun_flankerData.txt", 5373, 16, "Comp", 0.94),
        ("lab_files/fastdm_1_errorCoding.dat", 3200, 1, "column1", 0.97),
        ("lab_files/jspsych_demo-simple-rt-task.json", 10, 1, "stimulus", 1),
        ("lab_files/opensesame_subject_101.csv", 384, 1, "congruity", 0.99),
        ("lab_files/psychopy_random_dot.csv", 100, 1, "direction", 0.6),
    ],
)
def test_published_files_are_read_with_guessed_keys(
    shared, name, used, subjects, condition, accuracy
):
    guess = guess_settings(shared / "data" / name)
    trials = read_trials(shared / "data" / name, **guess.settings)
    samples = trials.samples([condition])
    assert (guess.conditions[0], guess.to_choose) == (condition, [])
    assert (len(samples), sum(len(each.rt) for each in samples.values())) == (subjects, used)
    assert 0.3 < trials.table.rt.median() < 1.5
    assert trials.table.response.mean() == pytest.approx(accuracy, abs=0.005)


@pytest.mark.parametrize(
    ("name", "trials"), [("jspsych_demo-simple-rt-task.json", 10), ("psychopy_random_dot.csv", 100)]
)
def test_a_deadline_counts_no_instructions_in_files_from_the_lab(shared, name, trials):
    path = shared / "data" / "lab_files" / name
    keys = guess_settings(path).settings | {"deadline": 3}
    with pytest.raises(UserError, match="would count as a timeout") as stop:
        read_trials(path, **keys).samples([])
    remedy = stop.value.message.split("`keep: ")[1].split("`")[0]
    [sample] = read_trials(path, **keys, keep=remedy).samples([]).values()
    assert np.isfinite(sample.rt).tolist() == [True] * trials


def test_a_guess_says_what_is_left_to_choose():
    guess = guess_settings(TRIALS.rename(columns={"response": "y"}))
    assert guess.settings == {"rt": "rt", "subject": "subject"}
    assert guess.to_choose[0].startswith("response")


def test_a_row_of_totals_is_named_as_such(tmp_path):
    path = tmp_path / "trials.csv"
    path.write_text("id,response,rt\n" + "1,1,0.5\n1,0,0.7\n" * 80 + "Total,80,96\n")
    with pytest.raises(UserError, match=r"row 162.*total"):
        read_trials(path, subject="id")
