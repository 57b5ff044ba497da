"""Whether a task had more than two choices, which a column of accuracy would hide."""

from itertools import combinations

import numpy as np

from ddmlab.data import roles
from ddmlab.data.proposal.codings import MOST_KEYS
from ddmlab.data.proposal.columns import Column, crossed, determines
from ddmlab.data.proposal.draft import Draft, Option
from ddmlab.data.proposal.kinds import FEWEST_ERRORS

_RESPONSE_KEYS = ["response", "upper"]
_SMALLEST_SHARE = 0.03  # of a subject's right answers; a rarer key is a slip


def ask_if_many(draft: Draft) -> None:
    """Open the response again, so that its user has to accept the approximation."""
    if column := _column_of_many(draft):
        written = draft.proposal.keys
        keys = {key: written.pop(key) for key in _RESPONSE_KEYS if key in written}
        text = (
            f"The task seems to have more than two choices (`{column.name}`: "
            f"{column.examples(draft.trials)}), and the model has two. It can take all errors for "
            "one response, but that is an approximation. Do you accept it?"
        )
        draft.proposal.settle("response", text, [Option(keys, "yes, fit right against wrong")])


def _column_of_many(draft: Draft) -> Column | None:
    """A column which shows that one subject had three or more responses to choose from."""
    right, wrong = (draft.trials & (draft.upper == each) for each in (1, 0))
    if not (draft.proposal.is_accuracy and right.any()):
        return None
    counts = {
        x: _count_choices(x, right, draft)
        for x in draft.columns
        if x.filled[right].mean() > 0.9 and 1 < x.count_levels(right) <= MOST_KEYS
        if not x.hints(roles.RT, roles.TIMING, roles.SUMMARY, roles.SEQUENCE, roles.AFTERMATH)
    }
    many = [x for x in counts if counts[x] > 2]
    for a, b in combinations(many, 2):
        if _are_choice_and_answer(a, b, right, wrong, draft):
            return b if b.hints(roles.CHOICE) else a
    named = [x for x in counts if x.hints(roles.CHOICE, roles.ANSWER_KEY) and counts[x] > 1]
    return named[0] if named and set(named) <= set(many) else None


def _count_choices(column: Column, right: np.ndarray, draft: Draft) -> float:
    """For a typical subject, since the keys may differ between them."""
    rows = right & column.filled
    subject = crossed(draft.subject[rows])
    cells = crossed(subject, column.codes[rows])
    _, first, sizes = np.unique(cells, return_index=True, return_counts=True)
    is_common = sizes > _SMALLEST_SHARE * np.bincount(subject)[subject[first]]
    return float(np.median(np.bincount(subject[first], is_common)))


def _are_choice_and_answer(
    a: Column, b: Column, right: np.ndarray, wrong: np.ndarray, draft: Draft
) -> bool:
    """Whether their values pair off on right trials, and one answer has several wrong choices."""
    rows = (right | wrong) & a.filled & b.filled
    x, y = (crossed(draft.subject[rows], each.codes[rows]) for each in (a, b))
    right, wrong = right[rows], wrong[rows]
    if wrong.sum() < FEWEST_ERRORS or not determines(x[right], y[right]):
        return False
    pairs = crossed(x, y)
    is_broken = np.isin(pairs[wrong], pairs[right]).mean() < 0.1
    return bool(is_broken and determines(y[right], x[right]) and not determines(x[wrong], y[wrong]))
