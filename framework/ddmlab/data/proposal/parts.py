"""A condition that no column holds, but the gaps in several show."""

import attrs
import numpy as np

from ddmlab.data import roles
from ddmlab.data.proposal.columns import Column
from ddmlab.data.proposal.draft import Draft
from ddmlab.data.proposal.kinds import PART, is_blocked


def parts_as_column(draft: Draft) -> list[Column]:
    """A new column for the parts of an experiment that each fill columns of their own.

    PsychoPy's loops do so, and may be all that tells a speed block from an accuracy block.
    """
    rows, parts = draft.trials, []
    covered = np.zeros(len(rows), bool)
    for column in draft.other_columns:
        own = (column.codes >= 0) & rows
        marker = attrs.evolve(column, codes=own.astype(int))
        is_new = own.any() and not (own & covered).any() and own[rows].mean() < 0.9
        if is_new and is_blocked(marker, rows) and column.hints(roles.SEQUENCE):
            parts.append(column)
            covered |= own
    if not 2 <= len(parts) <= 4 or (covered != rows).any() or PART in draft.table.names:
        return []
    labels = [x.name.split(".")[0] for x in parts]
    formula = f"'{labels[-1]}'"
    for column, label in zip(parts[-2::-1], labels[-2::-1], strict=True):
        formula = f"where(blank({column.term}), {formula}, '{label}')"
    draft.proposal.keys["columns"] = {PART: formula}
    codes = np.argmax([x.codes >= 0 for x in parts], axis=0)
    return [Column(PART, codes, np.array(labels, object))]
