"""The one error that a user's mistake raises, and the means to say where it lies."""

import difflib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

Key = str | int


class UserError(ValueError):
    """A mistake in a study, a data file or a plugin. The message gives the cause and the remedy.

    `at` holds the study keys that lead to the mistake, such as ("models", "fixed", "bound").
    `source` names a file and its line or row, once that is known.
    """

    def __init__(self, message: str, at: tuple[Key, ...] = (), source: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.at = at
        self.source = source

    def __str__(self) -> str:
        keys = ".".join(str(key) for key in self.at)
        return ": ".join(part for part in (self.source, keys, self.message) if part)


@contextmanager
def located(*keys: Key) -> Iterator[None]:
    """Put `keys` in front of the place of any mistake found inside the block."""
    try:
        yield
    except UserError as error:
        error.at = (*keys, *error.at)
        raise


def suggestion(name: object, known: Iterable[object], most: int = 12) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    names = {str(each).casefold(): str(each) for each in known}
    if near := difflib.get_close_matches(str(name).casefold(), names, n=1):
        return f"Did you mean `{names[near[0]]}`?"
    if not names:
        return "There are none to choose from."
    listed = ", ".join(f"`{each}`" for each in list(names.values())[:most])
    return f"Choose from {listed}{', …' if len(names) > most else '.'}"


def check_choice(what: str, name: object, known: Collection[Any], *at: Key) -> None:
    """Refuse a name that is not among the `known` ones."""
    if name not in known:
        raise UserError(f"There is no {what} `{name}`. {suggestion(name, known)}", at)
