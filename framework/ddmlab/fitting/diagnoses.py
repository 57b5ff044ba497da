"""What a reader should know about a fit before trusting it, in plain words."""

import math
from collections.abc import Iterator, Sequence

from ddmlab.fitting.columns import Columns
from ddmlab.fitting.determinacy import exact_trade_offs, is_flat
from ddmlab.fitting.fitted import Fitted
from ddmlab.model.layout import Slot

DIAGNOSIS_COLUMNS = ("model", "subject", "kind", "parameter", "message")
CLOSE_RIVAL = 2.0  # in G², χ² or -2 ln L: as much as AIC charges for one parameter
MISFIT = 0.05

_ABSENT_AT_0 = {
    "eta": "variability in drift",
    "sz": "variability in the start",
    "sb": "variability in the bounds",
    "st": "variability in non-decision time",
    "lapse": "lapses",
    "leak": "leak",
}
_ROOM = {
    "sz": "starts reach almost to a bound",
    "sb": "shifted bounds reach almost to the start",
    "st": "the shortest non-decision time is 0",
}

Finding = tuple[str, str, str]  # kind, parameter, message


def diagnosis_columns(fitted: Fitted) -> Iterator[Columns]:
    for findings in (_at_limits, _undetermined, _search, _misfit):
        for kind, parameter, message in findings(fitted):
            yield fitted.keyed(kind=kind, parameter=parameter, message=message)


def _at_limits(fitted: Fitted) -> Iterator[Finding]:
    estimate = fitted.estimate
    for slot, value, at_limit in zip(
        fitted.layout.free, estimate.free.tolist(), estimate.at_limit, strict=True
    ):
        if at_limit and not _is_idle(fitted, slot):
            yield "at_limit", slot.label, f"`{slot.label}` is {_limit(fitted, slot, value)}."


def _limit(fitted: Fitted, slot: Slot, value: float) -> str:
    assert slot.parameter.range
    (low, high), name = slot.parameter.range, slot.name
    is_low, is_high = (math.isclose(value, x, abs_tol=1e-4 * (high - low)) for x in (low, high))
    declared = fitted.model.bound_ranges.get(name)
    if is_low and low == 0 and name in _ABSENT_AT_0:
        return f"0: these data show no {_ABSENT_AT_0[name]}, which is a finding and not a fault"
    if declared and declared.flat == (low if is_low else high):
        idle = [s for s in fitted.layout.free if _is_idle(fitted, s)]
        idle = [s for s in idle if (s.conditions & slot.conditions).any()]
        ignore = f", and {_listed(idle)} can then be ignored" if idle else ""
        return f"{declared.flat:g}, so the best bound is fixed: a finding and not a fault{ignore}"
    if not (is_low or is_high):
        return (
            f"{value:.3g}, as large as it can be, since {_ROOM[name]}: look for fast guesses in "
            f"the data, or fix `{name}`"
        )
    limit = (
        f"at the {'lower' if is_low else 'upper'} limit of its range, {low if is_low else high:g}"
    )
    if declared:
        return f"{limit}: report the curve and the share lost, which depend little on this limit"
    return f"{limit}, so the best value may lie beyond: check the data, or widen its `range`"


def _is_idle(fitted: Fitted, slot: Slot) -> bool:
    """Whether this is a parameter of a bound that another has made fixed."""
    return slot.name in fitted.model.bound_ranges and is_flat(fitted, slot)


def _undetermined(fitted: Fitted) -> Iterator[Finding]:
    numbers = fitted.dataset.bins.degrees_of_freedom
    if fitted.settings.objective != "likelihood" and fitted.n_parameters > numbers:
        message = (
            f"The bins give only {numbers} numbers for {fitted.n_parameters} parameters, so other "
            "estimates would fit as well: free fewer, or use `objective: likelihood`."
        )
        yield "undetermined", "", message
    for slots in exact_trade_offs(fitted):
        names = _listed(slots)
        message = (
            f"{names} trade off exactly, so their separate estimates mean nothing: fix one."
            if len(slots) > 1
            else f"{names} changes no prediction here, so its estimate means nothing: fix it."
        )
        yield "undetermined", ", ".join(slot.label for slot in slots), message


def _search(fitted: Fitted) -> Iterator[Finding]:
    if not fitted.estimate.converged:
        message = (
            "The search stopped before it converged, so a better fit may exist: give a `start` or "
            "a narrower `range`, or free fewer parameters."
        )
        yield "not_converged", "", message
    if (gap := fitted.estimate.runner_up - fitted.value) < CLOSE_RIVAL:
        message = (
            f"Another start ended at different estimates that fit almost as well (within "
            f"{max(gap, 0.1):.1f}): rely on the predictions and the bound's curve more than on "
            "single parameters."
        )
        yield "starts_disagreed", "", message


def _misfit(fitted: Fitted) -> Iterator[Finding]:
    if fitted.bootstrap and fitted.bootstrap.p_misfit <= MISFIT:
        message = (
            "The model fits these data worse than it fits data simulated from itself (p = "
            f"{fitted.bootstrap.p_misfit:.2g}): see where in the quantile plot, and take the "
            "intervals as optimistic."
        )
        yield "misfit", "", message


def _listed(slots: Sequence[Slot]) -> str:
    *others, last = (f"`{slot.label}`" for slot in slots)
    return f"{', '.join(others)} and {last}" if others else last
