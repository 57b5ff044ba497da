"""Which column holds the response: its accuracy if the file has or gives that, or the choice."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import attrs
import numpy as np

from ddmlab.data import roles
from ddmlab.data.guards.giveaways import NEARLY_ALL, share_told
from ddmlab.data.proposal.columns import Column, crossed
from ddmlab.data.proposal.draft import Draft, Option

_ABOVE_CHANCE = 0.55
_MOSTLY = 0.3  # of the rarer response
_MOST_KEYS = 12  # that a response may have, if it is compared with an answer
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


def choose(draft: Draft) -> bool:
    """Whether there is a response to go on with."""
    rows = draft.timed
    usable = [x for x in draft.other_columns if 4 * x.filled[rows].sum() > rows.sum()]
    usable = [x for x in usable if not x.hints(roles.SUMMARY, roles.TIMING, roles.PERSON)]
    usable.sort(key=lambda x: (-_words_shared(x, draft.outcome_columns[0]), len(x.name)))
    scores = [coding for x in usable if (coding := _score(x, rows))]
    matches = _matches(usable, rows)
    pairs = [coding for x in usable if (coding := _two_values(x, rows))]
    if not (scores or any(_is_choice(x.columns[0]) for x in pairs)):  # as in a go/no-go task
        pairs += [
            coding for x in usable if _is_choice(x) and (coding := _two_values(x, draft.kept))
        ]
    pairs.sort(key=lambda x: (not _is_choice(x.columns[0]), -abs(x.share(rows) - 0.5)))
    signs = list(_sign(draft))

    clear = _clear(draft, scores, matches, pairs, signs)
    rivals = [clear] if clear else _distinct([*scores, *matches[:4], *signs, *pairs], rows)
    options = [Option(x.keys, _describe(x, rows), x) for x in rivals]
    text = "What is the response? Accuracy is best, or else the choice."
    if (coding := draft.proposal.settle("response", text, options, bool(clear))) is None:
        return False
    # A plain 1 or 0 is a choice after all, if some stimulus mostly gets the 0.
    is_choice = coding in pairs and _share_told_by_design(coding, draft) > _MOSTLY
    draft.upper, draft.proposal.is_accuracy = coding.upper, coding.is_accuracy and not is_choice
    draft.outcome_columns += coding.columns
    draft.stray = coding.stray
    return True


def _clear(
    draft: Draft,
    scores: list[Coding],
    matches: list[Coding],
    pairs: list[Coding],
    signs: list[Coding],
) -> Coding | None:
    rows = draft.timed
    if scores:
        fallible = [x for x in scores if x.share(rows) < 1]
        scores = _closest_to_time(draft, _distinct(fallible or scores, rows))
        is_alone = len(scores) == 1 and (fallible or all(x.share(rows) == 1 for x in matches))
        return scores[0] if is_alone and _is_above_chance(scores[0], draft) else None
    choices = _distinct([x for x in pairs if _is_choice(x.columns[0])], rows, mirrored=True)
    choices = _closest_to_time(draft, choices)
    if named := [x for x in matches if _is_choice(x.columns[0])]:
        named = _closest_to_time(draft, _distinct(named, rows))
        keyed = [x for x in named if x.columns[1].hints(roles.ANSWER_KEY)] or named
        errors = [1 - x.share(rows) for x in keyed]
        is_best = len(keyed) == 1 or 2 * errors[0] < errors[1]
        return keyed[0] if is_best and keyed[0].share(rows) > 0.5 else None
    if choices:
        return choices[0] if len(choices) == 1 and not _is_fixed(choices[0], draft) else None
    return signs[0] if signs else _clear_by_values(draft, matches, pairs)


def _clear_by_values(draft: Draft, matches: list[Coding], pairs: list[Coding]) -> Coding | None:
    """With no name to go by: the one way to be right on most trials, and not by design."""
    rows = draft.timed
    mixed = [x for x in pairs if x.columns[0].mean_run(rows) < 10 or x.share(rows) > 0.9]
    lopsided = [x for x in mixed if abs(x.share(rows) - 0.5) > 0.1]
    tied = [
        {a.columns[0], b.columns[0]}
        for a, b in combinations(_distinct(mixed, rows, mirrored=True), 2)
        if abs(np.nanmean(np.abs(a.upper - b.upper)[rows]) - 0.5) > 0.15
        if not (a in lopsided or b in lopsided)
    ]
    found = _distinct([*lopsided, *matches], rows, mirrored=True)
    if len(found) != 1 or any(each != set(found[0].columns) for each in tied):
        return None
    [coding] = found
    is_design = any(x.hints(roles.MANIPULATION, roles.SEQUENCE) for x in coding.columns)
    return coding if coding.is_accuracy and not (is_design or _is_fixed(coding, draft)) else None


def _score(column: Column, rows: np.ndarray) -> Coding | None:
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


def _two_values(column: Column, rows: np.ndarray) -> Coding | None:
    counts = column.commonest(rows)
    codes = list(counts)
    if len(codes) < 2 or counts[codes[0]] + counts[codes[1]] < 0.9 * sum(counts.values()):
        return None
    if column.keys[codes[1]] == 1:
        codes[:2] = codes[1], codes[0]
    is_flag = [column.keys[code] for code in codes[:2]] == [1, 0]
    return _coding(column, codes, is_flag and counts[codes[0]] > 0.6 * sum(counts.values()))


def _coding(column: Column, codes: list[int], is_accuracy: bool) -> Coding:
    """The first code is the upper response, and the second is the lower."""
    upper = np.where(column.having(codes[:2]), column.codes == codes[0], np.nan)
    keys = {"response": column.name, "upper": column.label(codes[0])}
    return Coding(keys, [column], upper, is_accuracy, codes[2:])


def _matches(columns: list[Column], rows: np.ndarray) -> list[Coding]:
    """Pairs of columns that agree on most trials but not all, as a choice and its answer do."""
    few = [x for x in columns if 2 <= x.count_levels(rows) <= _MOST_KEYS and x.mean_run(rows) < 10]
    found = []
    for pair in combinations(few, 2):
        if len(set(pair[0].keys).intersection(pair[1].keys)) < 2:
            continue
        choice, answer = sorted(pair, key=lambda x: (not _is_choice(x), -x.count_levels(rows)))
        answers = {answer.keys[code]: code for code in answer.commonest(rows)}
        meant = np.array([*(answers.get(key, -1) for key in choice.keys), -1])[choice.codes]
        known = (meant >= 0) & answer.filled
        both = rows & known
        if both.sum() < 0.9 * (rows & choice.filled).sum():
            continue
        agree = (meant == answer.codes)[both].mean()
        shares = [np.bincount(x[both], minlength=len(answer.keys)) for x in (meant, answer.codes)]
        chance = shares[0] @ shares[1] / both.sum() ** 2
        is_named = _is_choice(choice) and answer.hints(roles.ANSWER_KEY)
        if is_named or chance + 0.15 * (1 - chance) < agree < 1:
            keys = {"response": f"{choice.term} == {answer.term}", "upper": 1}
            stray = [x for x in choice.commonest(rows) if choice.keys[x] not in answers]
            upper = np.where(known, meant == answer.codes, np.nan)
            found.append(Coding(keys, [choice, answer], upper, True, stray))
    return sorted(found, key=lambda x: -x.share(rows))


def _sign(draft: Draft) -> Iterator[Coding]:
    column = draft.outcome_columns[0]
    if (column.numbers[draft.timed] < 0).any():
        upper = np.where(draft.rt > 0, column.numbers > 0, np.nan)
        keys = {"response": f"{column.term} > 0", "upper": 1}
        yield Coding(keys, [column], upper, bool(np.nanmean(upper) > 0.6))


def _is_choice(column: Column) -> bool:
    return column.hints(roles.CHOICE) and not column.hints(roles.ANSWER_KEY, r"^answer$")


def _is_above_chance(coding: Coding, draft: Draft) -> bool:
    """Among the rows of the kinds that are ever right, since a fixation may count as an error."""
    rows, right = draft.timed, draft.timed & (coding.upper == 1)
    for column in draft.other_columns:
        if column.hints(roles.ROW_KIND) and not roles.names_outcome(column.name):
            rows = rows & np.isin(column.codes, column.codes[right])
    return coding.share(rows) > _ABOVE_CHANCE and not _is_fixed(coding, draft)


def _is_fixed(coding: Coding, draft: Draft) -> bool:
    """Whether the design fixes it, as it does an answer key or the validity of a cue."""
    is_mixed = 0.2 < coding.share(draft.timed) < 0.8
    return is_mixed and _share_told_by_design(coding, draft) >= NEARLY_ALL


def _share_told_by_design(coding: Coding, draft: Draft) -> float:
    """By the one column that tells the most."""
    rows = draft.timed & (coding.upper >= 0)
    upper = coding.upper[rows].astype(int)
    if not 0 < upper.mean() < 1:
        return 0.0
    design = [
        x.codes[rows]
        for x in draft.other_columns
        if x not in coding.columns and x.count_levels(rows) > 1
        if not (roles.names_outcome(x.name) or x.hints(roles.AFTERMATH))
        if x.hints(roles.MANIPULATION) or not x.hints(roles.ROW_KIND)
    ]
    return max((share_told(crossed(draft.subject[rows], x), upper) for x in design), default=0.0)


def _words_shared(column: Column, other: Column) -> int:
    """`Probe.ACC` belongs with `Probe.RT`."""
    words = [set(roles.words_of(x.name).split()) - {"response"} for x in (column, other)]
    return len(words[0] & words[1])


def _closest_to_time(draft: Draft, codings: list[Coding]) -> list[Coding]:
    """Those that are named most like the time's column, among those that fill most of its rows."""
    filled = [np.count_nonzero(x.upper[draft.timed] >= 0) for x in codings]
    codings = [x for x, n in zip(codings, filled, strict=True) if 2 * n > max(filled)]
    shared = [_words_shared(x.columns[0], draft.outcome_columns[0]) for x in codings]
    return [x for x, n in zip(codings, shared, strict=True) if n == max(shared)]


def _distinct(codings: list[Coding], rows: np.ndarray, mirrored: bool = False) -> list[Coding]:
    """The first of each set that agree wherever both have a response, or disagree if `mirrored`."""
    distinct: list[Coding] = []
    for coding in codings:
        gaps = (np.abs(coding.upper - x.upper)[rows] for x in distinct)
        shares = [np.nanmean(gap) for gap in gaps if (gap >= 0).any()]
        if 0 not in shares and not (mirrored and 1 in shares):
            distinct.append(coding)
    return distinct


def _describe(coding: Coding, rows: np.ndarray) -> str:
    values = coding.columns[0].examples(rows)
    return f"{values}; {coding.share(rows):.0%} at the upper bound"
