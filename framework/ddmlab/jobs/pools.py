"""The three places that jobs can be sent: local workers, a Dask cluster, the user's executor."""

import os
import signal
import threading
import time
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from typing import Any

from ddmlab.errors import UserError
from ddmlab.jobs.job import Job, JobResult, run_pickled_jobs
from ddmlab.jobs.sources import version

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_ASSUMED_WORKERS = 32  # of an executor that does not say
_SCHEDULER_TIMEOUT = 10  # seconds
_RECOUNT_INTERVAL = 2  # seconds


class Pool:
    """The user's own executor, which is theirs to start and to stop."""

    _deaths: tuple[type[BaseException], ...] = ()  # errors after which the pool can go on

    def __init__(self, executor: Executor, workers: int | None) -> None:
        self._executor: Any = executor
        self._workers: int = workers or getattr(executor, "_max_workers", _ASSUMED_WORKERS)

    def workers(self) -> int:
        return self._workers

    def submit(self, jobs: Sequence[Job]) -> Future:
        import cloudpickle

        try:
            payload = cloudpickle.dumps(jobs)
        except Exception as error:
            raise UserError(
                f"The work cannot be sent to other processes ({error}). If a plugin holds an open "
                "file or the like, open it inside the method that uses it, or run with --jobs 1."
            ) from error
        try:
            return self._submit(run_pickled_jobs, payload, version("ddmlab"))
        except RuntimeError as error:
            raise _stopped(error) from error

    def _submit(self, *call: Any) -> Future:
        return self._executor.submit(*call)

    def result(self, future: Future) -> tuple[list[JobResult], float] | None:
        """What `run_jobs` returned, or None if a worker's death took the jobs with it."""
        try:
            return future.result()
        except self._deaths:
            return None
        except Exception as error:
            raise _stopped(error) from error

    def close(self) -> None:
        """Stop whatever this pool started."""


def _stopped(error: Exception) -> UserError:
    return UserError(
        f"The workers stopped ({type(error).__name__}: {error}). Check that they are running, with "
        "the same ddmlab and plugin packages as here. Running again resumes."
    )


class LocalPool(Pool):
    _deaths = (BrokenExecutor,)

    def __init__(self, workers: int) -> None:
        from multiprocessing import Pipe

        self._workers = workers
        self._lifeline = Pipe(duplex=False)
        self._start()

    def _start(self) -> None:
        from loky import ProcessPoolExecutor

        self._executor = ProcessPoolExecutor(
            self._workers, initializer=_follow_parent, initargs=self._lifeline[:1], env=_ONE_THREAD
        )

    def _submit(self, *call: Any) -> Future:
        try:
            return self._executor.submit(*call)
        except BrokenExecutor:
            self._executor.shutdown(kill_workers=True)
            self._start()
            self._executor.submit(int).result()  # no job is to blame if workers cannot start
            return self._executor.submit(*call)

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()


def _follow_parent(lifeline: Any) -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it ends."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class DaskPool(Pool):
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker
        except ImportError:
            raise UserError(
                'A scheduler needs Dask. Install it with: pip install "dask[distributed]"'
            ) from None
        try:
            self._client = Client(address, timeout=_SCHEDULER_TIMEOUT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UserError(
                f"No Dask scheduler answers at {address} ({error}). Start one with "
                "`dask scheduler`, and give the address that it prints."
            ) from None
        super().__init__(self._client.get_executor(pure=False), workers=1)
        self._deaths = (KilledWorker,)
        self._next_count = 0.0

    def workers(self) -> int:
        if time.monotonic() >= self._next_count:  # a batch system's workers come and go
            with suppress(OSError):
                self._workers = max(1, sum(self._client.nthreads().values()))
            self._next_count = time.monotonic() + _RECOUNT_INTERVAL
        return self._workers

    def close(self) -> None:
        self._client.close()
