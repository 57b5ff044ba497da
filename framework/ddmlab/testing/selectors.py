"""The checks of a selector, on simulated data whose start is plainly biased."""

from contextlib import suppress
from functools import cache
from typing import Any

import attrs
import numpy as np

from ddmlab.analyses.compare.analysis import compare
from ddmlab.analyses.fit.analysis import fit
from ddmlab.analyses.simulate.call import simulate
from ddmlab.errors import UserError
from ddmlab.model.spec.model import Model
from ddmlab.registry.plugin import Plugin
from ddmlab.results.results import Results

_PAIR = "unbiased", "biased"


@attrs.frozen
class SelectorProbe:
    plugin: Plugin
    options: dict[str, Any]

    def verdict(self, pair: tuple[str, str] = _PAIR) -> Any:
        """The row of the comparison table."""
        selector = {"name": self.plugin.cls, **self.options}
        result = compare(_fits(self._objective()), selectors=[selector], pairs=[pair], jobs=1)
        return next(result.comparison.itertuples())

    def _objective(self) -> str:
        selector = self.plugin.build(self.options)
        for objective in ("g2", "likelihood", "chi2"):
            with suppress(UserError):
                selector.check(objective, False)
                return objective
        raise UserError(f"{self.plugin} refuses every objective. Look at its `check`.")


probe = SelectorProbe


@cache
def _fits(objective: str) -> Results:
    truth = Model(parameters={"a": 1.5, "v": 0.5, "zr": 0.3, "ter": 0.3})
    models = Model(parameters={"lapse": 0}), Model(parameters={"lapse": 0, "zr": "free"})
    trials = simulate(truth, trials=1000, seed=1)
    return fit(dict(zip(_PAIR, models, strict=True)), trials, objective, jobs=1)


def gives_a_verdict(probe: SelectorProbe) -> None:
    verdict = probe.verdict()
    if not isinstance(verdict.difference, int | float | np.number):
        raise UserError(f"{probe.plugin} gives a `difference` that is no number. Give a less b.")


def finds_a_clear_winner(probe: SelectorProbe) -> None:
    for pair in (_PAIR, _PAIR[::-1]):
        if (winner := probe.verdict(pair).winner) != "biased":
            raise UserError(
                f"{probe.plugin} gives `{winner}` for {' against '.join(pair)}, on 1,000 trials "
                "with a strong bias. Lower values of the objective are better, in either order."
            )


def signs_its_difference(probe: SelectorProbe) -> None:
    for pair in (_PAIR, _PAIR[::-1]):
        verdict = probe.verdict(pair)
        if verdict.winner == pair[not verdict.difference > verdict.criterion]:
            raise UserError(
                f"{probe.plugin} chooses against its own `difference`. Give a less b, so that a "
                "value above the `criterion` speaks for b."
            )


def is_repeatable(probe: SelectorProbe) -> None:
    numbers = [(each.difference, each.criterion) for each in (probe.verdict(), probe.verdict())]
    if not np.array_equal(numbers[0], numbers[1], equal_nan=True):
        raise UserError(
            f"{probe.plugin} gives other numbers when asked again. Draw only from `workbench.rng`."
        )


CHECKS = gives_a_verdict, finds_a_clear_winner, signs_its_difference, is_repeatable
