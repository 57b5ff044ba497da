import itertools
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest
from cluster import dask_cluster

from ddmlab.errors import UserError
from ddmlab.jobs import Failure, Job, Runner, Store, pools
from ddmlab.jobs.job import run_jobs

PLUGIN = """
import os, attrs
from ddmlab.errors import UserError
from ddmlab.jobs import seeded

@attrs.frozen
class Scaled:
    by: float

def draw(scaled, replicate):
    if replicate == 3:
        raise UserError("Too few trials.")
    values = seeded(0, replicate).normal(size=50_000)  # long enough for BLAS to use threads
    return scaled.by / (replicate - 5) * float(values @ values)

def die_once(marker):
    if not marker.exists():
        marker.touch()
        os._exit(1)
    return "survived"
"""
COUNT_THREADS = """
import ctypes, sys, numpy
from ddmlab.jobs import Job, Runner
blas = ctypes.CDLL(sys.argv[1])
blas.scipy_openblas_set_num_threads64_(2)
print(*Runner(1).map([Job(blas.scipy_openblas_get_num_threads64_)], 1, "Counting"))
"""


@pytest.fixture
def plugin(load_plugin):
    return load_plugin(PLUGIN)


def results_of(jobs, **where):
    with Runner(**where) as runner:
        return list(runner.map(jobs, len(jobs), "Testing"))


@pytest.fixture
def draws(plugin):
    return [Job(plugin.draw, plugin.Scaled(2), i, label=f"replicate {i}") for i in range(40)]


def test_failures_are_recorded_and_the_rest_go_on(draws):
    with Runner(workers=1) as runner:
        results = list(runner.map(draws, 40, "Testing"))
    assert runner.failures == [results[3], results[5]]
    assert str(results[3]) == "replicate 3: Too few trials."
    assert results[5].message.startswith("ZeroDivisionError: ")
    assert (runner.computed, len(set(results))) == (38, 40)


def test_local_workers_give_and_store_the_same_results(draws, tmp_path):
    expected = results_of(draws, workers=1)
    with Store(tmp_path / "jobs.sqlite") as store, Runner(workers=2, store=store) as runner:
        assert list(runner.map(draws[::2], 20, "Testing")) == expected[::2]
        assert list(runner.map(draws, 40, "Testing")) == expected
    assert (runner.reused, runner.computed) == (20, 38)


def test_spawned_workers_give_the_same_results_until_one_dies(draws):
    with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as executor:
        assert results_of(draws, executor=executor) == results_of(draws, workers=1)
        with pytest.raises(UserError, match="Running again resumes"):
            results_of([Job(os._exit, 1)], executor=executor)


def test_a_dask_cluster_gives_the_same_results_and_outlasts_a_worker(draws, plugin, tmp_path):
    jobs = [Job(plugin.die_once, tmp_path / "died"), *draws]
    with dask_cluster(tmp_path) as address:
        results = results_of(jobs, scheduler=address)
    assert results == ["survived", *results_of(draws, workers=1)]


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(pools, "_SCHEDULER_TIMEOUT", 0.2)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(UserError, match=f"No Dask scheduler answers at {address}"):
            Runner(scheduler=address)


def test_a_scheduler_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match=r"dask\[distributed\]"):
        Runner(scheduler="unused")


def test_only_a_job_that_keeps_killing_its_worker_fails(plugin, tmp_path):
    jobs = [Job(abs, -1), Job(os._exit, 1, label="fatal"), Job(plugin.die_once, tmp_path / "died")]
    first, fatal, *rest = results_of([*jobs, Job(abs, -2), Job(abs, -3)], workers=2)
    assert [first, *rest] == [1, "survived", 2, 3]
    assert isinstance(fatal, Failure)
    assert str(fatal).startswith("fatal: Its worker died")


def test_workers_start_only_for_long_work(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    # Each job is said to take 2 ms, however busy the machine is.
    monkeypatch.setattr("ddmlab.jobs.runner.run_jobs", lambda jobs: (run_jobs(jobs)[0], 0.002))
    jobs = [Job(os.getpid)] * 10
    with Runner() as runner:
        assert set(runner.map(jobs, 10, "Short")) == {os.getpid()}
        assert list(runner.map(jobs, 100_000, "Said to be long"))[-1] != os.getpid()


def test_jobs_are_taken_only_as_needed():
    numbers = itertools.count()
    with ThreadPoolExecutor(2) as executor, Runner(executor=executor) as runner:
        results = runner.map((Job(abs, i) for i in numbers), 10**9, "Testing")
        assert list(itertools.islice(results, 5000)) == list(range(5000))
    assert next(numbers) < 10_000


def test_workers_hold_apples_blas_to_one_thread(monkeypatch):
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    assert results_of([Job(os.getenv, "VECLIB_MAXIMUM_THREADS")], workers=2) == ["1"]


def test_numpys_blas_is_held_to_one_thread_under_its_name_on_windows(tmp_path):
    found = list(Path(np.__file__).parents[1].glob("numpy.libs/*scipy_openblas*"))
    if not found:
        pytest.skip("this NumPy has no OpenBLAS of its own")
    renamed = shutil.copy(found[0], tmp_path / f"scipy_openblas_64-copy{found[0].suffix}")
    assert subprocess.check_output([sys.executable, "-c", COUNT_THREADS, renamed]).strip() == b"1"
