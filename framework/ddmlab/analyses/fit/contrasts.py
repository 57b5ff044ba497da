"""Contrasts within subjects: between the levels of each parameter, and as the user writes them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from ddmlab.analyses.fit.population import level_pairs, t_test
from ddmlab.analyses.fit.rows import derived_places
from ddmlab.errors import UserError, located, suggestion
from ddmlab.fitting.levels import columns_behind, levels_of
from ddmlab.language.expressions import Expression
from ddmlab.language.labels import natural_order
from ddmlab.language.parameters import STANDARD
from ddmlab.model.engine.layout import Layout
from ddmlab.report.words import parameter_label
from ddmlab.results.columns import Columns

if TYPE_CHECKING:
    import pandas as pd

SHARE_LOST = "share_lost"
_WITH_LEVELS = re.compile(r"(\w+)\s*\[([^]]*)\]")
_ANY = (-100.0, 100.0)


@attrs.frozen(eq=False)
class Matched:
    """The estimates by which these levels of these parameters are contrasted with richer ones."""

    model: str
    labels: set[str]
    estimates: pd.DataFrame | None
    """None where the levels have too few trials to be matched."""


@attrs.frozen
class Written:
    name: str
    model: str
    expression: Expression
    is_two_sided: bool


def level_columns(layout: Layout) -> dict[str, tuple[str, ...]]:
    """The columns whose levels each estimated quantity has."""
    columns = {slot.name: slot.parameter.by for slot in layout.free}
    if not layout.model.bound.plugin.cls.is_fixed:
        columns[SHARE_LOST] = tuple(
            columns_behind(layout, ["a", *layout.model.bound_parameters])[0]
        )
    return columns


def ranges_of(layout: Layout) -> dict[str, tuple[float, float]]:
    """What each estimate could be, by label."""
    ranges = {slot.label: slot.parameter.range or _ANY for slot in layout.free}
    known = {**STANDARD, **layout.model.bound_parameters}
    for name, level, _ in derived_places(layout):
        own = (known[name].low, known[name].high) if name in known else _ANY
        ranges[parameter_label(name, level)] = own
    if (columns := level_columns(layout).get(SHARE_LOST)) is not None:
        # Whether bounds can rise is not known here, so the share is taken to have one side.
        ranges |= {parameter_label(SHARE_LOST, x): (0.0, 1.0) for x in levels_of(layout, columns)}
    return ranges


def read_contrasts(written: Mapping[str, str], layouts: Mapping[str, Layout]) -> list[Written]:
    """Each contrast, for each model that has all of its terms."""
    ranges = {model: ranges_of(layout) for model, layout in layouts.items()} if written else {}
    known = dict.fromkeys(label for own in ranges.values() for label in own)
    contrasts: list[Written] = []
    for name, text in written.items():
        with located("fit", "contrasts", name):
            if name in {label.partition("[")[0] for label in known}:
                raise UserError("A parameter has this name. Give the contrast another.")
            expression = _parse(text, known)
            models = [model for model, own in ranges.items() if expression.names <= own.keys()]
            if not models or not expression.names:
                raise UserError("Write it from the estimates of one model, as in `v[1] - v[2]`.")
        contrasts += (
            Written(name, model, expression, _takes_both_signs(expression, ranges[model]))
            for model in models
        )
    return contrasts


def _parse(text: str, known: Mapping[str, None]) -> Expression:
    def tidied(term: re.Match[str]) -> str:
        label = parameter_label(term[1], ", ".join(x.strip(" '\"") for x in term[2].split(",")))
        if term[0] not in known and label not in known:
            raise UserError(f"No fitted model estimates `{label}`. {suggestion(label, known)}")
        return term[0] if term[0] in known else label

    return Expression.parse(_WITH_LEVELS.sub(tidied, text), known)


def _takes_both_signs(expression: Expression, ranges: Mapping[str, tuple[float, float]]) -> bool:
    rng = np.random.default_rng(0)
    tried = {name: rng.uniform(*ranges[name], 4096) for name in sorted(expression.names)}
    values = expression.evaluate(tried)
    return bool((values < 0).any() and (values > 0).any())


def contrast_rows(
    estimates: pd.DataFrame,
    written: Sequence[Written],
    matched: Sequence[Matched],
    between_levels: bool,
) -> Iterator[Columns]:
    """`matched` has the poorest levels first."""
    for (model, group), rows in estimates.groupby(["model", "group"], sort=False):
        tiers = [
            (each.labels, None if each.estimates is None else _by_label(each.estimates, group))
            for each in matched
            if each.model == model
        ]
        terms = _Terms(_by_label(rows, group), tiers)
        keys = {"model": model, "group": group}
        for each in (each for each in written if each.model == model):
            wide, quality = terms.of(each.expression.names)
            values = each.expression.evaluate(dict(wide.items())).astype(float)
            row = _contrast(each.name, "", "", values, quality)
            yield keys | row | ({} if each.is_two_sided else {"p": np.nan})
        for name, own in rows.groupby("parameter", sort=False)["level"] if between_levels else ():
            for a, b in level_pairs(sorted(own.unique(), key=natural_order)):
                labels = [parameter_label(name, level) for level in (a, b)]
                wide, quality = terms.of(frozenset(labels))
                first, second = wide[labels].to_numpy().T
                yield keys | _contrast(name, a, b, first - second, quality)


@attrs.frozen(eq=False)
class _Terms:
    of_all_trials: pd.DataFrame
    tiers: list[tuple[set[str], pd.DataFrame | None]]

    def of(self, labels: frozenset[str]) -> tuple[pd.DataFrame, str]:
        """A column for each label, and which `trials` they are from."""
        for own, wide in self.tiers:
            if labels & own and not labels <= own:
                if wide is None:
                    return self.of_all_trials.reindex(columns=sorted(labels)), "unequal"
                return wide.reindex(columns=sorted(labels)), "matched"
        return self.of_all_trials.reindex(columns=sorted(labels)), "all"


def _by_label(estimates: pd.DataFrame, group: str) -> pd.DataFrame:
    rows = estimates[estimates["group"] == group]
    labels = list(map(parameter_label, rows["parameter"], rows["level"]))
    return rows.assign(label=labels).pivot(index="subject", columns="label", values="estimate")


def _contrast(parameter: str, a: str, b: str, values: np.ndarray, trials: str) -> Columns:
    test = t_test(values)
    shown = {
        name: np.nan if trials == "unequal" else test[name] for name in ("lower", "upper", "p")
    }
    names = {"parameter": parameter, "level_a": a, "level_b": b}
    return names | {"difference": test["mean"], **shown, "n": test["n"], "trials": trials}
