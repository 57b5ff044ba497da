"""Applying each selector to each pair of fits."""

import math
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from itertools import combinations
from typing import Any

from ddmlab.analyses.compare.results import CompareResult, Judgement
from ddmlab.analyses.compare.settings import (
    CompareSettings,
    SelectorChoice,
    check_comparison,
    selectors_for,
)
from ddmlab.analyses.compare.workbench import PairWorkbench
from ddmlab.analyses.fit.analysis import Models, by_name, fit
from ddmlab.analyses.fit.tables import FitResult
from ddmlab.errors import UserError
from ddmlab.fitting.fitted import Fitted
from ddmlab.fitting.settings import FitSettings
from ddmlab.interfaces.selector import Verdict
from ddmlab.jobs import Runner
from ddmlab.language.structuring import structure


def compare(
    models: FitResult | Models,
    data: Any = None,
    selectors: Any = (),
    *,
    pairs: Sequence[Sequence[str]] = (),
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    **keys: Any,
) -> CompareResult:
    """Choose between models, for each subject: `compare(fits)`, or `compare(models, data)`.

    `selectors` and `pairs` are as in a study's `compare` section. The other keywords are the keys
    of its `fit` section.
    """
    settings = structure(CompareSettings, {"selectors": selectors, "pairs": pairs})
    if isinstance(models, FitResult):
        if data is not None or keys:
            raise UserError(
                f"These models are already fitted, so `{next(iter(keys), 'data')}` would do "
                "nothing. Leave it out, or pass the models and data in place of their fits."
            )
        result = models
        check_comparison(settings, _names(result), result.fitted[0].settings)
    elif data is None:
        raise UserError("Give the data as well as the models, or give the result of `ddmlab.fit`.")
    else:
        check_comparison(settings, by_name(models), structure(FitSettings, keys))
        result = fit(models, data, seed=seed, jobs=jobs, executor=executor, **keys)
    with Runner(jobs, executor=executor) as runner:
        comparison = compare_all(result, settings, runner, seed)
    if failures := runner.failures:
        message = f"Replicates failed ({len(failures):,} in all). The first: {failures[0]}"
        warnings.warn(message, stacklevel=2)
    return comparison


def compare_all(
    result: FitResult, settings: CompareSettings, runner: Runner, seed: int
) -> CompareResult:
    return CompareResult(result, list(_judgements(result, settings, runner, seed)))


def verdicts(
    choices: Sequence[SelectorChoice], fitted: Sequence[Fitted], runner: Runner, key: Sequence[Any]
) -> list[tuple[str, str, str, Verdict]]:
    """The selector, the two models and the verdict, for each pair of these fits to one data set."""
    return [
        (choice.name, a.name, b.name, _verdict(choice, a, b, runner, tuple(key)))
        for a, b in combinations(fitted, 2)
        for choice in choices
    ]


def _names(result: FitResult) -> list[str]:
    return list(dict.fromkeys(each.name for each in result.fitted))


def _judgements(
    result: FitResult, settings: CompareSettings, runner: Runner, seed: int
) -> Iterator[Judgement]:
    if not result.fitted:
        return
    choices = selectors_for(settings.selectors, result.fitted[0].settings)
    fits = {(each.subject, each.name): each for each in result.fitted}
    pairs = settings.pairs_of(_names(result))
    for subject in dict.fromkeys(each.subject for each in result.fitted):
        for pair in pairs:
            a, b = (fits.get((subject, name)) for name in pair)
            for choice in choices:
                if a and b:
                    verdict = _verdict(choice, a, b, runner, (seed, "compare", subject))
                    yield Judgement(subject, choice.name, pair, verdict, (a, b))
                else:
                    why = f"The fit of {pair[1] if a else pair[0]} failed."
                    verdict = Verdict(Verdict.UNDECIDED, math.nan, math.nan, message=why)
                    yield Judgement(subject, choice.name, pair, verdict)


def _verdict(
    choice: SelectorChoice, a: Fitted, b: Fitted, runner: Runner, key: tuple[Any, ...]
) -> Verdict:
    with choice.plugin.blamed():
        verdict = choice.selector.select(a, b, PairWorkbench(a, b, runner, key))
    winners = a.name, b.name, Verdict.UNDECIDED
    if not isinstance(verdict, Verdict) or verdict.winner not in winners:
        raise UserError(
            f"{choice.plugin} must return a ddmlab.Verdict whose winner is `a.name`, `b.name` or "
            f"`{Verdict.UNDECIDED}`. Mend the plugin."
        )
    return verdict
