import numpy as np

from ddmlab import Problems
from ddmlab_plugins.solvers.mesh import Meshes

Array = np.ndarray

def solve(problems: Problems, meshes: Meshes) -> Array: ...
def log_densities(
    problems: Problems,
    starts: Array,
    start_weights: Array,
    problem: Array,
    bound: Array,
    times: Array,
) -> Array: ...
def active_checks() -> set[str]: ...
