"""The keys of a study's `collapse` section."""

from typing import Any, Literal

import attrs

from ddmlab import limits
from ddmlab.analyses.hierarchical.settings import SamplingKeys, WrittenPrior
from ddmlab.errors import UserError
from ddmlab.fitting.settings import FitSettings

FEWEST_TO_POOL = 5
"""With fewer subjects than this, each gets a verdict of their own."""
HIERARCHICAL = "hierarchical"


@attrs.frozen
class CollapseSampling(SamplingKeys):
    """Keys of a `hierarchical` section, with defaults that suit the one number that is wanted."""

    ess: int = 100
    shared: tuple[str, ...] = ()
    priors: dict[str, WrittenPrior] = attrs.Factory(dict)
    correlations: bool = False


@attrs.frozen
class CollapseKeys:
    """The keys that a sweep's `collapse` has too."""

    model: str | None = None
    by: str | None = None
    smallest: float = 0.1
    variants: dict[str, dict[str, Any] | None] = attrs.field(factory=dict)
    objective: Literal["g2", "chi2", "likelihood"] = "g2"
    method: Literal["separate", "hierarchical"] = "separate"

    def __attrs_post_init__(self) -> None:
        if not 0 <= self.smallest < 1:
            raise UserError("Give a share from 0 to 1, such as 0.1 for 10%.", ("smallest",))

    @property
    def fit_settings(self) -> FitSettings:
        """Those at which the error rates were measured, whatever the study's `fit` says."""
        return FitSettings(self.objective)


@attrs.frozen
class CollapseSection(CollapseKeys):
    replicates: int = attrs.field(default=20)
    sampling: CollapseSampling | None = None

    @replicates.validator
    def _check_replicates(self, _: object, count: int) -> None:
        if not 20 <= count <= limits.REPLICATES:
            raise UserError(f"Give from 20 to {limits.REPLICATES:,} replicates.", ("replicates",))
