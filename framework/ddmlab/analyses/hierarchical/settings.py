"""The keys of a study's `hierarchical` section."""

import math

import attrs

from ddmlab import limits
from ddmlab.errors import UserError


@attrs.frozen
class WrittenPrior:
    """In the parameter's own units. What is left out keeps its default."""

    centre: float | None = None
    """The best guess at the value of the population's middle subject."""
    between: tuple[float, float] | None = None
    """Where that value lies, with 95% probability."""
    sd: float | None = None
    """How much subjects may differ."""

    def __attrs_post_init__(self) -> None:
        if self.centre is not None and self.between is not None:
            raise UserError("`between` sets the centre too. Remove `centre`.", ("centre",))
        if self.centre is not None and not math.isfinite(self.centre):
            raise UserError("Give a finite number.", ("centre",))
        if self.between and not -math.inf < self.between[0] < self.between[1] < math.inf:
            raise UserError("Give two finite numbers, the lower one first.", ("between",))
        if self.sd is not None and not 0 < self.sd < math.inf:
            raise UserError(
                "Give a positive number. For no differences, list the parameter under `shared`.",
                ("sd",),
            )


@attrs.frozen
class SamplingKeys:
    ess: int = 400
    chains: int = 4
    most_iterations: int = 20_000

    def __attrs_post_init__(self) -> None:
        for key, least, most in (
            ("ess", 50, limits.EFFECTIVE_DRAWS),
            ("chains", 2, limits.CHAINS),
            ("most_iterations", 100, limits.ITERATIONS),
        ):
            if not least <= getattr(self, key) <= most:
                raise UserError(f"Give a number from {least} to {most:,}.", (key,))


@attrs.frozen
class HierarchicalSection(SamplingKeys):
    models: tuple[str, ...] | None = None
    shared: tuple[str, ...] = ()
    predictors: dict[str, tuple[str, ...]] = attrs.Factory(dict)
    priors: dict[str, WrittenPrior] = attrs.Factory(dict)
    contrasts: dict[str, str] = attrs.Factory(dict)
    correlations: bool = True
