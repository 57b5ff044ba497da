"""Names, numbers and lists as a reader expects them. Names are set off by backticks."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

Piece = TypeVar("Piece", str, list)

MOST_CLAUSES = 4


def plugin(written: Any) -> str:
    """A plugin as a study names it, with any options."""
    if not isinstance(written, Mapping):
        return level(written)
    options = ", ".join(f"{key} {plugin(x)}" for key, x in written.items() if key != "name")
    return f"{written.get('name', '')} ({options})".lstrip()


def only_if(condition: object, piece: Piece) -> Piece:
    """The text or list, or else an empty one."""
    return piece if condition else piece[:0]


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


def with_interval(value: float, lower: float, upper: float) -> str:
    if not (math.isfinite(lower) and math.isfinite(upper)):
        return number(value)
    scale = max(abs(value), abs(lower), abs(upper))
    return f"{number(value, scale)} [{number(lower, scale)}, {number(upper, scale)}]"


def p_equals(value: float) -> str:
    return f"p = {p_value(value)}" if value >= 0.001 else f"p {p_value(value)}"


def level(value: Any, /) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else str(value)
    return text if isinstance(value, str) else text.replace("-", "−")


def percent(share: float, /) -> str:
    """A share that is not quite none or all is never rounded to either."""
    places = 1 if 0 < share < 0.01 or 0.99 < share < 1 else 0
    shown = min(max(share, 0.001), 0.999) if places else share
    return f"{100 * shown:.{places}f}%".replace("-0%", "0%").replace("-", "−")


def percent_with_interval(estimate: float, lower: float, upper: float) -> str:
    return f"{percent(estimate)} [{percent(lower)}, {percent(upper)}]"


def count(n: float, noun: str) -> str:
    return f"{n:,.0f} {noun}{'' if n == 1 else 's'}"


def listed(items: Iterable[str], most: int = 12, last: str = "and") -> str:
    items = list(items)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def first_few(items: Iterable[str], most: int = 12) -> str:
    items = list(items)
    return ", ".join(items[:most] + only_if(len(items) > most, ["…"]))


def shortened(clauses: list[str], noun: str) -> list[str]:
    """As many clauses as one sentence can hold."""
    if len(clauses) <= MOST_CLAUSES:
        return clauses
    shown = MOST_CLAUSES - 1
    return [*clauses[:shown], f"the report has {count(len(clauses) - shown, f'more {noun}')}"]


def without_numbers(message: str) -> str:
    """What messages of one kind have in common."""
    return re.sub(r"-?\d[\d.e-]*", "", message)


def span(shares: Any) -> str:
    """From the least to the greatest of an array or a column."""
    return " to ".join(dict.fromkeys([percent(shares.min()), percent(shares.max())]))


def names(items: Iterable[Any], most: int = 12, last: str = "and") -> str:
    return listed((f"`{each}`" for each in items), most, last)


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
