"""Columns that give the response away, so that a model which uses them has nothing to predict."""

from collections.abc import Mapping

import numpy as np

from ddmlab.data import roles
from ddmlab.data.factors import Factor, combine, renumber
from ddmlab.errors import UserError
from ddmlab.language.labels import value_key

_FEWEST = 10  # of each response, and per condition; with fewer it may be chance or a covariate
_NEARLY_ALL = 0.98  # of the rarer response


def check(
    factors: Mapping[str, Factor], response: Factor, subject: np.ndarray, rows: np.ndarray
) -> str | None:
    """Stop at a column that repeats the response. Give a note if the conditions all but fix it.

    Only a note, because a stimulus does the same where responses are choices and errors are rare.
    """
    given, chosen = renumber(response.codes[rows])
    if not factors or len(given) != 2 or np.bincount(chosen).min() < _FEWEST:
        return None
    for name, factor in factors.items():
        codes = factor.codes[rows]
        if _share_told(codes, chosen) < 1:
            continue
        levels = [factor.levels[codes[(chosen == each).argmax()]] for each in (0, 1)]
        is_copy = list(map(value_key, levels)) == list(map(value_key, response.levels[given]))
        is_score = roles.suggests(name, f"{roles.ACCURACY}|{roles.ERROR}")
        names_answer = roles.suggests(name, roles.ANSWER_KEY)
        if is_copy or (is_score and not names_answer and len(np.unique(codes)) == 2):
            raise UserError(
                f"`{name}` gives away the response on every trial, and the model has to predict "
                "that. Use a column that describes the stimulus or the task.",
                ("models",),
            )
    subjects = Factor(subject, np.arange(subject.max() + 1))
    if _share_told(combine([subjects, *factors.values()], rows)[0], chosen) < _NEARLY_ALL:
        return None
    return (
        f"The response follows from {' and '.join(f'`{name}`' for name in factors)} on all or "
        "nearly all trials. If that is not because errors are rare, the models use a column that "
        "records the response, and their fits mean nothing."
    )


def _share_told(condition: np.ndarray, chosen: np.ndarray) -> float:
    """The share of errors in guessing the response that knowing the condition would save."""
    counts = np.bincount(2 * condition + chosen, minlength=2 * condition.max() + 2).reshape(-1, 2)
    if _FEWEST * np.count_nonzero(counts.any(axis=1)) > len(chosen):
        return 0.0
    return 1 - counts.min(axis=1).sum() / counts.sum(axis=0).min()
