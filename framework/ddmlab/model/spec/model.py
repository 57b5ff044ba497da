"""A model as its user describes it, before it meets any conditions."""

import math
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import attrs

from ddmlab.data.sample import Conditions
from ddmlab.errors import UserError, located, suggestion
from ddmlab.interfaces.bound import declared_parameters
from ddmlab.language.expressions import Expression
from ddmlab.language.merging import merged
from ddmlab.language.parameters import TIME, ParameterRecord
from ddmlab.language.structuring import structure, unstructure
from ddmlab.model.spec.choices import (
    Choice,
    built_in,
    check_links,
    chosen,
    chosen_bound,
    chosen_solvers,
)
from ddmlab.model.spec.fraction import records_of
from ddmlab.model.spec.naming import mentions, names_behind, resolve
from ddmlab.model.spec.parameters import Parameter


@attrs.frozen
class Variability:
    drift: Any = "normal"
    start: Any = "uniform"
    nondecision: Any = "uniform"


@attrs.frozen
class ModelSettings:
    """The keys of a model in a study."""

    bound: Any = "fixed"
    parameters: dict[str, Any] = attrs.field(factory=dict)
    noise: float = 1.0
    variability: Variability = Variability()
    lapse_range: tuple[float, float] | None = None
    guess_range: tuple[float, float] | None = None
    solver: Any = None

    def __attrs_post_init__(self) -> None:
        if not 0 < self.noise < math.inf:
            raise UserError("Give a positive number, such as 1 or 0.1.", ("noise",))
        for key, span in (("lapse_range", self.lapse_range), ("guess_range", self.guess_range)):
            if span and not 0 <= span[0] < span[1] < math.inf:
                raise UserError("Give two times in seconds, the earlier first.", (key,))


@attrs.frozen(init=False, repr=False)
class Model:
    """A diffusion model. The keywords are those of a model in a study.

    They are `bound`, `parameters`, `noise`, `variability`, `lapse_range`, `guess_range` and
    `solver`. `extends` takes another Model, and `name` labels this one in tables. Wherever a plugin
    is named, its class may stand instead.
    """

    name: str = attrs.field(eq=False)
    noise: float
    lapse_range: tuple[float, float] | None
    guess_range: tuple[float, float] | None
    bound: Choice
    variability: dict[str, Choice]
    solvers: tuple[Choice, ...]
    """By priority, or the one that is named."""
    parameters: dict[str, Parameter]
    """Every parameter, with the defaults of those that were not named."""
    standard: dict[str, ParameterRecord] = attrs.field(eq=False)
    """The parameters that mean the same in every model that has them."""
    named: dict[str, Parameter] = attrs.field(eq=False)
    """The parameters that were named, without any default."""
    time_scales: frozenset[float] = attrs.field(eq=False)
    """Those, in seconds, for which the default ranges are made."""
    _keys: dict[str, Any] = attrs.field(eq=False)

    def __init__(self, *, name: str = "", extends: "Model | None" = None, **keys: Any) -> None:
        own = keys.get("parameters") or {}
        time_scales = extends.time_scales if extends else frozenset({1.0})
        if extends is not None:
            keys = merged(extends._keys, keys)
        settings = structure(ModelSettings, keys)
        with located("bound"):
            bound = chosen_bound(settings.bound)
        variability = {}
        for role, written in attrs.asdict(settings.variability, recurse=False).items():
            with located("variability", role):
                variability[role] = chosen("distribution", written)
        with located("solver"):
            solvers = chosen_solvers(settings.solver)
        with located("parameters"):
            inherited = extends.standard if extends else ()
            taken = _taken(bound, variability, settings.parameters)
            named, parameters, standard = resolve(
                settings.parameters,
                own,
                inherited,
                taken,
                bound.plugin,
                settings.noise,
                time_scales,
            )
        for role, choice in variability.items():
            with located("variability", role):
                check_links(choice, parameters)
        keys = {**keys, "parameters": {key: settings.parameters[key] for key in named}}
        self.__attrs_init__(
            name or bound.plugin.name,
            settings.noise,
            settings.lapse_range,
            settings.guess_range,
            bound,
            variability,
            solvers,
            parameters,
            standard,
            named,
            time_scales,
            keys,
        )

    def __repr__(self) -> str:
        keys = {"name": self.name, **self._keys}
        return f"Model({', '.join(f'{key}={value!r}' for key, value in keys.items())})"

    @property
    def bound_parameters(self) -> dict[str, ParameterRecord]:
        if not (text := self.bound.expression):
            return declared_parameters(self.bound.plugin.cls)
        own = [
            name for name in self.parameters if name not in self.standard and mentions(text, name)
        ]
        return records_of(text, tuple((name, self.parameters[name].range) for name in own))

    @property
    def shape_parameters(self) -> list[str]:
        """Those that the options of its shapes name."""
        return [name for choice in self.variability.values() for name in choice.links.values()]

    @property
    def free(self) -> list[str]:
        return [name for name, parameter in self.parameters.items() if parameter.free]

    def drift_changes(self, columns: Collection[str]) -> bool:
        """Whether the drift depends on the time within a trial."""
        text = self.parameters["v"].expression
        known = frozenset({*self.parameters, *columns, *self.data_names, TIME})
        return bool(text) and TIME in _parse(text, known).names

    @property
    def data_names(self) -> list[str]:
        """The words in `by` and in expressions that may be columns, as the model spells them."""
        return names_behind(self.parameters, self.parameters, self.bound.expression)

    @property
    def names_beside_drift(self) -> list[str]:
        """Those of the `data_names` that set anything but the drift."""
        roots = {*self.standard, *self.bound_parameters, *self.shape_parameters} - {"v", "eta"}
        return names_behind(roots, self.parameters, self.bound.expression)

    def with_values(self, values: Mapping[str, Any]) -> "Model":
        """This model with some parameters written anew. Its plugins are not looked up again."""
        return self._with(self.bound, values)

    def with_fixed_bound(self) -> "Model":
        """This model without its bound's parameters, and with bounds that do not move."""
        return self._with(Choice(built_in("bound", "fixed"), {}), {})

    def widened(self, time_scales: Collection[float]) -> "Model":
        """This model, with default ranges that serve these time scales too."""
        if self.time_scales.issuperset(time_scales):
            return self
        return self._with(self.bound, {}, time_scales)

    def expressions(self, columns: Collection[str]) -> dict[str, Expression]:
        """The parsed expressions, each after those that it uses."""
        known = frozenset({*self.parameters, *columns})
        pending = {}
        for name, parameter in self.parameters.items():
            if parameter.expression:
                with located("parameters", name):
                    parsed = _parse(parameter.expression, known | {TIME})
                    self._check_names(parsed, columns, may_use_time=name == "v")
                    pending[name] = parsed
        ordered: dict[str, Expression] = {}
        while pending:
            ready = [name for name, each in pending.items() if not each.names & pending.keys()]
            if not ready:
                raise UserError(
                    f"The expressions for {', '.join(f'`{name}`' for name in pending)} go round in "
                    "a circle. Give one of them a value, or make it `free`.",
                    ("parameters", next(iter(pending))),
                )
            ordered |= {name: pending.pop(name) for name in ready}
        return ordered

    def fraction(self, columns: Collection[str]) -> Expression | None:
        """The parsed bound, if it is written as an expression."""
        if not (text := self.bound.expression):
            return None
        with located(*_FRACTION):
            parsed = _parse(text, frozenset({*self.parameters, *columns, TIME}))
            self._check_names(parsed, columns, may_use_time=True)
        return parsed

    def located_expressions(self, columns: Collection[str]) -> dict[tuple[str, str], Expression]:
        """Every expression, the bound's too, by its keys in the model."""
        own = {("parameters", name): each for name, each in self.expressions(columns).items()}
        return own | ({_FRACTION: fraction} if (fraction := self.fraction(columns)) else {})

    def columns(self, available: Collection[str]) -> list[str]:
        """Those of the `available` columns that this model uses."""
        used = {
            name for each in self.located_expressions(available).values() for name in each.names
        }
        used |= self.by_columns(available)
        return [column for column in available if column in used]

    def by_columns(self, available: Collection[str]) -> set[str]:
        """The columns by which its parameters differ, which must all be `available`."""
        used = set()
        for name, parameter in self.parameters.items():
            for column in parameter.by:
                if column not in available:
                    hint = suggestion(column, available) if available else _NO_COLUMNS
                    raise UserError(
                        f"There is no column `{column}`. {hint}", ("parameters", name, "by")
                    )
                used.add(column)
        return used

    def check_labels(self, conditions: Conditions) -> None:
        """Refuse a misspelt label. A design may hold a column at one level, to show just that."""
        levels = {name: x for name, x in conditions.columns.items() if (x != x[0]).any()}
        for keys, expression in self.located_expressions(conditions.columns).items():
            with located(*keys):
                expression.check_labels(levels)

    def written(self) -> dict[str, Any]:
        """The model as a study would give it, with every default filled in."""
        parameters = {name: parameter.written() for name, parameter in self.parameters.items()}
        if "lapse" not in self.named:
            del parameters["lapse"]  # naming it turns off the check for fast guesses
        return {
            "bound": self.bound.written(),
            "noise": self.noise,
            "variability": {role: choice.written() for role, choice in self.variability.items()},
            "lapse_range": unstructure(self.lapse_range),
            **({"guess_range": unstructure(self.guess_range)} if self.guess_range else {}),
            "solver": self.solvers[0].written() if self._keys.get("solver") else None,
            "parameters": parameters,
        }

    def _with(
        self, bound: Choice, values: Mapping[str, Any], time_scales: Collection[float] = ()
    ) -> "Model":
        time_scales = self.time_scales.union(time_scales)
        with located("parameters"):
            written = self.named | dict(values)
            taken = _taken(bound, self.variability, written)
            named, parameters, standard = resolve(
                written, values, self.standard, taken, bound.plugin, self.noise, time_scales
            )
        keys = self._keys | {"parameters": {key: each.written() for key, each in named.items()}}
        fields = attrs.asdict(self, recurse=False)
        fields |= {
            "bound": bound,
            "parameters": parameters,
            "standard": standard,
            "named": named,
            "time_scales": time_scales,
            "_keys": keys,
        }
        model = object.__new__(Model)
        model.__attrs_init__(*fields.values())
        return model

    def _check_names(
        self, expression: Expression, columns: Collection[str], may_use_time: bool
    ) -> None:
        if TIME in expression.names and not may_use_time and TIME not in columns:
            raise UserError(
                f"Only `v` may use `{TIME}`, the time in the trial. For bounds that move, choose a "
                "`bound`."
            )
        reserved = {*self.parameters, *([TIME] if may_use_time else [])}
        for clash in sorted(expression.names & reserved & set(columns)):
            meaning = "the time in the trial" if clash == TIME else "a parameter"
            raise UserError(f"`{clash}` is both a column and {meaning}. Rename the column.")
        if "v" in expression.names and mentions(self.parameters["v"].expression, TIME):
            raise UserError("`v` changes in time, so no other parameter can be made from it.")


def _taken(bound: Choice, variability: Mapping[str, Choice], names: Collection[str]) -> list[str]:
    """Those of the `names` that the bound's expression or a shape's option takes."""
    linked = {name for choice in variability.values() for name in choice.links.values()}
    return [name for name in names if name in linked or mentions(bound.expression, name)]


_FRACTION = "bound", "fraction"
_NO_COLUMNS = "Give `data` that has it, or list it under `design.factors`."
_parse = lru_cache(maxsize=256)(Expression.parse)
