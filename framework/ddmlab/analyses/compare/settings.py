"""The keys of a study's `compare` section, checked before any work."""

from collections.abc import Collection, Sequence
from itertools import combinations
from typing import Any

import attrs

from ddmlab import registry
from ddmlab.analyses.fit.settings import fit_settings
from ddmlab.analyses.protocol import Setup
from ddmlab.analyses.record import described
from ddmlab.errors import UserError, located, suggestion
from ddmlab.fitting.settings import FitSettings
from ddmlab.interfaces.selector import Verdict
from ddmlab.language.structuring import unstructure
from ddmlab.model.spec.choices import Choice
from ddmlab.registry.plugin import Plugin


@attrs.frozen
class CompareSection:
    selectors: tuple[Any, ...] = ()
    pairs: tuple[tuple[str, str], ...] = ()

    def pairs_of(self, models: Collection[str]) -> Sequence[tuple[str, str]]:
        return self.pairs or list(combinations(models, 2))


@attrs.frozen
class SelectorChoice:
    """A selector with its options. `name` tells it from the others in tables."""

    name: str
    plugin: Plugin
    given: dict[str, Any]
    selector: Any

    @property
    def options(self) -> dict[str, Any]:
        return unstructure(self.selector) if attrs.has(self.plugin.cls) else vars(self.selector)


def _selectors_for(
    written: Sequence[Any], settings: FitSettings, exact: bool = False
) -> tuple[SelectorChoice, ...]:
    """The selectors as written, or else the default one. Mistakes are placed at their index."""
    if not written:
        default = "adjusted_bic" if settings.level == "average" else "bic"
        return (_choice(default, settings, exact),)
    choices = []
    for index, each in enumerate(written):
        with located(index):
            choices.append(_choice(each, settings, exact))
    named = tuple(_told_apart(choice, choices) for choice in choices)
    for index, choice in enumerate(named):
        if any(choice.name == earlier.name for earlier in named[:index]):
            raise UserError(f"`{choice.name}` is listed twice. Keep one.", (index,))
    return named


def checked_selectors(
    section: CompareSection,
    models: Collection[str],
    settings: FitSettings,
    exact: bool = False,
) -> tuple[SelectorChoice, ...]:
    """The selectors for a comparison of the fitted `models`, or the first mistake in it."""
    if len(models) < 2:
        raise UserError("A comparison needs two fitted models. Add another.")
    if Verdict.UNDECIDED in models:
        raise UserError(f"`{Verdict.UNDECIDED}` is a verdict. Give that model another name.")
    for index, pair in enumerate(section.pairs):
        for name in pair:
            if name not in models:
                hint = suggestion(name, models)
                raise UserError(f"No fitted model is named `{name}`. {hint}", ("pairs", index))
        if pair[0] == pair[1]:
            raise UserError("Name two different models.", ("pairs", index))
        if set(pair) in map(set, section.pairs[:index]):
            raise UserError("This pair is listed twice. Keep one.", ("pairs", index))
    with located("selectors"):
        return _selectors_for(section.selectors, settings, exact)


def filled(choices: Sequence[SelectorChoice]) -> tuple[Any, ...]:
    """The selectors as a study would give them, with all of their options."""
    return tuple(Choice(each.plugin, each.options).written() for each in choices)


def describe(choices: Sequence[SelectorChoice], setup: Setup) -> None:
    averaged = fit_settings(setup).level == "average"
    setup.plugins += (described(Choice(x.plugin, x.given), averaged) for x in choices)


def _choice(written: Any, settings: FitSettings, exact: bool) -> SelectorChoice:
    plugin, options = registry.choose("selector", written)
    selector = plugin.build(options)
    with plugin.blamed():
        selector.check(settings.objective, exact)
    return SelectorChoice(plugin.name, plugin, options, selector)


def _told_apart(choice: SelectorChoice, choices: Sequence[SelectorChoice]) -> SelectorChoice:
    """A selector that is listed more than once goes by the options that differ."""
    namesakes = [other.options for other in choices if other.name == choice.name]
    differing = ", ".join(
        f"{key}: {value}"
        for key, value in choice.options.items()
        if any(options.get(key) != value for options in namesakes)
    )
    return attrs.evolve(choice, name=f"{choice.name} ({differing})") if differing else choice
