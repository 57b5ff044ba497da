"""Non-decision time: drawing it, and how long it can be."""

import numpy as np

from ddmlab.model.engine.layout import ST, TER, Layout
from ddmlab.model.engine.shapes import SD_OF_RANGE

NO_PIECES = np.array([-1.0, 1.0]), np.zeros((1, 5))
"""Stands for the shape of a time that does not vary."""


def add_to_draws(
    rt: np.ndarray, layout: Layout, values: np.ndarray, counts: np.ndarray, rng: np.random.Generator
) -> None:
    """Add one to each decision time. They come as `counts[row, condition]` has them."""
    cells, each = values.reshape(-1, values.shape[-1]), counts.ravel()
    ter, sd = cells[:, TER], cells[:, ST] * SD_OF_RANGE
    rt += ter.repeat(each)
    if not layout.has["st"]:
        return
    all_shares = rng.random(len(rt))
    for shape, own in layout.shapes["nondecision"].groups(cells):
        trials = own if isinstance(own, slice) else own.repeat(each)
        shares = all_shares[trials]
        if not shape.bounded:
            negative = shape.cdf(-ter[own] / np.maximum(sd[own], 1e-100))
            shares += (1 - shares) * negative.repeat(each[own])
        rt[trials] += sd[own].repeat(each[own]) * shape.ppf(shares)


def longest(layout: Layout, values: np.ndarray) -> float:
    """A time that none exceeds."""
    groups = layout.shapes["nondecision"].groups(values) if layout.has["st"] else []
    reach = max((shape.pieces[0][-1] for shape, _ in groups), default=0)
    return float((values[..., TER] + values[..., ST] * reach).max())
