"""Contrasts within subjects: between the levels of each parameter, and as the user writes them."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ddmlab.analyses.fit.population import level_pairs, t_test
from ddmlab.analyses.fit.possible import Possible, has_both_signs
from ddmlab.errors import UserError, located, suggestion
from ddmlab.language.expressions import Expression
from ddmlab.language.labels import natural_order
from ddmlab.language.parameters import parameter_label
from ddmlab.results.columns import Columns

if TYPE_CHECKING:
    import pandas as pd

_EVERY_LEVEL = "*"
_WITH_LEVELS = re.compile(r"(\w+)\s*\[([^]]*)\]")


@attrs.frozen
class WrittenContrast:
    name: str
    model: str
    expression: Expression


def read_contrasts(
    written: Mapping[str, str], possible: Mapping[str, Possible]
) -> list[WrittenContrast]:
    """Each contrast, for each model that has all of its terms."""
    known = dict.fromkeys(label for own in possible.values() for label in own)
    contrasts: list[WrittenContrast] = []
    for name, text in written.items():
        with located("contrasts", name):
            if name in {label.partition("[")[0] for label in known}:
                raise UserError("A parameter has this name. Give the contrast another.")
            own = dict(_for_each_model(_tidied(text, known), possible))
            if not own:
                raise UserError("Write it from the estimates of one model, as in `v[1] - v[2]`.")
        contrasts += (WrittenContrast(name, model, expression) for model, expression in own.items())
    return contrasts


def _tidied(text: str, known: Collection[str]) -> str:
    """With each term spelt as its label is."""

    def tidied(term: re.Match[str]) -> str:
        if term[0] in known:
            return term[0]
        label = parameter_label(term[1], ", ".join(x.strip(" '\"") for x in term[2].split(",")))
        if not _meant_by(label, known):
            raise UserError(f"No fitted model estimates `{label}`. {suggestion(label, known)}")
        return label

    return _WITH_LEVELS.sub(tidied, text)


def _for_each_model(
    text: str, possible: Mapping[str, Possible]
) -> Iterator[tuple[str, Expression]]:
    known = dict.fromkeys(label for own in possible.values() for label in own)
    for model, own in possible.items():
        means = _WITH_LEVELS.sub(partial(_as_mean, own=own, known=known), text)
        expression = Expression.parse(means, known)
        if expression.names and expression.names <= own.keys():
            yield model, expression


def _as_mean(term: re.Match[str], own: Collection[str], known: Collection[str]) -> str:
    """A model that has none of the term's estimates is given another's, and so is passed over."""
    labels = _meant_by(term[0], own) or _meant_by(term[0], known)
    return term[0] if labels == [term[0]] else f"(({' + '.join(labels)}) / {len(labels)})"


def _meant_by(term: str, labels: Collection[str]) -> list[str]:
    """A `*` in place of a level stands for each level of that column."""
    if term in labels:
        return [term]
    pattern = re.escape(term).replace(re.escape(_EVERY_LEVEL), ".+")
    return [label for label in labels if re.fullmatch(pattern, label)]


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
        expression = contrast.expression
        names = {"parameter": contrast.name, "level_a": "", "level_b": ""}
        return names | self._tested(expression.names, expression.evaluate)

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
