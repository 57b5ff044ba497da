"""What kind of thing a column is: a manipulation, bookkeeping, or a record of what happened."""

import re

import attrs
import numpy as np

from ddmlab.data import roles
from ddmlab.data.guards.giveaways import NEARLY_ALL, share_told
from ddmlab.data.people import count_runs
from ddmlab.data.proposal.columns import Column, crossed, determines
from ddmlab.data.proposal.draft import Draft
from ddmlab.data.proposal.effects import CLEAR_EFFECT, as_z, cells_of, effect_of, large_effect
from ddmlab.data.proposal.filters import FEW_BLANKS

_MOST_LEVELS, _MOST_LABELS = 40, 12  # more labels than that name the items
_MOST_BLOCKS = 4
FEWEST_ERRORS = 5
_SHORTEST_BLOCK = 8  # trials, on average
PART = "part"


def is_side(column: Column, draft: Draft) -> bool:
    """Accuracy coding folds the two sides together, whether they are the answer's or the hand's."""
    says_side = column.hints(roles.ANSWER_KEY) or column.labels_hint(roles.SIDE)
    return says_side and draft.proposal.is_accuracy and not is_blocked(column, draft.trials)


def follows_choice(column: Column, draft: Draft) -> bool:
    """Whether it repeats a column of choices, or tells accuracy with a column that is not one."""
    rows = draft.trials
    codes, upper = crossed(draft.subject[rows], column.codes[rows]), draft.upper[rows].astype(int)
    if column.count_levels(rows) > 4 or np.bincount(upper, minlength=2).min() < FEWEST_ERRORS:
        return False
    others = [x for x in draft.columns if x is not column and 1 < x.count_levels(rows) <= 4]
    choices = [x for x in others if x.hints(roles.CHOICE) and not x.hints(roles.ANSWER_KEY)]
    if choices or not draft.proposal.is_accuracy:
        told = (crossed(draft.subject[rows], x.codes[rows]) for x in choices)
        return any(determines(each, codes) for each in told)
    partners = [x for x in others if share_told(crossed(x.codes[rows]), upper) < NEARLY_ALL]
    return any(share_told(crossed(codes, x.codes[rows]), upper) >= NEARLY_ALL for x in partners)


def could_be_condition(column: Column, draft: Draft) -> bool:
    rows, outcomes = draft.trials, draft.outcome_columns
    # Of two columns that are compared, the answer is a stimulus, if it is known which that is.
    is_answer = column in outcomes[2:] and outcomes[1].hints(roles.CHOICE)
    if (column in outcomes and not is_answer) or (column.codes[rows] < 0).mean() > FEW_BLANKS:
        return False
    if not 2 <= len(np.unique(column.codes[rows])) <= _MOST_LEVELS:
        return False
    if determines(draft.subject[rows], column.codes[rows]):
        return False
    if column.hints(roles.SUMMARY) or _splits_times(column, draft):
        return False
    if is_named(column, rows):
        return True
    if roles.names_outcome(column.name) or column.hints(roles.AFTERMATH):
        return False
    levels = column.count_levels(rows)

    def has_effect_over(size: float) -> bool:
        return effect_of(column, cells_of(draft, []), draft) > size

    if _is_bookkeeping(column, rows):
        return levels <= _MOST_BLOCKS and has_effect_over(large_effect(draft))
    if column.hints(roles.TIMING):  # a jitter, unless it matters
        return levels <= _MOST_LABELS and has_effect_over(CLEAR_EFFECT)
    return levels <= _MOST_LABELS or not column.has_words


def _is_bookkeeping(column: Column, rows: np.ndarray) -> bool:
    """Whether it counts trials, blocks or sessions. These count only if they differ greatly."""
    if column.has_words:
        is_numbered = len({re.sub(r"\d+", "", str(x)) for x in column.levels}) == 1
        return is_numbered and (column.hints(roles.SEQUENCE) or is_blocked(column, rows))
    is_rising = (np.diff(column.numbers[rows]) >= 0).mean() > 0.9 and column.count_levels(rows) > 3
    return bool(is_rising) or column.hints(roles.SEQUENCE)


def is_named(column: Column, rows: np.ndarray) -> bool:
    """Whether its name or labels say that it is a manipulation, as words for blocks do."""
    if column.name == PART or is_instruction(column, rows):
        return True
    if roles.names_outcome(column.name) or column.hints(r"\brating\b"):
        return False
    if column.hints(roles.MANIPULATION):
        return True
    if not column.has_words or column.count_levels(rows) > 4:
        return False
    is_numbered = any(re.search(r"\d", str(level)) for level in column.levels)
    return column.labels_hint(roles.MANIPULATION) or (is_blocked(column, rows) and not is_numbered)


def is_instruction(column: Column, rows: np.ndarray) -> bool:
    """Whether its labels ask for speed or accuracy."""
    labels = [column.label(code) for code in column.commonest(rows)]
    return len(labels) <= 4 and sum(roles.suggests(x, roles.CAUTION) for x in labels) > 1


def is_blocked(column: Column, rows: np.ndarray) -> bool:
    """Whether its runs are far longer than a shuffle would give."""
    shares = np.bincount(column.codes[rows] + 1) / np.count_nonzero(rows)
    by_chance = 1 / (1.001 - float(shares @ shares))
    return column.mean_run(rows) > max(_SHORTEST_BLOCK, 3 * by_chance)


def is_only_sorted(column: Column, draft: Draft) -> bool:
    """Whether its runs come from sorting the table, and not from the order of the trials."""
    rows = draft.trials
    if is_blocked(attrs.evolve(column, codes=(draft.upper == 1).astype(int)), rows):
        return True  # nobody makes all their errors in a row
    subject, codes = draft.subject[rows], column.codes[rows]
    for counter in draft.other_columns:
        numbers = counter.numbers[rows]
        if not (counter.hints(roles.SEQUENCE) and np.isfinite(numbers).all()):
            continue
        if crossed(subject, counter.codes[rows]).max() + 1 == len(codes):
            in_turn = attrs.evolve(column, codes=codes[np.lexsort((numbers, subject))])
            is_rising = (np.diff(numbers) > 0).mean() > 0.8  # unlike the number of a list's row
            if is_rising and not is_blocked(in_turn, np.ones(len(codes), bool)):
                return True
    return False


def is_unusable_condition(column: Column, rows: np.ndarray) -> bool:
    """Whether it is named as a manipulation, but has too many levels or blanks to be a factor."""
    is_sparse = FEW_BLANKS < (column.codes[rows] < 0).mean() < 1
    has_many_levels = column.count_levels(rows) > _MOST_LEVELS
    return column.hints(roles.MANIPULATION) and (is_sparse or has_many_levels)


def _splits_times(column: Column, draft: Draft) -> bool:
    """Whether it was worked out from the times, as a flag for outliers or a bin's number is."""
    rows = draft.trials
    order = np.lexsort((draft.rt[rows], draft.subject[rows]))
    codes, in_turn = column.codes[rows][order], column.codes[rows]
    return 4 * count_runs(codes) < count_runs(in_turn)


def is_dealt_out(column: Column, draft: Draft) -> bool:
    """Whether its levels are shared out as a design's are. A rating's or a reward's are not."""
    rows = draft.kept & column.filled  # a design also counts the trials that were missed
    subject, codes = crossed(draft.subject[rows]), crossed(column.codes[rows])
    counts = np.zeros((subject.max() + 1, codes.max() + 1))
    np.add.at(counts, (subject, codes), 1)
    sizes, levels = counts.sum(axis=1), counts.shape[1]
    if len(sizes) > 1:  # the shares need not be equal, but are the same for all subjects
        shares, df = counts.sum(axis=0) / sizes.sum(), (len(sizes) - 1) * (levels - 1)
    else:
        shares, df = np.full(levels, 1 / levels), levels - 1
    expected = np.outer(sizes, shares)
    if as_z(((counts - expected) ** 2 / expected).sum(), df) > CLEAR_EFFECT:
        return False
    # Two codes at random may be the choice itself, if no other column is. A design is more even.
    is_code = not column.has_words or column.labels_hint("^[a-z]$")
    has_choice = any(
        x.hints(roles.CHOICE) for x in draft.columns if x is not draft.outcome_columns[0]
    )
    may_be_choice = levels == 2 and is_code and draft.proposal.is_accuracy and not has_choice
    gaps = np.ptp(counts, axis=1)  # a few subjects' choices may be nearly even by chance
    is_even = gaps.max() <= 1 or (len(sizes) > 5 and gaps.sum() <= 0.01 * sizes.sum())
    return not may_be_choice or bool(is_even)
