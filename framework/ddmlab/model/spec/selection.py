"""Which of a study's models a section means."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ddmlab.errors import UserError, check_choice, suggestion
from ddmlab.model.spec.model import Model


def choose_models(
    models: Mapping[str, Model], names: Sequence[str] | None, by_default: Callable[[Model], Any]
) -> dict[str, Model]:
    """The models that a section names, or else those that suit it."""
    if names is None:
        return {name: model for name, model in models.items() if by_default(model)}
    for index, name in enumerate(names):
        check_choice("model", name, models, index)
        if name in names[:index]:
            raise UserError(f"`{name}` is listed twice. Keep one.", (index,))
    return {name: models[name] for name in names}


def known_models(models: Mapping[str, Model], names: Sequence[str] | None) -> dict[str, Model]:
    """The models that a section names, or else all whose every parameter has a value."""
    chosen = choose_models(models, names, lambda model: not model.free)
    if names is not None and not names:
        raise UserError(f"Name at least one model. {suggestion('', models)}")
    for name, model in (chosen or models).items():
        if model.free:
            free = ", ".join(f"`{each}`" for each in model.free)
            raise UserError(
                f"This needs a model with a value for every parameter, and `{name}` leaves {free} "
                "free. Give each a value."
            )
    return chosen
