"""The target of sampling: one model's subjects, coordinates, priors and regression."""

import math
from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from ddmlab.analyses.fit.possible import has_both_signs, layout_for_all
from ddmlab.analyses.fit.written import WrittenContrast
from ddmlab.analyses.hierarchical.cohort import Cohort, as_one, on_common_clock
from ddmlab.analyses.hierarchical.coordinates import Coordinate, Coordinates
from ddmlab.analyses.hierarchical.links import Scale
from ddmlab.analyses.hierarchical.outcomes import Outcomes, TypicalDesign
from ddmlab.analyses.hierarchical.priors import Prior, changed, default_prior, link_of
from ddmlab.analyses.hierarchical.regression import Regression, Regressor, regression_of
from ddmlab.analyses.hierarchical.sampler.sites import Warps
from ddmlab.analyses.hierarchical.settings import HierarchicalSection
from ddmlab.data.sample import Sample
from ddmlab.errors import UserError
from ddmlab.fitting.loss import Loss
from ddmlab.fitting.objectives import Binned
from ddmlab.fitting.room import ROOM_INPUTS, room_for
from ddmlab.fitting.search.space import SPREADS
from ddmlab.fitting.search.starts import decision_time
from ddmlab.model.spec.model import Model


@attrs.frozen(eq=False)
class Target:
    cohort: Cohort
    priors: tuple[Prior, ...]
    regression: Regression
    warps: Warps
    design: TypicalDesign
    unseen: dict[str, list[int]]
    """For each group, the coordinates of levels that none of its subjects has."""
    contrasts: tuple[WrittenContrast, ...] = ()

    def outcomes(self) -> Outcomes:
        return Outcomes(self.cohort.model, self.cohort.coordinates, self.design, self.contrasts)

    def possible(self) -> dict[str, np.ndarray]:
        """Each outcome, by label, at random points within the ranges of the free parameters."""
        with np.errstate(all="ignore"):
            return self.outcomes().possible(self.cohort.coordinates.typical_time or 1)

    def signed_outcomes(self) -> set[str]:
        """Those that could have come out on either side of 0."""
        return {label for label, values in self.possible().items() if has_both_signs(values)}


def target_of(
    name: str,
    model: Model,
    samples: Sequence[Sample],
    section: HierarchicalSection,
    predictors: Mapping[str, Sequence[Regressor]],
) -> Target:
    # By quantiles, the first guess is not held down by everybody's fastest trial.
    everybody = Binned(model, as_one(samples), pearson=False)
    layout = everybody.layout
    guess = layout.values(Loss(everybody).start[None])
    each = []
    for slot in sorted(layout.free, key=lambda slot: slot.name in section.shared):
        room, is_shared = None, slot.name in section.shared
        if slot.name in ROOM_INPUTS and not is_shared:
            room = float(np.median(room_for(slot.name, layout, guess)[0, slot.conditions]))
        each.append(Coordinate(slot.name, slot.level, link_of(slot, model, room), is_shared))
    if all(coordinate.is_shared for coordinate in each):
        raise UserError(
            f"Every free parameter of `{name}` is shared. Let at least one differ.",
            ("shared",),
        )

    has_open_a = any(x.name == "a" and x.link.scale is Scale.LOG and not x.is_shared for x in each)
    moves = not model.bound.plugin.cls.is_fixed
    typical_time = 2.0 ** round(math.log2(decision_time(everybody)))  # round, as priors are
    coordinates = Coordinates(tuple(each), typical_time if moves and has_open_a else None)
    priors = tuple(
        changed(default_prior(x, model, everybody.time_scale), x, section.priors) for x in each
    )
    extent = everybody.bins.rt_extent
    groups = [sample.group or "" for sample in samples]
    return Target(
        Cohort(model, coordinates, tuple(map(on_common_clock, samples)), extent),
        priors,
        regression_of(coordinates, priors, groups, predictors, section.correlations),
        _warps(each, priors),
        TypicalDesign.of(model, samples, extent),
        {group: _unseen(model, each, samples, group) for group in set(groups)},
    )


def _unseen(
    model: Model, each: Sequence[Coordinate], samples: Sequence[Sample], group: str
) -> list[int]:
    members = [x.conditions for x in samples if (x.group or "") == group]
    if len(members) == len(samples):
        return []
    seen = {slot.label for slot in layout_for_all(model, members).free}
    return [i for i, x in enumerate(each) if x.label not in seen and not x.is_shared]


def _warps(each: Sequence[Coordinate], priors: Sequence[Prior]) -> Warps:
    """Likelihoods are nearly quadratic in a parameter itself, or in the square of a spread."""
    powers = [0 if x.link.scale is Scale.PLAIN else 1 + (x.name in SPREADS) for x in each]
    pairs = zip(each, priors, strict=True)
    shifts = [prior.centre + 1 if x.link.scale is Scale.LOG else 0 for x, prior in pairs]
    return Warps(np.array(powers, float), np.array(shifts, float))
