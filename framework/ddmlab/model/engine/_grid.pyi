import numpy as np

Array = np.ndarray

def interpolate(
    readings: Array,
    places: Array,
    member: Array,
    node_places: Array,
    scales: Array,
    to_errors: Array,
    allowed: float,
    faint: Array,
    block: int,
) -> tuple[Array, Array]: ...
def active_checks() -> set[str]: ...
