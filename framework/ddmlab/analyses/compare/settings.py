"""The keys of a study's `compare` section, checked before any work."""

from collections.abc import Collection, Sequence
from itertools import combinations
from typing import Any

import attrs

from ddmlab import registry
from ddmlab.errors import UserError, located, suggestion
from ddmlab.fitting.datasets import Datasets
from ddmlab.fitting.settings import FitSettings
from ddmlab.interfaces.selector import Selector, Verdict
from ddmlab.language.structuring import unstructure
from ddmlab.registry.plugin import Plugin


@attrs.frozen
class CompareSettings:
    selectors: tuple[Any, ...] = ()
    pairs: tuple[tuple[str, str], ...] = ()

    def pairs_of(self, models: Collection[str]) -> Sequence[tuple[str, str]]:
        return self.pairs or list(combinations(models, 2))


@attrs.frozen
class SelectorChoice:
    """A selector with its options. `name` tells it from the others in tables."""

    name: str
    plugin: Plugin
    selector: Selector

    @property
    def options(self) -> dict[str, Any]:
        return unstructure(self.selector) if attrs.has(self.plugin.cls) else vars(self.selector)


def selectors_for(
    written: Sequence[Any], fit_settings: FitSettings, exact: bool = False
) -> tuple[SelectorChoice, ...]:
    """The selectors as written, or else the default one. Mistakes are placed at their index."""
    if not written:
        default = "adjusted_bic" if fit_settings.level == "average" else "bic"
        return (_choice(default, fit_settings, exact),)
    choices = []
    for index, each in enumerate(written):
        with located(index):
            choices.append(_choice(each, fit_settings, exact))
    named = tuple(_told_apart(choice, choices) for choice in choices)
    for index, choice in enumerate(named):
        if any(choice.name == earlier.name for earlier in named[:index]):
            raise UserError(f"`{choice.name}` is listed twice. Keep one.", (index,))
    return named


def check_comparison(
    settings: CompareSettings,
    models: Collection[str],
    fit_settings: FitSettings,
    exact: bool = False,
) -> None:
    """Raise the first mistake in a comparison of the fitted `models`."""
    if len(models) < 2:
        raise UserError("A comparison needs two fitted models. Add another.")
    if Verdict.UNDECIDED in models:
        raise UserError(f"`{Verdict.UNDECIDED}` is a verdict. Give that model another name.")
    for index, pair in enumerate(settings.pairs):
        for name in pair:
            if name not in models:
                hint = suggestion(name, models)
                raise UserError(f"No fitted model is named `{name}`. {hint}", ("pairs", index))
        if pair[0] == pair[1]:
            raise UserError("Name two different models.", ("pairs", index))
        if set(pair) in map(set, settings.pairs[:index]):
            raise UserError("This pair is listed twice. Keep one.", ("pairs", index))
    with located("selectors"):
        selectors_for(settings.selectors, fit_settings, exact)


def resolved(settings: CompareSettings, fit_settings: FitSettings) -> CompareSettings:
    """The settings with the default selector, and every selector's options, filled in."""
    selectors = (
        {"name": choice.plugin.name, **choice.options} if choice.options else choice.plugin.name
        for choice in selectors_for(settings.selectors, fit_settings)
    )
    return attrs.evolve(settings, selectors=tuple(selectors))


def count_fits(
    settings: CompareSettings,
    models: Collection[str],
    fit_settings: FitSettings,
    datasets: Datasets,
) -> int:
    """The fits that the comparison adds to those of the data."""
    return len(settings.pairs_of(models)) * sum(
        choice.selector.count_fits(len(dataset.samples))
        for choice in selectors_for(settings.selectors, fit_settings)
        for dataset in datasets.by_subject.values()
    )


def _choice(written: Any, fit_settings: FitSettings, exact: bool) -> SelectorChoice:
    plugin, options = registry.choose("selector", written)
    selector = plugin.build(options)
    with plugin.blamed():
        selector.check(fit_settings.objective, exact)
    return SelectorChoice(plugin.name, plugin, selector)


def _told_apart(choice: SelectorChoice, choices: Sequence[SelectorChoice]) -> SelectorChoice:
    """A selector that is listed more than once goes by the options that differ."""
    namesakes = [other.options for other in choices if other.name == choice.name]
    differing = ", ".join(
        f"{key}: {value}"
        for key, value in choice.options.items()
        if any(options.get(key) != value for options in namesakes)
    )
    return attrs.evolve(choice, name=f"{choice.name} ({differing})") if differing else choice
