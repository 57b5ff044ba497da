"""What differs on Windows, on network disks and in other locales, imitated so it runs anywhere."""

import codecs
import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pandas as pd
import pytest
import yaml

import ddmlab
from ddmlab import cli as commands
from ddmlab.results import moves
from ddmlab.results.folder import ResultsFolder

WITHOUT_LOCKS = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>

int fcntl64(int file, int command, ...) {
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (command == F_GETLK || command == F_SETLK || command == F_SETLKW) {
        errno = FAILURE;
        return -1;
    }
    return ((int (*)(int, int, ...))dlsym(RTLD_NEXT, "fcntl"))(file, command, argument);
}
int fcntl(int, int, ...) __attribute__((alias("fcntl64")));
"""


def run(study, **changes):
    return ddmlab.run(yaml.safe_load(study) | changes, "out", jobs=1, report=False)


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, timeout=120)


def files_of(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


@pytest.fixture
def holds(monkeypatch):
    """How many more times each file, by name, refuses to be moved, replaced or removed."""
    holds = {}

    def refusing(action):
        def attempt(*paths, **options):
            for name in (Path(path).name for path in paths):
                if holds.get(name):
                    holds[name] -= 1
                    raise PermissionError(errno.EACCES, "In use by another process", str(paths[0]))
            return action(*paths, **options)

        return attempt

    monkeypatch.setattr(Path, "replace", refusing(Path.replace))
    monkeypatch.setattr(Path, "unlink", refusing(Path.unlink))
    monkeypatch.setattr(moves, "time", SimpleNamespace(sleep=lambda seconds: None))
    return holds


@pytest.mark.parametrize("name", ["trials.csv", "parameters.csv", "run.json"])
def test_finished_results_survive_a_file_that_is_open_in_excel(here, small, holds, name):
    finding, before = run(small).finding, files_of("out")
    holds[name] = 1000
    with pytest.raises(ddmlab.UserError, match=f"{name}: Could not write.*open in Excel"):
        run(small, seed=1)
    assert files_of("out") == before
    assert ddmlab.load("out").finding == finding

    holds.clear()
    assert run(small, seed=1).run["jobs"]["computed"] == 0
    assert files_of("out")["parameters.csv"] != before["parameters.csv"]


def test_a_table_that_is_really_open_never_spoils_the_results(here, small):
    run(small)
    before = files_of("out")
    with Path("out/parameters.csv").open("rb"):
        if sys.platform == "win32":
            with pytest.raises(ddmlab.UserError, match=r"parameters\.csv: Could not write"):
                run(small, seed=1)
            assert files_of("out") == before
        else:
            assert run(small, seed=1).study["seed"] == 1


def test_new_files_are_taken_back_if_a_later_one_cannot_follow(here, holds):
    with ResultsFolder("out") as folder:
        folder.write_text("a.csv", "old")
        holds["c.csv"] = 1000
        with pytest.raises(ddmlab.UserError, match="Could not write"), folder.together():
            for name in ("a.csv", "b.csv", "c.csv"):
                folder.write_text(name, "new")
    assert files_of("out") == {"a.csv": b"old"}


def test_finished_results_survive_ctrl_c_during_the_wait(here, small, holds, monkeypatch):
    run(small)
    before, holds["parameters.csv"] = files_of("out"), 1
    monkeypatch.setattr(moves.time, "sleep", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        run(small, seed=1)
    assert files_of("out") == before


def test_a_virus_scanner_is_outwaited(here, small, holds):
    run(small, predict=None)
    holds.update({"parameters.csv": 3, "run.json": 3, "distributions.csv": 3})
    assert run(small, seed=1).study["seed"] == 1
    assert not any(holds.values())
    assert "distributions.csv" not in files_of("out")


@pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("cc"), reason="replaces Linux's locks, with C"
)
@pytest.mark.parametrize("failure", ["ENOLCK", "ENOSYS"])
def test_a_disk_with_no_locks_serves_one_run_at_a_time(write, small, failure):
    library = write("no_locks.c", WITHOUT_LOCKS).with_suffix(".so").absolute()
    compiler = ["cc", "-shared", "-fPIC", f"-DFAILURE={failure}"]
    subprocess.run([*compiler, "no_locks.c", "-o", library], check=True)
    study = write("small.yaml", small)

    def without_locks(*arguments):
        done = python(*arguments, LD_PRELOAD=str(library))
        return (done.stdout + done.stderr).decode()

    command = "-m", "ddmlab", "run", study, "--out", "a #1?", "--no-report"
    assert "4 computed" in without_locks(*command)
    holding = "import os; from ddmlab.results.folder import *; held = ResultsFolder('a #1?'); "
    refusal = without_locks("-c", holding + "ResultsFolder('a #1?')")
    assert "Another run is using this folder, or one was killed" in refusal

    without_locks("-c", holding + "os._exit(1)")
    assert "end in .lock" in without_locks(*command)
    for lock in Path("a #1?/.ddmlab").glob("*.lock"):
        lock.rmdir()
    assert "0 computed, 4 reused" in without_locks(*command)


def test_a_table_beyond_ascii_is_marked_for_excel_and_reads_the_same(here, small):
    result = run(small.replace("easy", "Müller"))
    assert Path("out/trials.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"subject,")
    assert Path("out/comparison.csv").read_bytes().startswith(b"subject,")
    trials = ddmlab.read_trials("out/trials.csv", subject="subject").table
    for table in (result.trials, pd.read_csv("out/trials.csv"), trials):
        assert "subject" in table
        assert set(table["level"]) == {"Müller", "hard"}


def test_the_mark_leads_a_table_whose_first_rows_are_ascii(here):
    with ResultsFolder("out") as folder:
        folder.write_table("t.csv", [pd.DataFrame({"a,b": [x]}) for x in ("x", "é", "y", "ü")])
    assert Path("out/t.csv").read_bytes() == '"a,b"\nx\né\ny\nü\n'.encode("utf-8-sig")
    assert pd.read_csv("out/t.csv").to_dict("list") == {"a,b": ["x", "é", "y", "ü"]}


def test_windows_leaves_a_glob_whole(write, small, monkeypatch, capsys):
    for subject, trials in run(small).trials.groupby("subject"):
        write(f"data/{subject}.csv", trials.to_csv(index=False, lineterminator="\n"))
    write("s.yaml", "data: {subject: subject}\nmodels: {m: {}}")
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["ddmlab", "check", "s.yaml", "--data", "data/*.csv"])
    commands.main(standalone_mode=False)
    assert "2 subjects" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("platform", "typed"), [("win32", '"a b.yaml"'), ("linux", "'a b.yaml'")], ids=["cmd", "sh"]
)
def test_a_suggested_command_is_quoted_for_the_shell(cli, monkeypatch, platform, typed):
    monkeypatch.setattr(commands, "sys", SimpleNamespace(**vars(sys) | {"platform": platform}))
    assert f"ddmlab run {typed}" in cli("new", "study", "a b")


@pytest.mark.parametrize(
    "line", [r'data: {file: "data\trials.csv"}', r'data: {file: ["a\new.csv"]}', r'plugins: "a\b"']
)
def test_a_backslash_in_a_quoted_path_is_named_as_the_cause(write, cli, line):
    printed = cli("check", write("s.yaml", f"models: {{m: {{}}}}\n{line}"), status=2)
    assert "s.yaml:2: In double quotes" in printed
    assert "Write a path with /" in printed


@pytest.mark.parametrize(
    ("encoding", "name"), [("ascii", r"-0.110 chi2 M\xfcller"), ("cp1252", "-0.110 chi² Müller")]
)
def test_a_minus_sign_survives_a_stream_that_lacks_it(write, small, encoding, name):
    study = write("s.yaml", small.replace("collapsing", "−0.110 χ² Müller"))
    done = python("-m", "ddmlab", "run", study, "--no-report", PYTHONIOENCODING=encoding)
    printed = done.stdout.decode(encoding)
    assert done.returncode == 0
    assert f"`{name}`" in printed
    assert "?" not in printed
    assert "\\u" not in printed
