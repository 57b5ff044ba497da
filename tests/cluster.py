"""A real Dask scheduler with two worker processes, on the loopback interface only."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import psutil
from processes import wait_until


@contextmanager
def dask_cluster(folder):
    """Gives the scheduler's address. The workers run in `folder`, away from the tests' files."""
    from distributed import Client

    def start(*arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", contact],
            cwd=folder,
            env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)},
            stderr=subprocess.DEVNULL,
        )
        stack.callback(process.wait)
        stack.callback(kill_with_children, process.pid)

    contact = folder / "scheduler.json"
    with ExitStack() as stack:
        start("scheduler", "--port", "0")
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        start("worker", "--nthreads", "1", "--no-nanny")
        start("worker", "--nthreads", "1", "--no-nanny")
        address = json.loads(contact.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address


def kill_with_children(pid):
    """On Windows, a virtual environment's Python starts the real one as its child."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [*parent.children(recursive=True), parent]:
            process.kill()
