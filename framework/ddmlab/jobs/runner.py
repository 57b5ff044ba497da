"""The one runner of all repeated work."""

import weakref
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import suppress
from typing import Any, Self

from ddmlab.errors import UserError
from ddmlab.jobs.dispatch import Dispatcher, Ticket
from ddmlab.jobs.encoding import decode
from ddmlab.jobs.fingerprints import Fingerprinter
from ddmlab.jobs.job import Failure, Job, JobResult, run_jobs
from ddmlab.jobs.pools import DaskPool, LocalPool, Pool
from ddmlab.jobs.progress import Progress
from ddmlab.jobs.store import Store

_IMPORT_SECONDS = 0.5  # what a process spends on imports before or in its first job
_SPARE_TICKETS = 256  # results that may wait behind a slow job, beyond what the workers hold


class Runner:
    """Runs jobs in this process, on `workers` local ones, at a Dask `scheduler` or on `executor`.

    Given none of these, it uses the machine's cores once the work proves long enough to gain.
    Use it in a `with` block, whose end stops the workers.
    """

    def __init__(
        self,
        workers: int | None = None,
        scheduler: str | None = None,
        executor: Executor | None = None,
        store: Store | None = None,
        progress: bool = False,
    ) -> None:
        if workers is not None and workers < 1:
            raise UserError(f"The number of workers cannot be {workers}. Give 1 or more.")
        if scheduler is not None and executor is not None:
            raise UserError("A scheduler and an executor are both given. Keep one.")
        workers = None if workers is None else int(workers)  # R's plain 2 comes as 2.0
        self.computed = 0
        self.reused = 0
        self.failures: list[Failure] = []
        self._workers = workers
        self._store = store
        self._progress = Progress(progress)
        self._maps: weakref.WeakSet[Generator] = weakref.WeakSet()
        self._pool: Pool | None = None
        if executor is not None:
            self._pool = Pool(executor, workers)
        elif scheduler is not None:
            self._pool = DaskPool(scheduler)
        elif workers is not None and workers > 1:
            self._pool = LocalPool(workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for unfinished in self._maps:
            unfinished.close()
        if self._pool is not None:
            self._pool.close()
            self._pool = None

    def map(self, jobs: Iterable[Job], total: int, title: str) -> Iterator[Any]:
        """Each job's result or `Failure`, in order. Jobs are taken only as they are needed."""
        results = self._with_progress(jobs, total, title)
        self._maps.add(results)
        return results

    def _with_progress(self, jobs: Iterable[Job], total: int, title: str) -> Generator:
        reused_before = self.reused
        with self._progress.stage(title, total) as stage:
            tickets = self._tickets(jobs)
            for count, ticket in enumerate(self._finish(tickets, total), start=1):
                if isinstance(ticket.result, Failure):
                    self.failures.append(ticket.result)
                reused = self.reused - reused_before
                stage.done, stage.total = max(0, count - reused), total - reused
                yield ticket.result

    def _tickets(self, jobs: Iterable[Job]) -> Iterator[Ticket]:
        """A ticket for each job, already done if its result is stored."""
        fingerprint = Fingerprinter()
        for job in jobs:
            ticket = Ticket(job)
            if self._store is not None:
                ticket.key = fingerprint(job.function, *job.args)
                if (stored := self._store.get(ticket.key)) is not None:
                    with suppress(Exception):  # what cannot be read is computed again
                        ticket.result, ticket.done = decode(stored), True
                        self.reused += 1
            yield ticket

    def _finish(self, tickets: Iterator[Ticket], left: int) -> Iterator[Ticket]:
        """Run jobs here for as long as there are no workers, and the rest on them."""
        timed, seconds = 0, 0.0
        while self._pool is None:
            if (ticket := next(tickets, None)) is None:
                return
            left -= 1
            if not ticket.done:
                outcomes, taken = run_jobs([ticket.job])
                self._record([ticket], outcomes)
                seconds += taken if timed else max(0, taken - _IMPORT_SECONDS)
                timed += 1
                self._start_workers_if_they_gain(left, seconds / timed)
            yield ticket
        yield from self._finish_on(Dispatcher(self._pool), tickets, left)

    def _start_workers_if_they_gain(self, jobs_left: int, seconds_each: float) -> None:
        # Two workers halve the time, and must repay their start with some to spare.
        if self._workers or jobs_left < 2 or jobs_left * seconds_each / 2 < 2 * _IMPORT_SECONDS:
            return
        from loky import cpu_count

        self._workers = cpu_count()
        if self._workers > 1:
            self._pool = LocalPool(self._workers)

    def _finish_on(
        self, dispatcher: Dispatcher, tickets: Iterator[Ticket], left: int
    ) -> Iterator[Ticket]:
        window: deque[Ticket] = deque()
        while True:
            capacity = dispatcher.capacity()
            longest = 4 * capacity + _SPARE_TICKETS
            while len(dispatcher.waiting) < capacity and len(window) < longest:
                if (ticket := next(tickets, None)) is None:
                    break
                left -= 1
                window.append(ticket)
                if not ticket.done:
                    dispatcher.waiting.append(ticket)
            if not window:
                return
            dispatcher.send(max(0, left))
            if not window[0].done:
                for chunk, outcomes in dispatcher.receive():
                    self._record(chunk, outcomes)
            while window and window[0].done:
                yield window.popleft()

    def _record(self, tickets: list[Ticket], outcomes: list[JobResult]) -> None:
        finished = []
        for ticket, outcome in zip(tickets, outcomes, strict=True):
            ticket.result, ticket.done = outcome, True
            if isinstance(outcome, bytes):
                ticket.result = decode(outcome)
                finished.append((ticket.key, outcome))
        if self._store is not None:
            self._store.put(finished)
        self.computed += len(finished)
