"""Making one solution out of several, whichever solver they came from."""

import attrs
import numpy as np

from ddmlab.interfaces.solver import Solution
from ddmlab.model.engine import _common_mesh


def joined(pieces: list[tuple[np.ndarray, Solution]]) -> Solution:
    """Each piece is some problems' numbers and their solution. A later piece overrides."""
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
    owner, member = np.divmod(
        np.unique(family_of_part * len(parts.sizes) + parts.mesh), len(parts.sizes)
    )
    firsts = owner.searchsorted(np.arange(owner[-1] + 2))
    times, sizes, logs = _common_mesh.resample(
        parts.times, parts.sizes, parts.mesh, parts.log_densities, family_of_part, member, firsts
    )
    return Solution(times, sizes, family, logs.reshape(len(family), -1, *logs.shape[1:]))


def mixed(parts: Solution, weights: np.ndarray) -> Solution:
    """The mixture of parts that are on common meshes."""
    return attrs.evolve(parts, log_densities=log_of_mixture(parts.log_densities, weights))


def log_of_mixture(logs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The axes of `logs` are problem, part, bound and time. `weights` end in part."""
    largest = logs.max(axis=1)
    shares = np.maximum(logs - largest[:, None], -600)  # below which exp is slow
    shares = np.exp(shares, out=shares).reshape(*logs.shape[:2], -1)
    return largest + np.log(weights[..., None, :] @ shares).reshape(largest.shape)
