"""Non-decision time, as it is added to decision times: to their distributions, and to draws.

A cell is a row of values, for one condition under one set of parameters.
"""

import numpy as np

from ddmlab.interfaces.solver import Solution
from ddmlab.model.engine import _response_times
from ddmlab.model.engine.layout import ST, TER, Layout
from ddmlab.model.engine.shapes import SD_OF_RANGE, Rules
from ddmlab.model.engine.times import Times

_NO_PIECES = np.array([-1.0, 1.0]), np.zeros((1, 5))  # the shape of a time that does not vary


def means(layout: Layout, cells: np.ndarray) -> np.ndarray:
    """Each cell's mean for each response, along a new last axis."""
    ter = cells[..., TER, None]
    if not layout.has["ter_gap"]:
        return ter.repeat(2, axis=-1)
    return ter + cells[..., layout.column["ter_gap"], None] * [-0.5, 0.5]


def quicker_mean(layout: Layout, cells: np.ndarray) -> np.ndarray:
    """Each cell's mean for its quicker response, under which `st` needs room."""
    return means(layout, cells).min(axis=-1) if layout.has["ter_gap"] else cells[..., TER]


def longest(layout: Layout, cells: np.ndarray) -> float:
    """A time that none exceeds."""
    groups = layout.shapes["nondecision"].groups(cells) if layout.has["st"] else []
    reach = max((shape.pieces[0][-1] for shape, _ in groups), default=0)
    return float((means(layout, cells).max(axis=-1) + cells[..., ST] * reach).max())


def is_truncated(layout: Layout, cells: np.ndarray) -> bool:
    """Whether enough of any falls before time 0 for its mean to change its shape."""
    groups = layout.shapes["nondecision"].groups(cells) if layout.has["st"] else []
    lowest = min((shape.span[0] for shape, _ in groups if not shape.bounded), default=0)
    return bool((quicker_mean(layout, cells) + lowest * SD_OF_RANGE * cells[..., ST] < 0).any())


def read(
    layout: Layout,
    solution: Solution,
    problem: np.ndarray,
    cells: np.ndarray,
    times: Times,
    reading: int,
    rough: bool,
) -> np.ndarray:
    """A reading of the response times, with a row for each set of parameters."""
    shapes = layout.shapes["nondecision"]
    if not ((layout.has["st"] and shapes.columns) or layout.has["ter_gap"]):
        pieces = shapes.only.pieces if layout.has["st"] else _NO_PIECES
        return _read(solution, problem, cells[:, TER : ST + 1], pieces, times, reading, rough)

    # The kernel takes one shape for all cells, and one mean for both responses.
    conditions = times.conditions
    result = np.empty((len(cells) // conditions, len(times)))
    parts = times.by_response if layout.has["ter_gap"] else [(np.arange(len(times)), times)]
    for shape, own in shapes.groups(cells):
        members = np.zeros((len(result), conditions), bool)
        members.ravel()[own] = True
        rows = np.flatnonzero(members.any(axis=1))
        chosen = members.any(axis=1).repeat(conditions)
        pieces = shape.pieces if layout.has["st"] else _NO_PIECES
        for (places, part), ter in zip(parts, means(layout, cells[chosen]).T, strict=False):
            delays = np.column_stack([ter, cells[chosen, ST]])
            own_times = part if part.rts.ndim == 1 else Times(part.rts[rows], part.offsets)
            found = _read(solution, problem[chosen], delays, pieces, own_times, reading, rough)
            row, time = members[rows][:, part.condition].nonzero()
            result[rows[row], places[time]] = found[row, time]
    return result


def _read(
    solution: Solution,
    problem: np.ndarray,
    delays: np.ndarray,
    pieces: Rules,
    times: Times,
    reading: int,
    rough: bool,
) -> np.ndarray:
    return _response_times.read(
        solution.times,
        solution.sizes,
        solution.mesh,
        solution.log_densities,
        problem,
        delays,
        pieces[0],
        pieces[1],
        times.rts.ravel(),
        times.offsets,
        reading,
        rough,
    )


def add_to_draws(
    rt: np.ndarray,
    response: np.ndarray,
    layout: Layout,
    values: np.ndarray,
    counts: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Add one to each decision time. They come as `counts[row, condition]` has them."""
    cells, each = values.reshape(-1, values.shape[-1]), counts.ravel()

    def on_each_trial(by_response: np.ndarray) -> np.ndarray:
        if not layout.has["ter_gap"]:
            return by_response[:, 0].repeat(each)
        return by_response[np.arange(len(each)).repeat(each), response]

    ter, sd = means(layout, cells), cells[:, ST] * SD_OF_RANGE
    rt += on_each_trial(ter)
    if not layout.has["st"]:
        return
    all_shares = rng.random(len(rt))
    for shape, own in layout.shapes["nondecision"].groups(cells):
        trials = own if isinstance(own, slice) else own.repeat(each)
        shares = all_shares[trials]
        if not shape.bounded:
            negative = shape.cdf(-ter / np.maximum(sd, 1e-100)[:, None])
            shares += (1 - shares) * on_each_trial(negative)[trials]
        spread = shape.ppf(shares)
        spread *= sd[own].repeat(each[own])
        rt[trials] += spread
