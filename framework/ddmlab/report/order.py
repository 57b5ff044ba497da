"""The order in which a reader expects the levels of a condition."""

from collections.abc import Sequence
from typing import Any

from ddmlab.data.roles import words_of
from ddmlab.language.labels import natural_order, same_label

# Words that stand on a scale, which the alphabet would shuffle. Any other word is in the middle.
_SCALE = {
    -2: "very low, very easy, very short, very small, very weak",
    -1: "low, easy, short, small, weak, early, pre, before, speed, congruent, compatible, valid",
    1: "high, hard, difficult, long, large, strong, late, post, after, accuracy, incongruent, "
    "incompatible, invalid",
    2: "very high, very hard, very long, very large, very strong",
}
_PLACES = {word: place for place, own in _SCALE.items() for word in own.split(", ")}


def level_order(level: Any, listed: Sequence[Any] = ()) -> list[tuple]:
    """A sort key for a level such as `low` or `HC, 0`. The `listed` labels keep their order."""
    return [_place(part, listed) for part in filter(None, str(level).split(", "))]


def _place(label: str, listed: Sequence[Any]) -> tuple:
    in_list = next((i for i, each in enumerate(listed) if same_label(each, label)), len(listed))
    return in_list, _PLACES.get(words_of(label), 0), natural_order(label)
