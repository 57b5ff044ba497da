import attrs
import numpy as np
import pytest

import ddmlab
from ddmlab import registry
from ddmlab.testing import check_solver, parametrize_with_checks
from ddmlab_plugins.solvers.volterra import Volterra


def solver(before=lambda problems: problems, after=lambda logs: logs, supports=lambda _: True):
    """The general built-in solver, with something done to its problems or its log densities."""

    class Mine(ddmlab.Solver):
        def supports(self, problems):
            return supports(problems)

        def solve(self, problems):
            solution = Volterra().solve(before(problems))
            return attrs.evolve(solution, log_densities=after(solution.log_densities).copy())

    return Mine


def without_leak(problems):
    processes = attrs.evolve(problems.processes, leak=0 * problems.processes.leak)
    return attrs.evolve(problems, processes=processes)


def has_no_leak(problems):
    return not problems.processes.leak.any()


BROKEN = {
    "says_what_it_supports": solver(supports=lambda _: None),
    "returns_a_solution": solver(after=lambda logs: logs * np.nan),
    "supports_something": solver(supports=lambda _: False),
    "solves_to_a_total_of_one": solver(after=lambda logs: logs - 0.001),
    "matches_known_values": solver(after=lambda logs: logs[:, ::-1]),
    "keeps_the_density_ratio": solver(lambda p: attrs.evolve(p, drift_sd=0 * p.drift_sd)),
    "agrees_with_the_built_in_solver": solver(without_leak),
    "solves_batches": solver(lambda p: attrs.evolve(p, drifts=np.sort(p.drifts, axis=0))),
}


@parametrize_with_checks(each.cls for each in registry.available("solver") if each.built_in)
def test_built_in_solvers_conform(plugin, check):
    check(plugin)


@pytest.mark.parametrize("check", BROKEN)
def test_each_check_finds_its_fault(check, first_failure):
    failed, message = first_failure(BROKEN[check])
    assert failed == check
    assert "The solver `Mine`" in message


def test_a_solver_is_checked_only_on_what_it_supports():
    check_solver(solver(without_leak, supports=has_no_leak))


def test_a_solver_is_checked_at_the_tolerance_that_is_stated():
    rough = solver(after=lambda logs: logs - 2e-4)
    check_solver(rough, tolerance=1e-3)
    with pytest.raises(ddmlab.UserError, match="wider `tolerance`"):
        check_solver(rough)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (1.0, "returns one number"),
        ([], "returns a list.*Solution.of"),
        (ddmlab.Solution.of([np.tile(np.arange(1.0, 10), (3, 1))]), "each problem of a batch"),
    ],
)
def test_a_solver_that_returns_something_else_is_refused_by_name(result, message):
    class Other(solver()):
        def solve(self, problems):
            return result

    with pytest.raises(ddmlab.UserError, match=f"^solver: The solver `Other`.*{message}"):
        ddmlab.Model(solver=Other)


def test_an_exception_names_the_solver():
    fragile = solver(lambda problems: problems if has_no_leak(problems) else 1 / 0)
    model = ddmlab.Model(solver=fragile, parameters={"a": 1, "v": 1, "ter": 0, "leak": 1})
    with pytest.raises(ddmlab.UserError, match=r"solver `Mine`.* ZeroDivisionError at line \d+"):
        ddmlab.predict(model)


def test_a_solver_given_as_a_class_is_written_by_name():
    assert ddmlab.Model(solver=Volterra).written()["solver"] == "volterra"
