"""Names, numbers and lists as a reader expects them. Names are set off by backticks."""

import math
from collections.abc import Iterable, Mapping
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
    "kappa": "share of the bound that is lost in the end",
    "t_half": "time by which half of that is lost",
    "t_scale": "time scale of the collapse",
    "shape": "abruptness of the collapse",
    "rate": "share of the bound that is lost each second",
}
_UNITS = {"ter": "s", "st": "s", "t_half": "s", "t_scale": "s", "leak": "1/s", "rate": "1/s"}


def selector_name(selector: str) -> str:
    name, space, options = selector.partition(" ")
    return _SELECTORS.get(name, name) + space + options


def plugin(written: Any) -> str:
    """A plugin as a study names it, with any options."""
    if not isinstance(written, Mapping):
        return str(written)
    options = ", ".join(f"{key} {level(x)}" for key, x in written.items() if key != "name")
    return f"{written['name']} ({options})"


def parameter_label(parameter: str, level: str = "") -> str:
    return f"{parameter}[{level}]" if level else parameter


def with_unit(label: str) -> str:
    unit = _UNITS.get(label.partition("[")[0])
    return f"{label} ({unit})" if unit else label


def glossary(parameters: Iterable[str]) -> str:
    """What the parameters' names stand for."""
    known = [f"`{name}`: {MEANINGS[name]}" for name in parameters if name in MEANINGS]
    return f"{'; '.join(known)}." if known else ""


def first_of(shown: int, total: int, noun: str) -> str:
    return f" These are the first {shown} of {count(total, noun)}." if shown < total else ""


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)


def p_value(value: float, /) -> str:
    return "< .001" if value < 0.001 else f"{value:.3f}".removeprefix("0")


def number(value: float, scale: float | None = None) -> str:
    """To three significant digits of `scale`, by default its own size, and five places at most."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "∞" if value > 0 else "−∞"
    size = float(f"{scale or abs(value):.3g}")
    if size < 5e-6:
        return "0"
    places = min(max(2 - math.floor(math.log10(size)), 0), 5)
    return f"{round(value, places) + 0:,.{places}f}".replace("-", "−")


def level(value: Any, /) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else str(value)
    return text if isinstance(value, str) else text.replace("-", "−")


def percent(share: float, /) -> str:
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


def names(items: Iterable[Any], most: int = 12, last: str = "and") -> str:
    return listed((f"`{each}`" for each in items), most, last)


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
