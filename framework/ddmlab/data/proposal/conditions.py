"""Which columns are the experiment's manipulations, and whether each sets drift or caution."""

import numpy as np

from ddmlab.data import roles
from ddmlab.data.guards.giveaways import NEARLY_ALL, share_told
from ddmlab.data.proposal.columns import Column, crossed, determines, without_copies
from ddmlab.data.proposal.draft import Draft, Option
from ddmlab.data.proposal.effects import (
    CLEAR_EFFECT,
    cells_of,
    effect_of,
    measures,
    residuals_of,
    trials_per_cell,
    z_of_groups,
)
from ddmlab.data.proposal.kinds import (
    FEWEST_ERRORS,
    PART,
    could_be_condition,
    follows_choice,
    is_blocked,
    is_dealt_out,
    is_instruction,
    is_named,
    is_only_sorted,
    is_side,
    is_unusable_condition,
)
from ddmlab.data.proposal.parts import parts_as_column

FEWEST_PER_CELL, ENOUGH_FOR_BINS, _AMPLE = 8, 25, 40  # trials of one subject
_MOST_CHEAP_CELLS = 12


def choose(draft: Draft) -> None:
    proposal, rows = draft.proposal, draft.trials
    if not rows.any():
        return
    pending = [x for x in [*draft.columns, *parts_as_column(draft)] if could_be_condition(x, draft)]
    pending.sort(key=lambda x: (not is_named(x, rows), not x.has_words, len(x.name)))
    pending = without_copies(pending, rows)
    chosen = _cross(pending, draft)
    proposal.drift_by = [x.name for x in chosen if not is_instruction(x, rows)]
    proposal.caution_by = [x.name for x in chosen if _sets_caution(x, draft)]
    proposal.has_small_cells = trials_per_cell(draft, chosen) < ENOUGH_FOR_BINS
    proposal.unused += [x.name for x in draft.other_columns if is_unusable_condition(x, rows)]
    if PART in proposal.keys.get("columns", ()) and PART not in [x.name for x in chosen]:
        del proposal.keys["columns"]
    if not proposal.is_accuracy:
        _ask_if_no_stimulus(draft, chosen)
    elif not chosen:
        _ask_if_unusable(draft)


def _cross(pending: list[Column], draft: Draft) -> list[Column]:
    """Take the named columns first, and then each time the one that explains the most."""
    rows = draft.trials
    chosen: list[Column] = []
    effects: dict[Column, float] = {}
    while pending:
        cells = cells_of(draft, chosen)
        effects = effects or {x: effect_of(x, cells, draft) for x in pending}
        column = max(pending, key=lambda x: (is_named(x, rows), effects[x]))
        pending.remove(column)
        if determines(cells, column.codes[rows]):
            continue
        if not _belongs(column, chosen, effects[column], draft):
            draft.proposal.unused.append(column.name)
            continue
        # A finer column replaces a coarser one, unless that is needed for the caution.
        finer = cells_of(draft, [column])
        coarser = [
            x for x in chosen if determines(finer, x.codes[rows]) and not is_blocked(x, rows)
        ]
        chosen, effects = [*(x for x in chosen if x not in coarser), column], {}
    return chosen


def _belongs(column: Column, chosen: list[Column], effect: float, draft: Draft) -> bool:
    """Whether to cross a column with those chosen."""
    rows = draft.trials
    if not _leaves_enough(draft, [*chosen, column]):
        return False
    if is_named(column, rows):
        return True
    if is_side(column, draft) or follows_choice(column, draft):
        return False
    is_block_number = is_blocked(column, rows) and any(
        is_blocked(x, rows) and determines(column.codes[rows], x.codes[rows]) for x in chosen
    )
    if is_block_number:
        return False
    is_designed = is_blocked(column, rows) or is_dealt_out(column, draft)
    if effect > CLEAR_EFFECT:
        return is_designed or _ask_if_set(column, draft)
    return is_designed and _is_cheap(column, chosen, draft)


def _is_cheap(column: Column, chosen: list[Column], draft: Draft) -> bool:
    """Whether a factor with no clear effect leaves few and large conditions, and is no subset."""
    rows, columns = draft.trials, [*chosen, column]
    if any(determines(column.codes[rows], x.codes[rows]) for x in chosen):
        return False
    per_subject = trials_per_cell(draft, []) / trials_per_cell(draft, columns)
    return per_subject <= _MOST_CHEAP_CELLS and trials_per_cell(draft, columns) >= _AMPLE


def _ask_if_no_stimulus(draft: Draft, chosen: list[Column]) -> None:
    """Choices of two stimuli, fitted with one drift, look like slow guessing."""
    upper, subject = draft.upper[draft.trials], cells_of(draft, [])
    told = z_of_groups(residuals_of(upper, subject), cells_of(draft, chosen), subject.max() + 1)
    if told < CLEAR_EFFECT and 0.3 < upper.mean() < 0.7:
        text = (
            "No condition predicts the choice. If a column says which was right, name it in `by`, "
            "or use it in an expression such as `v: k * column`."
        )
        draft.proposal.settle("by", text, [Option({}, "there is no such column")])


def _ask_if_unusable(draft: Draft) -> None:
    """All trials would share one drift, although a column is named as a manipulation."""
    for name in draft.proposal.unused:
        if roles.suggests(name, roles.MANIPULATION):
            text = (
                f"`{name}` seems to be a condition, but it has blanks, many or small "
                "levels, or tells the response. Make a factor of it under `columns`, or use it in "
                "an expression such as `v: k * column`."
            )
            draft.proposal.settle("by", text, [Option({}, "use one drift for all trials")])
            return


def _sets_caution(column: Column, draft: Draft) -> bool:
    """People can change their caution between blocks. Where they do, slower is more accurate."""
    rows = draft.trials
    if is_instruction(column, rows):
        return True
    if is_blocked(column, rows) and not is_only_sorted(column, draft):
        return True
    codes, subject = crossed(column.codes[rows]), cells_of(draft, [])
    speed, right = (residuals_of(x, subject) for x in measures(draft))
    means = [np.bincount(codes, x) / np.bincount(codes) for x in (speed, right)]
    both_change = all(z_of_groups(x, codes, 1) > CLEAR_EFFECT for x in (speed, right))
    return bool(draft.proposal.is_accuracy and both_change and means[0] @ means[1] > 0)


def _ask_if_set(column: Column, draft: Draft) -> bool:
    rows = draft.trials
    options = [
        Option({}, "the experiment set it: give each level a drift", True),
        Option({}, "it records what the subject did: leave it out"),
    ]
    text = f"`{column.name}` ({column.examples(rows)}) goes with performance. Is it a condition?"
    return bool(draft.proposal.settle("by", text, options))


def _leaves_enough(draft: Draft, columns: list[Column]) -> bool:
    """Whether the conditions have enough trials each, and still leave accuracy to be predicted."""
    upper = draft.upper[draft.trials].astype(int)
    can_tell = draft.proposal.is_accuracy and np.bincount(upper, minlength=2).min() >= FEWEST_ERRORS
    most = NEARLY_ALL if is_named(columns[-1], draft.trials) else NEARLY_ALL / 2
    if can_tell and share_told(cells_of(draft, columns), upper) >= most:
        return False
    return trials_per_cell(draft, columns) >= FEWEST_PER_CELL
