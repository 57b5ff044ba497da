"""The shape of each cell's variability, which differs where its options are parameters."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ddmlab import limits
from ddmlab.errors import UserError
from ddmlab.interfaces.solver import Selection
from ddmlab.model.engine.shapes import Shape, shape_of
from ddmlab.model.spec.choices import Choice

_MOST_KEPT = 200  # tabulated shapes, which is more than one round of a search asks for


class Shapes:
    """Those of drift, start or non-decision time. Cells are values, with any leading axes."""

    def __init__(self, choice: Choice, column: Mapping[str, int]) -> None:
        self._choice, self._links = choice, choice.links
        self.columns = [column[name] for name in self._links.values()]
        """Where the options that are parameters stand among the values."""
        self.is_normal: bool = choice.plugin.cls.is_normal
        self._kept: dict[tuple[float, ...], Shape | UserError] = {}

    @cached_property
    def only(self) -> Shape:
        """The one shape, where no option is a parameter."""
        return shape_of(self._choice.plugin, self._choice.options)

    def groups(self, cells: np.ndarray) -> list[tuple[Shape, Any]]:
        """Each shape, and a mask or slice of its cells. Impossible options have none."""
        if not self.columns:
            return [(self.only, slice(None))]
        return [(x, own) for x, own in self._distinct(cells) if isinstance(x, Shape)]

    def refusals(self, cells: np.ndarray) -> list[tuple[UserError, np.ndarray]]:
        """What the plugin says of impossible options, and which cells have them."""
        return [(x, own) for x, own in self._distinct(cells) if isinstance(x, UserError)]

    def bounded(self, cells: np.ndarray) -> bool:
        return all(shape.bounded for shape, _ in self.groups(cells))

    def reach(self, cells: np.ndarray) -> Any:
        if not self.columns:
            return self.only.reach
        reach = np.zeros((*cells.shape[:-1], 2))
        for shape, own in self.groups(cells):
            reach[own] = shape.reach
        return np.moveaxis(reach, -1, 0)

    def rules(
        self, cells: np.ndarray, make: Callable[[Shape, Selection], tuple[np.ndarray, np.ndarray]]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Nodes and weights for each row of `cells`, from `make(shape, its rows)`."""
        if not self.columns:
            return make(self.only, slice(None))
        parts = [(own, *make(shape, own)) for shape, own in self.groups(cells)]
        nodes, weights = np.zeros((2, len(cells), max(part[1].shape[1] for part in parts)))
        for own, own_nodes, own_weights in parts:
            size = own_nodes.shape[1]
            nodes[own] = own_nodes[:, :1]  # padding has no weight, but must be a possible value
            nodes[own, :size], weights[own, :size] = own_nodes, own_weights
        return nodes, weights

    def check_count(self, cells: np.ndarray) -> None:
        if (count := len(np.unique(cells[:, self.columns], axis=0))) > limits.SHAPES:
            name = next(iter(self._links.values()))
            raise UserError(
                f"This gives the conditions {count:,} different shapes, and the limit is "
                f"{limits.SHAPES}. Let it follow a column with fewer levels.",
                ("parameters", name),
            )

    def _distinct(self, cells: np.ndarray) -> Iterator[tuple[Shape | UserError, np.ndarray]]:
        options = cells[..., self.columns]
        if len(self._kept) > _MOST_KEPT:
            self._kept.clear()
        for values in dict.fromkeys(map(tuple, options.reshape(-1, len(self.columns)).tolist())):
            if values not in self._kept:
                self._kept[values] = self._tabulated(values)
            yield self._kept[values], (options == values).all(axis=-1)

    def _tabulated(self, values: tuple[float, ...]) -> Shape | UserError:
        options = self._choice.options | dict(zip(self._links, values, strict=True))
        try:
            return Shape(self._choice.plugin, options)
        except UserError as error:
            return error
