import numpy as np

from ddmlab import Problems

Array = np.ndarray

def facts(problems: Problems) -> Array: ...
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
def active_checks() -> set[str]: ...
