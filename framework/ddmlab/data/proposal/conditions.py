"""Which columns are the experiment's manipulations, and whether each sets drift or caution."""

import math
import re

import attrs
import numpy as np

from ddmlab.data import roles
from ddmlab.data.guards.giveaways import NEARLY_ALL, share_told
from ddmlab.data.people import count_runs
from ddmlab.data.proposal.columns import Column, crossed, determines, without_copies
from ddmlab.data.proposal.draft import Draft, Option
from ddmlab.data.proposal.filters import FEW_BLANKS

_MOST_LEVELS, _MOST_LABELS = 40, 12  # more labels than that name the items
_FEWEST_PER_CELL, _ENOUGH_FOR_BINS, _AMPLE = 8, 25, 40  # trials of one subject
_MOST_CHEAP_CELLS = 12
_FEWEST_ERRORS = 5
_CLEAR_EFFECT = 3.5  # standard deviations
_SMALLEST_EFFECT = 0.002  # as a share of the variance
_SHORTEST_BLOCK = 8  # trials, on average
_PART = "part"


def choose(draft: Draft) -> None:
    proposal, rows = draft.proposal, draft.trials
    if not rows.any():
        return
    pending = [x for x in [*draft.columns, *_parts(draft)] if _could_be_condition(x, draft)]
    pending.sort(key=lambda x: (not _is_named(x, rows), not x.has_words, len(x.name)))
    pending = without_copies(pending, rows)
    chosen: list[Column] = []
    effects: dict[Column, float] = {}
    while pending:
        cells = _cells(draft, chosen)
        effects = effects or {x: _effect(x, cells, draft) for x in pending}
        column = max(pending, key=lambda x: (_is_named(x, rows), effects[x]))
        pending.remove(column)
        if determines(cells, column.codes[rows]):
            continue
        if _belongs(column, chosen, effects[column], draft):
            finer = crossed(draft.subject[rows], column.codes[rows])
            chosen = [
                x for x in chosen if _is_blocked(x, rows) or not determines(finer, x.codes[rows])
            ]
            chosen.append(column)
            effects = {}
        else:
            proposal.unused.append(column.name)

    proposal.drift_by = [x.name for x in chosen if not _is_instruction(x, rows)]
    proposal.caution_by = [x.name for x in chosen if _sets_caution(x, draft)]
    proposal.has_small_cells = _trials_per_cell(draft, chosen) < _ENOUGH_FOR_BINS
    proposal.unused += [x.name for x in draft.other_columns if _is_covariate(x, rows)]
    if _PART in proposal.keys.get("columns", ()) and _PART not in [x.name for x in chosen]:
        del proposal.keys["columns"]
    if not proposal.is_accuracy:
        _ask_if_no_stimulus(draft, chosen)
    elif not chosen:
        _ask_if_unusable(draft)


def _belongs(column: Column, chosen: list[Column], effect: float, draft: Draft) -> bool:
    """Whether to cross a column with those chosen."""
    rows = draft.trials
    if not _leaves_enough(draft, [*chosen, column]):
        return False
    if _is_named(column, rows):
        return True
    if _is_side(column, draft) or _follows_choice(column, draft):
        return False
    is_designed = _is_blocked(column, rows) or _is_dealt_out(column, draft)
    if effect > _CLEAR_EFFECT:
        return is_designed or _ask_if_set(column, draft)
    return is_designed and _is_cheap(column, chosen, draft)


def _is_cheap(column: Column, chosen: list[Column], draft: Draft) -> bool:
    """Whether a factor with no clear effect leaves few and large conditions, and is no subset."""
    rows, columns = draft.trials, [*chosen, column]
    if any(determines(column.codes[rows], x.codes[rows]) for x in chosen):
        return False
    per_subject = _trials_per_cell(draft, []) / _trials_per_cell(draft, columns)
    return per_subject <= _MOST_CHEAP_CELLS and _trials_per_cell(draft, columns) >= _AMPLE


def _is_side(column: Column, draft: Draft) -> bool:
    """Accuracy coding folds the two sides together, whether they are the answer's or the hand's."""
    is_side = column.hints(roles.ANSWER_KEY) or column.labels_hint(roles.SIDE)
    return is_side and draft.proposal.is_accuracy and not _is_blocked(column, draft.trials)


def _follows_choice(column: Column, draft: Draft) -> bool:
    """Whether it repeats a column of choices, or tells accuracy with a column that is not one."""
    rows = draft.trials
    codes, upper = crossed(draft.subject[rows], column.codes[rows]), draft.upper[rows].astype(int)
    if column.count_levels(rows) > 4 or np.bincount(upper, minlength=2).min() < _FEWEST_ERRORS:
        return False
    others = [x for x in draft.columns if x is not column and 1 < x.count_levels(rows) <= 4]
    choices = [x for x in others if x.hints(roles.CHOICE) and not x.hints(roles.ANSWER_KEY)]
    if choices or not draft.proposal.is_accuracy:
        told = (crossed(draft.subject[rows], x.codes[rows]) for x in choices)
        return any(determines(each, codes) for each in told)
    partners = [x for x in others if share_told(crossed(x.codes[rows]), upper) < NEARLY_ALL]
    return any(share_told(crossed(codes, x.codes[rows]), upper) >= NEARLY_ALL for x in partners)


def _ask_if_no_stimulus(draft: Draft, chosen: list[Column]) -> None:
    """Choices of two stimuli, fitted with one drift, look like slow guessing."""
    upper, subject = draft.upper[draft.trials], _cells(draft, [])
    told = _z(_residuals(upper, subject), _cells(draft, chosen), subject.max() + 1)
    if told < _CLEAR_EFFECT and 0.3 < upper.mean() < 0.7:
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
                f"`{name}` seems to be a condition, but it is continuous, has blanks or small "
                "levels, or tells the response. Make a factor of it under `columns`, or use it in "
                "an expression such as `v: k * column`."
            )
            draft.proposal.settle("by", text, [Option({}, "use one drift for all trials")])
            return


def _could_be_condition(column: Column, draft: Draft) -> bool:
    rows, outcomes = draft.trials, draft.outcome_columns
    # Of two columns that are compared, the answer is a stimulus, if it is known which that is.
    is_answer = column in outcomes[2:] and outcomes[1].hints(roles.CHOICE)
    if (column in outcomes and not is_answer) or (column.codes[rows] < 0).mean() > FEW_BLANKS:
        return False
    if not 2 <= len(np.unique(column.codes[rows])) <= _MOST_LEVELS:
        return False
    if determines(draft.subject[rows], column.codes[rows]):
        return False
    if _is_named(column, rows):
        return not column.hints(roles.SUMMARY, roles.TIMING) and not _splits_times(column, draft)
    if roles.names_outcome(column.name) or column.hints(
        roles.AFTERMATH, roles.SUMMARY, roles.TIMING
    ):
        return False
    if column.has_words:
        is_numbered = len({re.sub(r"\d+", "", str(x)) for x in column.levels}) == 1
        is_counter = is_numbered and (column.hints(roles.SEQUENCE) or _is_blocked(column, rows))
        return not is_counter and column.count_levels(rows) <= _MOST_LABELS
    is_rising = (np.diff(column.numbers[rows]) >= 0).mean() > 0.9 and column.count_levels(rows) > 3
    return not (is_rising or column.hints(roles.SEQUENCE) or _splits_times(column, draft))


def _is_named(column: Column, rows: np.ndarray) -> bool:
    """Whether its name or labels say that it is a manipulation, as words for blocks do."""
    if column.name == _PART or _is_instruction(column, rows):
        return True
    if roles.names_outcome(column.name):
        return False
    if column.hints(roles.MANIPULATION):
        return True
    if not column.has_words or column.count_levels(rows) > 4:
        return False
    is_numbered = any(re.search(r"\d", str(level)) for level in column.levels)
    return column.labels_hint(roles.MANIPULATION) or (_is_blocked(column, rows) and not is_numbered)


def _is_instruction(column: Column, rows: np.ndarray) -> bool:
    """Whether its labels ask for speed or accuracy."""
    labels = [column.label(code) for code in column.commonest(rows)]
    return len(labels) <= 4 and sum(roles.suggests(x, roles.CAUTION) for x in labels) > 1


def _is_blocked(column: Column, rows: np.ndarray) -> bool:
    """Whether its runs are far longer than a shuffle would give."""
    shares = np.bincount(column.codes[rows] + 1) / np.count_nonzero(rows)
    by_chance = 1 / (1.001 - float(shares @ shares))
    return column.mean_run(rows) > max(_SHORTEST_BLOCK, 3 * by_chance)


def _is_covariate(column: Column, rows: np.ndarray) -> bool:
    """Whether it is named as a manipulation, but has too many levels or blanks to be a factor."""
    is_sparse = FEW_BLANKS < (column.codes[rows] < 0).mean() < 1
    is_continuous = column.count_levels(rows) > _MOST_LEVELS
    return column.hints(roles.MANIPULATION) and (is_sparse or is_continuous)


def _splits_times(column: Column, draft: Draft) -> bool:
    """Whether it was worked out from the times, as a flag for outliers or a bin's number is."""
    rows = draft.trials
    order = np.lexsort((draft.rt[rows], draft.subject[rows]))
    codes, in_turn = column.codes[rows][order], column.codes[rows]
    return 4 * count_runs(codes) < count_runs(in_turn)


def _sets_caution(column: Column, draft: Draft) -> bool:
    """People can change their caution between blocks. Where they do, slower is more accurate."""
    rows = draft.trials
    if _is_instruction(column, rows) or _is_blocked(column, rows):
        return True
    codes, subject = crossed(column.codes[rows]), _cells(draft, [])
    speed, right = (_residuals(x, subject) for x in _measures(draft))
    means = [np.bincount(codes, x) / np.bincount(codes) for x in (speed, right)]
    both_change = all(_z(x, codes, 1) > _CLEAR_EFFECT for x in (speed, right))
    return bool(draft.proposal.is_accuracy and both_change and means[0] @ means[1] > 0)


def _is_dealt_out(column: Column, draft: Draft) -> bool:
    """Whether its levels are shared out as a design's are. A rating's or a reward's are not."""
    subject, codes = _cells(draft, []), crossed(column.codes[draft.trials])
    counts = np.zeros((subject.max() + 1, codes.max() + 1))
    np.add.at(counts, (subject, codes), 1)
    sizes, levels = counts.sum(axis=1), counts.shape[1]
    if len(sizes) > 1:  # the shares need not be equal, but are the same for all subjects
        shares, df = counts.sum(axis=0) / sizes.sum(), (len(sizes) - 1) * (levels - 1)
    else:
        shares, df = np.full(levels, 1 / levels), levels - 1
    expected = np.outer(sizes, shares)
    if _as_z(((counts - expected) ** 2 / expected).sum(), df) > _CLEAR_EFFECT:
        return False
    # Two codes at random may be the choice itself, if no other column is. A design is more even.
    is_code = not column.has_words or column.labels_hint("^[a-z]$")
    has_choice = any(
        x.hints(roles.CHOICE) for x in draft.columns if x is not draft.outcome_columns[0]
    )
    may_be_choice = levels == 2 and is_code and draft.proposal.is_accuracy and not has_choice
    return not may_be_choice or bool(np.ptp(counts, axis=1).sum() <= 0.01 * sizes.sum())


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
    can_tell = (
        draft.proposal.is_accuracy and np.bincount(upper, minlength=2).min() >= _FEWEST_ERRORS
    )
    most = NEARLY_ALL if _is_named(columns[-1], draft.trials) else NEARLY_ALL / 2
    if can_tell and share_told(_cells(draft, columns), upper) >= most:
        return False
    return _trials_per_cell(draft, columns) >= _FEWEST_PER_CELL


def _trials_per_cell(draft: Draft, columns: list[Column]) -> float:
    return np.count_nonzero(draft.trials) / (_cells(draft, columns).max() + 1)


def _cells(draft: Draft, columns: list[Column]) -> np.ndarray:
    return crossed(draft.subject[draft.trials], *(x.codes[draft.trials] for x in columns))


def _measures(draft: Draft) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's slowness, as its rank so that outliers count for little, and its response."""
    return draft.rt[draft.trials].argsort().argsort().astype(float), draft.upper[draft.trials]


def _effect(column: Column, cells: np.ndarray, draft: Draft) -> float:
    """How clearly it changes speed or response beyond the `cells`, alike in all subjects or not."""
    codes, subject = crossed(column.codes[draft.trials]), _cells(draft, [])
    groupings = [(codes, 1), (crossed(subject, codes), subject.max() + 1)]
    slowness, upper = _measures(draft)
    # A rare error is far from normal, so its share is judged only where there are enough.
    fewest = min(upper.sum(), len(upper) - upper.sum())
    return max(
        _z(_residuals(measure, cells), groups, known)
        for groups, known in groupings
        for measure in ([slowness, upper] if fewest >= 3 * (groups.max() + 1) else [slowness])
    )


def _residuals(measure: np.ndarray, cells: np.ndarray) -> np.ndarray:
    return measure - (np.bincount(cells, measure) / np.bincount(cells))[cells]


def _z(residuals: np.ndarray, groups: np.ndarray, known: int) -> float:
    """How far the groups' means differ beyond chance, if `known` of them were fixed beforehand."""
    df, variance = groups.max() + 1 - known, residuals.var()
    if not (df and variance):
        return 0.0
    chi2 = (np.bincount(groups, residuals) ** 2 / np.bincount(groups)).sum() / variance
    return _as_z(chi2, df) if chi2 - df > _SMALLEST_EFFECT * len(residuals) else 0.0


def _as_z(chi2: float, df: int) -> float:
    """By Fisher's approximation."""
    return math.sqrt(2 * chi2) - math.sqrt(2 * df - 1)


def _parts(draft: Draft) -> list[Column]:
    """A new column for the parts of an experiment that each fill columns of their own.

    PsychoPy's loops do so, and may be all that tells a speed block from an accuracy block.
    """
    rows, parts = draft.trials, []
    covered = np.zeros(len(rows), bool)
    for column in draft.other_columns:
        own = (column.codes >= 0) & rows
        marker = attrs.evolve(column, codes=own.astype(int))
        is_new = own.any() and not (own & covered).any() and own[rows].mean() < 0.9
        if is_new and _is_blocked(marker, rows) and column.hints(roles.SEQUENCE):
            parts.append(column)
            covered |= own
    if not 2 <= len(parts) <= 4 or (covered != rows).any() or _PART in draft.table.names:
        return []
    labels = [x.name.split(".")[0] for x in parts]
    formula = f"'{labels[-1]}'"
    for column, label in zip(parts[-2::-1], labels[-2::-1], strict=True):
        formula = f"where(blank({column.term}), {formula}, '{label}')"
    draft.proposal.keys["columns"] = {_PART: formula}
    codes = np.argmax([x.codes >= 0 for x in parts], axis=0)
    return [Column(_PART, codes, np.array(labels, object))]
