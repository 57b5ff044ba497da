"""Splitting an expression into names, numbers, labels and operators."""

import re
from collections.abc import Collection
from typing import Any

import attrs

from ddmlab.errors import UserError, suggestion
from ddmlab.language.expressions.lags import lagged_terms
from ddmlab.language.expressions.operations import FUNCTIONS
from ddmlab.language.labels import fold

KEYWORDS = ("and", "or", "not", "in")
_HINTS = {
    "=": "Write `==` to compare.",
    "&": "Write `and` for `&`.",
    "|": "Write `or` for `|`.",
    "!": "Write `not` for `!`.",
    **dict.fromkeys("'\"`", "A quotation mark is not closed."),
}
_TOKEN = (
    r"""(?P<label>'[^']*'|"[^"]*"|‘[^’]*’|“[^”]*”)|`(?P<quoted>[^`]+)`"""
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    r"|(?P<call>[^\W\d]\w*)(?=\s*\()|(?P<word>[^\W\d]\w*(?:\.\w+)*)"
    r"|(?P<operator>[<>=!]=|[-−+*/%^<>()\[\],\s])|(?P<stray>.)"
)


@attrs.frozen
class Name:
    name: str


def tokenise(
    text: str, known: Collection[str] | None, any_case: bool
) -> tuple[str, dict[str, Any]]:
    """Swap each name, number and label for a placeholder, so that Python parses only operators."""
    spellings = {fold(name): name for name in known or ()} if any_case else {}
    atoms: dict[str, Any] = {}

    def find(name: str) -> str | None:
        return name if name in (known or ()) else spellings.get(fold(name))

    def atom(token: re.Match[str]) -> Any:
        kind, word = token.lastgroup, token[token.lastgroup or 0]
        if kind == "label":
            return word[1:-1]
        if kind == "number":
            return float(word)
        if name := find(word):
            return Name(name)
        if kind == "word" and word.casefold() in ("true", "false"):
            return float(word.casefold() == "true")
        if known is None:
            return Name(word)
        raise UserError(f"`{word}` is not a known name. {suggestion(word, known)}")

    def swap(token: re.Match[str]) -> str:
        word = token[0]
        if token.lastgroup == "stray":
            raise unreadable(text, _HINTS.get(word, f"`{word}` has no meaning here."))
        if token.lastgroup == "operator":
            return " " if word.isspace() else {"^": "**", "−": "-"}.get(word, word)
        if word in KEYWORDS:
            return f" {word} "
        if token.lastgroup == "call":
            if word not in FUNCTIONS:
                raise _unknown_call(word, text[token.start() :], known or ())
            return f" {word}"
        atoms[placeholder := f"_{len(atoms)}"] = atom(token)
        return f" {placeholder} "

    if whole := find(text):
        return "_0", {"_0": Name(whole)}
    # Names such as `RT (s)`, the longest first. A column called `1` needs its backticks.
    names = lagged_terms(text) if known is None else known
    odd = [name for name in names if not name.isidentifier() and re.search(r"[^\W\d]", name)]
    exact = "|".join(map(re.escape, sorted(odd, key=len, reverse=True))) or "(?!)"
    flags = "i" if any_case else ""
    pattern = rf"(?P<exact>(?{flags}:{exact}))(?![\w.])|{_TOKEN}"
    return re.sub(pattern, swap, text).strip(), atoms


def _unknown_call(word: str, rest: str, known: Collection[str]) -> UserError:
    """It may be meant for a column, as `RT (ms)` is for `RT (s)`."""
    if word == "lag":
        return UserError(
            "`lag` needs the rows of a data file, and a closing bracket. Where there are no data, "
            "give a factor that is named exactly as the term is written, such as `lag(response)`."
        )
    alike = [name for name in known if fold(name).startswith(fold(word))]
    hint = suggestion(rest, alike) if alike else suggestion(word, [*FUNCTIONS, "lag"])
    return UserError(f"`{word}` is not a function or a known name. {hint}")


def unreadable(text: str, hint: str) -> UserError:
    return UserError(f"Cannot read the expression `{text[:80]}`. {hint}")
