import os
import pickle
import sqlite3
import zlib
from contextlib import closing

import numpy as np
import pytest

from ddmlab.errors import UserError
from ddmlab.jobs import Failure, Job, Runner, Store


def identity(value):
    return value


def run(path, jobs):
    with Store(path) as store, Runner(workers=1, store=store) as runner:
        return list(runner.map(jobs, len(jobs), "Testing")), runner


def tamper(path, statement, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement, values)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "jobs.sqlite"


def test_only_new_jobs_are_computed(path):
    run(path, [Job(identity, i) for i in range(3)])
    results, runner = run(path, [Job(identity, i) for i in range(5)])
    assert (results, runner.reused, runner.computed) == ([0, 1, 2, 3, 4], 3, 2)


def test_a_failure_is_tried_again(path, tmp_path):
    jobs = [Job(os.listdir, str(tmp_path / "late"))]
    assert len(run(path, jobs)[1].failures) == 1
    (tmp_path / "late").mkdir()
    assert run(path, jobs)[0] == [[]]


def test_results_come_back_as_they_were(path):
    result = {
        "arrays": [
            np.eye(2).T[:, :1],
            np.empty((0, 3)),
            np.array(["é"]),
            np.array([1, "a"], object),
        ],
        "scalars": (np.float64(0.1), np.True_, np.str_(""), None, {1}),
        "own class": Failure("a", "b"),
    }
    run(path, [Job(identity, result)])
    (stored,), runner = run(path, [Job(identity, result)])
    assert runner.reused == 1
    assert repr(stored) == repr(result)


def test_a_result_that_could_not_be_stored_fails_at_once(path):
    assert "cannot hold a object" in run(path, [Job(object)])[0][0].message


def test_a_damaged_row_is_computed_again(path):
    run(path, [Job(identity, "right")])
    tamper(path, "UPDATE results SET result = ?", pickle.dumps("wrong"))
    assert run(path, [Job(identity, "right")])[0] == ["right"]


def test_a_stored_row_cannot_call_a_function(path, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    run(path, [Job(identity, 1)])
    row = pickle.dumps(MakesFolder())
    tamper(path, "UPDATE results SET result = ?, checksum = ?", row, zlib.crc32(row))
    assert run(path, [Job(identity, 1)])[0] == [1]
    assert not (tmp_path / "made").exists()


def test_a_newer_format_is_refused(path):
    tamper(path, "PRAGMA user_version = 2")
    with pytest.raises(UserError, match="newer ddmlab"):
        Store(path)
