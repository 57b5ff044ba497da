"""The points of a grid, as they are written in a study or a file."""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import attrs

from ddmlab import limits
from ddmlab.analyses.sweep.settings import Block
from ddmlab.data import DataSettings
from ddmlab.errors import Key, UserError, suggestion

TRIALS = "trials"
_ROW_NAMES = "column 1"  # a first column with no heading, as R and pandas write


@attrs.frozen
class Point:
    """Each key's number or expression, and where they are written below `grid`."""

    values: dict[str, float | str]
    at: tuple[Key, ...] = ()
    source: str = ""

    def __str__(self) -> str:
        return ", ".join(
            f"{key} {value}" if isinstance(value, str) else f"{key} {value:g}"
            for key, value in self.values.items()
        )

    @contextmanager
    def blamed(self, *keys: str) -> Iterator[None]:
        """Place any mistake found inside the block at this point of the study."""
        try:
            yield
        except UserError as error:
            error.at, error.source = ("sweep", "grid", *self.at, *keys), self.source
            raise


def read_grid(
    grid: Block | tuple[Block, ...] | str | None, known: Collection[str], folder: Path
) -> list[Point]:
    """The points in order. `known` holds the keys that a grid may have."""
    if grid is None:
        return [Point({})]
    points = _from_file(grid, known, folder) if isinstance(grid, str) else _crossed(grid)
    if not points:
        raise UserError("The grid has no points. Add one, or remove `grid`.")
    for point in points:
        for key in point.values:
            if key not in known:
                raise UserError(
                    f"No generating model has `{key}`. {suggestion(key, known)}",
                    (*point.at, key),
                    point.source,
                )
    return points


def _crossed(grid: Block | tuple[Block, ...]) -> list[Point]:
    blocks: Mapping[tuple[Key, ...], Block] = (
        {(): grid} if isinstance(grid, dict) else {(i,): block for i, block in enumerate(grid)}
    )
    for at, block in blocks.items():
        for key, values in block.items():
            if not values:
                raise UserError("List at least one value.", (*at, key))
    _check_size(sum(math.prod(map(len, block.values())) for block in blocks.values()))
    return [
        Point(dict(zip(block, values, strict=True)), at)
        for at, block in blocks.items()
        for values in itertools.product(*block.values())
    ]


def _from_file(path: str, known: Collection[str], folder: Path) -> list[Point]:
    """A point for each row. A blank cell leaves each model its own value."""
    from ddmlab.data.read.files import load_table

    try:
        table = load_table(path, DataSettings(), folder, known)
    except UserError as error:
        error.at = ()
        raise
    rows = (~table.filler).nonzero()[0].tolist()
    _check_size(len(rows))
    columns = {name: table.cells(name).tolist() for name in table.names if name != _ROW_NAMES}
    return [
        Point(
            {key: cells[row] for key, cells in columns.items() if cells[row] == cells[row]},
            source=table.place(row),
        )
        for row in rows
    ]


def _check_size(count: int) -> None:
    if count > limits.GRID_POINTS:
        shown = f"{count:,}" if count < 10**15 else "too many"
        raise UserError(
            f"The grid has {shown} points, and the limit is {limits.GRID_POINTS:,}. Use fewer "
            "values, or list the combinations that you need in a CSV file."
        )
