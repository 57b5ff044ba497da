"""Every verdict, and the replicates behind them, as tidy tables."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ddmlab.analyses.fit.tables import FitResult
from ddmlab.fitting.fitted import Fitted
from ddmlab.fitting.notebook import as_html
from ddmlab.interfaces.selector import Verdict
from ddmlab.results.columns import Columns, stack

if TYPE_CHECKING:
    import pandas as pd

_STYLE = {"index": False, "max_rows": 20, "float_format": "{:.2f}".format, "na_rep": ""}


@attrs.frozen(eq=False)
class Judgement:
    """One selector's verdict on one pair of models, for one subject."""

    subject: str
    selector: str
    pair: tuple[str, str]
    verdict: Verdict
    fits: tuple[Fitted, ...] = ()

    def comparison_row(self) -> Columns:
        shown = "difference", "criterion", "accuracy", "winner", "message"
        verdict = {name: getattr(self.verdict, name) for name in shown}
        row = self._keyed(**verdict)
        return row | {name: x for name, x in self.verdict.details.items() if name not in row}

    def pbcm_columns(self) -> Iterator[Columns]:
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


@attrs.frozen(eq=False, repr=False, slots=False)
class CompareResult:
    """`comparison`, `pbcm` and `recovery`, and also every table of the fits."""

    fit_result: FitResult
    judgements: list[Judgement]

    @cached_property
    def comparison(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame([each.comparison_row() for each in self.judgements])

    @cached_property
    def pbcm(self) -> "pd.DataFrame":
        return stack(part for each in self.judgements for part in each.pbcm_columns())

    @cached_property
    def recovery(self) -> "pd.DataFrame":
        return stack(part for each in self.judgements for part in each.recovery_columns())

    def tables(self) -> "dict[str, pd.DataFrame]":
        """The comparison's own tables, where they have rows."""
        tables = {name: getattr(self, name) for name in ("comparison", "pbcm", "recovery")}
        return {name: table for name, table in tables.items() if len(table)}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # copying and unpickling ask before there is a `fit_result`
            raise AttributeError(name)
        return getattr(self.fit_result, name)

    def __repr__(self) -> str:
        if not self.judgements:
            return "No pair of models was fitted."
        return "\n".join([self._shown().to_string(**_STYLE), *self._remarks()])

    def _repr_html_(self) -> str | None:
        if not self.judgements:
            return None
        title = "Verdicts. A difference above the criterion speaks for model_b."
        return as_html(title, self._shown(), self._remarks(), **_STYLE)

    def _shown(self) -> "pd.DataFrame":
        return self.comparison.loc[:, :"winner"].dropna(axis=1, how="all")

    def _remarks(self) -> list[str]:
        """The verdicts' messages where there is one subject, and a tally where there are more."""
        if len({each.subject for each in self.judgements}) == 1:
            said = [each for each in self.judgements if each.verdict.message]
            return [f"{each.selector}: {each.verdict.message}" for each in said]
        tallies: dict[str, Counter[str]] = {}
        for each in self.judgements:
            title = f"{each.selector}, {' against '.join(each.pair)}"
            tallies.setdefault(title, Counter())[each.verdict.winner] += 1
        return [
            f"{title}: {', '.join(f'{winner} {count}' for winner, count in tally.most_common())}"
            for title, tally in tallies.items()
        ]
