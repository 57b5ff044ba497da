"""The interface of a model selector, what it works with, and what it returns."""

import math
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, runtime_checkable

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ddmlab.interfaces.description import Description

if TYPE_CHECKING:
    import pandas as pd

Subjects = Literal["individual", "identical", "single"]
Method = Literal["parametric", "resampled", "uninformed"]


@runtime_checkable
class Fitted(Protocol):
    """One model's fit to one data set."""

    name: str
    model: Any
    """The `ddmlab.Model`."""
    value: float
    """Of the objective. Lower is better."""
    n_parameters: int
    n_trials: float
    free: dict[str, float]
    """The estimates, by labels such as `a` and `v[10]`."""


@attrs.frozen(eq=False)
class Refits:
    """Both models, refitted to data sets that were simulated from the `generating` one."""

    generating: str
    differences: np.ndarray
    """For each replicate, the first model's value less the second's. NaN where it failed."""
    replicates: tuple[Any, ...]
    """What the recovery table is made from."""


@attrs.frozen(eq=False)
class Verdict:
    """The `winner` is a model's name or `Verdict.UNDECIDED`.

    A `difference` (a less b) above the `criterion` speaks for b. `details` become further columns
    of the comparison table, and `refits` fill the pbcm and recovery tables.
    """

    UNDECIDED: ClassVar[str] = "undecided"

    winner: str
    difference: float
    criterion: float = 0.0
    accuracy: float = math.nan
    message: str = ""
    details: dict[str, float] = attrs.field(factory=dict)
    refits: tuple[Refits, ...] = ()


class Workbench(Protocol):
    """The data behind two fits, and the means to simulate and fit more.

    Simulated data go through all that the real data did. The work runs on the study's workers and
    is stored; replicate i is the same however many are asked for. On averaged data, `subjects`
    says who is simulated: each subject from their own fit (`individual`), all of them from the fit
    to the average (`identical`), or one subject from that fit (`single`).
    """

    @property
    def rng(self) -> np.random.Generator:
        """The source for any randomness of the selector's own."""

    @property
    def degrees_of_freedom(self) -> int:
        """Those of the binned data, before any parameter is estimated."""

    @property
    def trials(self) -> "pd.DataFrame":
        """The trials: subject (counted from 0), the condition's columns, response and rt."""

    def collapse(self, fitted: Fitted) -> float:
        """The largest `share_lost` of the fit's rows in the collapse table."""

    def fit(self, fitted: Fitted, rows: ArrayLike) -> Fitted:
        """The same model, fitted to some `rows` of the trials: a mask, or their positions."""

    def score(self, fitted: Fitted, rows: ArrayLike) -> float:
        """The objective on some `rows` of the trials, at the estimates of `fitted`."""

    def simulate_and_score(
        self, generating: Fitted, replicates: int, subjects: Subjects = "individual"
    ) -> np.ndarray:
        """The objective on each simulated data set at the estimates of `generating`, or NaN."""

    def simulate_and_refit(
        self,
        generating: Fitted,
        replicates: int,
        subjects: Subjects = "individual",
        method: Method = "parametric",
    ) -> Refits:
        """Fit both models to data simulated from one of them.

        By `method`, its values are its estimates, its estimates from a fresh resample of the
        trials, or a fresh draw from its parameters' ranges.
        """


class Selector(ABC):
    """Chooses between two fitted models. Write it as a frozen attrs class; fields are options."""

    @abstractmethod
    def select(self, a: Fitted, b: Fitted, workbench: Workbench) -> Verdict:
        """Judge two fits to the same data."""

    def check(self, objective: str, exact: bool) -> None:  # noqa: B027 (optional)
        """Raise `ddmlab.UserError` to refuse an objective, or fits to exact predictions."""

    def count_fits(self, subjects: int) -> int:
        """The fits that one verdict takes, on data from this many subjects."""
        return 0

    def describe_methods(self, averaged: bool) -> Description | None:
        """Optional: this selector's part of a report's methods, for subjects or their average."""
        return None
