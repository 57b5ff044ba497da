"""A study's models: built in the order that `extends` needs."""

from collections.abc import Mapping
from typing import Any

import attrs

from ddmlab.errors import UserError, located, suggestion
from ddmlab.language.merging import depth_written
from ddmlab.language.structuring import structure
from ddmlab.model.spec.model import Model, ModelSettings

WrittenModels = Mapping[str, Mapping[str, Any]]
_KEYS = ("extends", *attrs.fields_dict(ModelSettings))


def build_models(written: WrittenModels) -> dict[str, Model]:
    built: dict[str, Model] = {}
    for name in written:
        base = None
        for each in reversed(_lineage(written, name)):
            if each not in built:
                with located("models", each):
                    built[each] = _build(each, base, written[each])
            base = built[each]
    return {name: built[name] for name in written}


def _build(name: str, base: Model | None, keys: Mapping[str, Any]) -> Model:
    for key in keys:
        if key not in _KEYS:
            hint = suggestion(key, _KEYS)
            if key in Model(extends=base).parameters:
                hint = "It is a parameter: move it under `parameters`."
            raise UserError(f"Unknown key `{key}`. {hint}", (key,))
    with located("parameters"):
        own = structure(dict[str, Any], keys.get("parameters"))
    return Model(**{**keys, "name": name, "extends": base, "parameters": own})


def _lineage(written: WrittenModels, name: str) -> list[str]:
    """The model, then the one that it extends, and so on."""
    names = [name]
    while (base := written[names[-1]].get("extends")) is not None:
        with located("models", names[-1], "extends"):
            base = structure(str, base)
            if base not in written:
                others = [each for each in written if each != names[-1]]
                raise UserError(f"There is no model `{base}`. {suggestion(base, others)}")
            if base in names:
                members = [*names[names.index(base) :], base]
                circle = " extends ".join(f"`{each}`" for each in members)
                raise UserError(f"This goes round in a circle: {circle}. Remove one `extends`.")
        names.append(base)
    return names


def trace_inherited(error: UserError, written: WrittenModels) -> None:
    """Move a mistake in something that a model inherits to the model in which it is written."""
    if len(error.at) < 3 or error.at[0] != "models" or error.at[2] == "extends":
        return
    heir, keys = str(error.at[1]), error.at[2:]
    setting = keys[:2] if keys[0] in ("parameters", "variability") else keys[:1]
    for name in _lineage(written, heir):
        if depth_written(written[name], setting) == len(setting):
            if name != heir:
                error.at = ("models", name, *keys)
                error.message += f" (This arises in the model `{heir}`, which inherits it.)"
            return
