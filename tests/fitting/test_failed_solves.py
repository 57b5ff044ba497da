"""A solve that fails is never taken for a bad fit."""

import attrs
import numpy as np
import pytest

import ddmlab

SLOW = ddmlab.Model(parameters={"a": 3, "v": 0.5, "ter": 0.3})


@attrs.frozen
class EndsEarly(ddmlab.Bound):
    kappa: float = ddmlab.parameter(0, 1, flat=0)

    def fraction(self, t):
        return np.where(t > 6, np.nan, 1 - self.kappa * t / (t + 1))


@attrs.frozen
class Overflows(ddmlab.Bound):
    kappa: float = ddmlab.parameter(0, 1, flat=0)

    def fraction(self, t):
        e = np.exp((t - 1.5) / 0.01)
        return 1 - self.kappa * e / (1 + e)


@attrs.frozen
class JumpsLate(ddmlab.Bound):
    kappa: float = ddmlab.parameter(0, 1, flat=0)

    def fraction(self, t):
        return 1 - self.kappa * (t > 7) / 2


@pytest.mark.parametrize("objective", ["g2", "likelihood"])
@pytest.mark.parametrize(
    ("bound", "fault"),
    [
        (EndsEarly, r"EndsEarly.* is nan at t = 6\.0"),
        (Overflows, r"Overflows.* is nan at t = 8\.6"),
        (JumpsLate, r"JumpsLate.* jumps by .* at t = 7 "),
    ],
)
def test_a_bound_that_breaks_late_is_named_with_the_time(bound, fault, objective):
    with pytest.raises(ddmlab.UserError, match=fault):
        ddmlab.fit(ddmlab.Model(bound=bound), ddmlab.simulate(SLOW, trials=500), objective)


def test_a_drift_that_breaks_late_is_named_with_the_time():
    model = ddmlab.Model(parameters={"v": "k * sqrt(6 - t)", "k": {"range": [0, 2]}})
    with pytest.raises(ddmlab.UserError, match=r"`v` has no value at t = 6\.0"):
        ddmlab.fit(model, ddmlab.simulate(SLOW, trials=500))


def test_a_search_that_is_held_back_by_failed_solves_has_not_converged():
    volterra = ddmlab.Model(solver="volterra").solvers[0].plugin.cls

    @attrs.frozen
    class GivesUp(volterra):
        def solve(self, problems):
            solution = volterra.solve(self, problems)
            processes = problems.processes
            solution.sizes[processes.initial_height[processes.leaders] > 1.2] = 0
            return solution

    result = ddmlab.fit(ddmlab.Model(solver=GivesUp), ddmlab.simulate(SLOW, trials=500))
    assert not result.fits.converged[0]
    assert "not_converged" in set(result.diagnoses.kind)
