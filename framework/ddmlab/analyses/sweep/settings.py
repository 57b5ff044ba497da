"""The keys of a study's `sweep` section."""

from typing import Any, Literal

import attrs

from ddmlab import limits
from ddmlab.analyses.collapse.settings import HIERARCHICAL, CollapseKeys
from ddmlab.errors import UserError

Block = dict[str, tuple[float | str, ...]]
"""Each key's values, which are numbers or expressions."""


@attrs.frozen
class SweptCollapse(CollapseKeys):
    subjects: tuple[int, ...] = ()

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if self.method == HIERARCHICAL:
            raise UserError(
                "A sweep draws its studies from subjects who are fitted one by one, so it cannot "
                "use this method. Remove this key, or try the method on one study with `simulate`.",
                ("method",),
            )


@attrs.frozen
class SweepSection:
    grid: Block | tuple[Block, ...] | str | None = None
    generate: tuple[str, ...] | None = None
    recover: tuple[str, ...] | None = None
    data: Literal["simulated", "exact"] = "simulated"
    replicates: int = attrs.Factory(lambda self: 1 if self.exact else 100, takes_self=True)
    start: Literal["blind", "truth"] = "blind"
    tolerance: float = 0.15
    selectors: tuple[Any, ...] = ()
    collapse: SweptCollapse | bool = False

    def __attrs_post_init__(self) -> None:
        if not 1 <= self.replicates <= limits.REPLICATES:
            raise UserError(f"Give from 1 to {limits.REPLICATES:,} replicates.", ("replicates",))
        if self.exact and self.replicates > 1:
            raise UserError(
                "Exact predictions are the same every time. Remove `replicates`, or use "
                "`data: simulated`.",
                ("replicates",),
            )
        if not 0 < self.tolerance <= 1:
            raise UserError("Give a share from 0 to 1, such as 0.15 for 15%.", ("tolerance",))

    @property
    def exact(self) -> bool:
        return self.data == "exact"
