"""The checks of a bound: the quick ones, out to the ends of its ranges, and a real solution."""

import itertools
from typing import Any

import numpy as np

from ddmlab.analyses.predict.call import predict
from ddmlab.errors import UserError
from ddmlab.interfaces.bound import declared_parameters
from ddmlab.model.spec.model import Model
from ddmlab.registry.checks import bounds
from ddmlab.registry.checks.bounds import BoundProbe
from ddmlab.registry.plugin import Plugin
from ddmlab.testing.solvers import PROMISE

_MOST_CORNERS = 64


def probe(plugin: Plugin, options: dict[str, Any]) -> BoundProbe:
    count = len(declared_parameters(plugin.cls))
    corners = list(itertools.islice(itertools.product((0, 1), repeat=count), _MOST_CORNERS))
    inside = np.random.default_rng(0).random((16, count))
    return BoundProbe.at(plugin, options, np.vstack([inside, corners]), latest=30)


def solves_to_a_total_of_one(probe: BoundProbe) -> None:
    rises = probe.until_closed().max(axis=1) > 1 + PROMISE
    for values, may_escape in zip(probe.values, rises, strict=True):
        parameters = {"a": 2, "v": 1, "ter": 0} | dict(zip(probe.ranges, values, strict=True))
        model = Model(bound={"name": probe.plugin.cls, **probe.options}, parameters=parameters)
        place = ", ".join(f"`{name}` {value:.3g}" for name, value in parameters.items())
        try:
            total = predict(model).probability.sum()
        except UserError as error:
            raise UserError(f"With {place}: {error.message}") from error
        if not (total < 1 + 2 * PROMISE and (may_escape or total > 1 - 2 * PROMISE)):
            raise UserError(
                f"{probe.plugin} solves to a total probability of {total:.6f} with {place}. "
                "Make it change less abruptly there, or narrow its ranges."
            )


CHECKS = (*bounds.CHECKS, solves_to_a_total_of_one)
