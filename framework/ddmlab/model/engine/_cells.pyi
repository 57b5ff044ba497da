from enum import IntEnum

import numpy as np

Array = np.ndarray

class ValueColumn(IntEnum):
    TER = 0
    ST = 1
    LAPSE = 2
    ETA = 3
    V = 4
    A = 5
    ZR = 6
    SZ = 7
    SB = 8
    SHIFT = 9
    LEAK = 10
    FIRST_EXTRA = 11

def faults(
    cells: Array, start_below: float, start_above: float, delay_below: float
) -> Array | None: ...
def share(cells: Array, stop: int, row: int, block: int) -> tuple[Array, ...]: ...
def alike(values: Array, columns: Array) -> Array: ...
def extents(cells: Array, low: float, high: float) -> Array: ...
def gauss_starts(
    extents: Array,
    ranges: Array,
    spacing: Array,
    effort: float,
    half_width: float,
    table: Array,
    sizes: Array,
) -> tuple[Array, Array]: ...
def active_checks() -> set[str]: ...
