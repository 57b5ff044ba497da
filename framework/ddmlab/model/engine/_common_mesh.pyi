import numpy as np

Array = np.ndarray

def resample(
    times: Array,
    sizes: Array,
    mesh: Array,
    log_densities: Array,
    family: Array,
    members: Array,
    firsts: Array,
) -> tuple[Array, Array, Array]: ...
def mix(
    log_densities: Array, sizes: Array, source: Array, nodes: Array, shares: Array, weights: Array
) -> Array: ...
def active_checks() -> set[str]: ...
