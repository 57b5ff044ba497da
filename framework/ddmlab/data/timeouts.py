"""Telling timeouts from rows that are not trials, such as instructions and fixations."""

import attrs
import numpy as np

from ddmlab.data import roles
from ddmlab.data.factors import Factor
from ddmlab.data.table import Table
from ddmlab.errors import UserError
from ddmlab.labels import is_numeric

_MOST_LISTED = 8


@attrs.frozen(eq=False)
class Timeouts:
    """The `rows` that count as timeouts and, by column, those that are `unlike` any `answered`."""

    rows: np.ndarray
    answered: np.ndarray
    unlike: dict[str, np.ndarray]

    @classmethod
    def of(
        cls, table: Table, rows: np.ndarray, answered: np.ndarray, response_columns: frozenset[str]
    ) -> "Timeouts":
        """A real timeout may differ in the `response_columns`, and in any named like them."""
        names = [
            name
            for name, origins in table.origins.items()
            if origins == {name} and name not in response_columns and not _named_as_outcome(name)
        ]
        if not (rows.any() and answered.any()):
            names = []
        unlike = {name: rows & _unlike(table, name, answered) for name in names}
        return cls(rows, answered, {name: odd for name, odd in unlike.items() if odd.any()})

    def note(self, used: np.ndarray) -> str | None:
        if not (count := np.count_nonzero(self.rows & used)):
            return None
        return f"{count:,} of the trials ({count / np.count_nonzero(used):.1%}) count as timeouts."

    def check_are_trials(self, table: Table, used: np.ndarray) -> None:
        """Stop if a timeout that is still in use may be no trial at all."""
        counts = {name: int(np.count_nonzero(odd & used)) for name, odd in self.unlike.items()}
        if not (most := max(counts.values(), default=0)):
            return
        levels = {
            name: Factor.of(table.cells(name)[self.answered]).levels.tolist()
            for name, count in counts.items()
            if count == most
        }
        name = min(levels, key=lambda name: len(levels[name]))
        # A blank is not equal even to itself, so `x == x` keeps the rows that have an `x`.
        test = f"in {levels[name]}" if len(levels[name]) <= _MOST_LISTED else f"== {name}"
        raise UserError(
            f"This row ({most:,} in all) would count as a timeout, but its `{name}` is unlike that "
            "of any answered trial. If such rows are not trials, but instructions or fixations, "
            f"drop them with `keep: {name} {test}`. If they are trials, and `{name}` only records "
            "the response, list it under `response_columns`.",
            ("data", "deadline"),
            table.place(int((self.unlike[name] & used).argmax())),
        )


def _named_as_outcome(name: str) -> bool:
    return roles.suggests(name, roles.OUTCOME) and not roles.suggests(name, roles.ANSWER_KEY)


def _unlike(table: Table, name: str, answered: np.ndarray) -> np.ndarray:
    """The rows that are blank where no answered row is, or lack a label that they all share."""
    if is_numeric(cells := table.cells(name)):
        blank = np.isnan(cells)
    else:
        codes = table.factor(name).codes
        if (shared := codes[answered].min()) == codes[answered].max() >= 0:
            return codes != shared
        blank = codes < 0
    return blank & ~blank[answered].any()
