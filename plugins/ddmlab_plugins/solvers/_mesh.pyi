import numpy as np

Array = np.ndarray

def facts(
    leaders: Array,
    leader: Array,
    leaks: Array,
    start_range: Array,
    process: Array,
    drifts: Array,
    weights: Array,
    sds: Array,
) -> Array: ...
def plan(
    probes: Array,
    heights: Array,
    drifts: Array | None,
    facts: Array,
    latest: float,
    effort: float,
    integral_equation: bool,
    refined: bool,
    most: int,
) -> tuple[Array, Array, Array, Array, Array | None]: ...
def subdivide(probes: Array, coarse: Array) -> Array: ...
