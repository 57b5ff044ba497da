"""The expression language of studies. Text is parsed and compiled to closures, never evaluated."""

import ast
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import attrs
import numpy as np

from ddmlab import limits
from ddmlab.errors import UserError, suggestion
from ddmlab.language.expressions import operations
from ddmlab.language.expressions.operations import FUNCTIONS, OPERATORS, ORDERS
from ddmlab.language.expressions.tokens import KEYWORDS, Name, tokenise, unreadable
from ddmlab.language.labels import as_numbers, is_numeric, label_key

Values = Mapping[str, Any]
Compiled = Callable[[Values], Any]

_LANGUAGE = f"Use arithmetic, comparisons, `{' '.join(KEYWORDS)}` and `{' '.join(FUNCTIONS)}`."


@attrs.frozen
class Expression:
    """Arithmetic, comparisons and logic over named arrays. A missing value stays missing."""

    text: str
    names: frozenset[str] = attrs.field(eq=False)
    _quoted: tuple[tuple[str, str], ...] = attrs.field(eq=False, repr=False)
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
        return _compile(text, *tokenise(text.strip(), known, any_case))

    def evaluate(self, values: Values) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.asarray(self._compiled(values))

    def check_labels(self, levels: Mapping[str, np.ndarray]) -> None:
        """Refuse a quoted label that is none of the `levels` of the column it is compared with."""
        for name, label in self._quoted:
            if name in levels and label_key(label) not in map(label_key, levels[name]):
                raise UserError(f"`{name}` is never `{label}`. {suggestion(label, levels[name])}")

    def switches(self, name: str) -> list["Expression"]:
        """Parts that take whole values, one of which changes wherever this jumps with `name`."""
        source, atoms = self._syntax
        parts = dict.fromkeys(map(ast.unparse, _switches(ast.parse(source, mode="eval"))))
        compiled = (_compile(self.text, part, atoms) for part in parts)
        return [each for each in compiled if name in each.names]

    def telling_values(self, name: str) -> np.ndarray:
        """Values of a column on each side of any test that this may make of it."""
        if labels := [label for each, label in self._quoted if each == name]:
            return np.array([*labels, "".join(labels) + " and no other"])
        numbers = [atom for atom in self._syntax[1].values() if isinstance(atom, float)]
        return np.multiply.outer([0, 1, *numbers], [-1, 0.7, 1, 1.3]).ravel()

    def __reduce__(self) -> tuple:
        return _compile, (self.text, *self._syntax)


def _compile(text: str, source: str, atoms: dict[str, Any]) -> Expression:
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        hint = "Check its brackets, and that an operator stands between every two values."
        raise unreadable(text, hint) from None
    compiled = _Compiler(text, atoms).value(tree, 0)
    used = (atoms.get(node.id) for node in ast.walk(tree) if isinstance(node, ast.Name))
    names = frozenset(atom.name for atom in used if isinstance(atom, Name))
    quoted = tuple(_quoted_labels(tree, atoms))
    return Expression(text, names, quoted, compiled, (source, atoms))


def _switches(tree: ast.AST) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        match node:
            case ast.Compare(first, ops, rest):
                links = zip([first, *rest], ops, rest, strict=False)
                yield from (ast.Compare(left, [op], [right]) for left, op, right in links)
            case ast.BinOp(left, ast.FloorDiv() | ast.Mod(), right):
                yield ast.BinOp(left, ast.FloorDiv(), right)
            case ast.UnaryOp(ast.Not()) | ast.Call(ast.Name("blank" | "sign")):
                yield node
            case ast.BoolOp(_, terms):
                yield from (ast.UnaryOp(ast.Not(), term) for term in terms if _is_number(term))
            case ast.Call(ast.Name("where"), [test, *_]) if _is_number(test):
                yield ast.UnaryOp(ast.Not(), test)


def _is_number(test: ast.expr) -> bool:
    """Whether a test is a number, which is true unless it is 0."""
    return not isinstance(test, ast.Compare | ast.BoolOp)


def _quoted_labels(tree: ast.expr, atoms: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each name that is compared with a label, and that label."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare):
            sides = [node.left, *node.comparators]
            items = [item for side in sides for item in getattr(side, "elts", [side])]
            terms = [atoms.get(getattr(item, "id", "")) for item in items]
            names = [term.name for term in terms if isinstance(term, Name)]
            if len(names) == 1 and not ORDERS.keys() & set(map(type, node.ops)):
                yield from ((names[0], term) for term in terms if isinstance(term, str))


@attrs.frozen
class _Compiler:
    text: str
    atoms: dict[str, Any]

    def value(self, node: ast.expr, depth: int) -> Compiled:
        """A closure that gives the node's numbers or labels."""
        if (depth := depth + 1) > limits.EXPRESSION_DEPTH:
            raise unreadable(self.text, f"It is nested over {limits.EXPRESSION_DEPTH} deep.")
        match node:
            case ast.Name(placeholder) if placeholder in self.atoms:
                atom = self.atoms[placeholder]
                if isinstance(atom, Name):
                    return lambda values: values[atom.name]
                return self.constant(atom)
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                operands = [self.number(left, depth), self.number(right, depth)]
                return self.apply(OPERATORS[type(op)], operands)
            case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
                return self.apply(OPERATORS[type(op)], [self.number(operand, depth)])
            case ast.BoolOp(op, terms):
                return self.apply(OPERATORS[type(op)], [self.number(x, depth) for x in terms])
            case ast.Compare(first, ops, rest):
                links = zip([first, *rest], ops, rest, strict=False)
                # A middle term is compiled twice, so nested chains would double at each level.
                if any(isinstance(x, ast.Compare) for term in rest[:-1] for x in ast.walk(term)):
                    raise unreadable(self.text, "Join its comparisons with `and`.")
                return self.apply(
                    operations.conjunction, [self.comparison(*link, depth) for link in links]
                )
            case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
                function, fewest, most, usage = FUNCTIONS[name]
                if not fewest <= len(arguments) <= most:
                    raise unreadable(self.text, f"Write `{name}({usage})`.")
                if name == "blank":
                    return self.apply(function, [self.value(arguments[0], depth)])
                branch = self.value if name == "where" else self.number
                operands = [branch(x, depth) for x in arguments[1:]]
                return self.apply(function, [self.number(arguments[0], depth), *operands])
        raise unreadable(self.text, _LANGUAGE)

    def number(self, node: ast.expr, depth: int) -> Compiled:
        value = self.value(node, depth)
        if isinstance(node, ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.Compare):
            return value
        atom = self.atoms.get(getattr(node, "id", ""))
        name = f"`{atom.name if isinstance(atom, Name) else self.text}`"
        if isinstance(value, _Constant):
            return self.constant(as_numbers(value.value, name))
        return lambda values: as_numbers(value(values), name)

    def comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr, depth: int) -> Compiled:
        if type(op) in ORDERS:
            order = ORDERS[type(op)]
            operands = [self.number(left, depth), self.number(right, depth)]
            return self.apply(lambda a, b: operations.unless_missing(order(a, b), a, b), operands)
        options = [right]
        if isinstance(op, ast.In | ast.NotIn):
            if not isinstance(right, ast.List | ast.Tuple) or not right.elts:
                raise unreadable(self.text, "`in` takes a list, as in `task in ['a', 'b']`.")
            options = right.elts
        found = self.apply(operations.among, [self.value(x, depth) for x in (left, *options)])
        negated = isinstance(op, ast.NotEq | ast.NotIn)
        return self.apply(operations.negation, [found]) if negated else found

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
            raise unreadable(self.text, "A part of it is too large, or has no value.")
        return _Constant(value)


@attrs.frozen(eq=False)
class _Constant:
    value: np.ndarray

    def __call__(self, values: Values) -> np.ndarray:
        return self.value
