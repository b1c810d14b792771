"""Files to start from: one for each kind of exercise, or a copy of a bundled problem."""

import copy
import io
import re
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.scalarstring import walk_tree

from tutor.authoring.document import text_of
from tutor.authoring.library import CatalogEntry, Library, read_file
from tutor.kinds import KINDS


def starter(kind: str, library: Library) -> str | None:
    """A kind with no starter of its own borrows an exercise from the library."""
    written = Path(__file__).with_name(f"{kind}.yaml")
    if written.is_file():
        return written.read_text(encoding="utf-8")
    problems = (listed.problem for listed in library.files().values() if listed.problem)
    for problem in sorted(problems, key=lambda problem: len(problem.entries)):
        for entry in (entry for entry in problem.entries if entry.kind is KINDS[kind]):
            heading = f"# An exercise of kind {kind}, from the problem {problem.id}. Change it into your own.\n"
            data = problem.document.data["parts"][entry.path[1]] if entry.path else problem.document.data
            return heading + _dumped({"title": problem.title} | {key: data[key] for key in data if key != "id"})
    return None


def copy_of(entry: CatalogEntry) -> str:
    """Without its id, so that the copy does not take the original's place."""
    return re.sub(r"(?m)^id:.*\n", "", text_of(read_file(entry.path)))


def _dumped(data: dict[str, object]) -> str:
    """One key a line, with short lists kept on theirs."""
    yaml, stream = YAML(), io.StringIO()
    yaml.width, yaml.default_flow_style = 100, None
    yaml.indent(sequence=4, offset=2)
    mapping = CommentedMap(copy.deepcopy(data))
    mapping.fa.set_block_style()
    walk_tree(mapping)  # Text of several lines becomes a | block.
    yaml.dump(mapping, stream)
    return stream.getvalue()
