"""One G² with a user's numpy plugin or expression, against the built-in that computes the same."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

import ddmlab
from benchmarks.rows.predictions import one_g2
from benchmarks.rows.row import Row, Side, one_digit
from benchmarks.timing import cpu_times
from benchmarks.workload import COLLAPSING


@attrs.frozen
class OwnHyperbolic(ddmlab.Bound):
    kappa: float = ddmlab.parameter(0, 1, flat=0)
    t_half: float = ddmlab.parameter(0.01, 2)

    def fraction(self, t: np.ndarray) -> np.ndarray:
        return (self.t_half + (1 - self.kappa) * t) / (self.t_half + t)


@attrs.frozen
class OwnUniform(ddmlab.VariabilityDistribution):
    def cdf(self, x: np.ndarray) -> np.ndarray:
        return np.clip((x + 1) / 2, 0, 1)

    def ppf(self, p: np.ndarray) -> np.ndarray:
        return 2 * p - 1


def plugins() -> Iterator[Row]:
    yield _against_built_in("plugin bound", {"bound": OwnHyperbolic}, {"bound": "hyperbolic"})
    ranges = {"kappa": {"range": [0, 1]}, "t_half": {"range": [0.01, 2]}}
    written = {
        "bound": {"fraction": "1 - kappa * t / (t + t_half)"},
        "parameters": COLLAPSING.keys(free=True)["parameters"] | ranges,
    }
    yield _against_built_in("bound expression", written, {"bound": "hyperbolic"})
    for role in ("drift", "start", "nondecision"):
        own, built_in = ({"variability": {role: shape}} for shape in (OwnUniform, "uniform"))
        yield _against_built_in(f"plugin {role} shape", own, built_in)


def _against_built_in(name: str, own: dict[str, Any], built_in: dict[str, Any]) -> Row:
    plugin, usual = one_g2(COLLAPSING, **own), one_g2(COLLAPSING, **built_in)
    ours, theirs = cpu_times(plugin, usual, budget=0.5)
    difference = f"G² differs by {one_digit(abs(plugin() - usual()))}"
    return Row(f"one G², {name}", Side(ours, difference), Side(theirs, name="built-in"), 1.5)
