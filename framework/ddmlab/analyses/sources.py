"""What `ddmlab.predict` and `ddmlab.simulate` are given: a model, or the results of a fit."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import attrs

from ddmlab.data.sample import Window
from ddmlab.errors import UserError
from ddmlab.language.labels import BASE
from ddmlab.language.structuring import structure
from ddmlab.model.spec.model import Model

if TYPE_CHECKING:
    from ddmlab.results.fitted import FittedSubject

_OPEN = Window()


def fitted_subjects(
    source: Any, name: str | None, subject: Any, scenario: str
) -> dict[str, FittedSubject] | None:
    """The fits that are meant, or None if `source` is itself a model."""
    if isinstance(source, Model):
        if (name, subject, scenario) != (None, None, BASE):
            raise UserError("`name`, `subject` and `scenario` are for the results of a fit.")
        return None
    from ddmlab.results.fitted import FittedModel
    from ddmlab.results.results import Results

    if not isinstance(source, Results):
        raise UserError("Give a `ddmlab.Model`, or the results of a fit.")
    return FittedModel(source, name, scenario).each(subject)


def window_of(keys: Mapping[str, Any], own: Window | None = None) -> Window:
    """A fit's `own` window, if there is one, with whichever of its keys are given."""
    given = {key: each for key, each in keys.items() if each is not None}
    if not given:
        return own or _OPEN
    return structure(Window, (attrs.asdict(own) if own else {}) | given)
