import numpy as np

Array = np.ndarray

def solve(
    times: Array,
    marks: Array,
    mesh: Array,
    heights: Array,
    starts: Array,
    start_weights: Array,
    process: Array,
    drifts: Array,
    drift_weights: Array,
    drift_sds: Array,
) -> Array: ...
def log_densities(
    problem: Array,
    bound: Array,
    times: Array,
    heights: Array,
    starts: Array,
    start_weights: Array,
    process: Array,
    drifts: Array,
    drift_weights: Array,
    drift_sds: Array,
) -> Array: ...
