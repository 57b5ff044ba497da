"""Why a model could not be solved at values that are not themselves impossible."""

from typing import NoReturn

import numpy as np

from ddmlab.errors import UserError, located
from ddmlab.model.engine.layout import FIRST_EXTRA, A
from ddmlab.model.engine.problems import ProblemBuilder
from ddmlab.registry.checks import NOT_FINITE, bounds

_HORIZON = 5  # times a², by which fixed bounds have ended all but 1e-10 of trials
_MANY_STEPS = 8


def refuse(builder: ProblemBuilder, cell: np.ndarray, latest: float, condition: str) -> NoReturn:
    """Say what stops one cell of values, at unit noise, from being solved."""
    check_bound(builder, cell, latest)
    times = _times(cell, latest)[:, 1:]
    drift, steps = builder.drift.over_time(cell[None], rough=False)
    failure = f"The model cannot be solved accurately at these values ({condition})"
    if drift and builder.layout.course:
        for t in times[~np.isfinite(drift(times, slice(None)))]:
            raise UserError(
                f"{failure}: `v` is not finite at t = {t:.3g}. {NOT_FINITE}", ("parameters", "v")
            )
        count = np.count_nonzero(steps.sizes[steps.times < times.max()]) if steps else 0
        cause = "has too many steps" if count > _MANY_STEPS else "changes too sharply"
        raise UserError(
            f"{failure}: `v` {cause} in the time that decisions take. Make it change more "
            "smoothly, or bring any extreme parameter nearer its default range.",
            ("parameters", "v"),
        )
    bound = builder.layout.model.bound.plugin
    remedy = "" if bound.cls.is_fixed else f" {bound} may change too sharply."
    raise UserError(
        f"{failure}.{remedy} Bring any extreme parameter nearer its default range.", ("parameters",)
    )


def check_bound(builder: ProblemBuilder, cell: np.ndarray, latest: float) -> None:
    """Repeat a bound's first checks at these values, for as long as their decisions can take."""
    bound = builder.layout.model.bound
    values = cell[None, FIRST_EXTRA : FIRST_EXTRA + len(builder.bound_names)]
    probe = bounds.BoundProbe(bound.plugin, bound.options, values, _times(cell, latest))
    with located("bound"):
        bounds.is_finite(probe)
        bounds.is_continuous(probe)


def _times(cell: np.ndarray, latest: float) -> np.ndarray:
    horizon = max(_HORIZON * cell[A] ** 2, 2 * latest)
    return np.append(0, horizon * np.geomspace(1e-6, 1, 1500))[None]
