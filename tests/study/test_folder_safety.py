"""`ResultsFolder` loses no file, whatever else runs or goes wrong."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from processes import posix_only

from ddmlab.errors import UserError
from ddmlab.jobs import Job, Runner
from ddmlab.results.folder import ResultsFolder


def write(path, files, **options):
    with ResultsFolder(path, **options) as folder:
        for name, text in files.items():
            folder.write_text(name, text)


def contents(path):
    files = (each for each in path.rglob("*") if each.is_file() and each.suffix != ".sqlite")
    return {each.relative_to(path).as_posix(): each.read_text() for each in files}


def in_another_process(path, code):
    script = f"from ddmlab.results.folder import *\nwith ResultsFolder('.') as folder: {code}"
    return subprocess.run([sys.executable, "-c", script], cwd=path, capture_output=True, text=True)


def test_a_run_replaces_and_removes_only_its_own_files(tmp_path):
    write(tmp_path, {"fits.csv": "old", "figures/old.svg": "old", "edited.csv": "old"})
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "edited.csv").write_text("mine")
    write(tmp_path, {"fits.csv": "new"})
    assert contents(tmp_path) == {"fits.csv": "new", "notes.txt": "mine", "edited.csv": "mine"}


def test_earlier_files_outlast_a_redraw_a_failed_run_and_a_run_that_reads_them(tmp_path):
    write(tmp_path, {"trials.csv": "old"})
    write(tmp_path, {}, replacing="figures/")
    with pytest.raises(ZeroDivisionError), ResultsFolder(tmp_path) as folder:
        folder.write_table("trials.csv", (pd.DataFrame({"a": [1 / i]}) for i in (1, 0)))
    with ResultsFolder(tmp_path) as folder:
        folder.spare([tmp_path / "trials.csv"])
    assert contents(tmp_path) == {"trials.csv": "old"}


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("study.yaml", "is not ddmlab's"),
        ("fits.csv", "was changed"),
        ("figures/fit.png", "not a folder"),
        ("../fits.csv", "outside"),
    ],
)
def test_a_file_of_the_users_is_never_replaced(tmp_path, name, says):
    write(tmp_path, {"fits.csv": "old"})
    mine = dict.fromkeys(["study.yaml", "fits.csv", "figures"], "mine")
    for each in mine:
        (tmp_path / each).write_text("mine")
    with ResultsFolder(tmp_path, fresh=True) as folder:
        with pytest.raises(UserError, match=says):
            folder.claim(["report.html", name])
        with pytest.raises(UserError, match=says):
            folder.write_text(name, "new")
    assert contents(tmp_path) == mine


def test_two_runs_cannot_share_a_folder(tmp_path):
    write(tmp_path, {})
    with ResultsFolder(tmp_path):
        with pytest.raises(UserError, match="Another run"):
            ResultsFolder(tmp_path, fresh=True)
        assert "Another run" in in_another_process(tmp_path, "pass").stderr


@posix_only
def test_a_killed_run_leaves_no_lock_and_still_owns_its_files(tmp_path):
    killed = in_another_process(
        tmp_path,
        "folder.write_text('fits.csv', 'old'); draft = folder.writing('half.csv'); "
        "draft.__enter__().write_text('half'); os.kill(os.getpid(), 9)",
    )
    assert killed.returncode == -9
    write(tmp_path, {"fits.csv": "new"})
    assert contents(tmp_path) == {"fits.csv": "new"}


@posix_only
def test_a_full_disk_leaves_the_old_file_whole(tmp_path):
    write(tmp_path, {"fits.csv": "old"})
    failed = in_another_process(
        tmp_path,
        "import pandas, resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5)); "
        "folder.write_table('fits.csv', [pandas.DataFrame({'a': range(10**5)})])",
    )
    assert "UserError: fits.csv: Could not write" in failed.stderr
    assert contents(tmp_path) == {"fits.csv": "old"}


def test_fresh_forgets_the_stored_jobs_even_if_they_are_damaged(tmp_path):
    def reused(fresh=False):
        with ResultsFolder(tmp_path, fresh) as folder, Runner(store=folder.store) as runner:
            assert list(runner.map([Job(abs, -1)], 1, "Testing")) == [1]
        return runner.reused

    assert [reused(), reused(), reused(fresh=True)] == [0, 1, 0]
    (tmp_path / ".ddmlab/jobs.sqlite").write_text("damaged" * 100)
    with pytest.raises(UserError, match="--fresh"):
        reused()
    assert reused(fresh=True) == 0


def test_a_table_is_written_part_by_part(tmp_path):
    with ResultsFolder(tmp_path) as folder:
        parts = (pd.DataFrame({"x": [x], "y": [y]}) for x, y in ((1, 1 / 3), (np.nan, -2.0)))
        folder.write_table("a.csv", parts)
    assert contents(tmp_path) == {"a.csv": "x,y\n1,0.3333333333\n,-2\n"}
