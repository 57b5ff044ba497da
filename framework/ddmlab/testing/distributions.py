"""The checks of a distribution: the quick ones, and a real solution in each of its roles."""

import numpy as np

from ddmlab.analyses.predict.call import predict
from ddmlab.errors import UserError
from ddmlab.model.spec.model import Model
from ddmlab.registry.checks import distributions
from ddmlab.registry.checks.distributions import DistributionProbe
from ddmlab.testing.solvers import PROMISE

probe = DistributionProbe
_SPREADS = {"drift": {"eta": 0.5}, "start": {"sz": 0.05}, "nondecision": {"st": 0.03}}


def solves_to_a_total_of_one(probe: DistributionProbe) -> None:
    for role, spread in _SPREADS.items():
        model = Model(
            parameters={"a": 2, "v": 1, "ter": 0.5, **spread},
            variability={role: {"name": probe.plugin.cls, **probe.options}},
        )
        try:
            with np.errstate(all="ignore"):
                total = predict(model).probability.sum()
        except (UserError, np.linalg.LinAlgError):
            total = np.nan
        if not abs(total - 1) < 2 * PROMISE:
            raise UserError(
                f"{probe.plugin}, as the shape of the {role}, solves to a total probability of "
                f"{total:.6f}. Make `cdf` finite and rising all the way from ppf(0) to ppf(1)."
            )


CHECKS = (*distributions.CHECKS, solves_to_a_total_of_one)
