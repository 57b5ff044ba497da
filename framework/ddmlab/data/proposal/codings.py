"""The ways in which a table's columns could give two responses."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import attrs
import numpy as np

from ddmlab.data import roles
from ddmlab.data.proposal.columns import Column
from ddmlab.data.proposal.draft import Draft

MOST_KEYS = 12  # that a response may have, if it is compared with an answer
_RIGHT = r"^(correct|corr|right|richtig|hit|yes|ok)( \w+)?$"
_WRONG = r"\b(incorrect|wrong|error)\b"


@attrs.frozen(eq=False)
class Coding:
    """One way to get two responses. `stray` are the codes, in the first column, of neither."""

    keys: dict[str, Any]
    columns: list[Column]
    upper: np.ndarray
    is_accuracy: bool
    stray: list[int] = attrs.Factory(list)

    def share(self, rows: np.ndarray) -> float:
        """Of the upper response."""
        return float(np.nanmean(self.upper[rows]))


def as_score(column: Column, rows: np.ndarray) -> Coding | None:
    """A column that says whether the response was right, in words or under such a name."""
    counts = column.commonest(rows)
    if not 0 < len(counts) <= 6 or column.hints(roles.ANSWER_KEY):
        return None
    right = [code for code in counts if roles.suggests(column.label(code), _RIGHT)]
    said = [roles.words_of(column.label(code)) for code in counts]
    if right and ("correct" in said or any(roles.suggests(x, _WRONG) for x in said)):
        stray = [x for x in counts if roles.suggests(column.label(x), roles.NO_ANSWER)]
        upper = np.where(column.filled & ~column.having(stray), column.having(right), np.nan)
        keys = {"response": column.test(right), "upper": 1}
        if len(counts) - len(stray) == 2 and len(right) == 1:
            keys = {"response": column.name, "upper": column.label(right[0])}
        return Coding(keys, [column], upper, True, stray)
    if not column.hints(roles.ACCURACY, roles.ERROR):
        return None
    best = 1 if column.hints(roles.ACCURACY) else 0
    if best in column.keys and (code := column.keys.index(best)) in counts:
        others = [x for x in counts if x != code]
        others.sort(key=lambda x: column.keys[x] != 1 - best)
        return _coding(column, [code, *others], True) if len(counts) < 5 else None
    return None


def as_pair(column: Column, rows: np.ndarray) -> Coding | None:
    """A column that nearly always holds one of two values."""
    counts = column.commonest(rows)
    codes = list(counts)
    if len(codes) < 2 or counts[codes[0]] + counts[codes[1]] < 0.9 * sum(counts.values()):
        return None
    share, keys = counts[codes[0]] / sum(counts.values()), [column.keys[x] for x in codes[:2]]
    if keys == [1, 0] and share > 0.6:
        return _coding(column, codes, True)
    if keys in ([0, 1], [1, 2]) and share > 0.7 and not is_choice(column):  # a code for errors
        return _coding(column, codes, True)
    if keys[1] == 1:
        codes[:2] = codes[1], codes[0]
    return _coding(column, codes, False)


def _coding(column: Column, codes: list[int], is_accuracy: bool) -> Coding:
    """The first code is the upper response, and the second is the lower."""
    upper = np.where(column.having(codes[:2]), column.codes == codes[0], np.nan)
    keys = {"response": column.name, "upper": column.label(codes[0])}
    return Coding(keys, [column], upper, is_accuracy, codes[2:])


def as_matches(columns: list[Column], rows: np.ndarray) -> list[Coding]:
    """Pairs of columns that agree on most trials but not all, as a choice and its answer do."""
    few = [x for x in columns if 2 <= x.count_levels(rows) <= MOST_KEYS and x.mean_run(rows) < 10]
    found = []
    for pair in combinations(few, 2):
        if len(set(pair[0].keys).intersection(pair[1].keys)) < 2:
            continue
        choice, answer = sorted(pair, key=lambda x: (not is_choice(x), -x.count_levels(rows)))
        answers = {answer.keys[code]: code for code in answer.commonest(rows)}
        meant = np.array([*(answers.get(key, -1) for key in choice.keys), -1])[choice.codes]
        known = (meant >= 0) & answer.filled
        both = rows & known
        if both.sum() < 0.9 * (rows & choice.filled).sum():
            continue
        agree = (meant == answer.codes)[both].mean()
        shares = [np.bincount(x[both], minlength=len(answer.keys)) for x in (meant, answer.codes)]
        chance = shares[0] @ shares[1] / both.sum() ** 2
        is_keyed = is_choice(choice) and answer.hints(roles.ANSWER_KEY)
        if is_keyed or chance + 0.15 * (1 - chance) < agree < 1:
            keys = {"response": f"{choice.term} == {answer.term}", "upper": 1}
            stray = [x for x in choice.commonest(rows) if choice.keys[x] not in answers]
            upper = np.where(known, meant == answer.codes, np.nan)
            found.append(Coding(keys, [choice, answer], upper, True, stray))
    return sorted(found, key=lambda x: -x.share(rows))


def as_sign(draft: Draft) -> Iterator[Coding]:
    """The sign of the times, if they have one."""
    column = draft.outcome_columns[0]
    if (column.numbers[draft.timed] < 0).any():
        upper = np.where(draft.rt > 0, column.numbers > 0, np.nan)
        keys = {"response": f"{column.term} > 0", "upper": 1}
        yield Coding(keys, [column], upper, bool(np.nanmean(upper) > 0.6))


def is_choice(column: Column) -> bool:
    return column.hints(roles.CHOICE) and not column.hints(roles.ANSWER_KEY, r"^answer$")
