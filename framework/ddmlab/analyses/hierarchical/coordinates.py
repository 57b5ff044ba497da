"""From points on the unbounded scales to a model's values, for many subjects at once."""

from functools import cached_property

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.links import Link, Scale
from ddmlab.fitting.room import ROOM_INPUTS, room_for
from ddmlab.language.parameters import parameter_label
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.problems import ProblemBuilder

_LEAST_HEIGHT = 0.2  # as a share of the first, so that `a` stays finite where bounds have met


@attrs.frozen
class Coordinate:
    """One free slot of a model."""

    name: str
    level: str
    link: Link
    is_shared: bool

    @property
    def label(self) -> str:
        return parameter_label(self.name, self.level)

    @property
    def is_share_of_room(self) -> bool:
        """Then its link's `high` is the room of a typical subject, and stands for each one's."""
        return self.name in ROOM_INPUTS and self.link.scale is Scale.LOGIT and not self.is_shared


@attrs.frozen
class Coordinates:
    """Those that differ between subjects come first, and those that are shared last."""

    each: tuple[Coordinate, ...]
    typical_time: float | None
    """Under a moving bound, `a` is drawn as the separation at this decision time.

    The separation at the start trades off with the collapse, and is poorly known.
    """

    @property
    def own(self) -> int:
        return sum(not each.is_shared for each in self.each)

    @property
    def has_shared(self) -> bool:
        return self.own < len(self.each)


class Decoder:
    """`owners` has the subject of each of the layout's conditions, in order and from 0.

    The last axes of points, and of free parameters, are subject and coordinate.
    """

    def __init__(self, coordinates: Coordinates, layout: Layout, owners: np.ndarray) -> None:
        self._coordinates, self._layout, self._owners = coordinates, layout, owners
        self._divided = layout.divided(owners)
        self.starts = np.flatnonzero(np.diff(owners, prepend=-1))
        """Where each subject's conditions begin."""
        each = coordinates.each
        places = {coordinate.label: i for i, coordinate in enumerate(each)}
        self._used = np.array([places[slot.label] for slot in layout.free], np.intp)
        model = layout.model
        self.low, self.high = np.array([model.parameters[x.name].range for x in each], float).T
        self._links: dict[Link, list[int]] = {}
        for i, coordinate in enumerate(each):
            if coordinate.link.scale is not Scale.PLAIN:
                self._links.setdefault(coordinate.link, []).append(i)
        self._roomed = [i for name in ROOM_INPUTS for i in self._named(name)]
        self._roomed = [i for i in self._roomed if each[i].is_share_of_room]
        self._heights = self._named("a") if coordinates.typical_time else []

    def decode(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The free parameters at rows of points, and the values that they give."""
        each, free = self._coordinates.each, points.copy()
        for link, own in self._links.items():
            free[..., own] = link.value(points[..., own])
        in_typical_room = free[..., self._roomed] - self.low[self._roomed]
        free[..., self._roomed] = self.low[self._roomed]
        values = self.values(free)
        if self._heights:
            left = self._share_left(values)
            for i in self._heights:
                members = self._members[i]
                total = np.add.reduceat(left * members, self.starts, axis=1)
                free[..., i] *= np.add.reduceat(members, self.starts) / total
            values = self.values(free)
        for k, i in enumerate(self._roomed):
            room = np.where(self._members[i], room_for(each[i].name, self._layout, values), np.inf)
            room = np.minimum.reduceat(room, self.starts, axis=1).clip(self.low[i], self.high[i])
            stretch = (room - self.low[i]) / (each[i].link.high - self.low[i])
            free[..., i] += in_typical_room[..., k] * stretch
            if each[i].name == "sb" or i == self._roomed[-1]:  # `sb` takes room from `sz`
                values = self.values(free)
        return free, values

    def encode(self, free: np.ndarray) -> np.ndarray:
        """Points that give nearly these free parameters, kept off the ends of their scales."""
        links, nominal = [each.link for each in self._coordinates.each], free.copy()
        stretched = [*self._heights, *self._roomed]
        for _ in range(3):
            points = np.stack([x.point(x.inside(nominal[..., i])) for i, x in enumerate(links)], -1)
            nominal[..., stretched] *= (free / self.decode(points)[0])[..., stretched]
        return points

    def values(self, free: np.ndarray) -> np.ndarray:
        return self._divided.values(free.take(self._used, axis=2).reshape(len(free), -1))

    def _named(self, name: str) -> list[int]:
        return [i for i, each in enumerate(self._coordinates.each) if each.name == name]

    def _share_left(self, values: np.ndarray) -> np.ndarray:
        """Of the bound, at the typical time, in each row and condition."""
        time = np.full((1, 1), self._coordinates.typical_time)
        left = self._builder.fraction(values.reshape(-1, values.shape[-1]), time)
        return np.maximum(left.reshape(values.shape[:2]), _LEAST_HEIGHT)

    @cached_property
    def _builder(self) -> ProblemBuilder:
        return ProblemBuilder(self._layout)

    @cached_property
    def _members(self) -> np.ndarray:
        """Each coordinate's conditions. For a subject who has none of them, all of theirs."""
        members = np.zeros((len(self._coordinates.each), len(self._owners)), bool)
        members[self._used] = [slot.conditions for slot in self._layout.free]
        has_any = np.logical_or.reduceat(members, self.starts, axis=1)
        return members | ~has_any[:, self._owners]
