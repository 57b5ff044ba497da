"""The unit box in which a model's free parameters are searched."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ddmlab.fitting.room import ROOM_INPUTS, room_for
from ddmlab.model.engine.layout import Layout

SPREADS = ("eta", "sb", "sz", "st")  # searched as squares, since each has a gradient of 0 at 0


class Space:
    """`sb`, `sz` and `st` are searched as shares of the room that the other parameters leave them.

    A parameter whose range spans a large ratio is searched in logs.
    """

    def __init__(self, layout: Layout, time_scale: float) -> None:
        self.layout, self.time_scale = layout, time_scale
        self.names = names = np.array([slot.name for slot in layout.free], dtype=str)
        ranges = np.array([slot.parameter.range for slot in layout.free], float).reshape(-1, 2)
        self.low, self.high = ranges.T
        self._squared = np.array([name in SPREADS for name in names], bool)
        self._logged = (self.low > 0) & (self.high >= 20 * self.low) & ~self._squared
        self._log_ratio = np.log(self.high[self._logged] / self.low[self._logged])
        self._records = layout.model.standard | layout.model.bound_parameters
        self._members = np.array([slot.conditions for slot in layout.free], bool)
        self._roomed = [
            (name, np.flatnonzero(names == name)) for name in ROOM_INPUTS if name in names
        ]

    def decode(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The free parameters at each point of the box, and the values that they give."""
        shares = np.where(self._squared, np.sqrt(points), points)
        free = self.low + shares * (self.high - self.low)
        free[:, self._logged] = self.low[self._logged] * np.exp(
            points[:, self._logged] * self._log_ratio
        )
        return self._within_room(free, lambda i, width: self.low[i] + shares[:, i] * width)

    def encode(self, free: np.ndarray) -> np.ndarray:
        """The point nearest to each row of free parameters."""
        free = np.clip(free, self.low, self.high)
        shares = (free - self.low) / (self.high - self.low)

        def note_share(i: np.ndarray, width: np.ndarray) -> np.ndarray:
            shares[:, i] = np.minimum((free[:, i] - self.low[i]) / np.maximum(width, 1e-300), 1)
            return self.low[i] + shares[:, i] * width

        self._within_room(free.copy(), note_share)
        points = np.where(self._squared, shares**2, shares)
        points[:, self._logged] = (
            np.log(free[:, self._logged] / self.low[self._logged]) / self._log_ratio
        )
        return np.clip(points, 0, 1)

    def moves_near(self, point: np.ndarray) -> np.ndarray:
        """The size of an unremarkable step in each coordinate, by which steps are damped.

        A new parameter's is told from what it does to the model's own, whatever its range.
        """
        layout = self.layout
        derived = [name for name in layout.expressions if name in layout.model.standard]
        if not derived:
            return self._usual_moves
        nudges = np.diag(np.where(point < 0.5, 1e-9, -1e-9))
        values = self.decode(np.vstack([point, point + nudges]))[1] * layout.to_unit_noise
        changes = np.abs(values[1:] - values[0])[..., [layout.column[name] for name in derived]]
        usual = [(layout.model.standard[name].step or 0.5) * self.unit(name) for name in derived]
        rates = np.nan_to_num(changes / usual).max(axis=(1, 2)) / 1e-9
        return np.clip(2 / np.maximum(rates, 1e-9), 1e-8, self._usual_moves)

    def towards_zero(self, points: np.ndarray, powers: np.ndarray) -> np.ndarray:
        """The points, drawn towards where each parameter is nearest to 0 by these powers of ten."""
        zero = np.clip(-self.low / (self.high - self.low), 0, 1)
        return zero + (points - zero) * 10**-powers

    def unit(self, name: str) -> float:
        """How much larger a parameter is on this time scale than on one of a second."""
        record = self._records.get(name)
        return self.time_scale**record.time_power if record else 1

    @cached_property
    def usual_box(self) -> np.ndarray:
        """The two corners of the part of the box that suits a bound on this time scale."""
        ends = np.array([self.low, self.high])
        for i, name in enumerate(self.names):
            if name in self.layout.model.bound_parameters and self.unit(name) != 1:
                low, high = self._records[name].range_for([self.time_scale])
                if low < self.high[i] and high > self.low[i]:
                    ends[:, i] = low, high
        return self.encode(ends)

    @cached_property
    def _usual_moves(self) -> np.ndarray:
        moves, standard = np.full(len(self.names), 0.3), self.layout.model.standard
        for i, name in enumerate(self.names):
            unit = self.unit(name) * (self.layout.model.noise if name in ("v", "eta") else 1)
            width = (self.high[i] - self.low[i]) / unit
            if self._logged[i]:
                moves[i] = (0.3 if name == "a" else 1) / np.log(self.high[i] / self.low[i])
            elif name == "eta":
                moves[i] = 2 / width**2
            elif name in standard and (step := standard[name].step):
                moves[i] = step / width
            elif name not in standard:
                moves[i] *= np.ptp(self.usual_box[:, i])
        return np.minimum(moves, 0.3)

    def colouring(self, group_conditions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Colours for coordinates, alike only where they touch no condition in common, and the
        coordinate of each colour (or -1) that touches each of these conditions."""
        touches = self._members.copy()
        for name, slots in self._roomed:
            deciding = *ROOM_INPUTS[name], *self.layout.model.shape_parameters
            inputs = set().union(*map(self.layout.inputs, deciding)) - {name}
            for i in (i for i, each in enumerate(self.names) if each in inputs):
                reached = (self._members[slots] & touches[i]).any(axis=1)
                touches[i] |= self._members[slots[reached]].any(axis=0)
        colours, columns = [], list[np.ndarray]()
        for i, touched in enumerate(touches):
            fitting = (c for c, column in enumerate(columns) if column[touched].max() < 0)
            if (colour := next(fitting, len(columns))) == len(columns):
                columns.append(np.full(len(touched), -1))
            columns[colour][touched] = i
            colours.append(colour)
        return np.array(colours), np.ascontiguousarray(np.array(columns).T[group_conditions])

    def _within_room(
        self, free: np.ndarray, choose: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Set each spread in turn, by `choose(its slots, the width of the range left to them)`."""
        for _, slots in self._roomed:
            free[:, slots] = self.low[slots]
        values = self.layout.values(free)
        for name, slots in self._roomed:
            room = room_for(name, self.layout, values)
            if len(slots) == 1:
                room = room.min(axis=1, keepdims=True)
            else:
                room = np.where(self._members[slots], room[:, None], np.inf).min(axis=2)
            width = np.maximum(np.minimum(room, self.high[slots]) - self.low[slots], 0)
            free[:, slots] = choose(slots, width)
            if name == "sb":  # which takes room from `sz`
                values = self.layout.values(free)
        return free, self.layout.values(free) if self._roomed else values


def spread_evenly(count: int, size: int) -> np.ndarray:
    """Points of the unit box that keep apart, the first of them its centre (Roberts' sequence)."""
    root = 2.0
    for _ in range(20):
        root = (1 + root) ** (1 / (size + 1))
    return (0.5 + np.outer(np.arange(count), root ** -np.arange(1.0, size + 1))) % 1
