"""Which numbers of a model get a slider, and where each slider begins and ends."""

import math

import attrs

from ddmlab import limits
from ddmlab.errors import UserError
from ddmlab.model.engine.layout import Layout, Slot
from ddmlab.model.spec.model import Model

# A search's ranges are too wide to steer by hand. These are the low end, a usual value and the high
# end of each slider, for a noise of 1 and decisions of about a second.
_USUAL = {
    "a": (0.3, 1.5, 4),
    "v": (-5, 1, 5),
    "eta": (0, 0.5, 3),
    "zr": (0.05, 0.5, 0.95),
    "sz": (0, 0.2, 1.5),
    "sb": (0, 0.1, 1),
    "ter": (0, 0.3, 1),
    "ter_gap": (-0.2, 0, 0.2),
    "st": (0, 0.1, 0.6),
    "lapse": (0, 0.02, 0.3),
    "guess": (0, 0.02, 0.3),
    "leak": (0, 2, 10),
}


@attrs.frozen
class Knob:
    label: str
    meaning: str
    low: float
    start: float
    high: float


def adjustable(layout: Layout) -> Layout:
    """The same model, with every parameter free that gets a slider.

    Those are the free ones and those given a value, but not a part that a value of 0 turns off.
    """
    model = layout.model
    given = {slot.name for slot in layout.fixed if slot.name in model.named}
    turned_off = {name for name in model.standard if name != "v" and not layout.has[name]}
    freed = {
        name: {"by": model.parameters[name].by, "range": _span_of_given(layout, name)}
        for name in given - turned_off
    }
    layout = Layout(model.with_values(freed), layout.conditions)
    if len(layout.free) > limits.SLIDERS:
        raise UserError(
            f"This model would need {len(layout.free):,} sliders, and there is room for "
            f"{limits.SLIDERS}. Use fewer levels, or an expression such as `v: k * coherence`."
        )
    return layout


def knob_for(slot: Slot, model: Model, value: float | None) -> Knob:
    """The slider of a free slot. It stays within the slot's range, unless `value` does not."""
    assert slot.parameter.range
    low, high = slot.parameter.range
    record = (model.standard | model.bound_parameters).get(slot.name)
    start = slot.parameter.start if value is None else value
    if slot.name in model.standard:
        least, typical, most = _usual(slot.name, model)
    else:
        typical = math.sqrt(low * high) if low > 0 else (max(low, min(high, 0)) + high) / 2
        reach = max(5 * abs(typical if start is None else start), (high - low) / 10)
        least, most = (low, high) if record else (-reach, reach)
    if least < high and low < most:
        low, high = max(low, least), min(high, most)
    if start is None:
        start = min(max(typical, low), high)
    if not low <= start <= high:
        low, high = min(low, start - abs(start) / 4), max(high, start + abs(start) / 4)
    return Knob(slot.label, record.meaning if record else "", low, start, high)


def _usual(name: str, model: Model) -> tuple[float, float, float]:
    record, (low, typical, high) = model.standard[name], _USUAL[name]
    low, high = attrs.evolve(record, low=low, high=high).range_for(model.time_scales, model.noise)
    return low, typical * (model.noise if record.in_evidence_units else 1), high


def _span_of_given(layout: Layout, name: str) -> tuple[float, float]:
    """The default range or, for a parameter of the user's own, from 0 to twice its value."""
    model = layout.model
    record = (model.standard | model.bound_parameters).get(name)
    if record and record.high < math.inf:
        return record.range_for(model.time_scales, model.noise)
    values = [2 * (slot.value or 0) for slot in layout.fixed if slot.name == name]
    return (min(0, *values), max(0, *values)) if any(values) else (-1, 1)
