"""A study gives the same tables wherever it runs, and however it was stopped on the way."""

import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from cluster import dask_cluster
from processes import posix_only, wait_until

import ddmlab

# The fixed model's fits are stored before this bound is fitted, so its trouble comes midway.
PLUGIN = """\
import os, pathlib, signal, time
import attrs, ddmlab

@attrs.frozen
class Fading(ddmlab.Bound):
    rate: float = ddmlab.parameter(0, 3, flat=0)

    def fraction(self, t):
        trouble = os.getenv("TROUBLE")
        if trouble and os.path.exists("out") and (trouble == "stall" or not os.path.exists("seen")):
            pathlib.Path("seen").touch()
            time.sleep(600) if trouble == "stall" else os.kill(os.getpid(), signal.SIGKILL)
        return 1 / (1 + self.rate * t)

@ddmlab.hookimpl
def ddmlab_bounds():
    return {"fading": Fading}
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory, small):
    folder = tmp_path_factory.mktemp("study")
    (folder / "fading.py").write_text(PLUGIN)
    more = "plugins: [fading.py]\nsweep: {grid: {a: [1, 1.5]}, replicates: 3, selectors: [bic]}"
    (folder / "study.yaml").write_text(small.replace("linear", "fading") + more)
    return folder / "study.yaml"


@pytest.fixture(scope="module")
def expected(study, tables):
    result = ddmlab.run(study, study.parent / "alone", jobs=1, report=False)
    assert {"fits", "comparison", "power"} <= set(result.tables)
    return tables(result.folder)


def start(study, *options, trouble="", largest_file=None):
    def prepare():
        import resource

        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if largest_file:
            resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

    return subprocess.Popen(
        [sys.executable, "-m", "ddmlab", "run", study, "--out", "out", "--no-report", *options],
        env=os.environ | {"TROUBLE": trouble},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=prepare,
    )


def test_spawned_processes_give_the_same_tables(here, study, expected, tables):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        ddmlab.run(study, "out", executor=executor, report=False)
    assert tables("out") == expected


@posix_only
def test_a_dask_cluster_gives_the_same_tables(here, study, expected, tables):
    (here / "cluster").mkdir()
    with dask_cluster(here / "cluster") as address:
        run = start(study, "--scheduler", address)
        assert run.communicate(timeout=120)[1] == ""
    assert tables("out") == expected


@posix_only
def test_two_workers_give_the_same_tables_though_one_is_killed(here, study, expected, tables):
    run = start(study, "--jobs", "2", trouble="die")
    errors = run.communicate(timeout=120)[1]
    assert run.returncode == 0, errors
    assert Path("seen").exists()
    assert tables("out") == expected


@posix_only
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT", "full disk"])
def test_a_stopped_run_resumes_to_the_same_tables(here, study, expected, tables, how):
    if how == "full disk":
        run = start(study, "--jobs", "1", largest_file=80_000)
    else:
        run = start(study, "--jobs", "1", trouble="stall")
        try:
            wait_until(Path("seen").exists)
        finally:
            os.killpg(run.pid, getattr(signal, how))
    errors = run.communicate(timeout=120)[1].strip()
    status, words = {
        "SIGKILL": (-9, ""),
        "SIGINT": (130, "Stopped. Running again resumes"),
        "full disk": (2, "Could not write"),
    }[how]
    assert run.returncode == status
    assert words in errors
    assert "\n" not in errors

    jobs = ddmlab.run(study, "out", jobs=1, report=False).run["jobs"]
    assert jobs["reused"] >= 2
    assert jobs["computed"] >= 1
    assert tables("out") == expected
