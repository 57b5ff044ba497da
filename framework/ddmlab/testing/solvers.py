"""The checks of a solver. Each passes over the problems that the solver does not support."""

from collections.abc import Iterator, Mapping
from typing import Any

import attrs
import numpy as np

from ddmlab import registry
from ddmlab.analyses.predict.call import predict
from ddmlab.errors import UserError
from ddmlab.model.engine.prediction import Prediction
from ddmlab.model.spec.model import Model
from ddmlab.registry.checks import solvers
from ddmlab.registry.plugin import Plugin

PROMISE = 1e-5
"""The error of a CDF that the built-in solvers stay within."""
_SHARES = 0.1, 0.3, 0.5, 0.7, 0.9

Case = dict[str, Any]
"""A model's parameters, and its `bound` if that is not fixed."""

_FIXED: Case = {"a": 2, "v": 1}
_CLOSING: Case = {"bound": "linear", "a": 2, "v": 1, "rate": 1}
_CURVED: Case = {"bound": "hyperbolic", "a": 1.5, "v": 1.5, "kappa": 0.6, "t_half": 0.4}

# Each is a case, a time, and the probability of an upper response by then.
_KNOWN: list[tuple[Case, float, float]] = [
    (_FIXED, np.inf, 1 / (1 + np.exp(-2))),
    ({"a": 1, "v": 0, "zr": 0.3}, np.inf, 0.3),
    # With no drift, Σ (−1)ᵏ erfc((2k + 1)·a/√(8t)).
    ({"a": 2, "v": 0}, 0.5, 0.157277),
    (_CLOSING, np.inf, 0.775200),
    ({"bound": "linear", "a": 1, "v": 1.5, "rate": -0.3}, 0.3, 0.613921),
    ({"bound": "linear", "a": 1, "v": 1.5, "rate": -0.3}, np.inf, 0.832606),
]
_UNBIASED = [_FIXED, _FIXED | {"eta": 1}, _CLOSING, _CURVED, _CURVED | {"eta": 1}]
_VARIED = [
    base | extra
    for base in (_FIXED, _CURVED)
    for extra in ({"zr": 0.4, "sz": 0.5}, {"eta": 1}, {"leak": 2}, {"v": "2 * exp(-t)"})
]


@attrs.frozen
class SolverProbe:
    plugin: Plugin
    options: dict[str, Any]
    tolerance: float

    def solve(self, case: Case, conditions: Mapping[str, list] | None = None) -> Prediction | None:
        """None if the solver does not support the case."""
        model = _model(case, {"name": self.plugin.cls, **self.options})
        try:
            return predict(model, conditions)
        except UserError as error:
            if error.at == ("solver",):
                return None
            message = f"{self.plugin} fails with {_shown(case)}: {error.message}"
            raise UserError(message) from error

    def supported(self, cases: list[Case]) -> Iterator[tuple[Case, Prediction]]:
        return ((case, solved) for case in cases if (solved := self.solve(case)))

    def compare(self, what: str, case: Case, found: Any, right: Any, allowed: float = 1) -> None:
        """`allowed` is in tolerances."""
        error = np.abs(found - right).max()
        if not error <= allowed * self.tolerance:
            raise UserError(
                f"{self.plugin} misses {what} by {error:.2g} with {_shown(case)}, where "
                f"{allowed * self.tolerance:g} is allowed. Mend it, state a wider `tolerance`, or "
                "have `supports` decline such problems."
            )


probe = SolverProbe


def _model(case: Case, solver: Any) -> Model:
    parameters = {"ter": 0} | {name: each for name, each in case.items() if name != "bound"}
    return Model(bound=case.get("bound", "fixed"), parameters=parameters, solver=solver)


def _shown(case: Case) -> str:
    return ", ".join(f"`{name}` {value}" for name, value in case.items())


def says_what_it_supports(probe: SolverProbe) -> None:
    solvers.says_what_it_supports(probe.plugin, probe.options)


def returns_a_solution(probe: SolverProbe) -> None:
    solvers.returns_a_solution(probe.plugin, probe.options)


def supports_something(probe: SolverProbe) -> None:
    if not any(probe.supported(_UNBIASED + _VARIED)):
        raise UserError(
            f"{probe.plugin} supports none of the problems that are tried, so nothing is checked. "
            "Look at `supports`."
        )


def solves_to_a_total_of_one(probe: SolverProbe) -> None:
    for case, solved in probe.supported(_UNBIASED):
        probe.compare("a total probability of 1", case, solved.probability.sum(), 1, allowed=2)


def matches_known_values(probe: SolverProbe) -> None:
    for case, time, known in _KNOWN:
        if solved := probe.solve(case):
            what = f"the probability of an upper response by t = {time:g}"
            probe.compare(what, case, solved.cdf(time)[0, 0], known)


def keeps_the_density_ratio(probe: SolverProbe) -> None:
    """From the midpoint, ln(upper/lower density) = 2·v·b(t)/(1 + eta²·t) under any bound ±b(t)."""
    for case, solved in probe.supported(_UNBIASED):
        t = solved.quantiles(_SHARES)[0, 0]
        model = _model(case, None)
        bound = model.bound.plugin.cls(**{name: case[name] for name in model.bound_parameters})
        ratio = case["v"] * case["a"] * bound.fraction(t) / (1 + case.get("eta", 0) ** 2 * t)
        upper, lower = solved.logpdf(t)[0]
        probe.compare("the log ratio of the densities", case, upper - lower, ratio, allowed=100)


def agrees_with_the_built_in_solver(probe: SolverProbe) -> None:
    """With a varying start, a varying drift, a leak, and a drift that changes in time."""
    general = (each.cls for each in registry.available("solver") if each.built_in)
    reference = min(general, key=lambda cls: cls.priority)
    for case, solved in probe.supported(_VARIED):
        right = predict(_model(case, reference))
        t = right.quantiles(_SHARES)
        probe.compare("the CDF", case, solved.cdf(t), right.cdf(t), 1 + PROMISE / probe.tolerance)


def solves_batches(probe: SolverProbe) -> None:
    levels, t = [1.0, 2.0, 0.5], [0.2, 0.5, 1]
    for base in (_FIXED, _CURVED):
        for varied in ({"v": "x"}, {"a": "1 + x / 2"}):
            case = base | varied
            if together := probe.solve(case, {"x": levels}):
                for level, found in zip(levels, together.cdf(t), strict=True):
                    if alone := probe.solve(case, {"x": [level]}):
                        probe.compare("its own CDF, in a batch,", case, found, alone.cdf(t)[0], 2)


CHECKS = (
    says_what_it_supports,
    returns_a_solution,
    supports_something,
    solves_to_a_total_of_one,
    matches_known_values,
    keeps_the_density_ratio,
    agrees_with_the_built_in_solver,
    solves_batches,
)
