"""Every verdict, and the replicates behind them, as tidy tables."""

import math
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from ddmlab.fitting.fit import Fit
from ddmlab.interfaces.selector import Verdict
from ddmlab.results.columns import Columns, stack
from ddmlab.results.tables import Table, TablePart

PAIR = ["model_a", "model_b"]
_CONTEST = "subject selector model_a model_b"
COMPARISON = Table("comparison", f"{_CONTEST} winner message", "difference criterion accuracy")
DIFFERENCES = Table("pbcm", f"{_CONTEST} generating", "replicate difference")
RECOVERY = Table(
    "recovery", f"{_CONTEST} generating model parameter level", "replicate truth estimate"
)
TABLES = COMPARISON, DIFFERENCES, RECOVERY


@attrs.frozen(eq=False)
class Judgement:
    """One selector's verdict on one pair of models, for one subject."""

    subject: str
    selector: str
    pair: tuple[str, str]
    verdict: Verdict
    fits: tuple[Fit, ...] = ()

    def comparison_row(self) -> Columns:
        shown = "difference", "criterion", "accuracy", "winner", "message"
        verdict = {name: getattr(self.verdict, name) for name in shown}
        row = self._keyed(**verdict)
        return row | {name: x for name, x in self.verdict.details.items() if name not in row}

    def difference_columns(self) -> Iterator[Columns]:
        for refits in self.verdict.refits:
            numbers = np.arange(1, len(refits.differences) + 1)
            yield self._keyed(
                generating=refits.generating, replicate=numbers, difference=refits.differences
            )

    def recovery_columns(self) -> Iterator[Columns]:
        for refits in self.verdict.refits:
            done = {number: x for number, x in enumerate(refits.replicates, start=1) if x}
            for i, fitted in enumerate(self.fits if done else ()):
                slots = fitted.layout.free
                yield self._keyed(
                    generating=refits.generating,
                    model=fitted.name,
                    replicate=np.repeat(list(done), len(slots)),
                    parameter=[slot.name for slot in slots] * len(done),
                    level=[slot.level for slot in slots] * len(done),
                    truth=[x.truth.get(s.label, math.nan) for x in done.values() for s in slots],
                    estimate=np.concatenate([x.estimates[i].free for x in done.values()]),
                )

    def _keyed(self, **columns: Any) -> Columns:
        keys = {"subject": self.subject, "selector": self.selector}
        return keys | {"model_a": self.pair[0], "model_b": self.pair[1]} | columns


def tables(judgements: list[Judgement]) -> Iterator[tuple[Table, TablePart]]:
    import pandas as pd

    yield COMPARISON, pd.DataFrame([each.comparison_row() for each in judgements])
    differences = (part for each in judgements for part in each.difference_columns())
    yield DIFFERENCES, stack(differences, DIFFERENCES.columns)
    recovery = (part for each in judgements for part in each.recovery_columns())
    yield RECOVERY, stack(recovery, RECOVERY.columns)
