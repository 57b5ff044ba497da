"""Which of a study's models a section means."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ddmlab.errors import UserError, suggestion
from ddmlab.model.spec.model import Model


def choose_models(
    models: Mapping[str, Model], names: Sequence[str] | None, by_default: Callable[[Model], Any]
) -> dict[str, Model]:
    """The models that a section names, or else those that suit it."""
    if names is None:
        return {name: model for name, model in models.items() if by_default(model)}
    for index, name in enumerate(names):
        if name not in models:
            raise UserError(f"There is no model `{name}`. {suggestion(name, models)}", (index,))
        if name in names[:index]:
            raise UserError(f"`{name}` is listed twice. Keep one.", (index,))
    return {name: models[name] for name in names}
