"""The unit box in which a model's free parameters are searched."""

from functools import cache, cached_property

import numpy as np

from ddmlab.fitting.room import ROOM_INPUTS, room_for
from ddmlab.fitting.search._box import Box, Spacing
from ddmlab.model.engine.layout import Layout, Slot

SPREADS = ("eta", "sb", "sz", "st")  # searched as squares, since each has a gradient of 0 at 0


class Space:
    """`sb`, `sz` and `st` are searched as shares of the room that the other parameters leave them.

    A parameter whose range spans a large ratio is searched in logs.
    """

    def __init__(self, layout: Layout, time_scale: float) -> None:
        self.layout, self.time_scale = layout, time_scale
        self.names = names = np.array([slot.name for slot in layout.free], dtype=str)
        ranges = np.array([slot.parameter.range for slot in layout.free], float).reshape(-1, 2)
        self.low, self.high = ranges.T.copy()
        self._spacings = np.array([_spacing(slot) for slot in layout.free], np.intp)
        self._records = layout.model.standard | layout.model.bound_parameters
        self._members = np.array([slot.conditions for slot in layout.free], bool)
        self._roomed = [
            (name, np.flatnonzero(names == name).tolist()) for name in ROOM_INPUTS if name in names
        ]
        columns = np.array([layout.column[name] for name in names], np.intp)
        members = self._members.reshape(len(names), len(layout.conditions)).view(np.uint8)
        self._box = Box(self.low, self.high, self._spacings, columns, members)

    def decode(self, points: np.ndarray, confine: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The free parameters at each point of the box, and the values that they give.

        With `confine`, the points' shares of whole ranges are first turned into shares of the room.
        """
        layout, free = self.layout, self._box.free_at(points)
        values = layout.values(free)
        for name, slots in self._roomed:
            room = room_for(name, layout, values)
            if confine:
                self._box.confine(slots, room, points)
            self._box.fill(slots, room, points, free, values)
            if layout.expressions or layout.timed_parameters:  # which may follow the spread
                values = layout.values(free)
        return free, values

    def encode(self, free: np.ndarray) -> np.ndarray:
        """The point nearest to each row of free parameters."""
        points = self._box.points_at(free)
        self.decode(points, confine=True)
        return points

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
            if self._spacings[i] == Spacing.LOGGED:
                moves[i] = (0.3 if name == "a" else 1) / np.log(self.high[i] / self.low[i])
            elif name == "eta":
                moves[i] = 2 / width**2
            elif name in standard and (step := standard[name].step):
                moves[i] = step / width
            elif name not in standard:
                moves[i] *= np.ptp(self.usual_box[:, i])
        return np.minimum(moves, 0.3)

    @cached_property
    def colouring(self) -> tuple[np.ndarray, np.ndarray]:
        """Colours for coordinates, alike only where they touch no condition in common, and the
        coordinate of each colour (or -1) that touches each condition."""
        touches = self._members.copy()
        for name, slots in self._roomed:
            deciding = *ROOM_INPUTS[name], *self.layout.model.shape_parameters
            inputs = set().union(*map(self.layout.inputs, deciding)) - {name}
            for i in (i for i, each in enumerate(self.names) if each in inputs):
                reached = (self._members[slots] & touches[i]).any(axis=1)
                touches[i] |= self._members[slots][reached].any(axis=0)
        colours, columns = [], list[np.ndarray]()
        for i, touched in enumerate(touches):
            fitting = (c for c, column in enumerate(columns) if column[touched].max() < 0)
            if (colour := next(fitting, len(columns))) == len(columns):
                columns.append(np.full(len(touched), -1))
            columns[colour][touched] = i
            colours.append(colour)
        return np.array(colours), np.ascontiguousarray(np.array(columns).T)


def _spacing(slot: Slot) -> Spacing:
    if slot.name in SPREADS:
        return Spacing.ROOMED if slot.name in ROOM_INPUTS else Spacing.SQUARED
    assert slot.parameter.range
    return Spacing.LOGGED if spans_large_ratio(*slot.parameter.range) else Spacing.EVEN


def spans_large_ratio(low: float, high: float) -> bool:
    """Whether the middle of a range is better taken as the geometric one."""
    return 0 < 20 * low <= high


def spread_evenly(count: int, size: int) -> np.ndarray:
    """Points of the unit box that keep apart, the first of them its centre (Roberts' sequence)."""
    return (0.5 + np.outer(np.arange(count), _strides(size))) % 1


@cache
def _strides(size: int) -> np.ndarray:
    root = 2.0
    for _ in range(20):
        root = (1 + root) ** (1 / (size + 1))
    return root ** -np.arange(1.0, size + 1)
