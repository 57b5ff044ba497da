"""Applying each selector to each pair of fits."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from ddmlab.analyses.compare.settings import (
    SelectorChoice,
)
from ddmlab.analyses.compare.tables import Judgement
from ddmlab.analyses.compare.workbench import PairWorkbench
from ddmlab.errors import UserError
from ddmlab.fitting.fit import Fit
from ddmlab.interfaces.selector import Verdict
from ddmlab.jobs import Runner


def verdicts(
    choices: Sequence[SelectorChoice], fitted: Sequence[Fit], runner: Runner, key: Sequence[Any]
) -> list[tuple[str, str, str, Verdict]]:
    """The selector, the two models and the verdict, for each pair of these fits to one data set."""
    return [
        (choice.name, a.name, b.name, _verdict(choice, a, b, runner, tuple(key)))
        for a, b in combinations(fitted, 2)
        for choice in choices
    ]


def judge_all(
    fitted: Sequence[Fit],
    pairs: Sequence[tuple[str, str]],
    choices: Sequence[SelectorChoice],
    runner: Runner,
    seed: int,
) -> Iterator[Judgement]:
    fits = {(each.subject, each.name): each for each in fitted}
    for subject in dict.fromkeys(each.subject for each in fitted):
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
    choice: SelectorChoice, a: Fit, b: Fit, runner: Runner, key: tuple[Any, ...]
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
