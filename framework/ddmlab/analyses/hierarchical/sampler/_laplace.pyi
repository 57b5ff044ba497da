import numpy as np

Array = np.ndarray

def warped(points: Array, powers: Array, shifts: Array) -> Array: ...
def integrate(
    site_precisions: Array,
    site_pulls: Array,
    anchors: Array,
    powers: Array,
    shifts: Array,
    means: Array,
    precisions: Array,
) -> tuple[Array, ...]: ...
def active_checks() -> set[str]: ...
