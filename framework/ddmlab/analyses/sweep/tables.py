"""Running a schedule, and streaming its tables in chunks so that memory does not grow with it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from ddmlab.analyses.protocol import Setup
from ddmlab.analyses.sweep.replicate import ReplicateRows
from ddmlab.analyses.sweep.schedule import Schedule
from ddmlab.analyses.sweep.summaries import Misses, PointSummary
from ddmlab.jobs import Failure, Runner
from ddmlab.results.columns import Columns
from ddmlab.results.tables import Table

if TYPE_CHECKING:
    import pandas as pd

FITS = Table("fits", "generating model subject objective", "point replicate")
PREDICTIONS = Table("predictions", "generating model subject response", "point replicate")
# Beside these tables' own columns stands one for each key of the grid.
RECOVERY = Table(
    "recovery", "generating model parameter level", "point replicate truth estimate at_limit"
)
GENERATED = Table("generated", "generating response", "point probability mean_rt")
BIAS = Table(
    "bias", "generating model parameter level", "point truth median bias sd miss replicates"
)
POWER = Table("power", "generating selector model_a model_b winner", "point share replicates")
GRID_TABLES = RECOVERY, GENERATED, BIAS, POWER
MISSES = Table("misses", "generating model parameter", "points misses")
TABLES = FITS, PREDICTIONS, *GRID_TABLES, MISSES
_CHUNK_ROWS = 5_000  # few enough that the workers do not run dry while a chunk is written


def sweep_tables(
    schedule: Schedule, runner: Runner, setup: Setup
) -> Iterator[tuple[Table, "pd.DataFrame"]]:
    """Each table with some of its rows. Jobs that fail are left in `runner.failures`."""
    chunks: dict[Table, _Chunk] = defaultdict(_Chunk)
    for table, part in _parts(schedule, runner, setup):
        chunks[table].add(part)
        if chunks[table].rows >= _CHUNK_ROWS:
            yield table, chunks.pop(table).frame(table)
    for table, chunk in chunks.items():
        if chunk.rows:
            yield table, chunk.frame(table)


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

    def frame(self, table: Table) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(self._columns)
        return frame.astype({"miss": "boolean"}) if table is BIAS else frame


def _parts(schedule: Schedule, runner: Runner, setup: Setup) -> Iterator[tuple[Table, Columns]]:
    settings, misses = schedule.settings, Misses()
    outcomes: Iterator[ReplicateRows | Failure] = runner.map(
        schedule.jobs(setup.seed), schedule.n_jobs, "Sweeping"
    )
    for index in range(schedule.n_points):
        for generating in schedule.generating:
            brief = {"point": index + 1, "generating": generating.name}
            full = schedule.columns(index, generating)
            replicates, generated = PointSummary(schedule.slots, settings.replicates), None
            for replicate in range(1, settings.replicates + 1):
                for outcome in islice(outcomes, len(schedule.treatments)):
                    if isinstance(outcome, Failure):
                        continue
                    replicates.add(replicate, outcome)
                    for model, solvers in outcome.solvers:
                        setup.solvers[model] |= solvers
                    generated = generated or outcome.generated
                    for refit in outcome.refits:
                        yield FITS, {**brief, "replicate": replicate, **refit.fit}
                        yield PREDICTIONS, {**brief, "replicate": replicate, **refit.predictions}
                        yield RECOVERY, {**full, "replicate": replicate, **refit.recovery}
            if generated:
                yield GENERATED, full | generated
            for part in replicates.bias(settings.tolerance):
                misses.add(generating.name, part)
                yield BIAS, full | part
            for part in replicates.power():
                yield POWER, full | part
    next(outcomes, None)  # lets the runner take down its progress bar
    for part in misses.columns():
        yield MISSES, part
