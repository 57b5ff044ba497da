"""A model laid over conditions: from a vector of free values to every condition's parameters."""

import copy
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from ddmlab import limits
from ddmlab.data.sample import Conditions
from ddmlab.errors import UserError, located, suggestion
from ddmlab.language.labels import as_numbers, label_key, value_key
from ddmlab.language.parameters import OPTIONAL, STANDARD, TIME, parameter_label
from ddmlab.model.engine._cells import ValueColumn
from ddmlab.model.engine.variability import Shapes
from ddmlab.model.spec.model import Model
from ddmlab.model.spec.parameters import Parameter

TER, ST, LAPSE, ETA, V, A, ZR, SZ, SB, SHIFT, LEAK, FIRST_EXTRA = map(int, ValueColumn)
_COLUMN_NAMES = [column.name.lower() for column in ValueColumn][:FIRST_EXTRA]
_COLUMN_NAMES[SHIFT] = "shift by sb"  # so that a parameter may be called `shift`


@attrs.frozen(eq=False)
class Slot:
    """One number of a model: a parameter at one level of its `by`."""

    name: str
    level: str
    conditions: np.ndarray
    """Whether it holds in each condition."""
    parameter: Parameter
    value: float | None

    @property
    def label(self) -> str:
        return parameter_label(self.name, self.level)


class Layout:
    """Values are arrays whose last axes are condition and column; `column` finds a parameter's.

    The columns are those of `ValueColumn`, then the parameters of the bound and of the shapes of
    drift and start, then what any expression of time is made from. Together these decide what is
    solved. Other parameters come last.
    """

    def __init__(self, model: Model, conditions: Conditions) -> None:
        self.model, self.conditions = model, conditions
        self.has = dict.fromkeys(OPTIONAL, False)
        self.has |= {name: model.parameters[name].value != 0 for name in model.standard}
        self.expressions = model.expressions(conditions.columns)
        model.by_columns(conditions.columns)  # which refuses one that they lack
        changing = "v" in self.expressions and TIME in self.expressions["v"].names
        self.course = self.expressions.pop("v") if changing else None
        self.fraction = model.fraction(conditions.columns)

        inputs = sorted({x for each in (self.course, self.fraction) if each for x in each.names})
        inputs = [name for name in inputs if name != TIME]
        self.timed_parameters = [name for name in inputs if name in model.parameters]
        self.timed_columns = [name for name in inputs if name not in model.parameters]
        timed_numbers = [x for x in self.timed_columns if _are_numbers(conditions.columns[x])]
        self._timed_values = self.timed_parameters + timed_numbers
        self._timed_labels = [name for name in self.timed_columns if name not in timed_numbers]
        shaping = (x for role in ("drift", "start") for x in model.variability[role].links.values())
        names = list(dict.fromkeys([*_COLUMN_NAMES, *model.bound_parameters, *shaping]))
        self.first_timed_column = len(names)
        names += [f"{name} in time" for name in self._timed_values]
        if self._timed_labels:
            names.append("example of timed labels")
        self.solved_width = len(names)
        names += [name for name in model.parameters if name not in names]
        self.column = {name: i for i, name in enumerate(names)}
        self.shapes = {role: Shapes(x, self.column) for role, x in model.variability.items()}
        self.linked = [each for each in self.shapes.values() if each.columns]
        self._reaches: tuple[Any, Any, Any] | None = None

        self._everywhere = np.ones(len(conditions), bool)
        slots = []
        for name, parameter in model.parameters.items():
            if not parameter.expression:
                with located("parameters", name):
                    slots += self._slots(name, parameter)
        self.slots = slots
        self.free = [slot for slot in slots if slot.value is None]
        self.fixed = [slot for slot in slots if slot.value is not None]

        # Every value is read from [free..., fixed..., 0, 1, 2, ..., timed numbers...].
        count = len(conditions)
        fixed = np.array([slot.value for slot in self.fixed], float)
        numbers = (conditions.columns[name] for name in timed_numbers)
        self._constants = np.concatenate([fixed, np.arange(count), *numbers])
        self._source = np.full((count, len(names)), len(slots))
        for i, slot in enumerate(self.free + self.fixed):
            self._source[slot.conditions, self.column[slot.name]] = i
        for i, name in enumerate(timed_numbers, 1):
            self._source[:, self.column[f"{name} in time"]] += i * count + np.arange(count)
        if self._timed_labels:
            example = self._levels(self._timed_labels)[1]
            self._source[:, self.column["example of timed labels"]] += example
        if self.fraction or self.linked:
            self._try_out()

    def values(self, free: np.ndarray, fixed: np.ndarray | None = None) -> np.ndarray:
        """The values for each row of `free`, and optionally of other `fixed` values."""
        count = len(self.free)
        numbers = np.empty((len(free), count + len(self._constants)))
        numbers[:, :count], numbers[:, count:] = free, self._constants
        if fixed is not None:
            numbers[:, count : count + len(self.fixed)] = fixed
        values = numbers.take(self._source, axis=1)
        for name, expression in self.expressions.items():
            known = {
                each: values[..., self.column[each]]
                if each in self.model.parameters
                else self.conditions.columns[each]
                for each in expression.names
            }
            with located("parameters", name):
                values[..., self.column[name]] = as_numbers(expression.evaluate(known), name)
        for i, name in enumerate(self.timed_parameters, self.first_timed_column):
            values[..., i] = values[..., self.column[name]]
        return values

    def divided(self, owners: np.ndarray) -> "Layout":
        """This layout with a set of free slots for each owner, given each condition's from 0."""
        each, count = len(self.free), owners.max() + 1
        divided = copy.copy(self)
        divided.free = self.free * count
        moves = np.where(self._source < each, owners[:, None], count - 1)
        divided._source = self._source + each * moves
        return divided

    def known_values(self) -> np.ndarray:
        """The one row of values of a model that has no free parameter."""
        if self.free:
            name = self.free[0].name
            raise UserError(
                f"`{name}` is free, but here every parameter needs a value. Give it one.",
                ("parameters", name),
            )
        return self.values(np.empty((1, 0)))

    def read(self, values: np.ndarray, slots: list[Slot]) -> np.ndarray:
        """Each slot's mean over its conditions, for each row of `values`."""
        members = np.array([slot.conditions for slot in slots]).T
        own = values[..., [self.column[slot.name] for slot in slots]]
        return (own * members).sum(axis=1) / members.sum(axis=0)

    def levels_held_by(self, slot: Slot) -> tuple:
        """Its level in each column of its `by`."""
        first = slot.conditions.argmax()
        return tuple(self.conditions.columns[name].item(first) for name in slot.parameter.by)

    def known_in_time(self, cells: np.ndarray, t: np.ndarray) -> dict[str, np.ndarray]:
        """The names that an expression of time may use, with a row for each cell."""
        columns = cells.T[..., None]
        known = dict(zip(self._timed_values, columns[self.first_timed_column :], strict=False))
        for name in self._timed_labels:
            condition = columns[self.solved_width - 1].astype(np.intp)
            known[name] = self.conditions.columns[name][condition]
        return known | {TIME: t}

    def inputs(self, name: str) -> set[str]:
        """The parameters on which `name` depends, itself included."""
        expression = self.course if name == "v" and self.course else self.expressions.get(name)
        names = expression.names & self.model.parameters.keys() if expression else ()
        return {name}.union(*(self.inputs(each) for each in names))

    def columns_behind(self, column: int) -> set[str]:
        """The columns of the conditions on which a column of the values depends."""
        name, parameters = list(self.column)[column].removesuffix(" in time"), self.model.parameters
        if name not in parameters:
            return {name} & self.conditions.columns.keys()
        names = self.expressions[name].names if name in self.expressions else set()
        further = (self.columns_behind(self.column[each]) for each in names if each in parameters)
        return {*parameters[name].by, *(names - parameters.keys())}.union(*further)

    @cached_property
    def in_evidence_units(self) -> np.ndarray:
        return np.array([n in STANDARD and STANDARD[n].in_evidence_units for n in self.column])

    @cached_property
    def to_unit_noise(self) -> np.ndarray:
        return np.where(self.in_evidence_units, 1 / self.model.noise, 1.0)

    def reaches(self, values: np.ndarray) -> tuple[Any, Any, Any]:
        """The room that a start needs below and above it, and `ter` below it, per unit of range.

        Each is one number, or has one for each cell if the shape's options are parameters.
        """
        if self.linked or self._reaches is None:
            self._reaches = self._find_reaches(values)
        return self._reaches

    def _find_reaches(self, values: np.ndarray) -> tuple[Any, Any, Any]:
        below, above = self.shapes["start"].reach(values) if self.has["sz"] else (0.0, 0.0)
        return below, above, self.shapes["nondecision"].reach(values)[0] if self.has["st"] else 0.0

    def _try_out(self) -> None:
        """Refuse a bound or a shape that would be at fault whatever the free values."""
        low, high = np.array([slot.parameter.range for slot in self.free]).reshape(-1, 2).T
        cells = self.values((0.63 * low + 0.37 * high)[None])[0]
        for shapes in self.linked:
            shapes.check_count(cells)
        if self.fraction:
            with located("bound", "fraction"):
                first = self.fraction.evaluate(self.known_in_time(cells, np.zeros((len(cells), 1))))
                first = as_numbers(first, "The bound")
                for share in first[np.abs(first - 1) > 1e-6]:
                    raise UserError(
                        f"This can be {share:.4g} at t = 0, where it must be 1. It is the share of "
                        "`a` that is left, so divide it by its value at t = 0."
                    )

    def _levels(self, columns: Any) -> tuple[list[tuple], np.ndarray]:
        """Each condition's levels, and the first condition that has the same."""
        levels = list(zip(*(self.conditions.columns[c].tolist() for c in columns), strict=True))
        first: dict[tuple, int] = {}
        return levels, np.array([first.setdefault(level, i) for i, level in enumerate(levels)])

    def _slots(self, name: str, parameter: Parameter) -> list[Slot]:
        value = _by_key(parameter.value)
        if not parameter.by:
            return [Slot(name, "", self._everywhere, parameter, value)]
        levels, example = self._levels(parameter.by)
        firsts = sorted(set(example.tolist()))
        if len(firsts) > limits.LEVELS:
            raise UserError(
                f"This has {len(firsts):,} levels, and the limit is {limits.LEVELS:,}. For a "
                f"continuous column write an expression, such as `{name}: k * {parameter.by[0]}`.",
                ("by",),
            )
        return [
            Slot(
                name,
                ", ".join(map(str, levels[i])),
                example == i,
                parameter,
                None if parameter.free else _value_at(value, parameter.by, levels[i]),
            )
            for i in firsts
        ]


def _are_numbers(levels: np.ndarray) -> bool:
    return levels.dtype.kind in "fi" and bool(np.isfinite(levels).all())


def _by_key(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {label_key(level): _by_key(each) for level, each in value.items()}
    return value


def _value_at(value: Any, by: tuple[str, ...], levels: tuple) -> float:
    """A fixed parameter's value at these levels of its `by`. Several columns nest their maps."""
    for column, level in zip(by, levels, strict=True):
        if isinstance(value, dict):
            key = label_key(level) if label_key(level) in value else value_key(level)  # 05 is 5
            if key not in value:
                hint = suggestion(level, value) if isinstance(level, str) else ""
                raise UserError(f"Add a value for {column} {level}. {hint}".strip(), ("value",))
            value = value[key]
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise UserError(f"Give a number for each level, not `{value}`.", ("value",))
    return value
