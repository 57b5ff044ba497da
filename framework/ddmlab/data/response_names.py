"""What a report calls the upper and the lower response."""

import re
from typing import Any

from ddmlab.data import roles
from ddmlab.language.labels import as_level, value_key

BY_BOUND, BY_ACCURACY = ("upper", "lower"), ("correct", "error")
_TWO_COLUMNS_MATCH = re.compile(r"[^\W\d][\w.]* *== *[^\W\d][\w.]*")


def response_names(column: str, upper: Any, lower: Any) -> tuple[str, str]:
    """The data's own labels, unless they are only 1 and 0. `lower` is None if it is not known."""
    if not {value_key(upper), value_key(lower)} <= {0, 1, None}:
        own = [as_level(upper), "other" if lower is None else as_level(lower)]
        first, second = (x if isinstance(x, str) else f"{column} {x}" for x in own)
        return first, second
    meaning_of_1 = _meaning_of_1(column)
    if meaning_of_1 is None:
        return BY_BOUND
    return meaning_of_1 if value_key(upper) == 1 else meaning_of_1[::-1]


def _meaning_of_1(column: str) -> tuple[str, str] | None:
    """What 1 and then 0 stand for, if the column holds accuracy."""
    if _TWO_COLUMNS_MATCH.fullmatch(column):
        return BY_ACCURACY
    if re.search(r"[=<>]|^(1 *-|not )", column):  # any other formula may turn the meaning round
        return None
    if roles.suggests(column, roles.ACCURACY):
        return BY_ACCURACY
    return BY_ACCURACY[::-1] if roles.suggests(column, roles.ERROR) else None
