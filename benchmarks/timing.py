"""Clocks. Times are CPU seconds, which depend far less than wall time on what else is running."""

import math
import resource
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs
import psutil

Work = Callable[[], Any]

_ROUND = 0.02  # seconds: long enough for the clock, and short enough to miss most interruptions


def cpu_times(*works: Work, budget: float = 1.0) -> list[float]:
    """The least time of one call of each. They take turns, so that all meet the same machine.

    Each gets about `budget` seconds. Work that needs longer is done once.
    """
    timers = [timeit.Timer(work, timer=time.process_time) for work in works]
    best = [timer.timeit(1) for timer in timers]
    spent = list(best)
    while min(spent) < budget:
        for index, timer in enumerate(timers):
            if spent[index] < budget:
                calls = math.ceil(_ROUND / max(best[index], 1e-6))
                seconds = timer.timeit(calls)
                best[index] = min(best[index], seconds / calls)
                spent[index] += seconds
    return best


@attrs.frozen
class Usage:
    cpu: float  # of the process and its workers
    wall: float
    memory: int  # the most resident bytes of the process itself
    output: str


def process_usage(*command: str | Path) -> Usage:
    with tempfile.TemporaryFile("w+") as output:
        cpu, began, memory = _children_cpu(), time.perf_counter(), 0
        process = subprocess.Popen(command, stdout=output, stderr=output)
        watched = psutil.Process(process.pid)
        # Sampled, because the kernel's own peak would count what this process held at the fork.
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                memory = max(memory, watched.memory_info().rss)
            time.sleep(0.02)
        output.seek(0)
        if process.returncode:
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{output.read()}")
        return Usage(_children_cpu() - cpu, time.perf_counter() - began, memory, output.read())


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def duration(seconds: float) -> str:
    for unit, size in (("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"
