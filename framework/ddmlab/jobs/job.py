"""A job, and what comes of running it in this process or in a worker."""

import functools
import pickle
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import attrs

from ddmlab.errors import UserError
from ddmlab.jobs.encoding import encode
from ddmlab.jobs.sources import version


@attrs.frozen(init=False, eq=False)
class Job:
    """The call `function(*args)`, which `label` names in messages.

    The result must depend on the arguments alone, and be a value that `encoding` can hold. Nothing
    may change the arguments once the job is made.
    """

    function: Callable[..., Any]
    args: tuple[Any, ...]
    label: str

    def __init__(self, function: Callable[..., Any], *args: Any, label: str = "") -> None:
        self.__attrs_init__(function, args, label)


@attrs.frozen
class Failure:
    """Stands in for the result of a job that did not finish."""

    label: str
    message: str

    def __str__(self) -> str:
        return f"{self.label}: {self.message}" if self.label else self.message


JobResult = bytes | Failure  # bytes are an encoded result


def run_jobs(jobs: Sequence[Job]) -> tuple[list[JobResult], float]:
    """Each job's outcome, and the seconds that they took together."""
    # Threaded BLAS would compete with the other workers, and sums in another order.
    with _thread_pools(len(sys.modules)).limit(limits=1):
        start = time.perf_counter()
        return [_outcome(job) for job in jobs], time.perf_counter() - start


def run_pickled_jobs(payload: bytes, sender_version: str) -> tuple[list[JobResult], float]:
    """What a worker is asked to call."""
    if version("ddmlab") != sender_version:
        raise UserError(f"A worker has ddmlab {version('ddmlab')}, not {sender_version}")
    return run_jobs(pickle.loads(payload))


def _outcome(job: Job) -> JobResult:
    try:
        return encode(job.function(*job.args))
    except UserError as error:
        return Failure(job.label, str(error))
    except (Exception, SystemExit) as error:
        return Failure(job.label, f"{type(error).__name__}: {error}")


@functools.lru_cache(maxsize=1)
def _thread_pools(modules_imported: int) -> Any:
    """Finding the pools is slow, so it is repeated only after an import, which may bring one."""
    return _pool_finder()()


@functools.cache
def _pool_finder() -> Any:
    import threadpoolctl

    class NumpysBlasOnWindows(threadpoolctl.OpenBLASController):
        filename_prefixes = ("scipy_openblas",)  # which threadpoolctl does not know

    threadpoolctl.register(NumpysBlasOnWindows)
    return threadpoolctl.ThreadpoolController
