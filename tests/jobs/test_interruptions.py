"""A run in a process of its own, stopped midway and run again."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from processes import posix_only, wait_until

pytestmark = posix_only

SCRIPT = """
import json, os, resource, signal, sys, time
from ddmlab.errors import UserError
from ddmlab.jobs import Job, Runner, Store

def square(i):
    if i >= 10 and "STALL" in os.environ:
        open(f"stalled {os.getpid()}", "w").close()
        time.sleep(600)
    return i * i, bytes(20_000)

signal.signal(signal.SIGINT, signal.default_int_handler)
if "FULL_DISK" in os.environ:
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
try:
    with Store("jobs.sqlite") as store, Runner(int(sys.argv[1]), store=store) as runner:
        squares = []
        for result, _ in runner.map((Job(square, i) for i in range(30)), 30, "Squaring"):
            squares.append(result)
            print(flush=True)
except (KeyboardInterrupt, UserError) as error:
    sys.exit(str(error) or "interrupted")
print(json.dumps([squares, runner.reused]))
"""


def start(folder, workers, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", SCRIPT, str(workers)],
        cwd=folder,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def assert_resumes(folder):
    squares, reused = json.loads(start(folder, 1).communicate(timeout=60)[0])
    assert squares == [i * i for i in range(30)]
    assert 0 < reused < 30


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
def test_a_stopped_run_leaves_no_process_and_resumes(tmp_path, how):
    run = start(tmp_path, 2, STALL="1")
    for _ in range(4):
        run.stdout.readline()
    wait_until(lambda: len(list(tmp_path.glob("stalled *"))) == 2)  # neither is still starting
    children = psutil.Process(run.pid).children(recursive=True)
    assert len(children) >= 2
    if how == "kill":
        run.kill()
    else:
        os.killpg(run.pid, signal.SIGINT)
    errors = run.communicate(timeout=60)[1]
    assert how == "kill" or errors == "interrupted\n"
    wait_until(lambda: all(map(has_ended, children)))
    assert_resumes(tmp_path)


def test_a_full_disk_stops_the_run_which_then_resumes(tmp_path):
    errors = start(tmp_path, 1, FULL_DISK="1").communicate(timeout=60)[1]
    assert errors.startswith("jobs.sqlite: Could not write")
    assert_resumes(tmp_path)
