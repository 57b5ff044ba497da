"""The same simulated trials, saved in many ways, must read the same."""

import gzip
import json
import random
import sys
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

from ddmlab import limits
from ddmlab.data import read_trials
from ddmlab.data.proposal import propose
from ddmlab.errors import UserError

# On import, mat-io sets this option, which would change pandas 2 for every other test.
with pd.option_context("future.infer_string", pd.get_option("future.infer_string")):
    import matio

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
    table = trials.table.rename(columns=str.lower)
    table = table.loc[:, ~table.columns.duplicated(keep="last")]  # a file may have its own `RT`
    found, expected = table[list(TRIALS)], TRIALS.astype({"subject": str})
    pd.testing.assert_frame_equal(found.astype(object), expected.astype(object))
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


def test_utf8_with_no_mark_is_never_taken_for_another_encoding(tmp_path):
    content = """subject,d,response,rt,age,g
1,"a, b",1,0.4828842295207437,10,a - b
2,"a, b",1,0.440918213995372,20,a - b
3,"a, b",1,0.691731915391872,30,в/г
4,"a, b",0,0.812331939944511,40,в/г
5,"a, b",1,0.5946114417877384,50,в/г
"""
    (tmp_path / "t.csv").write_bytes(content.encode())
    assert "в/г" in set(read_trials(tmp_path / "t.csv").table["g"])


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


def test_a_named_encoding_and_separator(tmp_path):
    (path := tmp_path / "t.csv").write_bytes(
        text(TRIALS.assign(cue="難しい"), sep="~").encode("sjis")
    )
    trials = read_trials(path, encoding="shift_jis", separator="~")
    assert (set(trials.table.cue), trials.table.rt.tolist()) == ({"難しい"}, TRIALS.rt.tolist())
    for keys, message in [
        ({"encoding": "klingon"}, "no encoding `klingon`"),
        ({"encoding": "utf-8"}, "not in this encoding"),
        ({"separator": "tab"}, "one character"),
    ]:
        with pytest.raises(UserError, match=message):
            read_trials(path, **keys)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zip"])
def test_compressed_text(suffix, tmp_path):
    TRIALS.to_csv(path := tmp_path / f"t.csv.{suffix}", index=False)
    assert_same(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(UserError, match="damaged"):
        read_trials(path)


def test_an_archive_is_read_as_a_folder(tmp_path, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "t.zip", "w") as archive:
        for subject, own in TRIALS.groupby("subject"):
            archive.writestr(f"data/{subject}.csv", text(own.drop(columns="subject")))
        archive.writestr("__MACOSX/data/._2.csv", b"\0\5")
    assert_same(path, subject="file")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    with pytest.raises(UserError, match="unpacks to over 100 bytes"):
        read_trials(path)


def test_the_compressed_files_in_an_archive_share_its_limit(tmp_path, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "t.zip", "w") as archive:
        for subject, own in TRIALS.groupby("subject"):
            archive.writestr(f"{subject}.csv.gz", gzip.compress(text(own).encode()))
    assert_same(path)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", len(CSV) - 1)
    with pytest.raises(UserError, match="unpacks to over"):
        read_trials(path)


def test_an_archive_within_an_archive_is_named(tmp_path):
    TRIALS.to_csv(tmp_path / "inner.zip")
    with zipfile.ZipFile(path := tmp_path / "t.zip", "w") as archive:
        archive.write(tmp_path / "inner.zip", "inner.zip")
    with pytest.raises(UserError, match=r"`inner\.zip` is an archive within an archive"):
        read_trials(path)


def test_a_copy_in_another_format_is_not_read_twice(tmp_path):
    TRIALS.to_csv(
        tmp_path / "t.zip", index=False, compression={"method": "zip", "archive_name": "t.csv"}
    )
    assert_same(tmp_path)
    (tmp_path / "t.csv").write_bytes(CSV.encode())
    assert_same(tmp_path)


COLUMNS = {
    name: np.array(cells.tolist(), object if name == "cue" else None)
    for name, cells in TRIALS.items()
}
SAVED = {
    "t.rds": lambda path: rdata.write_rds(path, TRIALS.astype({"cue": "category"})),
    "t.RData": lambda path: rdata.write_rda(
        path, {"n": 2, "d": TRIALS.astype({"cue": "category"})}
    ),
    "t.dta": lambda path: TRIALS.to_stata(path, write_index=False, version=118),
    "t.sav": lambda path: pyreadstat.write_sav(TRIALS, path),
    "vectors.mat": lambda path: matio.save_to_mat(
        path, COLUMNS | {"keys": [70, 74], "name": "dots"}
    ),
    "struct.mat": lambda path: matio.save_to_mat(path, {"run": {"id": 1, "trials": COLUMNS}}),
    "struct array.mat": lambda path: matio.save_to_mat(
        path, {"trials": TRIALS.to_records(index=False)}
    ),
    "table.mat": lambda path: matio.save_to_mat(path, {"t": TRIALS.astype({"cue": "string"})}),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_of_other_programs(name, tmp_path):
    SAVED[name](path := tmp_path / name)
    assert_same(path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(UserError, match="damaged"):
        read_trials(path)


def test_a_matrix_needs_names_and_two_tables_a_choice(tmp_path):
    matrix = TRIALS[["response", "rt"]].to_numpy()
    matio.save_to_mat(path := tmp_path / "t.mat", {"pilot": matrix[:15], "main": matrix})
    with pytest.raises(UserError, match=r"`main`, `pilot`.*`sheet`"):
        read_trials(path)
    with pytest.raises(UserError, match="`names`"):
        read_trials(path, sheet="main")
    trials = read_trials(path, sheet="main", names=["response", "rt"])
    assert trials.table.rt.tolist() == TRIALS.rt.tolist()


def test_reading_matlab_leaves_the_options_of_pandas(tmp_path, monkeypatch):
    SAVED["table.mat"](path := tmp_path / "t.mat")
    for name in [x for x in sys.modules if x.partition(".")[0] == "matio"]:
        monkeypatch.delitem(sys.modules, name)
    with pd.option_context("future.infer_string", False):
        assert read_trials(path).table.rt.tolist() == TRIALS.rt.tolist()
        assert not pd.get_option("future.infer_string")


def test_a_missing_reader_names_its_install(tmp_path, monkeypatch):
    SAVED["t.rds"](tmp_path / "t.rds")
    monkeypatch.setitem(sys.modules, "rdata", None)
    with pytest.raises(UserError, match=r"R files.*ddmlab\[formats\]"):
        read_trials(tmp_path / "t.rds")


@pytest.mark.parametrize(
    ("name", "kind"), [("t.edat3", "E-Prime"), ("t.tar.gz", "archive"), ("t.psydat", "PsychoPy")]
)
def test_a_format_that_is_not_read_is_named(name, kind, tmp_path):
    (tmp_path / name).write_bytes(gzip.compress(b"\0\1\2"))
    with pytest.raises(UserError, match=f"{kind}.*does not read"):
        read_trials(tmp_path / name)


def test_parts_of_a_path_are_columns(tmp_path):
    for (subject, run), own in TRIALS.drop(columns="cue").groupby(["subject", TRIALS.index // 10]):
        (folder := tmp_path / f"sub-{subject}").mkdir(exist_ok=True)
        own.drop(columns="subject").to_csv(folder / f"sub-{subject}_run-{run}.csv", index=False)
    (tmp_path / "sub-2" / "sub-10_run-9.csv").write_text("misplaced")
    table = read_trials(tmp_path / "sub-{subject}/sub-{subject}_run-{run}.csv").table
    assert table.run.tolist() == (TRIALS.index // 10).tolist()
    trials = read_trials(tmp_path / "**" / "sub-{who}_*[0-3].csv", subject="who")
    assert trials.table.subject.tolist() == TRIALS.subject.astype(str).tolist()
    with pytest.raises(UserError, match="has a column `rt` already"):
        read_trials(tmp_path / "sub-{rt}/*-0.csv")


def test_a_mark_of_thousands_is_read_or_refused(tmp_path):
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
            propose(str(path), lambda question: None)
            read += bool(read_trials(path, subject="subject").samples(["cue"]))
        except UserError:
            continue
    assert read > 20


@pytest.mark.parametrize(
    ("name", "keys", "trials"),
    [
        ("jspsych_demo-simple-rt-task.json", {"response": "correct", "rt_unit": "ms"}, 10),
        (
            "psychopy_random_dot.csv",
            {"rt": "respDots.rt", "response": "respDots.keys == corrAns"},
            100,
        ),
    ],
)
def test_a_deadline_counts_no_instructions_in_files_from_the_lab(shared, name, keys, trials):
    path, keys = shared / "data" / "lab_files" / name, keys | {"deadline": 3}
    with pytest.raises(UserError, match="would count as a timeout") as stop:
        read_trials(path, **keys).samples([])
    remedy = stop.value.message.split("`keep: ")[1].split("`")[0]
    [sample] = read_trials(path, **keys, keep=remedy).samples([]).values()
    assert np.isfinite(sample.rt).tolist() == [True] * trials


def test_a_row_of_totals_is_named_as_such(tmp_path):
    path = tmp_path / "trials.csv"
    path.write_text("id,response,rt\n" + "1,1,0.5\n1,0,0.7\n" * 80 + "Total,80,96\n")
    with pytest.raises(UserError, match=r"row 162.*total"):
        read_trials(path, subject="id")
