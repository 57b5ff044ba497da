"""The explorer, as it follows a slider."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

import ddmlab
from benchmarks.rows.row import Row, Side
from benchmarks.timing import cpu_times


def redraw() -> Iterator[Row]:
    """Solving, scoring and drawing the quickstart's collapsing model, with `eta`, `sz` and `st`."""
    explorer = ddmlab.explore("quickstart", show=False)
    explorer.figure.canvas.draw()
    kappas = cycle(np.linspace(0.2, 0.9, 30))
    [seconds] = cpu_times(lambda: explorer.sliders["kappa"].set_val(next(kappas)))
    yield Row("one redraw of the explorer", Side(seconds), Side(1 / 20, name="20 a second"), 1)
