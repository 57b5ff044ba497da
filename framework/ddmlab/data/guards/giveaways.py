"""Columns that give the response away, so that a model which uses them has nothing to predict."""

from collections.abc import Collection, Mapping

import numpy as np

from ddmlab.data import roles
from ddmlab.data.factors import Factor, combine, renumber
from ddmlab.data.rows import Rows
from ddmlab.errors import UserError
from ddmlab.language.labels import value_key

_FEWEST = 10  # of each response, and per condition; with fewer it may be chance or a covariate
NEARLY_ALL = 0.98  # of the rarer response
REMEDY = "Use a column that describes the stimulus or the task."


def check_not_given_away(
    rows: Rows, factors: Mapping[str, Factor], beside_drift: Collection[str]
) -> None:
    """Stop at a column that repeats the response, under its own labels or others.

    Where errors are rare a stimulus does the same, so other labels may still set the drift.
    """
    if not factors or (responses := _two_responses(rows)) is None:
        return
    given, chosen = responses
    for name, factor in factors.items():
        codes = factor.codes[rows.responded]
        is_pair = np.count_nonzero(np.bincount(codes)) == 2
        if share_told(codes, chosen) == 1:
            levels = [factor.levels[codes[(chosen == each).argmax()]] for each in (0, 1)]
            is_copy = list(map(value_key, levels)) == list(map(value_key, given))
            is_score = roles.suggests(name, roles.ACCURACY, roles.ERROR)
            if is_copy or (is_pair and is_score and not roles.suggests(name, roles.ANSWER_KEY)):
                raise UserError(
                    f"`{name}` gives away the response on every trial, and the model has to "
                    f"predict that. {REMEDY}",
                    ("models",),
                )
        if name in beside_drift and is_pair and _share_told_by(rows, [factor], chosen) == 1:
            raise UserError(
                f"`{name}` is the response under other labels, so the model would be told what it "
                "has to predict. For a bias towards one response, free `zr`. To give each response "
                "its own non-decision time, write `ter_gap: free`.",
                ("models",),
            )


def giveaway_note(rows: Rows, factors: Mapping[str, Factor]) -> str | None:
    """Only a note, because a stimulus does the same where responses are choices and errors rare."""
    if not factors or (responses := _two_responses(rows)) is None:
        return None
    if _share_told_by(rows, list(factors.values()), responses[1]) < NEARLY_ALL:
        return None
    return (
        f"The response follows from {' and '.join(f'`{name}`' for name in factors)} on all or "
        "nearly all trials. If that is not because errors are rare, the models use a column that "
        "records the response, and their fits mean nothing."
    )


def _two_responses(rows: Rows) -> tuple[np.ndarray, np.ndarray] | None:
    """The two labels, and which of them each response is. None if either is too rare to judge."""
    given, chosen = renumber(rows.response.codes[rows.responded])
    is_enough = len(given) == 2 and np.bincount(chosen).min() >= _FEWEST
    return (rows.response.levels[given], chosen) if is_enough else None


def _share_told_by(rows: Rows, factors: list[Factor], chosen: np.ndarray) -> float:
    """Subject by subject, since the keys may have been swapped for some."""
    subjects = Factor(rows.ledger.subject, np.arange(len(rows.ledger.subjects)))
    return share_told(combine([subjects, *factors], rows.responded)[0], chosen)


def share_told(condition: np.ndarray, chosen: np.ndarray) -> float:
    """The share of errors in guessing the response that knowing the condition would save."""
    counts = np.bincount(2 * condition + chosen, minlength=2 * condition.max() + 2).reshape(-1, 2)
    if _FEWEST * np.count_nonzero(counts.any(axis=1)) > len(chosen):
        return 0.0
    return 1 - counts.min(axis=1).sum() / counts.sum(axis=0).min()
