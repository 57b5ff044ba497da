"""Which column holds the response: its accuracy if the file has or gives that, or the choice."""

from itertools import combinations

import numpy as np

from ddmlab.data import roles
from ddmlab.data.guards.giveaways import NEARLY_ALL, share_told
from ddmlab.data.proposal.codings import (
    MOST_KEYS,
    Coding,
    as_matches,
    as_pair,
    as_score,
    as_sign,
    is_choice,
)
from ddmlab.data.proposal.columns import Column, crossed, first_of_each_kind
from ddmlab.data.proposal.draft import Draft, Option
from ddmlab.data.proposal.effects import CLEAR_EFFECT, z_of_groups

_ABOVE_CHANCE = 0.55
_MOSTLY = 0.3  # of the rarer response


def choose(draft: Draft) -> bool:
    """Whether there is a response to go on with."""
    rows = draft.timed
    usable = [x for x in draft.other_columns if 4 * x.filled[rows].sum() > rows.sum()]
    usable = [x for x in usable if not x.hints(roles.SUMMARY, roles.TIMING, roles.PERSON)]
    usable.sort(key=lambda x: (-_words_shared(x, draft.outcome_columns[0]), len(x.name)))
    scores = [coding for x in usable if (coding := as_score(x, rows))]
    matches = as_matches(usable, rows)
    pairs = [coding for x in usable if (coding := as_pair(x, rows))]
    if not (scores or any(is_choice(x.columns[0]) for x in pairs)):  # as in a go/no-go task
        choices = filter(is_choice, usable)
        pairs += [coding for x in choices if (coding := as_pair(x, draft.kept))]
    pairs.sort(key=lambda x: (not is_choice(x.columns[0]), -abs(x.share(rows) - 0.5)))
    signs = list(as_sign(draft))

    clear = _clear(draft, scores, matches, pairs, signs)
    rivals = [clear] if clear else _distinct([*scores, *matches[:4], *signs, *pairs], rows)
    options = [Option(x.keys, _describe(x, rows), x) for x in rivals]
    text = "What is the response? Accuracy is best, or else the choice."
    if (coding := draft.proposal.settle("response", text, options, bool(clear))) is None:
        return False
    # A plain 1 or 0 is a choice after all, if some stimulus mostly gets the 0.
    has_stimulus = coding in pairs and _share_told_by_design(coding, draft) > _MOSTLY
    draft.upper, draft.proposal.is_accuracy = coding.upper, coding.is_accuracy and not has_stimulus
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
    """The coding that has no rival, in the best of these kinds that the table has."""
    rows = draft.timed
    if scores:
        fallible = [x for x in scores if x.share(rows) < 1]
        scores = _closest_to_time(draft, _distinct(fallible or scores, rows))
        is_alone = len(scores) == 1 and (fallible or all(x.share(rows) == 1 for x in matches))
        return scores[0] if is_alone and _is_above_chance(scores[0], draft) else None
    choices = _distinct([x for x in pairs if is_choice(x.columns[0])], rows, mirrored=True)
    choices = _closest_to_time(draft, choices)
    if named := [x for x in matches if is_choice(x.columns[0])]:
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
    if is_design or not coding.is_accuracy or _is_fixed(coding, draft):
        return None
    # A rare 0 is an error, but a rare 1 or 2 may also flag a catch trial or an invalid cue.
    is_plain = coding in matches or not coding.columns[0].numbers[coding.upper == 0].any()
    return coding if is_plain or _varies_with_design(coding, draft) else None


def _varies_with_design(coding: Coding, draft: Draft) -> bool:
    """As accuracy does with difficulty: clearly, though both values come at every level."""
    rows = draft.timed & (coding.upper >= 0)
    upper = coding.upper[rows]
    for column in draft.other_columns:
        if column in coding.columns or not 1 < column.count_levels(rows) <= MOST_KEYS:
            continue
        codes = crossed(column.codes[rows])
        shares = np.bincount(codes, upper) / np.bincount(codes)
        is_mixed = ((shares > 0.5) & (shares < 1)).all()
        if is_mixed and z_of_groups(upper - upper.mean(), codes, 1) > CLEAR_EFFECT:
            return True
    return False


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

    def are_alike(one: Coding, other: Coding) -> bool:
        gaps = np.abs(one.upper - other.upper)[rows]
        return bool((gaps >= 0).any()) and np.nanmean(gaps) in ((0, 1) if mirrored else (0,))

    return first_of_each_kind(codings, are_alike)


def _describe(coding: Coding, rows: np.ndarray) -> str:
    values = coding.columns[0].examples(rows)
    return f"{values}; {coding.share(rows):.0%} at the upper bound"
