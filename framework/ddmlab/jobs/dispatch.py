"""Sends jobs to a pool in chunks, and sends them again if their worker dies."""

import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import attrs

from ddmlab.jobs.job import Failure, Job, JobResult
from ddmlab.jobs.pools import Pool

_CHUNK_SECONDS = 0.2  # long beside the cost of sending, short beside a user's patience
_LARGEST_CHUNK = 200
_CHUNKS_PER_WORKER = 2  # one running, and one ready to follow it
_MOST_DEATHS = 3


@attrs.define(eq=False)
class Ticket:
    """A job's place in the order of results."""

    job: Job
    key: str = ""
    deaths: int = 0
    done: bool = False
    result: Any = None


class Dispatcher:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self.waiting: deque[Ticket] = deque()
        self._suspects: deque[Ticket] = deque()
        self._running: dict[Future, list[Ticket]] = {}
        self._chunk_size = 1

    def capacity(self) -> int:
        """How many jobs it takes to keep every worker busy."""
        return self._most_chunks() * self._chunk_size

    def _most_chunks(self) -> int:
        return _CHUNKS_PER_WORKER * self._pool.workers()

    def send(self, jobs_to_come: int) -> None:
        # Jobs lost with a worker run one at a time, so that only the guilty are blamed.
        if self._suspects or any(chunk[0].deaths for chunk in self._running.values()):
            if not self._running:
                self._submit([self._suspects.popleft()])
            return
        while self.waiting and len(self._running) < self._most_chunks():
            # Chunks shrink towards the end, so that the workers finish together.
            share = math.ceil((len(self.waiting) + jobs_to_come) / self._most_chunks())
            size = min(self._chunk_size, share, len(self.waiting))
            self._submit([self.waiting.popleft() for _ in range(size)])

    def _submit(self, chunk: list[Ticket]) -> None:
        self._running[self._pool.submit([ticket.job for ticket in chunk])] = chunk

    def receive(self) -> Iterator[tuple[list[Ticket], list[JobResult]]]:
        """Wait for a chunk to end, and give the outcomes of all that have."""
        # On Windows, Ctrl-C cannot break into a wait that has no timeout.
        for future in wait(self._running, timeout=0.5, return_when=FIRST_COMPLETED).done:
            chunk = self._running.pop(future)
            if (returned := self._pool.result(future)) is None:
                yield from self._lost(chunk)
                continue
            outcomes, seconds = returned
            fitting = int(_CHUNK_SECONDS * len(chunk) / max(seconds, 1e-6))
            self._chunk_size = max(1, min(fitting, 2 * self._chunk_size, _LARGEST_CHUNK))
            yield chunk, outcomes

    def _lost(self, chunk: list[Ticket]) -> Iterator[tuple[list[Ticket], list[JobResult]]]:
        for ticket in chunk:
            ticket.deaths += 1
            if ticket.deaths < _MOST_DEATHS:
                self._suspects.append(ticket)
            else:
                message = (
                    f"Its worker died {_MOST_DEATHS} times. It may have run out of memory, or "
                    "compiled code in a plugin may have crashed."
                )
                yield [ticket], [Failure(ticket.job.label, message)]
