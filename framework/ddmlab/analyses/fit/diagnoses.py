"""What a reader should know about a fit before trusting it, in plain words."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain

from ddmlab.fitting.determinacy import idle_slots
from ddmlab.fitting.fit import Fit
from ddmlab.fitting.influence import deciding_trial
from ddmlab.fitting.misfit import MISFIT
from ddmlab.model.engine.layout import Slot
from ddmlab.report import words
from ddmlab.results.columns import Columns

CLOSE_RIVAL = 2.0  # in G², χ² or -2 ln L: as much as AIC charges for one parameter

_NOT_ABSENCE = "That need not be the true value: small effects are often estimated as none"

DiagnosisRow = tuple[str, str, str]  # kind, parameter, message


def diagnosis_columns(fitted: Fit) -> Iterator[Columns]:
    idle = idle_slots(fitted.layout, fitted.values, fitted.layout.free)
    meaningless = idle + [slot for slots in fitted.trade_offs for slot in slots]
    for kind, parameter, message in chain(
        _at_limits(fitted, idle, meaningless),
        _undetermined(fitted),
        _loosely_determined(fitted, meaningless),
        _search(fitted, meaningless),
        _one_trial(fitted),
        _misfit(fitted),
    ):
        yield fitted.keyed(kind=kind, parameter=parameter, message=message)


def _at_limits(fitted: Fit, idle: list[Slot], meaningless: list[Slot]) -> Iterator[DiagnosisRow]:
    for i in fitted.estimate.at_limit.nonzero()[0]:
        if (slot := fitted.layout.free[i]) not in meaningless:
            limit = _limit(fitted, slot, fitted.estimate.free[i], idle)
            yield "at_limit", slot.label, f"`{slot.label}` is {limit}."


def _limit(fitted: Fit, slot: Slot, value: float, idle: list[Slot]) -> str:
    assert slot.parameter.range
    (low, high), name = slot.parameter.range, slot.name
    is_low, is_high = (math.isclose(value, x, abs_tol=1e-4 * (high - low)) for x in (low, high))
    declared = fitted.model.bound_parameters.get(name)
    standard = fitted.model.standard.get(name)
    if is_low and low == 0 and standard and standard.at_zero:
        return f"0, as the fit is best with no {standard.at_zero}. {_NOT_ABSENCE}"
    if declared and declared.flat == (low if is_low else high):
        idle = [s for s in idle if (s.conditions & slot.conditions).any()]
        ignore = f", and {_listed(idle)} can then be ignored" if idle else ""
        return f"{declared.flat:g}, so the best bound is fixed{ignore}. {_NOT_ABSENCE}"
    if standard and standard.at_most and not (is_low or is_high):
        return (
            f"{value:.3g}, as large as it can be, since {standard.at_most}: look for fast "
            f"guesses in the data, or give `{name}` a value"
        )
    limit = f"at the {'lower' if is_low else 'upper'} limit of its range, {value:.3g}"
    if declared:
        return (
            f"{limit}, so the best value may lie beyond. A bound's parameters trade off: report "
            "its curve and the share lost"
        )
    return f"{limit}, so the best value may lie beyond: check the data, or widen its `range`"


def _undetermined(fitted: Fit) -> Iterator[DiagnosisRow]:
    numbers = fitted.dataset.bins.degrees_of_freedom
    if fitted.settings.objective != "likelihood" and fitted.n_parameters > numbers:
        message = (
            f"The bins give only {numbers} numbers for {fitted.n_parameters} parameters, so other "
            "estimates would fit as well: free fewer, or use `objective: likelihood`."
        )
        yield "undetermined", "", message
    for slots in fitted.trade_offs:
        names = _listed(slots)
        message = (
            f"{names} trade off exactly, so each estimate means nothing: give one a value."
            if len(slots) > 1
            else f"{names} changes no prediction at these estimates, so its own means nothing."
        )
        yield "undetermined", ", ".join(slot.label for slot in slots), message


def _loosely_determined(fitted: Fit, meaningless: list[Slot]) -> Iterator[DiagnosisRow]:
    for slot, lower, upper in zip(
        fitted.layout.free, fitted.intervals["lower"], fitted.intervals["upper"], strict=True
    ):
        if _fills_range(slot, lower, upper) and slot not in meaningless:
            remedy = (
                "report the bound's curve and the share lost instead"
                if slot.name in fitted.model.bound_parameters
                else "give it a value, or do not interpret it"
            )
            message = (
                f"The data say little about `{slot.label}`, whose interval ({lower:.3g} to "
                f"{upper:.3g}) fills much of its range: {remedy}."
            )
            yield "undetermined", slot.label, message


def _fills_range(slot: Slot, lower: float, upper: float) -> bool:
    """Whether an interval holds over half of the range or, if that has both signs, of one side."""
    assert slot.parameter.range
    low, high = slot.parameter.range
    sides = [(low, 0), (0, high)] if low < 0 < high else [(low, high)]
    return any(min(upper, end) - max(lower, start) > (end - start) / 2 for start, end in sides)


def _search(fitted: Fit, meaningless: list[Slot]) -> Iterator[DiagnosisRow]:
    if not fitted.estimate.converged:
        message = (
            "The search stopped before it converged, so a better fit may exist: give a `start` or "
            "a narrower `range`, or free fewer parameters."
        )
        yield "not_converged", "", message
    # Starts are bound to differ in a meaningless parameter. An average has less noise to explain.
    close = CLOSE_RIVAL / (len(fitted.dataset.samples) or 1)
    if fitted.estimate.runner_up - fitted.value < close and not meaningless:
        message = (
            "A search from another first guess found different estimates that fit almost as well: "
            "rely on the model's predictions more than on single parameters."
        )
        yield "starts_disagreed", "", message


def _one_trial(fitted: Fit) -> Iterator[DiagnosisRow]:
    if found := deciding_trial(fitted):
        sample, label = fitted.dataset.samples[0], found.slot.label
        condition = sample.conditions.describe(sample.condition[found.trial])
        message = (
            f"One trial decides this fit: without the RT of {sample.rt[found.trial]:g} s "
            f"({condition}), `{label}` would be {found.without:.3g} and not "
            f"{fitted.free[label]:.3g}. Check that trial, and trim it with `rt_range` if it is "
            "no decision."
        )
        yield "one_trial", label, message


def _misfit(fitted: Fit) -> Iterator[DiagnosisRow]:
    if fitted.bootstrap and fitted.bootstrap.p_misfit <= MISFIT:
        message = (
            "The model fits these data worse than it fits data simulated from itself (p = "
            f"{fitted.bootstrap.p_misfit:.2g}): see where in the quantile plot, and take the "
            "intervals as optimistic."
        )
        yield "misfit", "", message


def _listed(slots: Sequence[Slot]) -> str:
    return words.names((slot.label for slot in slots), most=len(slots))
