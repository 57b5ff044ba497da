"""An objective as a plain function, for other optimisers and for samplers."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ddmlab.errors import UserError
from ddmlab.fitting.datasets import as_trials, prepare
from ddmlab.fitting.objectives import Objective, make_objective
from ddmlab.fitting.search.space import Space
from ddmlab.fitting.search.starts import blind_starts
from ddmlab.fitting.settings import FitSettings
from ddmlab.language.structuring import structure
from ddmlab.model.spec.model import Model


class Loss:
    """`loss(x)` is G², χ² or -2 ln L at the free parameters `x`, or at each row of a batch.

    It is infinite where the values are impossible, such as starts that lie past a bound.
    """

    def __init__(self, objective: Objective) -> None:
        self._objective = objective
        self.names = [slot.label for slot in objective.layout.free]
        self.bounds = [slot.parameter.range for slot in objective.layout.free]

    @cached_property
    def start(self) -> np.ndarray:
        """A first guess from the data, with any `start` that the model gives."""
        with np.errstate(all="ignore"):
            space = Space(self._objective.layout, self._objective.time_scale)
            return space.decode(blind_starts(self._objective, space)[:1])[0][0]

    def __call__(self, x: ArrayLike) -> Any:
        x = np.asarray(x, float)
        if x.shape[-1:] != (len(self.names),):
            raise UserError(f"Give a value for each of {', '.join(self.names)}, in that order.")
        losses = self._objective(self._objective.layout.values(x.reshape(-1, len(self.names))))
        return float(losses[0]) if x.ndim == 1 else losses.reshape(x.shape[:-1])


def objective(model: Model, data: Any, objective: str = "g2", **keys: Any) -> Loss:
    """The function that a fit of `model` to one subject, or one average, would minimise."""
    settings = structure(FitSettings, {"objective": objective, **keys})
    may_have_prior = objective == "likelihood"
    prepared = prepare({model.name: model}, as_trials(data), settings, may_have_prior)
    model, datasets = model.widened(prepared.time_scales), prepared.by_subject
    if len(datasets) > 1:
        raise UserError(
            f"An objective is for one fit, and these data make {len(datasets)}. Give it one "
            "subject's trials. With `g2` or `chi2`, `level='average'` takes the subjects' average."
        )
    if not model.free:
        raise UserError("The model has no free parameter. Make at least one `free`.")
    (dataset,) = datasets.values()
    return Loss(make_objective(model, dataset, settings))
