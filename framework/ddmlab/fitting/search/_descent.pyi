from enum import IntEnum

import numpy as np

Array = np.ndarray

class Status(IntEnum):
    RUNNING = 0
    CONVERGED = 1
    STALLED = 2
    DROPPED = 3

class Descent:
    points_reached: Array
    values_reached: Array
    states_reached: Array
    running: int
    block: int
    rounds: int
    def __init__(
        self,
        starts: Array,
        scale: Array,
        colour: Array,
        touched: Array,
        offsets: Array,
        squared: bool,
        tolerance: float,
        margin: float,
        damping: float,
        spare: bool = False,
    ) -> None: ...
    def new_leader(self) -> Array | None: ...
    def enter(self, start: Array) -> None: ...
    def points(self) -> Array: ...
    def update(self, terms: Array) -> None: ...

def active_checks() -> set[str]: ...
