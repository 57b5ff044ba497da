import numpy as np

from ddmlab import Problems
from ddmlab_plugins.solvers.mesh import Meshes

Array = np.ndarray

def height_samples(times: Array, weights: Array, mesh: Array) -> Array: ...
def drift_samples(times: Array, mesh: Array) -> Array: ...
def solve(
    problems: Problems,
    meshes: Meshes,
    samples: Array,
    heights: Array,
    drifts: Array | None,
    bases: Array,
) -> Array: ...
def active_checks() -> set[str]: ...
