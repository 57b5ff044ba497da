"""Names, numbers and lists as a reader expects them. Names are set off by backticks."""

import math
from collections.abc import Iterable
from typing import Any

OBJECTIVES = {"g2": "G²", "chi2": "χ²", "likelihood": "−2 ln L"}

_SELECTORS = {"bic": "BIC", "aic": "AIC", "adjusted_bic": "adjusted BIC", "pbcm": "PBCM"}
MEANINGS = {
    "a": "separation of the bounds",
    "v": "mean drift",
    "eta": "SD of the drift",
    "zr": "relative start",
    "sz": "range of the start",
    "sb": "range of each bound",
    "ter": "mean non-decision time",
    "st": "range of the non-decision time",
    "lapse": "share of lapses",
    "leak": "leak",
}
_UNITS = {"ter": "s", "st": "s", "t_half": "s", "t_scale": "s", "leak": "1/s", "rate": "1/s"}


def selector_name(selector: str) -> str:
    return _SELECTORS.get(selector, selector)


def parameter_label(parameter: str, level: str = "") -> str:
    return f"{parameter}[{level}]" if level else parameter


def with_unit(label: str) -> str:
    unit = _UNITS.get(label.partition("[")[0])
    return f"{label} ({unit})" if unit else label


def number(value: Any, digits: int = 3) -> str:
    """At least `digits` significant digits, without an exponent unless it is tiny."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "∞" if value > 0 else "−∞"
    if value == 0:
        return "0"
    places = digits - 1 - math.floor(math.log10(abs(value)))
    text = f"{value:.1e}" if places > digits + 3 else f"{value:,.{max(places, 0)}f}"
    return text.replace("-", "−")


def level(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def percent(share: float) -> str:
    """A share that is not quite none or all is never rounded to either."""
    places = 1 if 0 < share < 0.01 or 0.99 < share < 1 else 0
    shown = min(max(share, 0.001), 0.999) if places else share
    return f"{100 * shown:.{places}f}%".replace("-0%", "0%").replace("-", "−")


def count(n: float, noun: str) -> str:
    return f"{n:,.0f} {noun}{'' if n == 1 else 's'}"


def listed(items: Iterable[str], most: int = 12, last: str = "and") -> str:
    items = list(items)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def names(items: Iterable[Any], most: int = 12) -> str:
    return listed((f"`{each}`" for each in items), most)


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
