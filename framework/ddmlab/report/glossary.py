"""Definitions of terms, each given where the term first appears."""

import re
from collections.abc import Iterable, Iterator

from ddmlab.model.spec.naming import mentions
from ddmlab.report.chapter import Chapter
from ddmlab.report.view import View

_COMMON = {
    r"\d%? \[[−\d]|95% interval": (
        "A 95% interval, written in square brackets, holds the values that the data allow."
    ),
    r"\bp [=<≤]|\bp values?\b": (
        "A p value is how often chance alone would give a result as extreme as this one."
    ),
    r"\bbounds\b": "The bounds are the amounts of evidence at which a response is made.",
    r"\bdrifts?\b": "The drift is the rate at which evidence builds up.",
    r"(relative|the) start\b": "The start is where the evidence begins, between the bounds.",
    "non-decision time": "The non-decision time is spent on perceiving and on moving.",
    r"\bRTs?\b": "An RT is a response time.",
    r"\bSDs?\b": "An SD is a standard deviation.",
    "quantile": "The 90% quantile is the time by which 90% of the responses are made, and so on.",
    r"\bscenario": "A scenario is the whole study run again with some changes.",
}


class Glossary:
    """It remembers the terms that it has defined, so that each is defined once."""

    def __init__(self, view: View, chapters: Iterable[Chapter]) -> None:
        self._undefined = {key: x for chapter in chapters for key, x in chapter.terms.items()}
        self._undefined |= dict(_of_plugins(view)) | dict(_of_parameters(view)) | _COMMON

    def define(self, *texts: str, remember: bool = True) -> list[str]:
        """The new terms of these texts, in their order, and then those of the definitions.

        Text that is folded away may never be read, so it should not be remembered.
        """
        undefined = self._undefined if remember else dict(self._undefined)
        text = " ".join(texts)
        definitions: list[str] = []
        while places := {x: at.start() for x in undefined if (at := re.search(x, text))}:
            new = [undefined.pop(term) for term in sorted(places, key=places.__getitem__)]
            definitions += new
            text = " ".join(new)
        return definitions


def _of_plugins(view: View) -> Iterator[tuple[str, str]]:
    for plugin in view.plugins:
        if plugin.get("definition"):
            yield f"(?i){re.escape(plugin['label'] or plugin['name'])}", plugin["definition"]


def _of_parameters(view: View) -> Iterator[tuple[str, str]]:
    """One is met as `a`, `a[speed]` or `ter (s)`. In brackets, it follows its own meaning."""
    models = view.study["models"].values()
    for name in dict.fromkeys(name for model in models for name in model["parameters"]):
        if (meaning := view.meaning(name) or _place_of(view, name)) and name not in view.models:
            yield rf"(?<!\()`{re.escape(name)}(`|\[| \()", f"`{name}` is the {meaning}."


def _place_of(view: View, parameter: str) -> str:
    """All that is known of a parameter of the study's own is where it stands."""
    for model in view.study["models"].values():
        for name, written in model["parameters"].items():
            if isinstance(written, str) and mentions(written, parameter):
                return f"study's own parameter in `{name}` = `{written}`"
    return ""
