"""Contrasts as the user writes them, such as `v[easy, *] - v[hard, *]`."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import product
from typing import Any

import attrs
import numpy as np

from ddmlab.errors import UserError, located, suggestion
from ddmlab.language.expressions import Expression
from ddmlab.language.parameters import parameter_label

_EVERY_LEVEL = "*"
_WITH_LEVELS = r"(\w+)\s*\[([^]]*)\]"


@attrs.frozen
class WrittenContrast:
    name: str
    model: str
    expression: Expression
    terms: Mapping[str, tuple[str, ...]]
    """For each name in the expression, the estimates whose mean it is."""

    @property
    def labels(self) -> frozenset[str]:
        return frozenset().union(*self.terms.values())

    def evaluate(self, estimates: Any) -> np.ndarray:
        means = {
            term: np.mean([estimates[label] for label in labels], axis=0)
            for term, labels in self.terms.items()
        }
        return self.expression.evaluate(means)


def read_contrasts(
    written: Mapping[str, str], estimated: Mapping[str, Collection[str]]
) -> list[WrittenContrast]:
    """Each contrast, for each model whose labels hold all of its terms."""
    known = list(dict.fromkeys(label for own in estimated.values() for label in own))
    contrasts: list[WrittenContrast] = []
    for name, text in written.items():
        with located("contrasts", name):
            if name in {label.partition("[")[0] for label in known}:
                raise UserError("A parameter has this name. Give the contrast another.")
            if not (own := list(_for_each_model(name, _parse(text, known), estimated))):
                raise UserError("Write it from the estimates of one model, as in `v[1] - v[2]`.")
        contrasts += own
    return contrasts


def _parse(text: str, known: list[str]) -> Expression:
    """A term may differ from its label in spaces and quotes."""
    terms = list(known)

    def tidied(term: re.Match[str]) -> str:
        if term[0] in known:
            return term[0]
        label = parameter_label(term[1], ", ".join(x.strip(" '\"") for x in term[2].split(",")))
        if not any(_matches(label, each) for each in known):
            raise UserError(f"No fitted model estimates `{label}`. {suggestion(label, known)}")
        terms.append(label)
        return label

    # A level may hold a bracket of its own, so whole labels are looked for first.
    labels = sorted((label for label in known if "[" in label), key=len, reverse=True)
    pattern = "|".join([*map(re.escape, labels), _WITH_LEVELS])
    return Expression.parse(re.sub(pattern, tidied, text), terms)


def _for_each_model(
    name: str, expression: Expression, estimated: Mapping[str, Collection[str]]
) -> Iterator[WrittenContrast]:
    for model, labels in estimated.items():
        terms = {term: _meant_by(term, labels) for term in sorted(expression.names)}
        if terms and all(terms.values()):
            yield WrittenContrast(name, model, expression, terms)


def _meant_by(term: str, labels: Collection[str]) -> tuple[str, ...]:
    """A `*` takes every level of its column, or else a mean would confound the columns."""
    if term in labels:
        return (term,)
    if not any(_matches(term, label) for label in labels):
        return ()
    parameter, wanted = _split(term)
    cells = [levels for own, levels in map(_split, labels) if own == parameter]
    remedy = "Write the mean out, as in `(v[1] + v[2]) / 2`."
    if any(len(levels) != len(wanted) for levels in cells):
        raise UserError(f"A level of `{parameter}` holds a comma, so `{term}` is unclear. {remedy}")
    choices = [
        dict.fromkeys(column) if level == _EVERY_LEVEL else [level]
        for level, column in zip(wanted, zip(*cells, strict=True), strict=True)
    ]
    meant = []
    for levels in product(*choices):
        if (label := parameter_label(parameter, ", ".join(levels))) not in labels:
            raise UserError(f"`{term}` needs `{label}`, for which there are no trials. {remedy}")
        meant.append(label)
    return tuple(meant)


def _matches(term: str, label: str) -> bool:
    (parameter, wanted), (own, levels) = _split(term), _split(label)
    if parameter != own or len(wanted) != len(levels):
        return False
    return all(a in (b, _EVERY_LEVEL) for a, b in zip(wanted, levels, strict=True))


def _split(label: str) -> tuple[str, list[str]]:
    """Its parameter, and its level in each column."""
    parameter, _, levels = label.removesuffix("]").partition("[")
    return parameter, levels.split(", ") if levels else []
