"""A YAML file as plain data, and the line that each part of it came from."""

import re
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from tutor.kinds.spec import Path
from tutor.kinds.values import COMMA_ADVICE

LARGEST_FILE = 1_000_000
DEEPEST = 20
_PLAIN_TAGS = {
    f"tag:yaml.org,2002:{name}"
    for name in ("str", "int", "float", "bool", "null", "seq", "map", "timestamp", "value", "merge")
}


@dataclass(frozen=True)
class Message:
    line: int
    text: str
    warning: bool = False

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

    def line(self, path: Path, within: int | None = None) -> int:
        """The line of the deepest part of `path` that exists, or of a line `within` the text that is there."""
        node, line = self.root, self.root.start_mark.line
        for part in path:
            if isinstance(node, MappingNode) and (
                pair := next((p for p in node.value if p[0].value == str(part)), None)
            ):
                node, line = pair[1], pair[0].start_mark.line
            elif isinstance(node, SequenceNode) and isinstance(part, int) and part < len(node.value):
                node = node.value[part]
                line = node.start_mark.line
        if within is not None and isinstance(node, SequenceNode) and within < len(node.value):
            line = node.value[within].start_mark.line
        elif within is not None and isinstance(node, ScalarNode) and node.style == "|":
            line = node.start_mark.line + 1 + within
        return int(line) + 1


def read_document(raw: bytes) -> Document:
    if len(raw) > LARGEST_FILE:
        raise ProblemError(Message(1, f"The file is past the limit of {LARGEST_FILE // 10**6} MB."))
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = DEEPEST
    try:
        root = yaml.compose(raw)
        if root is None:
            raise ProblemError(Message(1, "The file is empty. A problem needs at least a title and a model."))
        return Document(_plain(root, yaml, set()), root)
    except YAMLError as error:
        raise ProblemError(_explained(error, raw)) from None


def _plain(node: Node, yaml: YAML, seen: set[int]) -> Any:
    def refuse(text: str, where: Node = node) -> ProblemError:
        return ProblemError(Message(where.start_mark.line + 1, text))

    if id(node) in seen:
        raise refuse("Aliases (*name) are not allowed. Write the value out again.")
    seen.add(id(node))
    if node.tag not in _PLAIN_TAGS:
        raise refuse("Tags (!name) are not allowed. A problem file holds only text, numbers, lists and keys.")
    if isinstance(node, SequenceNode):
        return [_plain(item, yaml, seen) for item in node.value]
    if isinstance(node, MappingNode):
        mapping = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, ScalarNode):
                raise refuse("A key must be a plain word. Text that starts with { or [ needs quotes.", key_node)
            if node.flow_style and key_node.value.isdigit() and value_node.value == "":
                raise refuse(f"“{key_node.value}” stands alone here. {COMMA_ADVICE}", key_node)
            if key_node.value in mapping:
                raise refuse(f"{key_node.value} is given twice.", key_node)
            mapping[key_node.value] = _plain(value_node, yaml, seen)
        return mapping
    assert isinstance(node, ScalarNode)
    if node.style == '"' and re.search(
        r"[\x00-\x08\x0b-\x1f\x7f\x85\xa0\u2028\u2029]|\$[^$]*[\t\n][a-z][^$]*\$", node.value
    ):
        raise refuse(
            "In double quotes, a backslash starts an escape, which has eaten a letter here. Use single quotes."
        )
    if not node.tag.endswith(("int", "float", "bool", "null")):
        return node.value
    try:
        return yaml.constructor.construct_object(node)
    except (ValueError, KeyError):
        raise refuse("This is not a number that can be read.") from None


def _explained(error: YAMLError, raw: bytes) -> Message:
    if isinstance(error, ReaderError):
        line = raw[: error.position].count(b"\n") + 1
        return Message(line, "This is not UTF-8 text, or has a control character in it. Save the file as UTF-8.")
    if isinstance(error, MaxDepthExceededError):
        return Message(1, f"The file is nested past the limit of {DEEPEST} levels.")
    if not isinstance(error, MarkedYAMLError):
        return Message(1, "This is not YAML.")
    problem, context = error.problem or "", error.context or ""
    mark = (
        error.context_mark
        if error.context_mark and ("flow" in context or "quoted" in context or "simple key" in context)
        else error.problem_mark
    )
    causes = {
        "'\\t'": "A tab is used here. Indent with spaces.",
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
