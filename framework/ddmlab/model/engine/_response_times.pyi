import numpy as np

Array = np.ndarray

def read(
    times: Array,
    sizes: Array,
    mesh: Array,
    log_densities: Array,
    problem: Array,
    delays: Array,
    edges: Array,
    quartics: Array,
    rts: Array,
    offsets: Array,
    reading: int,
    rough: bool,
) -> Array: ...
def draw(
    times: Array,
    sizes: Array,
    mesh: Array,
    log_densities: Array,
    problem: Array,
    counts: Array,
    shares: Array,
) -> tuple[Array, Array]: ...
def active_checks() -> set[str]: ...
