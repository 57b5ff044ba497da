"""Which rows are not trials of the task: practice, and screens such as instructions."""

import numpy as np

from ddmlab.data import roles
from ddmlab.data.people import count_runs
from ddmlab.data.proposal.columns import Column, determines
from ddmlab.data.proposal.draft import Draft

FEW_BLANKS = 0.02  # as a share of the trials; so few can be dropped from a condition
_MOST_KINDS = 40  # of row, in a column that names them
_MOST_IN_CYCLE = 6  # rows of one trial
_FEWEST_LEFT = 3  # of each response
_YES = (1, "yes", "y")
_SHORTEST_BLOCK = 3  # trials, on average; the word "train" may also be a stimulus


def drop_practice(draft: Draft) -> None:
    found = [each for column in draft.other_columns if (each := _practice(column, draft))]
    for test, rows in sorted(found, key=lambda x: -np.count_nonzero(x[1] & draft.timed)):
        own = rows[draft.timed]
        if own.any() and not own.all() and 2 * own.sum() >= _SHORTEST_BLOCK * count_runs(own):
            is_clear = own.mean() < 0.4
            draft.has_dropped_practice |= _offer(draft, test, rows, "seem to be practice", is_clear)


def _practice(column: Column, draft: Draft) -> tuple[str, np.ndarray] | None:
    """A test that drops the rows which this column marks as practice, and those rows."""
    counts = column.commonest(draft.timed)
    if column.hints(roles.PRACTICE):
        yes = [x for x in counts if column.keys[x] in _YES]
        if yes and len(counts) <= 2 and not column.hints(roles.SEQUENCE):
            return draft.test_without(column, yes), column.having(yes)
        if (column.codes[draft.timed] < 0).any():  # as PsychoPy fills a loop's columns
            return f"blank({column.term})", column.codes >= 0
    labels = column.commonest(draft.kept) if len(counts) <= _MOST_KINDS else {}
    said = [code for code in labels if roles.suggests(column.label(code), roles.PRACTICE)]
    return (draft.test_without(column, said), column.having(said)) if said else None


def ask_about_first_block(draft: Draft) -> None:
    """A short block that opens each subject's trials may be practice, whatever it is called."""
    rows = draft.kept
    if draft.has_dropped_practice or not rows.any():
        return
    first = np.unique(draft.subject[rows], return_index=True)[1]
    for column in draft.other_columns:
        codes = column.codes[rows]
        code = int(codes[first[0]])
        own, others = codes == code, np.bincount(codes[codes != code] + 1)
        if not (own[first].all() and others.any() and own.sum() >= 5 * len(first)):
            continue
        is_short = own.sum() < 0.6 * np.median(others[others > 0])
        is_opening = count_runs(own) <= 2 * len(first) and not roles.names_outcome(column.name)
        if is_short and is_opening and not column.hints(roles.SUMMARY, roles.TIMING):
            test = draft.test_without(column, [code]) if code >= 0 else f"not blank({column.term})"
            reason = "make a short first block, as practice does"
            _offer(draft, test, column.codes == code, reason, is_clear=False)
            return


def ask_about_blank_conditions(draft: Draft) -> None:
    """Trials with no condition may be fillers or practice, or the blank may be a level."""
    for column in draft.other_columns:
        blank = column.codes < 0
        is_condition = column.hints(roles.MANIPULATION) and column.count_levels(draft.trials) > 1
        if is_condition and FEW_BLANKS < blank[draft.trials].mean() < 0.5:
            _offer(draft, f"not blank({column.term})", blank, f"have no `{column.name}`", False)


def _offer(draft: Draft, test: str, rows: np.ndarray, reason: str, is_clear: bool) -> bool:
    """Whether the rows are dropped."""
    count, total = np.count_nonzero(rows & draft.timed), np.count_nonzero(draft.timed)
    text = f"{count:,} of {total:,} trials {reason}. Which should be used?"
    return draft.settle_keep(text, {test: ~rows}, is_clear)


def drop_screens(draft: Draft) -> None:
    """Drop instructions, fixations and the like, by as few columns as will do."""
    while found := [(x, codes) for x in draft.other_columns if (codes := _screens(x, draft))]:
        column, codes = max(found, key=lambda x: _merit(x[0], x[1], draft))
        staying = [x for x in np.unique(column.codes[draft.kept]).tolist() if x not in codes]
        if -1 in staying:
            draft.keep(draft.test_without(column, codes), ~column.having(codes))
        elif codes == [-1]:
            draft.keep(f"not blank({column.term})", column.codes >= 0)
        else:
            draft.keep(column.test(staying), column.having(staying))


def ask_about_kinds(draft: Draft) -> None:
    """A trial may have several rows that all look like responses, as when feedback copies it."""
    for column in draft.other_columns:
        rows = draft.trials
        codes, kinds = column.codes[rows], list(column.commonest(rows))
        if not (column.hints(roles.ROW_KIND) and 2 <= len(kinds) <= _MOST_IN_CYCLE):
            continue
        if determines(draft.subject[rows], codes):
            continue
        kinds.sort(key=lambda code: roles.suggests(column.label(code), roles.SCREEN))
        is_cycle = (codes[len(kinds) :] == codes[: -len(kinds)]).mean() > 0.9
        is_cycle &= column.mean_run(rows) < 1.1 and not column.hints(roles.MANIPULATION)
        if is_cycle or roles.suggests(column.label(kinds[-1]), roles.SCREEN):
            tests = {column.test([code]): column.having([code]) for code in kinds}
            draft.settle_keep(f"Which rows are the decisions, by their `{column.name}`?", tests)


def _merit(column: Column, codes: list[int], draft: Draft) -> tuple:
    dropped = np.count_nonzero(column.having(codes) & draft.kept)
    return dropped, column.has_words, column.hints(roles.ROW_KIND), -column.count_levels(draft.kept)


def _screens(column: Column, draft: Draft) -> list[int]:
    """The codes that mark rows which are no trials. A timeout or an error is a trial."""
    codes = np.unique(column.codes[draft.kept]).tolist()
    if not 2 <= len(codes) <= _MOST_KINDS:
        return []
    if roles.names_outcome(column.name) or column.hints(roles.AFTERMATH, roles.SUMMARY):
        return []
    screens = [code for code in codes if _is_screen(column, code, draft)]
    left, now = (
        np.bincount(draft.upper[rows].astype(int), minlength=2)
        for rows in (draft.trials & ~column.having(screens), draft.trials)
    )
    # If next to no errors were left, the column would only be telling the errors apart.
    is_told = (left < np.minimum(now, _FEWEST_LEFT)).any()
    is_named = any(x >= 0 and roles.suggests(column.label(x), roles.SCREEN) for x in screens)
    return screens if is_named or not is_told else []


def _is_screen(column: Column, code: int, draft: Draft) -> bool:
    own = draft.kept & (column.codes == code)
    answers, rt = draft.upper[own & draft.trials], draft.rt[own & draft.trials]
    label = column.label(code) if code >= 0 else ""
    if roles.suggests(label, roles.NO_ANSWER, roles.ERROR) or len(set(answers)) > 1:
        return False
    others = draft.trials & ~own
    if not others.any():
        return False
    if roles.suggests(label, roles.SCREEN):
        return True
    is_kind = column.hints(roles.ROW_KIND)
    if not len(answers):
        return is_kind or (code < 0 and _count_gaps(own, draft) > 1)
    is_fixed = len(rt) > 4 and np.ptp(np.quantile(rt, [0.1, 0.9])) < 0.1 * np.median(rt)
    is_early = rt.max() < draft.rt[others].max()  # or they may be timeouts
    is_never_right = draft.proposal.is_accuracy and answers[0] == 0 and len(answers) > 2
    return (is_fixed and is_early) or (is_kind and is_never_right) or _count_gaps(own, draft) > 1


def _count_gaps(rows: np.ndarray, draft: Draft) -> int:
    """How many columns of the design are blank in all these rows, and in no other trial."""
    others = draft.trials & ~rows
    return sum(
        (x.codes[rows] < 0).all() and x.filled[others].all()
        for x in draft.columns
        if not (roles.names_outcome(x.name) or x.hints(roles.AFTERMATH))
        if x is not draft.outcome_columns[0] and x is not draft.outcome_columns[1]
    )
