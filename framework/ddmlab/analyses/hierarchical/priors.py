"""Each coordinate's link and prior: the defaults, and what a study changes."""

from collections.abc import Mapping
from typing import NamedTuple

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.coordinates import Coordinate
from ddmlab.analyses.hierarchical.links import Link, Scale
from ddmlab.analyses.hierarchical.settings import WrittenPrior
from ddmlab.errors import UserError, located
from ddmlab.fitting.intervals import Z95
from ddmlab.model.engine.layout import Slot
from ddmlab.model.spec.model import Model


class Usual(NamedTuple):
    """A standard parameter in a task of a second, at unit noise. Spreads are on its scale."""

    scale: Scale
    centre: float
    spread: float
    sd: float


_USUAL = {
    "a": Usual(Scale.LOG, 1.5, 1, 0.5),
    "v": Usual(Scale.PLAIN, 0, 4, 1),
    "eta": Usual(Scale.LOG, 1, 0.75, 0.5),
    "ter": Usual(Scale.LOG, 0.35, 1, 0.5),
    "leak": Usual(Scale.LOG, 2, 1, 0.5),
    "sb": Usual(Scale.LOG, 0.25, 1, 0.5),  # these three only if they are shared
    "sz": Usual(Scale.LOG, 0.45, 1, 0.5),
    "st": Usual(Scale.LOG, 0.175, 1, 0.5),
    "ter_gap": Usual(Scale.PLAIN, 0, 0.1, 0.05),
    "lapse": Usual(Scale.LOGIT, 0.015, 1.25, 0.75),
    "guess": Usual(Scale.LOGIT, 0.015, 1.25, 0.75),
}
_USUAL_SHARE_OF_ROOM = {"sb": 0.2, "sz": 0.3, "st": 0.25}
_EVEN = 1.7  # a logit with this SD is nearly even over its range
_SD_OF_LOGITS = 0.5


@attrs.frozen
class Prior:
    """On a coordinate's scale: the normal of the population's middle, and the size of its SD."""

    centre: float
    spread: float
    sd: float


def link_of(slot: Slot, model: Model, typical_room: float | None) -> Link:
    """A range that is narrower than the default is meant, and no subject may pass it."""
    assert slot.parameter.range
    low, high = slot.parameter.range
    if typical_room is not None and typical_room > low:
        return Link(Scale.LOGIT, low, min(typical_room, high))
    if slot.name in _USUAL and slot.name in model.standard:
        least, most = model.standard[slot.name].range_for([1], model.noise)
        scale = _USUAL[slot.name].scale
        if low <= least and most <= high and (low >= 0 or scale is not Scale.LOG):
            return Link(scale, low, high)
    return Link(Scale.LOGIT, low, high)


def default_prior(coordinate: Coordinate, model: Model, time_scale: float) -> Prior:
    name, link = coordinate.name, coordinate.link
    if coordinate.is_share_of_room:
        share = _USUAL_SHARE_OF_ROOM[name]
        return Prior(float(np.log(share / (1 - share))), 1, _SD_OF_LOGITS)
    if name in _USUAL and name in model.standard:
        usual, record = _USUAL[name], model.standard[name]
        unit = time_scale**record.time_power * (model.noise if record.in_evidence_units else 1)
        if link.scale is usual.scale and link.reaches(usual.centre * unit):
            stretch = unit if link.scale is Scale.PLAIN else 1
            centre = link.point(usual.centre * unit)
            return Prior(centre, usual.spread * stretch, usual.sd * stretch)
    record_of_bound = model.bound_parameters.get(name)
    flat = record_of_bound.flat if record_of_bound else 0 if name == "leak" else None
    is_signed = flat is not None and link.reaches(flat)  # then neither sign is favoured
    return Prior(link.point(flat) if flat is not None and is_signed else 0, _EVEN, _SD_OF_LOGITS)


def changed(prior: Prior, coordinate: Coordinate, written: Mapping[str, WrittenPrior]) -> Prior:
    """With what is written for its parameter, and then for its own level."""
    for key in dict.fromkeys((coordinate.name, coordinate.label)):
        if key in written:
            with located("priors", key):
                prior = _changed(prior, coordinate.link, written[key])
    return prior


def _changed(prior: Prior, link: Link, written: WrittenPrior) -> Prior:
    def point(key: str, value: float) -> float:
        if not link.reaches(value):
            allowed = f"between {link.low:.3g} and {link.high:.3g}"
            allowed = "above 0" if link.scale is Scale.LOG else allowed
            raise UserError(f"A prior cannot reach {value:g}. Give a value {allowed}.", (key,))
        return link.point(value)

    if written.centre is not None:
        prior = attrs.evolve(prior, centre=point("centre", written.centre))
    if written.between is not None:
        low, high = (point("between", end) for end in written.between)
        prior = attrs.evolve(prior, centre=(low + high) / 2, spread=(high - low) / (2 * Z95))
    if not link.low <= (centre := link.value(np.array(prior.centre))) <= link.high:
        raise UserError(
            f"This is centred on {centre:.3g}, outside the range of {link.low:g} to {link.high:g}. "
            "Check its units, or widen the parameter's `range`."
        )
    if written.sd is not None:
        prior = attrs.evolve(prior, sd=written.sd / link.slope(prior.centre))
    return prior
