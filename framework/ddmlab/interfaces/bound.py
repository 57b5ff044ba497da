"""The interface of a decision bound."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import attrs
import numpy as np

from ddmlab.interfaces.description import Describable
from ddmlab.language.parameters import ParameterRecord


def parameter(
    low: float, high: float, *, flat: float | None = None, meaning: str = "", unit: str = ""
) -> Any:
    """Declare a parameter of a bound, with the range in which it is estimated by default.

    If some value makes the bound fixed, give it as `flat`. A fit then starts from the fixed-bound
    fit too, and is never worse than it. Where several parameters have a `flat`, the bound is fixed
    with all of them there. The report shows its `meaning`, and its `unit`, such as "s" or "1/s".
    With either of those two, its range widens for tasks that are far from a second long.
    """
    return attrs.field(
        metadata={ParameterRecord: ParameterRecord(low, high, meaning, unit, flat=flat)}
    )


class Bound(Describable, ABC):
    """How the distance between the bounds changes within a trial.

    Write it as a frozen attrs class. Fields made by `ddmlab.parameter` are model parameters. Any
    other field is an option, set as in `bound: {name: mine, option: 2}`.
    """

    is_fixed: ClassVar[bool] = False
    """Bounds that never move are quicker to solve."""

    @abstractmethod
    def fraction(self, t: np.ndarray) -> np.ndarray:
        """The share of the initial separation that is left `t` seconds into the decision.

        It is 1 at t = 0 and continuous; kinks are allowed. All trials have ended once it reaches
        0. Parameters arrive as arrays that broadcast against `t`, so use numpy and not `if`.
        No derivative is needed.
        """


def declared_parameters(bound: type[Bound]) -> dict[str, ParameterRecord]:
    fields = attrs.fields(bound) if attrs.has(bound) else ()
    return {
        field.name: field.metadata[ParameterRecord]
        for field in fields
        if ParameterRecord in field.metadata
    }
