"""From a batch of cells to its decision times, by the first solver that can take it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ddmlab.errors import UserError
from ddmlab.interfaces.solver import Problems, Solution, Solver
from ddmlab.model.engine import leaky_drifts, shifting_bounds
from ddmlab.model.engine.batch import Batch, Solve
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.problems import ProblemBuilder
from ddmlab.registry.plugin import Plugin

_MOST_PROCESSES = 1500  # that a solver is given at once


class Solving:
    """A model's solvers, under the layers that turn its variability into problems for them."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.builder = layout, ProblemBuilder(layout)
        self.solvers: list[Solver] = [x.plugin.build(x.options) for x in layout.model.solvers]
        self.solvers_used: set[str] = set()
        self.failures = 0
        """The batches so far in which some problem could not be solved."""
        self.is_pointwise = not any(layout.has[name] for name in ("st", "sb", "leak"))
        """Whether a trial's density is that of one problem at one time."""
        self._layers: list[Callable[[ProblemBuilder, Solve, Batch], Solution]] = []
        if layout.has["leak"]:
            self._layers.append(leaky_drifts.solve)
        if layout.has["sb"]:
            self._layers.append(shifting_bounds.solve)

    def solve(self, batch: Batch, layer: int = 0) -> Solution:
        """Each layer splits the cells into simpler ones, which it hands to those under it."""
        if layer < len(self._layers):
            return self._layers[layer](self.builder, partial(self.solve, layer=layer + 1), batch)
        if len(batch.examples) <= _MOST_PROCESSES:
            return self._plain(batch)
        most = _MOST_PROCESSES * len(batch.cells) // len(batch.examples)
        return batch.in_chunks(self._plain, most)

    def has_log_densities(self, batch: Batch) -> bool:
        """Whether the solver that takes such cells has `log_densities` of its own."""
        solver = self._first_to_support(self.builder.build(batch))[1]
        return type(solver).log_densities is not Solver.log_densities

    def log_densities(self, batch: Batch, *points: np.ndarray) -> np.ndarray | None:
        """See `Solver.log_densities`."""
        return self._ask("log_densities", self.builder.build(batch), *points)

    def _plain(self, batch: Batch) -> Solution:
        return self._ask("solve", self.builder.build(batch))

    def _ask(self, method: str, problems: Problems, *arguments: np.ndarray) -> Any:
        """Call the first solver that supports the problems, and name it in any fault."""
        plugin, solver = self._first_to_support(problems)
        try:
            answer = getattr(solver, method)(problems, *arguments)
            if method == "solve" and not isinstance(answer, Solution):
                raise TypeError("`solve` must return a ddmlab.Solution")
        except UserError:
            raise
        except Exception as error:
            raise plugin.fault(error) from error
        self.solvers_used.add(plugin.name)
        return answer

    def _first_to_support(self, problems: Problems) -> tuple[Plugin, Solver]:
        for choice, solver in zip(self.layout.model.solvers, self.solvers, strict=True):
            try:  # `blamed` would slow the quickest models
                if solver.supports(problems):
                    return choice.plugin, solver
            except UserError:
                raise
            except Exception as error:
                raise choice.plugin.fault(error) from error
        raise UserError(
            f"{self.layout.model.solvers[-1].plugin} cannot solve this model. Remove `solver`, "
            "and one that can will be chosen.",
            ("solver",),
        )
