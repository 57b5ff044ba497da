"""What a solver must do before it is given real work. Its accuracy is left to `ddmlab.testing`."""

from typing import Any

import numpy as np

from ddmlab.errors import UserError
from ddmlab.interfaces.solver import Problems, Processes, Solution
from ddmlab.registry.checks import NOT_FINITE, described
from ddmlab.registry.plugin import Plugin


def says_what_it_supports(plugin: Plugin, options: dict[str, Any]) -> None:
    if not isinstance(plugin.cls.priority, int | float):
        raise UserError(f"{plugin} has a `priority` that is no number. Write `priority = 0`.")
    for problems in _plain_batches():
        with plugin.blamed():
            answer = plugin.build(options).supports(problems)
        if not isinstance(answer, bool | np.bool_):
            raise UserError(f"{plugin} returns {answer!r} from `supports`. Return True or False.")


def returns_a_solution(plugin: Plugin, options: dict[str, Any]) -> None:
    solver = plugin.build(options)
    for problems in filter(solver.supports, _plain_batches()):
        with plugin.blamed(), np.errstate(all="ignore"):
            solution = solver.solve(problems)
        if not isinstance(solution, Solution):
            raise UserError(
                f"{plugin} returns {described(solution)} from `solve`. Return "
                "ddmlab.Solution.of([(times, upper, lower), ...])."
            )
        if len(solution.mesh) != len(problems):
            raise UserError(f"{plugin} does not solve each problem of a batch. Iterate over it.")
        for logs, size in zip(solution.log_densities, solution.sizes[solution.mesh], strict=True):
            if not (logs[:, :size] < np.inf).all():
                raise UserError(f"{plugin} gives a density that is not finite. {NOT_FINITE}")


def _plain_batches() -> list[Problems]:
    """Two drifts between fixed bounds, and between falling ones."""
    first, batches = np.zeros(1, np.intp), []
    for height in (None, lambda t, _: (1 + 1 / (1 + t)) / 2):
        processes = Processes(
            initial_height=np.ones(1),
            height=height,
            course=None,
            leak=np.zeros(1),
            start_range=np.zeros((1, 2)),
            starts=lambda _: (np.zeros((1, 1)), np.ones((1, 1))),
            leaders=first,
            leader=first,
        )
        drifts = np.array([[1.0], [2.0]])
        batches.append(Problems(processes, first.repeat(2), drifts, np.ones((2, 1)), np.zeros(2)))
    return batches
