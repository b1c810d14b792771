"""A YAML file as plain data, and the line that each part of it came from."""

import re
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import Reader, ReaderError

from tutor.kinds.spec import Path
from tutor.kinds.values import COMMA_ADVICE

MAX_FILE_BYTES = 1_000_000
MAX_DEPTH = 20
_PLAIN_TAGS = {
    f"tag:yaml.org,2002:{name}"
    for name in ("str", "int", "float", "bool", "null", "seq", "map", "timestamp", "value", "merge")
}
# A no-break space that indents a line, or follows a key.
_PASTED_SPACE = re.compile(rb"(?m)^ *(?:- )?(?:\w+:)?\xc2\xa0")
# What is left of \beta or \theta once its first two characters are read as an escape.
_EATEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\x85\xa0\u2028\u2029\ud800-\udfff]|\$[^$]*[\t\n][a-z][^$]*\$")


@dataclass(frozen=True)
class Message:
    line: int
    text: str
    warning: bool = False
    # The keys that lead to the error, and if the last is misspelt, what was meant.
    path: Path = field(default=(), compare=False)
    meant: str = field(default="", compare=False)

    def at(self, source: str) -> str:
        return f"{source}:{self.line}: {'warning: ' * self.warning}{self.text}"


class ProblemError(Exception):
    def __init__(self, *messages: Message) -> None:
        super().__init__("; ".join(f"line {message.line}: {message.text}" for message in messages))
        self.messages = sorted(dict.fromkeys(messages), key=lambda message: message.line)


@dataclass(frozen=True)
class Document:
    data: Any
    root: Node
    # Mistakes that the rest of the file could be read around.
    errors: tuple[Message, ...] = ()

    def line(self, path: Path, within: int | None = None) -> int:
        """The line of the deepest part of `path` that exists, or of a line `within` the text that is there."""
        node, line = self._find(path)
        if within is not None and isinstance(node, SequenceNode) and within < len(node.value):
            line = node.value[within].start_mark.line
        elif within is not None and isinstance(node, ScalarNode) and node.style == "|":
            line = node.start_mark.line + 1 + within
        return int(line) + 1

    def message(self, path: Path, text: str, *, warning: bool = False, meant: str = "") -> Message:
        return Message(self.line(path), text, warning, path, meant)

    def respell(self, path: Path, meant: str) -> None:
        """Let a misspelt key's lines be found under the name that was meant."""
        for key, _ in self._find(path[:-1])[0].value:
            key.value = meant if key.value == path[-1] else key.value

    def typed(self, path: Path) -> str:
        """A value as a student would type it. Unlike the data, it keeps the last zero of 0.50."""
        return _typed(self._find(path)[0])

    def _find(self, path: Path) -> tuple[Node, int]:
        node, line = self.root, self.root.start_mark.line
        for part in path:
            if isinstance(node, MappingNode) and (
                pair := next((p for p in node.value if p[0].value == str(part)), None)
            ):
                node, line = pair[1], pair[0].start_mark.line
            elif isinstance(node, SequenceNode) and isinstance(part, int) and part < len(node.value):
                node = node.value[part]
                line = node.start_mark.line
        return node, line


def _typed(node: Node) -> str:
    if isinstance(node, SequenceNode):
        return f"[{', '.join(map(_typed, node.value))}]"
    return node.value if isinstance(node, ScalarNode) else ""


def text_of(raw: bytes) -> str:
    """A file's text, decoded as `read_document` would decode it."""
    _check_size(raw)
    try:
        return str(Reader(raw, YAML(typ="safe", pure=True)).prefix(len(raw))).removeprefix("\ufeff").rstrip("\0")
    except ReaderError as error:
        raise ProblemError(_explained(error, raw)) from None


def _check_size(raw: bytes) -> None:
    if len(raw) > MAX_FILE_BYTES:
        raise ProblemError(Message(1, f"The file is past the limit of {MAX_FILE_BYTES // 10**6} MB."))


def read_document(raw: bytes) -> Document:
    """Raises `ProblemError` if it is not YAML. A document that comes back may still have `errors`."""
    _check_size(raw)
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_DEPTH
    try:
        root = yaml.compose(raw)
        if root is None:
            raise ProblemError(Message(1, "The file is empty. A problem needs at least a title and a model."))
        errors: list[Message] = []
        return Document(_plain(root, yaml, set(), errors), root, tuple(errors))
    except YAMLError as error:
        raise ProblemError(_explained(error, raw)) from None


def _at(node: Node, text: str) -> Message:
    return Message(node.start_mark.line + 1, text)


def _plain(node: Node, yaml: YAML, seen: set[int], errors: list[Message]) -> Any:
    if id(node) in seen:
        raise ProblemError(*errors, _at(node, "Aliases (*name) are not allowed. Write the value out again."))
    seen.add(id(node))
    if node.tag not in _PLAIN_TAGS:
        advice = "A problem file holds only text, numbers, lists and keys."
        raise ProblemError(*errors, _at(node, f"Tags (!name) are not allowed. {advice}"))
    if isinstance(node, SequenceNode):
        return [_plain(item, yaml, seen, errors) for item in node.value]
    if isinstance(node, MappingNode):
        return _plain_mapping(node, yaml, seen, errors)
    assert isinstance(node, ScalarNode)
    if node.style == '"' and _EATEN.search(node.value):
        cause = "In double quotes, a backslash starts an escape, which has eaten a letter here."
        errors.append(_at(node, f"{cause} Use single quotes."))
    if not node.tag.endswith(("int", "float", "bool", "null")):
        return node.value
    try:
        return yaml.constructor.construct_object(node)
    except (ValueError, KeyError):
        raise ProblemError(*errors, _at(node, "This is not a number that can be read.")) from None


def _plain_mapping(node: MappingNode, yaml: YAML, seen: set[int], errors: list[Message]) -> dict[str, Any]:
    mapping = {}
    for key, value in node.value:
        if not isinstance(key, ScalarNode):
            advice = "Text that starts with { or [ needs quotes."
            raise ProblemError(*errors, _at(key, f"A key must be a plain word. {advice}"))
        if node.flow_style and key.value.isdigit() and value.value == "":
            errors.append(_at(key, f"“{key.value}” stands alone here. {COMMA_ADVICE}"))
        elif key.value in mapping:
            errors.append(_at(key, f"{key.value} is given twice. Remove one, or rename it."))
        else:
            mapping[key.value] = _plain(value, yaml, seen, errors)
    return mapping


def _explained(error: YAMLError, raw: bytes) -> Message:
    if isinstance(error, ReaderError):
        line = raw[: error.position].count(b"\n") + 1
        return Message(line, "This is not UTF-8 text, or has a control character in it. Save the file as UTF-8.")
    if isinstance(error, MaxDepthExceededError):
        return Message(1, f"The file is nested past the limit of {MAX_DEPTH} levels.")
    if not isinstance(error, MarkedYAMLError):
        return Message(1, "This is not YAML.")
    if pasted := _PASTED_SPACE.search(raw):
        line = raw[: pasted.start()].count(b"\n") + 1
        return Message(line, "This line has a no-break space, as pasted text often does. Type its spaces again.")
    problem, context = error.problem or "", error.context or ""
    mark = (
        error.context_mark
        if error.context_mark and ("flow" in context or "quoted" in context or "simple key" in context)
        else error.problem_mark
    )
    causes = {
        "'\\t'": "A tab is used here. Indent with spaces.",
        "'`'": "Text that starts with ` needs quotes. If this is a ``` line around pasted text, remove it.",
        "escape": "In double quotes, a backslash starts an escape. Use single quotes for text with maths in it.",
        "hexdecimal": "In double quotes, a backslash starts an escape. Use single quotes for text with maths in it.",
        "mapping values": "A colon here starts a key. Check the indentation, or put text that has a colon in quotes.",
        "expected ',' or '}'": "This { is never closed, or a comma is missing inside it.",
        "expected ',' or ']'": "This [ is never closed, or a comma is missing inside it.",
        "could not find expected ':'": "This line has no colon. Is it indented as far as the text that it belongs to?",
        "<block end>": "The indentation here does not line up with the lines above.",
        "another document": "A second document starts here. A file holds one problem; use parts for several exercises.",
        "undefined alias": "Text that starts with * needs quotes, and aliases are not allowed.",
    }
    cause = next((text for sign, text in causes.items() if sign in problem), f"This is not valid YAML: {problem}.")
    return Message(mark.line + 1 if mark else 1, cause)
