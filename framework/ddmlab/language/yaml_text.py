"""YAML as a study means it: labels stay text, no key is repeated, and its size is bounded."""

import re
from typing import Any

import yaml

from ddmlab import limits

Lines = dict[tuple[str, ...], int]

_WHOLE = r"(0|[1-9][0-9]{0,99})"
_SCALARS: list[tuple[re.Pattern[str], Any]] = [  # anything else is text: no, 010, 1:30, dates
    (re.compile(rf"[-+]?{_WHOLE}"), int),
    (re.compile(rf"[-+]?({_WHOLE}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?"), float),
    (re.compile(r"[-+]?\.(inf|Inf|INF)"), lambda text: float(text.replace(".", ""))),
    (re.compile("true|True|TRUE|false|False|FALSE"), lambda text: text.lower() == "true"),
    (re.compile("null|Null|NULL|~|"), lambda _: None),
]
_CURLY_QUOTES = tuple("“”„‘’‚«»")
_UNSPACED_COLON = re.compile(r"[\s-]*\w+:[^\s/\\]")
_PATH_KEYS = {"file", "grid", "plugins"}
_ESCAPED = re.compile("[\0-\x1f\x85\u2028\u2029]")  # what \t, \n, \P and the like stand for
_CURLY = 'These are curly quotes. Type straight ones ("), and turn off smart quotes in the editor.'
_NEEDS_SPACE = "A colon needs a space after it. Write `key: value`."
_TOO_MANY = (
    f"A study may hold {limits.STUDY_VALUES:,} values, with its aliases written out. "
    "Put a long grid in a CSV file."
)
_REMEDIES = {  # by words in PyYAML's description of the problem
    "flow": "Close each bracket, and put commas between its items.",
    "escape": "Write a path with / in place of \\, or put it in single quotes.",
    "quoted scalar": "Close the quote.",
    "alias": "Put text that begins with * in quotes.",
    "'`'": "Delete the backticks.",
    "single document": "Keep one study in a file.",
    "": "Line up the keys of a section, and put quotes around a value that holds `: ` or begins "
    "with a symbol.",
}


class SyntaxMistake(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.line = line
        self.message = message


def parse(text: str) -> tuple[Any, Lines]:
    """The text's plain values, and the line of each by its `key_path`."""
    if tab := re.search(r"^ *\t[ \t]*[^\s#]", text, re.MULTILINE):
        line = text.count("\n", 0, tab.start()) + 1
        raise SyntaxMistake(line, "This line is indented with a tab. Indent with spaces.")
    if max(text.count(","), text.count("- ")) > limits.STUDY_VALUES:  # parsing would take seconds
        raise SyntaxMistake(1, _TOO_MANY)
    try:
        root = yaml.compose(text.replace("\t", " "), _Loader)
    except yaml.reader.ReaderError as error:
        message = f"This line holds a control character (code {error.character}). Delete it."
        raise SyntaxMistake(text.count("\n", 0, error.position) + 1, message) from None
    except yaml.MarkedYAMLError as error:
        raise _explained(error, text.split("\n")) from None
    lines: Lines = {}
    return _value(root, (), lines) if root else None, lines


def dump(content: Any, one_line: bool = False) -> str:
    """Plain values as text that `parse`, and any other reader of YAML, reads back unchanged."""
    style: dict[str, Any] = {"default_flow_style": one_line or None, "allow_unicode": True}
    width = limits.STUDY_BYTES if one_line else 100
    return yaml.dump(content, None, _Dumper, width=width, sort_keys=False, **style)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, value: Any) -> yaml.ScalarNode:
        text = str(value)
        is_mistakable = any(pattern.fullmatch(text) for pattern, _ in _SCALARS)
        needs_quotes = is_mistakable or not text.isprintable() or text.startswith(_CURLY_QUOTES)
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if needs_quotes else None)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_multi_representer(object, _Dumper.represent_text)  # a study from Python may hold any


def key_path(*keys: Any) -> tuple[str, ...]:
    """Keys as text, so that 1 finds its line even after it has been read as a name."""
    return tuple(str(key).lower() if isinstance(key, bool) else str(key) for key in keys)


def _explained(error: Any, lines: list[str]) -> SyntaxMistake:
    cause = ", ".join(filter(None, (error.context, error.problem)))
    is_unclosed = re.search("flow (seq|map)|quoted scalar|simple key", error.context or "")
    found = (error.context_mark if is_unclosed else error.problem_mark).line
    # A line without its `: ` runs on into the next, where the trouble is first seen.
    before = [i for i in range(found) if lines[i].partition("#")[0].strip()][-1:]
    for index in (found, *before):
        if _UNSPACED_COLON.match(lines[index]):
            return SyntaxMistake(index + 1, _NEEDS_SPACE)
    if any(quote in lines[found] for quote in _CURLY_QUOTES):
        return SyntaxMistake(found + 1, _CURLY)
    remedy = next(remedy for words, remedy in _REMEDIES.items() if words in cause)
    return SyntaxMistake(found + 1, f"This is not valid YAML ({cause}). {remedy}")


def _line(marked: Any) -> int:
    return marked.start_mark.line + 1


class _Loader(yaml.SafeLoader):
    """Measures each node as it is read, counting an alias as all that it stands for."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = 0
        self._deepest = 0
        self._count = 0
        self._measures: dict[str, tuple[int, int]] = {}  # each anchor's count and height

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if isinstance(event, yaml.AliasEvent):
            node = super().compose_node(parent, index)
            if event.anchor not in self._measures:
                raise SyntaxMistake(_line(event), "This alias is inside itself. Move it out.")
            self._add(*self._measures[event.anchor], event)
            return node
        if event.tag is not None:
            raise SyntaxMistake(
                _line(event), "A value cannot begin with `!`. Write `not`, or put it in quotes."
            )
        count, deepest, self._deepest = self._count, self._deepest, 0
        self._add(1, 1, event)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        if event.anchor is not None:
            self._measures[event.anchor] = self._count - count, self._deepest - self._depth
        self._deepest = max(self._deepest, deepest)
        return node

    def fetch_more_tokens(self) -> None:
        try:
            super().fetch_more_tokens()
            str(getattr(self.tokens[-1], "value", "")).encode()
        except (ValueError, OverflowError):
            message = f"A code on this line stands for no character. {_REMEDIES['escape']}"
            raise SyntaxMistake(self.line + 1, message) from None

    def _add(self, count: int, height: int, event: yaml.Event) -> None:
        self._count += count
        self._deepest = max(self._deepest, self._depth + height)
        if self._deepest > limits.STUDY_DEPTH:
            message = f"A study may be nested {limits.STUDY_DEPTH} deep. Check the brackets."
            raise SyntaxMistake(_line(event), message)
        if self._count > limits.STUDY_VALUES:
            raise SyntaxMistake(_line(event), _TOO_MANY)


def _value(node: yaml.Node, at: tuple[str, ...], lines: Lines) -> Any:
    if isinstance(node, yaml.ScalarNode):
        if node.style == '"' and _PATH_KEYS & set(at[-2:]) and _ESCAPED.search(node.value):
            cause = "In double quotes, \\ begins a code, such as \\t for a tab."
            raise SyntaxMistake(_line(node), f"{cause} {_REMEDIES['escape']}")
        return _scalar(node)
    is_list = isinstance(node, yaml.SequenceNode)
    entries = {i: (each, each) for i, each in enumerate(node.value)} if is_list else _entries(node)
    values = {}
    for key, (key_node, value_node) in entries.items():
        path = at + key_path(key)
        lines[path] = _line(key_node)
        values[key] = _value(value_node, path, lines)
    return list(values.values()) if is_list else values


def _scalar(node: yaml.ScalarNode) -> Any:
    if node.style is not None:
        return node.value
    if node.value.startswith(_CURLY_QUOTES):
        raise SyntaxMistake(_line(node), _CURLY)
    for pattern, convert in _SCALARS:
        if pattern.fullmatch(node.value):
            return convert(node.value)
    return node.value


def _entries(mapping: Any) -> dict[Any, tuple[yaml.Node, yaml.Node]]:
    """A mapping's key and value nodes by key, with those that `<<` merges in."""
    inherited: dict[Any, tuple[yaml.Node, yaml.Node]] = {}
    own: dict[Any, tuple[yaml.Node, yaml.Node]] = {}
    for key_node, value_node in mapping.value:
        key = _key(key_node)
        if key in own:
            first, again = _line(own[key][0]), _line(key_node)
            message = f"`{key}` is given twice, on lines {first} and {again}. Keep one."
            raise SyntaxMistake(again, message)
        if mapping.flow_style and value_node.value == "" and not value_node.style:
            raise SyntaxMistake(_line(key_node), _no_value(key))
        own[key] = key_node, value_node
    if merge := own.pop("<<", None):
        for source in merge[1].value if isinstance(merge[1], yaml.SequenceNode) else merge[1:]:
            if not isinstance(source, yaml.MappingNode):
                message = "`<<` merges in keys with values. Give it an alias, as in `<<: *base`."
                raise SyntaxMistake(_line(merge[0]), message)
            inherited |= {k: each for k, each in _entries(source).items() if k not in inherited}
    return inherited | own


def _key(node: yaml.Node) -> Any:
    if not isinstance(node, yaml.ScalarNode):
        raise SyntaxMistake(_line(node), "A key cannot be in brackets. Write a name.")
    if (key := _scalar(node)) is None:
        raise SyntaxMistake(
            _line(node),
            f"`{node.value}` means nothing in YAML. Put this name in quotes wherever it is used.",
        )
    return key


def _no_value(key: Any) -> str:
    if ":" in str(key):
        return _NEEDS_SPACE
    return (
        f"`{key}` has no value. Inside braces a comma ends a value, so write decimals with a point "
        "and put quotes around text that holds a comma."
    )
