"""The expression language of studies. Text is parsed and compiled to closures, never evaluated."""

import ast
import re
from collections.abc import Callable, Collection, Mapping
from functools import reduce
from typing import Any

import attrs
import numpy as np

from ddmlab import limits
from ddmlab.errors import UserError, suggestion
from ddmlab.labels import as_numbers, fold, is_numeric, label_keys

Values = Mapping[str, Any]
Compiled = Callable[[Values], Any]


@attrs.frozen
class Expression:
    """Arithmetic, comparisons and logic over named arrays. A missing value stays missing."""

    text: str
    names: frozenset[str] = attrs.field(eq=False)
    has_steps: bool = attrs.field(eq=False)
    _compiled: Compiled = attrs.field(eq=False, repr=False)
    _syntax: tuple[str, dict[str, Any]] = attrs.field(eq=False, repr=False)

    @classmethod
    def parse(
        cls, text: str, known: Collection[str] | None, *, any_case: bool = False
    ) -> "Expression":
        """Parse `text`, which may use the `known` names, or any if that is None."""
        if len(text) > limits.EXPRESSION_LENGTH:
            raise UserError(
                f"An expression may have at most {limits.EXPRESSION_LENGTH:,} characters. "
                "Give its parts names of their own."
            )
        return _compile(text, *_tokenise(text.strip(), known, any_case))

    def evaluate(self, values: Values) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.asarray(self._compiled(values))

    def __reduce__(self) -> tuple:
        return _compile, (self.text, *self._syntax)


@attrs.frozen
class _Name:
    name: str


def _tokenise(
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
            return _Name(name)
        if kind == "word" and word.casefold() in ("true", "false"):
            return float(word.casefold() == "true")
        if known is None:
            return _Name(word)
        raise UserError(f"`{word}` is not a known name. {suggestion(word, known)}")

    def swap(token: re.Match[str]) -> str:
        word = token[0]
        if token.lastgroup == "stray":
            raise _unreadable(text, _HINTS.get(word, f"`{word}` has no meaning here."))
        if token.lastgroup == "operator":
            return " " if word.isspace() else {"^": "**", "−": "-"}.get(word, word)
        if word in _KEYWORDS:
            return f" {word} "
        if token.lastgroup == "call":
            if word not in _FUNCTIONS:
                raise UserError(f"`{word}` is not a function. {suggestion(word, _FUNCTIONS)}")
            return f" {word}"
        atoms[placeholder := f"_{len(atoms)}"] = atom(token)
        return f" {placeholder} "

    if whole := find(text):
        return "_0", {"_0": _Name(whole)}
    # Names such as `RT (s)`, the longest first. A column called `1` needs its backticks.
    odd = [name for name in known or () if not name.isidentifier() and re.search(r"[^\W\d]", name)]
    exact = "|".join(map(re.escape, sorted(odd, key=len, reverse=True))) or "(?!)"
    pattern = rf"(?P<exact>(?{'i' * any_case}:{exact}))(?![\w.])|{_TOKEN}"
    return re.sub(pattern, swap, text).strip(), atoms


def _unreadable(text: str, hint: str) -> UserError:
    return UserError(f"Cannot read the expression `{text[:80]}`. {hint}")


def _compile(text: str, source: str, atoms: dict[str, Any]) -> Expression:
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        hint = "Check its brackets, and that an operator stands between every two values."
        raise _unreadable(text, hint) from None
    compiled = _Compiler(text, atoms).value(tree, 0)
    names = frozenset(atom.name for atom in atoms.values() if isinstance(atom, _Name))
    has_steps = re.search(r"[<>=]|\b(and|or|not|in|where)\b", source) is not None
    return Expression(text, names, has_steps, compiled, (source, atoms))


@attrs.frozen
class _Compiler:
    text: str
    atoms: dict[str, Any]

    def value(self, node: ast.expr, depth: int) -> Compiled:
        """A closure that gives the node's numbers or labels."""
        if (depth := depth + 1) > limits.EXPRESSION_DEPTH:
            raise _unreadable(self.text, f"It is nested over {limits.EXPRESSION_DEPTH} deep.")
        match node:
            case ast.Name(placeholder) if placeholder in self.atoms:
                atom = self.atoms[placeholder]
                if isinstance(atom, _Name):
                    return lambda values: values[atom.name]
                return self.constant(atom)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                operands = [self.number(left, depth), self.number(right, depth)]
                return self.apply(_OPERATORS[type(op)], operands)
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return self.apply(_OPERATORS[type(op)], [self.number(operand, depth)])
            case ast.BoolOp(op, terms):
                return self.apply(_OPERATORS[type(op)], [self.number(x, depth) for x in terms])
            case ast.Compare(first, ops, rest):
                links = zip([first, *rest], ops, rest, strict=False)
                # A middle term is compiled twice, so nested chains would double at each level.
                if any(isinstance(x, ast.Compare) for term in rest[:-1] for x in ast.walk(term)):
                    raise _unreadable(self.text, "Join its comparisons with `and`.")
                return self.apply(_all, [self.comparison(*link, depth) for link in links])
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                function, fewest, most, usage = _FUNCTIONS[name]
                if not fewest <= len(arguments) <= most:
                    raise _unreadable(self.text, f"Write `{name}({usage})`.")
                branch = self.value if name == "where" else self.number
                operands = [branch(x, depth) for x in arguments[1:]]
                return self.apply(function, [self.number(arguments[0], depth), *operands])
        raise _unreadable(self.text, _LANGUAGE)

    def number(self, node: ast.expr, depth: int) -> Compiled:
        value = self.value(node, depth)
        if isinstance(node, ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.Compare):
            return value
        atom = self.atoms.get(getattr(node, "id", ""))
        name = f"`{atom.name if isinstance(atom, _Name) else self.text}`"
        if isinstance(value, _Constant):
            return self.constant(as_numbers(value.value, name))
        return lambda values: as_numbers(value(values), name)

    def comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr, depth: int) -> Compiled:
        if type(op) in _ORDERS:
            order = _ORDERS[type(op)]
            operands = [self.number(left, depth), self.number(right, depth)]
            return self.apply(lambda a, b: _unless_missing(order(a, b), a, b), operands)
        options = [right]
        if isinstance(op, ast.In | ast.NotIn):
            if not isinstance(right, ast.List | ast.Tuple) or not right.elts:
                raise _unreadable(self.text, "`in` takes a list, as in `task in ['a', 'b']`.")
            options = right.elts
        found = self.apply(_among, [self.value(x, depth) for x in (left, *options)])
        return self.apply(_not, [found]) if isinstance(op, ast.NotEq | ast.NotIn) else found

    def apply(self, function: Callable[..., Any], operands: list[Compiled]) -> Compiled:
        if all(isinstance(operand, _Constant) for operand in operands):
            with np.errstate(all="ignore"):
                return self.constant(function(*(operand({}) for operand in operands)))
        if len(operands) == 2:
            a, b = operands
            return lambda values: function(a(values), b(values))
        return lambda values: function(*[operand(values) for operand in operands])

    def constant(self, value: Any) -> Compiled:
        """Powers are taken in floats, so a huge one is refused here and costs nothing."""
        value = np.asarray(value)
        if is_numeric(value) and not np.isfinite(value):
            raise _unreadable(self.text, "A part of it is too large, or has no value.")
        return _Constant(value)


@attrs.frozen(eq=False)
class _Constant:
    value: np.ndarray

    def __call__(self, values: Values) -> np.ndarray:
        return self.value


def _unless_missing(result: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(a) | np.isnan(b), np.nan, result)


def _equal(a: Any, b: Any) -> np.ndarray:
    a, b = np.asarray(a), np.asarray(b)
    if is_numeric(a) and is_numeric(b):
        a, b = a.astype(float), b.astype(float)
        return _unless_missing(np.isclose(a, b, rtol=1e-15, atol=0), a, b)
    a, b = label_keys(a), label_keys(b)
    missing = np.array(None)
    return np.where((a == missing) | (b == missing), np.nan, a == b)


def _among(value: Any, *options: Any) -> np.ndarray:
    return _any(*(_equal(value, option) for option in options))


def _not(x: np.ndarray) -> np.ndarray:
    return 1 - np.abs(np.sign(x))


def _any(*terms: np.ndarray) -> np.ndarray:
    """True if any term is, even beside a missing one, as in R and SQL."""
    truths = [np.abs(np.sign(term)) for term in terms]
    return np.where(reduce(np.fmax, truths) == 1, 1.0, reduce(np.maximum, truths))


def _all(*terms: np.ndarray) -> np.ndarray:
    return terms[0] if len(terms) == 1 else _not(_any(*map(_not, terms)))


def _where(test: np.ndarray, then: Any, otherwise: Any) -> np.ndarray:
    then, otherwise = np.asarray(then), np.asarray(otherwise)
    kind = float if is_numeric(then) and is_numeric(otherwise) else object
    chosen = np.where(test != 0, then.astype(kind), otherwise.astype(kind))
    return np.where(np.isnan(test), np.nan, chosen)


def _power(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return _unless_missing(np.power(a, b), a, b)  # in IEEE arithmetic, NaN ** 0 is 1


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: _power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Not: _not,
    ast.And: _all,
    ast.Or: _any,
}
_ORDERS = {ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal}
_FUNCTIONS: dict[str, tuple[Callable[..., Any], int, float, str]] = {
    "abs": (np.abs, 1, 1, "x"),
    "exp": (np.exp, 1, 1, "x"),
    "log": (np.log, 1, 1, "x"),
    "sqrt": (np.sqrt, 1, 1, "x"),
    "min": (lambda *terms: reduce(np.minimum, terms), 2, np.inf, "x, y"),
    "max": (lambda *terms: reduce(np.maximum, terms), 2, np.inf, "x, y"),
    "where": (_where, 3, 3, "test, if_true, if_false"),
}
_KEYWORDS = ("and", "or", "not", "in")
_LANGUAGE = f"Use arithmetic, comparisons, `{' '.join(_KEYWORDS)}` and `{' '.join(_FUNCTIONS)}`."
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
