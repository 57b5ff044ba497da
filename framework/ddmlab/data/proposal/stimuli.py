"""Where a file has both the choice and the right answer, the bounds can be the two choices."""

from contextlib import suppress
from typing import Any

import numpy as np

from ddmlab.data import roles
from ddmlab.data.proposal.codings import as_matches
from ddmlab.data.proposal.columns import Column
from ddmlab.data.proposal.conditions import ENOUGH_FOR_BINS, FEWEST_PER_CELL
from ddmlab.data.proposal.draft import Draft, Proposal
from ddmlab.data.reading import read_trials
from ddmlab.errors import UserError

_STIMULUS = r"^(s|stim|stimulus)$"


def choose(draft: Draft) -> None:
    """Write the response as the choice, if that reads the very same trials as its accuracy does."""
    proposal, rows = draft.proposal, draft.trials
    if proposal.open or not proposal.is_accuracy:
        return
    for coding in as_matches(draft.columns, rows):
        choice, answer = sorted(coding.columns, key=_likeness_to_choice, reverse=True)
        # Their accuracy is the same either way round, so only names can tell which is which.
        is_clear = _likeness_to_choice(choice) > _likeness_to_choice(answer)
        labels = sorted(answer.commonest(rows))
        if is_clear and len(labels) == 2 and np.array_equal(coding.upper[rows], draft.upper[rows]):
            keys = {
                "response": choice.name,
                "upper": answer.label(labels[1]),
                "stimulus": answer.name,
            }
            with suppress(UserError):
                if _write_if_alike(proposal, keys):
                    proposal.unused = [x for x in proposal.unused if x != answer.name]
                    return


def _likeness_to_choice(column: Column) -> int:
    if column.hints(roles.ANSWER_KEY, _STIMULUS):
        return -1
    return int(column.hints(roles.CHOICE, "^r$") and not column.hints("^answer$"))


def _write_if_alike(proposal: Proposal, keys: dict[str, Any]) -> bool:
    old, new = read_trials(**proposal.keys), read_trials(**proposal.keys | keys)
    conditions = list(dict.fromkeys(proposal.drift_by + proposal.caution_by))
    crossed = list(dict.fromkeys([*conditions, *new.design_columns]))
    old, new = old.complete(conditions), new.complete(crossed)
    per_cell = len(new) / sum(len(each.conditions) for each in new.samples(crossed).values())
    same_rows = np.array_equal(old.ledger.used, new.ledger.used)
    if not (same_rows and old.table["rt"].equals(new.table["rt"]) and per_cell >= FEWEST_PER_CELL):
        return False
    proposal.write(keys)
    proposal.side, proposal.is_accuracy = new.side, False
    proposal.has_small_cells |= per_cell < ENOUGH_FOR_BINS
    return True
