import numpy as np

Array = np.ndarray

def height_samples(times: Array, weights: Array, mesh: Array) -> Array: ...
def drift_samples(times: Array, mesh: Array) -> Array: ...
def solve(
    times: Array,
    weights: Array,
    marks: Array,
    mesh: Array,
    samples: Array,
    heights: Array,
    courses: Array | None,
    leaks: Array,
    starts: Array,
    start_weights: Array,
    process: Array,
    drifts: Array,
    drift_weights: Array,
    drift_sds: Array,
    bases: Array,
) -> Array: ...
