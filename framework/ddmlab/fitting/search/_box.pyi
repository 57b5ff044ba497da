from enum import IntEnum

import numpy as np

Array = np.ndarray

class Spacing(IntEnum):
    EVEN = 0
    LOGGED = 1
    SQUARED = 2
    ROOMED = 3

class Box:
    def __init__(
        self, low: Array, high: Array, spacing: Array, column: Array, members: Array
    ) -> None: ...
    def free_at(self, points: Array) -> Array: ...
    def points_at(self, free: Array) -> Array: ...
    def fill(
        self, slots: list[int], room: Array, points: Array, free: Array, values: Array
    ) -> None: ...
    def confine(self, slots: list[int], room: Array, points: Array) -> None: ...

def active_checks() -> set[str]: ...
