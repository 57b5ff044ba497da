"""Finding `lag(...)` in an expression. Each such term is the name of a column that the data add."""

import re

_PARTS = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|(?P<lag>(?<![\w.])lag\s*\()|[()]""")


def lagged_terms(text: str) -> dict[str, str]:
    """Each term as it is written, and what it lags. One inside another comes before it."""
    terms, opened = {}, []
    for part in _PARTS.finditer(text):
        if part["lag"] or part[0] == "(":
            opened.append(part)
        elif part[0] == ")" and opened and (start := opened.pop())["lag"]:
            terms[text[start.start() : part.end()]] = text[start.end() : part.start()]
    return terms
