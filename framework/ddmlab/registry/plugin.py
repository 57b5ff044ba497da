"""One plugin: reading its options, building it, and naming it when it fails."""

import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_type_hints

import attrs

from ddmlab.errors import UserError, located, suggestion
from ddmlab.language.parameters import ParameterRecord
from ddmlab.language.structuring import structure

_UNBUILT_FIELD = type(attrs.field())
_DECORATE = "Put @attrs.frozen above the class."
_REMEDIES = {  # by a part of numpy's message
    "truth value of an array": (
        "It is given arrays, so use np.where, np.minimum and np.maximum for `if`, `min` and `max`."
    ),
    "can be converted to Python scalars": "It is given arrays, so use np.exp for math.exp, etc.",
    "is read-only": "Leave its argument as it is: write `t = t - x`, not `t -= x`.",
}


@attrs.frozen
class OptionLink:
    """In place of a number, a shape's option may name one of the model's parameters."""

    parameter: str


@attrs.frozen
class Plugin:
    """A class that some package, file or notebook offers under a name."""

    kind: str
    name: str
    cls: type[Any]
    origin: str = attrs.field(eq=False)

    @property
    def built_in(self) -> bool:
        return self.origin == "ddmlab"

    @property
    def gives_way(self) -> bool:
        """Whether it leaves its name to any other plugin that wants it."""
        return self.built_in and getattr(self.cls, "gives_way", False)

    def read(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Options as a study gives them, checked and converted to the types of their fields."""
        self._check_class()
        declared = attrs.fields(self.cls) if attrs.has(self.cls) else ()
        parameters = {each.name for each in declared if ParameterRecord in each.metadata}
        fields = {
            each.alias: each for each in declared if each.init and each.name not in parameters
        }
        for key, field in fields.items():
            if key not in options and field.default is attrs.NOTHING:
                raise UserError(
                    f"{self} needs the option `{key}`. Write {{name: {self.name}, {key}: ...}}."
                )
        typed = {}
        for key, value in options.items():
            with located(key):
                if key in parameters:
                    raise UserError(f"`{key}` is a parameter: move it under `parameters`.")
                if key not in fields:
                    hint = suggestion(key, fields) if attrs.has(self.cls) else _DECORATE
                    raise UserError(f"{self} has no option `{key}`. {hint}")
                typed[key] = self._typed(fields[key], value)
        return typed

    def build(self, options: Mapping[str, Any]) -> Any:
        """An instance, from options that `read` gave."""
        for key in (key for key, each in options.items() if isinstance(each, OptionLink)):
            raise UserError("Give a number here, where there are no parameters.", (key,))
        with self.blamed():
            return self.cls(**options)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn an exception inside the block into an error that names this plugin."""
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            raise self.fault(error) from error

    def fault(self, error: Exception) -> UserError:
        remedies = (remedy for sign, remedy in _REMEDIES.items() if sign in str(error))
        cause = raised(error, self.cls.__module__)
        return UserError(f"{self} {cause}. {next(remedies, 'Mend the plugin.')}")

    def __str__(self) -> str:
        return f"The {self.kind} `{self.name}` (from {self.origin})"

    def _typed(self, field: attrs.Attribute, value: Any) -> Any:
        if self._may_link(field, value):
            return OptionLink(value)
        if field.converter:
            return value
        with self.blamed():
            return structure(get_type_hints(self.cls).get(field.name, Any), value)

    def _may_link(self, field: attrs.Attribute, value: Any) -> bool:
        is_name = isinstance(value, str) and value.isidentifier() and value not in ("inf", "nan")
        is_real = field.type in (float, float | None, "float", "float | None")
        return self.kind == "distribution" and is_name and is_real

    def _check_class(self) -> None:
        for base in self.cls.__mro__:
            for name, member in vars(base).items():
                if isinstance(member, _UNBUILT_FIELD):
                    raise UserError(f"{self} declares `{name}`, but is no attrs class. {_DECORATE}")
        for name in sorted(self.cls.__abstractmethods__):
            raise UserError(f"{self} has no method `{name}`. Add it.")


def raised(error: BaseException, module: str) -> str:
    """What was raised and, if it came through the package of `module`, at which line of it."""
    package, place = module.partition(".")[0], ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__", "").partition(".")[0] == package:
            file = "" if package == "__main__" else f" of {Path(frame.f_code.co_filename).name}"
            place = f" at line {line}{file}"
    return f"raised {type(error).__name__}{place}: {str(error).rstrip('.')}"
