import numpy as np

Array = np.ndarray

def residuals(
    cdfs: Array, timeouts: Array, seen: Array, observed: Array, kept: Array, pearson: bool
) -> Array: ...
def active_checks() -> set[str]: ...
