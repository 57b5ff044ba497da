"""The parameters that every model has, each with all that is known of it."""

from collections.abc import Collection

import attrs

TIME = "t"
EVIDENCE = "evidence"
SHARE_LOST = "share_lost"  # which is reported as if it were a parameter


@attrs.frozen
class ParameterRecord:
    """What is known of a parameter before any study names it."""

    low: float
    high: float
    meaning: str = ""
    unit: str = ""
    """In units of `EVIDENCE`, the range is for a noise of 1, and scales with the noise."""
    default: float | None = None
    """Its value in a model that does not name it. None is free."""
    flat: float | None = None
    """For a bound's parameter, the value at which the bound is fixed."""
    step: float | None = None
    """An unremarkable change in it, by which the search damps its steps."""
    rule: str = ""
    """What to say of an impossible value. It may name other parameters in braces."""
    at_zero: str = ""
    """What a model lacks where this is 0."""
    at_most: str = ""
    """What stops it from growing, where other parameters leave it only so much room."""
    time_power: float = attrs.field()
    """Making every time k times as long multiplies it by k to this power, at the same noise."""

    @time_power.default
    def _power_of_its_unit(self) -> float:
        return {"s": 1, "1/s": -1}.get(self.unit, 0)

    @property
    def in_evidence_units(self) -> bool:
        return self.unit == EVIDENCE

    def range_for(self, time_scales: Collection[float], noise: float = 1) -> tuple[float, float]:
        """The range that serves trials on each of these time scales, in seconds."""
        unit = noise if self.in_evidence_units else 1
        factors = [unit * scale**self.time_power for scale in time_scales]
        low, high = min(self.low * x for x in factors), max(self.high * x for x in factors)
        return float(f"{low:.12g}"), float(f"{high:.12g}")


STANDARD = {
    "a": ParameterRecord(
        0.1, 10, "separation of the bounds", EVIDENCE, rule="It must be above 0.", time_power=0.5
    ),
    "v": ParameterRecord(-20, 20, "mean drift", EVIDENCE, step=1.0, time_power=-0.5),
    "eta": ParameterRecord(
        0, 6, "SD of the drift", EVIDENCE, 0, at_zero="variability in drift", time_power=-0.5
    ),
    "zr": ParameterRecord(
        0.05,
        0.95,
        "relative start",
        default=0.5,
        step=0.1,
        rule="It is a share of `a`, so it must lie between 0 and 1.",
    ),
    "sz": ParameterRecord(
        0,
        9.5,
        "range of the start",
        EVIDENCE,
        default=0,
        rule="With `a` {a:g} and `zr` {zr:g}, some starts would lie past a bound. Make it smaller.",
        at_zero="variability in the start",
        at_most="starts reach almost to a bound",
        time_power=0.5,
    ),
    "sb": ParameterRecord(
        0,
        9.5,
        "range of each bound",
        EVIDENCE,
        default=0,
        rule="With `a` {a:g} and `zr` {zr:g}, a shifted bound would pass the start. "
        "Make it smaller.",
        at_zero="variability in the bounds",
        at_most="shifted bounds reach almost to the start",
        time_power=0.5,
    ),
    "ter": ParameterRecord(0, 5, "mean non-decision time", "s", step=0.1),
    "st": ParameterRecord(
        0,
        2,
        "range of the non-decision time",
        "s",
        default=0,
        rule="With `ter` {ter:g}, some non-decision times would be negative. Make it smaller.",
        at_zero="variability in non-decision time",
        at_most="the shortest non-decision time is 0",
    ),
    "lapse": ParameterRecord(
        0,
        0.5,
        "share of lapses",
        default=0,
        step=0.05,
        rule="It is a share of trials, so it must lie between 0 and 1.",
        at_zero="lapses",
    ),
    "leak": ParameterRecord(0, 20, "leak", "1/s", default=0, step=3.0, at_zero="leak"),
}

OPTIONAL = {
    "guess": ParameterRecord(
        0,
        0.5,
        "share of fast guesses",
        step=0.05,
        rule="It is a share of trials, so with `lapse` {lapse:g} it must add up to at most 1.",
        at_zero="fast guesses",
    ),
    "ter_gap": ParameterRecord(
        -0.5,
        0.5,
        "lower response's non-decision time less the upper's",
        "s",
        step=0.1,
        rule="With `ter` {ter:g} and `st` {st:g}, some non-decision times would be negative. "
        "Bring it nearer to 0.",
    ),
}
"""A model has these only if it names them. Where its bound or one of its expressions uses such a
name, that is a parameter of the model's own, with none of this meaning."""

FOREIGN = {
    "z": "`zr`, the start as a share of `a` (0.5 is unbiased)",
    "w": "`zr`, the start as a share of `a` (0.5 is unbiased)",
    "x0": "`zr`, the start as a share of `a` (0.5 is unbiased)",
    "t0": "`ter`, the mean non-decision time (if yours is the shortest, add half of `st`)",
    "t": "`ter`, the mean non-decision time",
    "ndt": "`ter`, the mean non-decision time",
    "sv": "`eta`, the SD of the drift across trials",
    "st0": "`st`, the full range of the non-decision time, which is centred on `ter`",
    "sw": "`sz`, the full range of the start in the units of `a` (your share times `a`)",
    "szr": "`sz`, the full range of the start in the units of `a` (your share times `a`)",
    "B": "`a`, the full separation of the bounds (twice the distance from the midpoint)",
    "s": "`noise`, beside `parameters` and not inside it",
    "noise": "`noise` beside `parameters`, not inside it",
}


def parameter_label(parameter: str, level: str = "") -> str:
    return f"{parameter}[{level}]" if level else parameter
