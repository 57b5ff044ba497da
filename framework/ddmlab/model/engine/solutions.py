"""Making one solution out of several, whichever solver they came from."""

import numpy as np

from ddmlab.interfaces.solver import Solution
from ddmlab.model.engine import _common_mesh


def joined(pieces: list[tuple[np.ndarray, Solution]]) -> Solution:
    """Each piece is some problems' numbers and their solution. A later piece overrides."""
    if len(pieces) == 1:
        return pieces[0][1]
    width = max(piece.times.shape[1] for _, piece in pieces)
    count = max(own.max() for own, _ in pieces) + 1
    sizes = np.concatenate([piece.sizes for _, piece in pieces])
    times, mesh = np.zeros((len(sizes), width)), np.empty(count, np.intp)
    logs, first = np.zeros((count, 2, width)), 0
    for own, piece in pieces:
        meshes, points = piece.times.shape
        times[first : first + meshes, :points] = piece.times
        mesh[own], logs[own, :, :points] = piece.mesh + first, piece.log_densities
        first += meshes
    return Solution(times, sizes, mesh, logs)


def on_common_meshes(parts: Solution, family: np.ndarray) -> Solution:
    """Each problem's parts, with one mesh for each family that is as fine as any of theirs.

    The parts of a problem come together, and stay together on a second axis of the log densities.
    """
    family_of_part = family.repeat(len(parts.mesh) // len(family))
    meshes = len(parts.sizes)
    owner, member = np.divmod(np.unique(family_of_part * meshes + parts.mesh), meshes)
    firsts = owner.searchsorted(np.arange(owner[-1] + 2))
    times, sizes, logs = _common_mesh.resample(
        parts.times, parts.sizes, parts.mesh, parts.log_densities, family_of_part, member, firsts
    )
    return Solution(times, sizes, family, logs.reshape(len(family), -1, *logs.shape[1:]))


def mixed(parts: Solution, weights: np.ndarray) -> Solution:
    """Each problem's mixture of its parts, which are on common meshes."""
    count, each = parts.log_densities.shape[:2]
    own = np.tile(np.arange(each)[:, None], (count, 1, 1))
    weights = np.broadcast_to(weights, (count, each))
    return interpolated(parts, np.arange(count), own, np.ones(own.shape), weights)


def interpolated(
    sources: Solution,
    source: np.ndarray,
    nodes: np.ndarray,
    shares: np.ndarray,
    weights: np.ndarray,
) -> Solution:
    """Mixtures of parts whose log densities are sums of shares of those of their source's parts.

    The axes of `nodes` and `shares` are mixture, part and term. `weights` have the first two.
    """
    arrays = map(np.ascontiguousarray, (source, nodes, shares, weights))
    logs = _common_mesh.mix(sources.log_densities, sources.sizes[sources.mesh], *arrays)
    return Solution(sources.times, sources.sizes, sources.mesh[source], logs)
