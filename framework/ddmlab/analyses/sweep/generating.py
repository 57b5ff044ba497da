"""A generating model at the grid's points: the numbers that it takes, and whether it can."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from ddmlab.analyses.sweep.grid import TRIALS, Point
from ddmlab.data.sample import Conditions
from ddmlab.errors import UserError, located
from ddmlab.fitting.replicates import SubjectDesign
from ddmlab.fitting.time_scales import scales_of_values
from ddmlab.language.expressions import Expression
from ddmlab.model.engine import validity
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.response_times import Predictor
from ddmlab.model.spec.model import Model
from ddmlab.model.spec.parameters import Parameter

_MOST_CELLS = 30_000  # checked at once
_parse = functools.lru_cache(maxsize=1024)(Expression.parse)


@attrs.frozen(eq=False)
class Generating:
    """A model whose parameters, or single levels of them such as `v[2]`, a grid may set."""

    name: str
    model: Model
    own: dict[str, float | Expression | None]
    """What each key is unless it is set: a number, an expression, or None if it is neither."""
    levels: dict[str, dict[str, tuple]]
    """For each parameter with a `by`, each of its keys with the levels that it stands for."""

    @classmethod
    def of(cls, name: str, model: Model, conditions: Conditions) -> "Generating":
        own: dict[str, float | Expression | None] = dict.fromkeys(model.parameters)
        own |= model.expressions(conditions.columns)
        levels: dict[str, dict[str, tuple]] = {}
        layout = Layout(model, conditions)
        for slot in layout.slots:
            own[slot.label] = slot.value
            if slot.parameter.by:
                levels.setdefault(slot.name, {})[slot.label] = layout.levels_held_by(slot)
        return cls(name, model, own, levels)

    def at(self, numbers: Mapping[str, float]) -> Model:
        """The model with those of these numbers that it has. Each parameter keeps its `sd`."""
        changes = {}
        for name, parameter in self.model.parameters.items():
            levels = self.levels.get(name, {})
            if levels.keys() & numbers.keys():
                values = {held: self._set_or_own(key, numbers) for key, held in levels.items()}
                changes[name] = Parameter.by_level(parameter.by, values, parameter.sd)
            elif name in numbers:
                changes[name] = Parameter(numbers[name], parameter.by, sd=parameter.sd)
        return self.model.with_values(changes) if changes else self.model

    def numbers(self, point: Point, keys: Sequence[str], known: frozenset[str]) -> list[float]:
        """What each key comes to at this point, or NaN if it is not one number in this model."""

        def number(key: str, users: tuple[str, ...] = ()) -> float:
            value = self._set_or_own(key, point.values)
            if not isinstance(value, str | Expression):
                return math.nan if value is None else float(value)
            if key in users:
                raise UserError(
                    f"The expression for `{key}` leads back to `{key}`. Give it a number."
                )
            expression = _parse(value, known) if isinstance(value, str) else value
            inputs = {name: number(name, (*users, key)) for name in expression.names}
            result = expression.evaluate(inputs)
            # Rounded so that 2 * 0.06 / 3 is the same point as 0.04.
            return float(f"{result:.12g}") if result.dtype.kind in "fiub" else math.nan

        numbers = []
        for key in keys:
            with point.blamed(key):
                numbers.append(number(key))
                needed = key in point.values and (key in self.own or key == TRIALS)
                if needed and not math.isfinite(numbers[-1]):
                    raise UserError(
                        f"`{point.values[key]}` is not one finite number in the model "
                        f"`{self.name}`. Use only parameters that have one value there."
                    )
        return numbers

    def check(
        self, points: Mapping[int, Point], numbers: Mapping[str, np.ndarray], subject: SubjectDesign
    ) -> set[float]:
        """Refuse impossible values, and give the time scales of the rest.

        These points, by index, all set the keys of `numbers`.
        """
        with located("models", self.name):
            stand_ins = dict.fromkeys(numbers, 1.0)
            self._check_known(stand_ins)
            layout = Layout(self.at(stand_ins), subject.conditions)
            Predictor(layout, subject.window, subject.rt_extent)
        fixed = np.empty((len(points), len(layout.fixed)))
        for i, slot in enumerate(layout.fixed):
            fixed[:, i] = numbers.get(slot.label, numbers.get(slot.name, slot.value))
        step = max(_MOST_CELLS // len(subject.conditions), 1)
        time_scales = set()
        for start in range(0, len(fixed), step):
            rows = fixed[start : start + step]
            with located("models", self.name):
                values = layout.values(np.empty((len(rows), 0)), rows)
            if (faults := validity.faults(layout, values)) is not None:
                row = int((faults >= 0).any(axis=1).argmax())
                index, point = list(points.items())[start + row]
                self._refuse(layout, values[row : row + 1], index, point)
            time_scales |= scales_of_values(layout, values)
        return time_scales

    def _refuse(self, layout: Layout, values: np.ndarray, index: int, point: Point) -> None:
        try:
            with located("models", self.name):
                validity.check(layout, values)
        except UserError as error:
            if not point.values:
                raise
            raise UserError(
                f"At point {index + 1} ({point}), in the model `{self.name}`: {error.message}",
                ("sweep", "grid", *point.at),
                point.source,
            ) from None

    def _check_known(self, numbers: Mapping[str, float]) -> None:
        for name in self.model.free:
            for key in self.levels.get(name, [name]):
                if self._set_or_own(key, numbers) is None:
                    raise UserError(
                        f"`{key}` is free, but a generating model needs every value. Give it one, "
                        "here or in the sweep's `grid`.",
                        ("parameters", name),
                    )

    def _set_or_own(self, key: str, values: Mapping[str, float | str]) -> Any:
        """A level takes its own key's value first, and then its parameter's."""
        return values.get(key, values.get(key.partition("[")[0], self.own.get(key)))
