"""Why a model could not be solved at values that are not themselves impossible."""

import attrs
import numpy as np

from ddmlab.errors import UserError, located
from ddmlab.model.engine.layout import FIRST_EXTRA, A
from ddmlab.model.engine.problems import ProblemBuilder
from ddmlab.registry.checks import NOT_FINITE, bounds

_HORIZON = 5  # times a², by which fixed bounds have ended all but 1e-10 of trials
_MANY_STEPS = 8


@attrs.frozen(eq=False)
class _ExpressionProbe(bounds.BoundProbe):
    """Its `values` are whole cells, since an expression may use any parameter or column."""

    builder: ProblemBuilder

    def fraction(self, t: np.ndarray) -> np.ndarray:
        return self.builder.fraction(self.values, t)

    def place(self, row: int | np.integer, t: float) -> str:
        return f"at t = {t:.3g}"


def check_functions(builder: ProblemBuilder, cell: np.ndarray, latest: float) -> None:
    """Stop if the bound or the drift is broken, at any time that this cell's decisions can take.

    A cell is one condition's values, at unit noise.
    """
    bound, times = builder.layout.model.bound, _times(cell, latest)
    if not bound.plugin.built_in:
        values = cell[None, FIRST_EXTRA : FIRST_EXTRA + len(builder.bound_names)]
        probe = bounds.BoundProbe(bound.plugin, bound.options, values, times)
        if bound.expression:
            probe = _ExpressionProbe(bound.plugin, bound.options, cell[None], times, builder)
        with located("bound"):
            bounds.is_finite(probe)
            bounds.is_continuous(probe)
    for t in times[:, 1:][np.isnan(builder.drift.at(cell[None], times[:, 1:]))]:
        raise UserError(f"`v` has no value at t = {t:.3g}. {NOT_FINITE}", ("parameters", "v"))


def refusal(builder: ProblemBuilder, cell: np.ndarray, latest: float, condition: str) -> UserError:
    """What stops a cell from being solved, though its bound and drift are sound."""
    layout, steps = builder.layout, builder.drift.over_time(cell[None], rough=False)[1]
    failure = f"The model cannot be solved accurately at these values ({condition})."
    if steps and np.count_nonzero(steps.times < _times(cell, latest).max()) > _MANY_STEPS:
        return UserError(
            f"{failure} `v` has too many steps in the time that decisions take. Give it fewer, or "
            "let it change smoothly.",
            ("parameters", "v"),
        )
    moving = [] if layout.model.bound.plugin.cls.is_fixed else ["the bound"]
    moving += ["`v`"] if layout.course else []
    smoother = f", or let {' or '.join(moving)} change less sharply" if moving else ""
    return UserError(
        f"{failure} Bring any extreme parameter nearer its default range{smoother}.",
        ("parameters",),
    )


def _times(cell: np.ndarray, latest: float) -> np.ndarray:
    horizon = max(_HORIZON * cell[A] ** 2, 2 * latest)
    return np.append(0, horizon * np.geomspace(1e-6, 1, 1500))[None]
