"""All that is known of each row that was read. Guards judge it, and `Trials` presents it."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import attrs
import numpy as np

from ddmlab.data.factors import Factor, select
from ddmlab.data.ledger import Ledger
from ddmlab.data.sample import TIMEOUT
from ddmlab.data.table import RawTable
from ddmlab.data.timing import slowest_quarter

if TYPE_CHECKING:
    from ddmlab.data.settings import DataSettings


@attrs.frozen(eq=False)
class Rows:
    """The arrays have an entry for every row, whether or not the `ledger` uses it."""

    settings: "DataSettings"
    table: RawTable
    ledger: Ledger
    origins: Mapping[str, frozenset[str]]
    """The files' columns that `rt`, `response`, `keep` and `response_columns` each depend on."""
    kept: np.ndarray
    """The rows that have a subject and pass `keep`, whatever their time and response."""
    removed: np.ndarray
    """The rows that `keep` removed."""
    rt: np.ndarray
    """In seconds, and otherwise as the file has it."""
    timed: np.ndarray
    response: Factor
    answered: np.ndarray
    timeout: np.ndarray
    outcome: np.ndarray
    """UPPER, LOWER, or TIMEOUT for anything else."""
    deadline: np.ndarray | float
    """Each row's, or the one for all. It is infinite where there is none."""
    design_columns: tuple[str, ...]
    """Those that divide the trials into conditions whatever the models use."""
    side: str | None = None
    """The column that says which response is right."""

    @cached_property
    def responded(self) -> np.ndarray:
        """The rows in use, but for the timeouts."""
        return self.ledger.used & ~self.timeout

    @cached_property
    def removed_responses(self) -> np.ndarray:
        """The sound responses that only `keep` removed."""
        window = self.settings.window
        sound = self.timed & (self.outcome != TIMEOUT) & (self.ledger.subject >= 0)
        return self.removed & sound & (self.rt >= window.earliest) & (self.rt <= window.latest)

    @cached_property
    def tail(self) -> np.ndarray:
        """The slowest quarter of the responses' times, ascending."""
        return slowest_quarter(select(self.rt, self.responded))
