"""The account of every row that was read: used, or dropped and why."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

if TYPE_CHECKING:
    import pandas as pd

NO_SUBJECT = "(none)"
REMOVED_BY_KEEP = "removed by keep"


@attrs.frozen(eq=False)
class Ledger:
    """What became of each row, and `notes` on what a reader of the results should know.

    `subject` indexes `subjects`, or is -1. `fate` is 0 for a used row, or else 1 more than the
    index of the first of `reasons` that applied to it.
    """

    subjects: Sequence[str]
    subject: np.ndarray
    fate: np.ndarray
    reasons: tuple[str, ...] = ()
    notes: list[str] = attrs.Factory(list)

    @cached_property
    def used(self) -> np.ndarray:
        return self.fate == 0

    def dropping(self, rows: np.ndarray, reason: str) -> "Ledger":
        """This ledger with the marked rows dropped, unless they have been already."""
        if not (rows := rows & self.used).any():
            return self
        fate = self.fate.copy()
        fate[rows] = len(self.reasons) + 1
        return attrs.evolve(self, fate=fate, reasons=(*self.reasons, reason))

    def noting(self, *notes: str | None) -> "Ledger":
        joined = list(dict.fromkeys(filter(None, (*self.notes, *notes))))
        return self if joined == self.notes else attrs.evolve(self, notes=joined)

    def without_note(self, note: str | None) -> "Ledger":
        return attrs.evolve(self, notes=[each for each in self.notes if each != note])

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each subject: `read`, a column for each reason to drop a row, and `used`."""
        import pandas as pd

        rows = [
            {"subject": subject, "read": sum(counts)}
            | dict(zip(self.reasons, counts[1:], strict=True))
            | {"used": counts[0]}
            for subject, counts in self._counts().items()
        ]
        return pd.DataFrame(rows)

    def to_dict(self) -> dict[str, Any]:
        """The totals (`read`, `dropped` by reason, `used`), the same by subject, and the notes."""

        def account(counts: Sequence[int]) -> dict[str, Any]:
            dropped = {why: n for why, n in zip(self.reasons, counts[1:], strict=True) if n}
            return {"read": sum(counts), "dropped": dropped, "used": counts[0]}

        counts = self._counts()
        total = account([sum(column) for column in zip(*counts.values(), strict=True)])
        subjects = {subject: account(own) for subject, own in counts.items()}
        return total | {"subjects": subjects, "notes": list(self.notes)}

    def lost_subjects(self) -> dict[str, str]:
        """The commonest reason for each subject with no row left, unless `keep` took them all."""
        lost = {}
        for subject, account in self.to_dict()["subjects"].items():
            dropped = {why: n for why, n in account["dropped"].items() if why != REMOVED_BY_KEEP}
            if dropped and not account["used"] and subject != NO_SUBJECT:
                lost[subject] = max(dropped, key=dropped.__getitem__)
        return lost

    def __str__(self) -> str:
        total = self.to_dict()
        lines = [f"{total['read']:,} rows read, {total['used']:,} used"]
        lines += [f"  {count:,} dropped: {why}" for why, count in total["dropped"].items()]
        return "\n".join([*lines, *self.notes])

    def _counts(self) -> dict[str, list[int]]:
        names, fates = [*self.subjects, NO_SUBJECT], len(self.reasons) + 1
        cell = self.subject % len(names) * fates + self.fate
        counts = np.bincount(cell, minlength=len(names) * fates).reshape(-1, fates).tolist()
        return {name: own for name, own in zip(names, counts, strict=True) if any(own)}
