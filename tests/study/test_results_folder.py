"""What a run leaves in its folder, and what a second run makes of it."""

import csv
import json
import shutil
from pathlib import Path

import pytest
import yaml
from pages import page_of
from plugin_text import BOUND

import ddmlab

LABELS = ["010", "1e3x", "no", "=1+1", "+x", "-x", "@x", "'=x", "a, b", "[red]é"]


def run(study, out="out", **keys):
    return ddmlab.run(study, out, report=False, jobs=1, **keys)


@pytest.fixture
def labelled(here, small):
    study = yaml.safe_load(small)
    study["design"] |= {"factors": {"level": LABELS}, "trials": 60}
    study["models"]["truth"]["parameters"]["v"]["value"] = dict(zip(LABELS, range(10), strict=True))
    study["models"]["1e3"] = study["models"].pop("collapsing")
    study["models"]["=free"] = {"extends": "fixed", "parameters": {"zr": "free"}}
    return study | {"title": "null", "predict": None}


def test_labels_stay_text_in_a_spreadsheet_and_come_back_unchanged(labelled):
    result = run(labelled)
    for name in result.tables:
        with Path(f"out/{name}.csv").open(encoding="utf-8") as file:
            for cell in {cell for row in csv.reader(file) for cell in row}:
                assert not cell.startswith(("=", "+", "@", "-x"))
    assert set(result.parameters["level"]) == {"", *LABELS}
    assert set(ddmlab.read_trials("out/trials.csv").table["level"]) == set(LABELS)

    refitted = run(labelled, data="out/trials.csv")
    assert refitted.fits["value"].tolist() == pytest.approx(result.fits["value"].tolist(), abs=0.01)
    assert Path("out/trials.csv").is_file()
    assert "trials" not in refitted.tables


def test_the_filled_in_study_gives_the_same_tables(labelled, tables):
    labelled["models"]["truth"]["variability"] = {"start": {"name": "beta", "alpha": 3}}
    labelled["scenarios"] = {
        "no": {"models": {"fixed": {"noise": 2}, "1e3": {"bound": "fixed"}}, "predict": None},
        "010": {
            "models": {"truth": {"variability": {"start": {"name": "gamma", "shape": 3}}}},
            "data": {"deadline": 1.0},
            "fit": {"models": ["fixed", "=free"]},
        },
    }
    first = run(labelled, "first")
    assert first.study["models"]["1e3"]["parameters"]["rate"] == {"range": [0, 5]}
    assert first.study["compare"]["selectors"] == ["bic"]
    assert yaml.safe_load(Path("first/study.yaml").read_bytes()) == first.study
    assert run("first/study.yaml", "second").study == first.study
    assert tables("first") == tables("second")


def test_paths_in_the_filled_in_study_hold_when_the_project_moves(write, small, tables):
    run(write("small.yaml", small), "project [1]/lab/data")
    write("project [1]/lab/mine.py", BOUND)
    write("project [1]/lab/grid.csv", "a\n1\n1.5\n")
    study = yaml.safe_load(small.replace("linear", "mine"))
    study |= {"plugins": "mine.py", "data": {"file": "data/tri*.csv", "subject": "subject"}}
    study["sweep"] = {"grid": "grid.csv", "replicates": 1}
    run(write("project [1]/lab/s.yaml", yaml.safe_dump(study)), "project [1]/results/s")
    shutil.move("project [1]", "moved")
    run("moved/results/s/study.yaml", "again")
    assert tables("again") == tables("moved/results/s")


def test_a_change_recomputes_only_what_it_touches(write, small):
    trials = run(write("small.yaml", small), "simulated").trials
    trials.to_csv("trials.csv", index=False)
    write("mine.py", BOUND)
    models = {"fixed": {"parameters": {"v": {"by": "level"}}}}
    models["mine"] = {"extends": "fixed", "bound": "mine"}
    models["other"] = {"parameters": {"eta": 1}}
    study = {"plugins": "mine.py", "data": {"file": "trials.csv", "subject": "subject"}}
    study["models"] = models

    def computed(**keys):
        return run(study, **keys).run["jobs"]["computed"]

    assert [computed(), computed()] == [6, 0]
    trials.loc[0, "rt"] += 0.01
    trials.to_csv("trials.csv", index=False)
    assert computed() == 3
    trials[1:].to_csv("trials.csv", index=False)  # which moves the other subject's rows up
    assert computed() == 3
    models["other"]["parameters"]["eta"] = 0.5
    assert computed() == 2
    write("mine.py", BOUND.replace("self.rate * t", "self.rate * t * 2"))
    assert computed() == 2
    assert computed(fresh=True) == 6


def test_results_load_and_say_where_they_came_from(write, small):
    run(write("small.yaml", small))
    result = ddmlab.load("out")
    assert result.run["format"] == 2
    assert {"ddmlab", "numpy", "python"} <= result.run["versions"].keys()
    assert len(result.run["data_hash"]) == 64
    assert result.run["ledger"]["subjects"]["2"]["used"] == len(result.trials) / 2 == 300
    assert result.finding.partition(". ")[0] in repr(result)
    assert result.pbcm.empty and not hasattr(result, "bias")


def test_results_of_format_1_open_whole(here, cli, tables):
    """`format1` is what ddmlab 0.1.0 wrote, without its stored jobs. Never write it again."""
    folder = shutil.copytree(Path(__file__).with_name("format1"), here / "old")
    written, result = tables(folder), ddmlab.load(folder)
    assert {f"{name}.csv" for name in result.tables} == written.keys()
    for name in result.tables:
        header, *rows = csv.reader(written[f"{name}.csv"].splitlines())
        table = getattr(result, name)
        assert (list(table), len(table)) == (header, len(rows))
    assert result.comparison["difference"].tolist() == pytest.approx([-4.5], abs=0.05)
    assert result.run["ledger"]["used"] == result.study["design"]["trials"] == 40
    assert "BIC prefers `fixed`" in result.finding

    assert result.finding.partition(". ")[0] in cli("report", folder)
    assert result.study["title"] in page_of(result)
    assert list(folder.glob("figures/*.svg"))
    assert tables(folder) == written
    cli("check", folder / "study.yaml")


def test_a_result_keeps_its_tables_when_the_folder_is_used_again(here, small):
    study = yaml.safe_load(small)
    first, _ = run(study), run(study | {"design": study["design"] | {"subjects": 1}})
    assert first.comparison["subject"].tolist() == ["1", "2"]


@pytest.mark.parametrize(
    ("text", "words"),
    [(json.dumps({"format": 3}), "Upgrade ddmlab"), ("[]", "damaged"), (None, "no finished")],
)
def test_results_that_cannot_be_read_are_refused(write, text, words):
    write("out/run.json" if text else "out/notes.txt", text or "")
    with pytest.raises(ddmlab.UserError, match=words):
        ddmlab.load("out")


@pytest.mark.parametrize("name", ["fits.csv", "comparison.csv", "study.yaml", "report.html"])
def test_a_file_of_the_users_is_never_replaced(write, small, cli, name):
    mine = write(f"out/{name}", "mine")
    assert "is not ddmlab's" in cli("run", write("s.yaml", small), "--out", "out", status=2)
    assert mine.read_text() == "mine"
    assert [path.name for path in Path("out").glob("[!.]*")] == [name]


def test_a_study_does_not_replace_its_own_data(write, small):
    run(write("small.yaml", small))
    with pytest.raises(ddmlab.UserError, match="is read by the study"):
        run(write("both.yaml", small + "data: {file: out/trials.csv, subject: subject}"))
