"""The tests of contrasts within subjects: between levels, and as the user writes them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ddmlab.analyses.fit.population import level_pairs, t_test
from ddmlab.analyses.fit.possible import Possible, has_both_signs
from ddmlab.analyses.fit.written import WrittenContrast
from ddmlab.language.labels import natural_order
from ddmlab.language.parameters import parameter_label
from ddmlab.results.columns import Columns

if TYPE_CHECKING:
    import pandas as pd


class Contrasts:
    """Those of one model in one group.

    `tiers` has the labels of levels with few trials, the poorest first. Beside them stand the
    estimates from matched trials, or None if there are too few to match.
    """

    def __init__(
        self,
        estimates: pd.DataFrame,
        tiers: Sequence[tuple[set[str], pd.DataFrame | None]],
        possible: Possible,
    ) -> None:
        self._estimates, self._possible = estimates, possible
        self._of_all_trials = _by_label(estimates)
        self._tiers = [(own, None if rows is None else _by_label(rows)) for own, rows in tiers]

    def written(self, contrast: WrittenContrast) -> Columns:
        names = {"parameter": contrast.name, "level_a": "", "level_b": ""}
        return names | self._tested(contrast.labels, contrast.evaluate)

    def between_levels(self) -> Iterator[Columns]:
        for name, levels in self._estimates.groupby("parameter", sort=False)["level"]:
            for a, b in level_pairs(sorted(levels.unique(), key=natural_order)):
                labels = parameter_label(name, a), parameter_label(name, b)
                test = self._tested(frozenset(labels), partial(_difference, *labels))
                yield {"parameter": name, "level_a": a, "level_b": b} | test

    def _tested(self, labels: frozenset[str], evaluate: Callable[[Any], Any]) -> Columns:
        wide, trials = self._of_all_trials, "all"
        for own, matched in self._tiers:
            if labels & own and not labels <= own:
                wide, trials = (wide, "unequal") if matched is None else (matched, "matched")
                break
        test = t_test(np.asarray(evaluate(wide.reindex(columns=sorted(labels))), float))
        if trials == "unequal":
            test |= dict.fromkeys(("lower", "upper", "p"), np.nan)
        if not has_both_signs(evaluate(self._possible)):
            test["p"] = np.nan
        shown = {name: test[name] for name in ("lower", "upper", "p", "n")}
        return {"difference": test["mean"], **shown, "trials": trials}


def _difference(a: str, b: str, values: Any) -> Any:
    return values[a] - values[b]


def _by_label(rows: pd.DataFrame) -> pd.DataFrame:
    labels = list(map(parameter_label, rows["parameter"], rows["level"]))
    return rows.assign(label=labels).pivot(index="subject", columns="label", values="estimate")
