"""python -m benchmarks.wide"""

import os
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, wait
from multiprocessing import get_context

import click
import numpy as np
import psutil
from rich.console import Console
from rich.progress import track

from benchmarks.machine import hardware
from benchmarks.timing import duration
from benchmarks.wide.paths import paths, time_path

LIMIT = 30  # CPU seconds for a path and its preparation


class Worker:
    """Paths run in another process, so that one that hangs or crashes does not end the run."""

    def __init__(self) -> None:
        self._pool = ProcessPoolExecutor(1, get_context("spawn"))
        self._process = psutil.Process(self._pool.submit(os.getpid).result())

    def time(self, name: str, seed: int) -> float:
        deadline = self._used() + LIMIT
        future = self._pool.submit(time_path, name, seed)
        while not wait([future], timeout=1).done:
            if self._used() > deadline:
                self._process.kill()
                raise BrokenExecutor(f"stopped after {LIMIT} s")
        return future.result()

    def close(self) -> None:
        self._pool.shutdown()

    def _used(self) -> float:
        return sum(self._process.cpu_times()[:2])


@click.command()
@click.argument("words", nargs=-1)
@click.option("--seed", type=int, help="Repeat an earlier run's parameters. [default: fresh]")
def main(words: tuple[str, ...], seed: int | None) -> None:
    """Time every path, or those whose names hold all the WORDS, and list the slowest first."""
    seed = int(np.random.default_rng().integers(10_000)) if seed is None else seed
    names = [name for name in paths(seed) if all(word in name for word in words)]
    click.echo(f"{hardware()}. CPU time on one core, with --seed {seed}.")
    times, worker = {}, Worker()
    for name in track(names, "Timing", console=Console(stderr=True), transient=True):
        try:
            times[name] = worker.time(name, seed)
        except Exception as error:
            click.echo(f"{'failed':>9}  {name}: {error!r}")
            if isinstance(error, BrokenExecutor):
                worker = Worker()
    worker.close()
    for name, seconds in sorted(times.items(), key=lambda each: -each[1]):
        click.echo(f"{duration(seconds):>9}  {name}")
    click.echo(f"{len(times)} of {len(names)} paths ran, in {duration(sum(times.values()))}.")


if __name__ == "__main__":
    main()
