"""Times whose conditions differ only in a few values, so that they can be read together."""

from functools import cached_property

import attrs
import numpy as np

from ddmlab.model.engine.times import Times

_COST_OF_CELL = 2000  # solving and tabulating it, in readings


@attrs.frozen(eq=False)
class Grouping:
    """Some of the times, in order of group. A group's conditions differ only in what a covariate
    moves. The groups of a family get the same nodes, so that they can share their solves."""

    places: np.ndarray
    """Which of all the times they are."""
    times: Times
    """With the groups as its conditions."""
    member: np.ndarray
    """Each time's place among the members."""
    members: np.ndarray
    """Their conditions, in order of family."""
    family: np.ndarray
    """Each member's."""

    @classmethod
    def of(
        cls, times: Times, places: np.ndarray, group: np.ndarray, family: np.ndarray
    ) -> "Grouping":
        """`group` and `family` have any whole numbers, one for each of the places."""
        family = np.unique(family, return_inverse=True)[1]
        group = np.unique(family * (group.max(initial=0) + 1) + group, return_inverse=True)[1]
        order, grouped = times.regrouped(places, group)
        pairs = (family * times.conditions + times.condition[places])[order]
        pairs, member = np.unique(pairs, return_inverse=True)
        return cls(places[order], grouped, member, *np.divmod(pairs, times.conditions)[::-1])

    @cached_property
    def examples(self) -> np.ndarray:
        """The first member of each group."""
        return np.minimum.reduceat(self.member, self.times.offsets[:-1:2])

    @cached_property
    def family_starts(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.family, prepend=-1))

    def repaying(self, times: Times, nodes: int) -> "Division":
        """The groups that are quicker to read at so many nodes than at each of their members, and
        the places of the others. `times` are all the times."""
        group, readings = self.times.condition, np.diff(self.times.offsets[::2])
        cells = np.bincount(group[np.unique(self.member, return_index=True)[1]])
        worth = (cells * _COST_OF_CELL + readings >= nodes * (_COST_OF_CELL + readings))[group]
        if worth.all():
            return self, self.places[:0]
        kept = self.places[worth], group[worth], self.family[self.member[worth]]
        return Grouping.of(times, *kept), self.places[~worth]


Division = tuple[Grouping, np.ndarray]
"""The times to interpolate, and the places of those to solve directly."""
