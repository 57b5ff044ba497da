"""The room that a model's other parameters leave to `sb`, `sz` and `st`."""

import numpy as np

from ddmlab.model.engine.layout import SB, SZ, ZR, A, Layout
from ddmlab.model.engine.nondecision import quicker_mean

START_ROOM = 0.95  # of the distance to the nearer bound, which starts may fill
ROOM_INPUTS = {"sb": ("a", "zr", "sz"), "sz": ("a", "zr", "sb"), "st": ("ter", "ter_gap")}


def room_for(name: str, layout: Layout, values: np.ndarray) -> np.ndarray:
    """The most that this spread can be, in each row and condition of the values."""
    # An unbounded shape needs no room, and is given as much as a uniform one has.
    below, above, before = [x + 0.5 * (x == 0) for x in layout.reaches(values)]
    if name == "st":
        return quicker_mean(layout, values) / before
    down = values[..., A] * values[..., ZR]
    up = values[..., A] - down
    if name == "sb":
        sz = values[..., SZ]
        return 2 * 0.9 * np.minimum(down - below * sz, up - above * sz)
    if layout.has["sb"]:
        down, up = down - values[..., SB] / 2, up - values[..., SB] / 2
    return np.minimum(down * (START_ROOM / below), up * (START_ROOM / above))
