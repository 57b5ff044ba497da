"""Running a plan, and streaming its tables in chunks so that memory does not grow with it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from ddmlab.analyses.sweep.plan import Plan
from ddmlab.analyses.sweep.replicate import Outcome
from ddmlab.analyses.sweep.summaries import Misses, Replicates
from ddmlab.jobs import Failure, Runner
from ddmlab.results.columns import Columns

if TYPE_CHECKING:
    import pandas as pd

_CHUNK_ROWS = 5_000  # few enough that the workers do not run dry while a chunk is written


def sweep_tables(plan: Plan, runner: Runner, seed: int) -> Iterator[tuple[str, "pd.DataFrame"]]:
    """Each table's name with some of its rows. Jobs that fail are left in `runner.failures`."""
    chunks: dict[str, _Chunk] = defaultdict(_Chunk)
    for name, part in _parts(plan, runner, seed):
        chunks[name].add(part)
        if chunks[name].rows >= _CHUNK_ROWS:
            yield name, chunks.pop(name).frame(name)
    for name, chunk in chunks.items():
        if chunk.rows:
            yield name, chunk.frame(name)


class _Chunk:
    """Rows as a list for each column. This is the work that no worker can share, so it is lean."""

    def __init__(self) -> None:
        self.rows = 0
        self._columns: dict[str, list] = defaultdict(list)

    def add(self, part: Columns) -> None:
        rows = next((len(cells) for cells in part.values() if type(cells) is list), 1)
        for name, cells in part.items():
            self._columns[name] += cells if type(cells) is list else [cells] * rows
        self.rows += rows

    def frame(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(self._columns)
        return frame.astype({"miss": "boolean"}) if name == "bias" else frame


def _parts(plan: Plan, runner: Runner, seed: int) -> Iterator[tuple[str, Columns]]:
    settings, misses = plan.settings, Misses()
    outcomes: Iterator[Outcome | Failure] = runner.map(plan.jobs(seed), plan.n_jobs, "Sweeping")
    for point, rows in enumerate(plan.numbers, start=1):
        for generating, row in zip(plan.generating, rows.tolist(), strict=True):
            numbers = dict(zip(plan.keys, row, strict=True))
            brief = {"point": point, "generating": generating.name}
            full = {"point": point, **numbers, "generating": generating.name}
            replicates, generated = Replicates(plan.slots, settings.replicates), None
            for replicate in range(1, settings.replicates + 1):
                for outcome in islice(outcomes, len(plan.analyses)):
                    if isinstance(outcome, Failure):
                        continue
                    replicates.add(replicate, outcome)
                    generated = generated or outcome.generated
                    for refit in outcome.refits:
                        yield "fits", {**brief, "replicate": replicate, **refit.fit}
                        yield "predictions", {**brief, "replicate": replicate, **refit.predictions}
                        yield "recovery", {**full, "replicate": replicate, **refit.recovery}
            if generated:
                yield "generated", full | generated
            for part in replicates.bias(settings.tolerance):
                misses.add(generating.name, part)
                yield "bias", full | part
            for part in replicates.power():
                yield "power", full | part
    next(outcomes, None)  # lets the runner take down its progress bar
    for part in misses.columns():
        yield "misses", part
