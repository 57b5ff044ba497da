"""The keys of a study's `fit` section."""

from typing import Literal

import attrs

from ddmlab import limits
from ddmlab.data.bins import Binning
from ddmlab.errors import UserError

_DEFAULT = Binning()


@attrs.frozen
class FitSettings:
    objective: Literal["g2", "chi2", "likelihood"] = "g2"
    level: Literal["subject", "average"] = "subject"
    quantiles: tuple[float, ...] = _DEFAULT.quantiles
    min_responses: int = _DEFAULT.min_responses
    sparse: Literal["bin", "condition"] = _DEFAULT.sparse
    intervals: int = attrs.field(default=0, eq=False)  # adding replicates leaves each fit as it was

    def __attrs_post_init__(self) -> None:
        self.binning  # noqa: B018 (it checks its own keys)
        if self.objective == "likelihood" and self.level == "average":
            raise UserError(
                "An average has quantiles but no trials, so it has no likelihood. Use "
                "`objective: g2`, or `level: subject`.",
                ("level",),
            )
        if self.intervals and not 20 <= self.intervals <= limits.REPLICATES:
            raise UserError(
                f"Give 0, or from 20 to {limits.REPLICATES:,} bootstrap replicates; 200 is usual.",
                ("intervals",),
            )

    @property
    def binning(self) -> Binning:
        return Binning(self.quantiles, self.min_responses, self.sparse)
