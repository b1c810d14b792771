"""The keys of a tree exercise, and the tree that its rows grow."""

from collections import deque
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from tutor.algebra.expressions import Expr, call
from tutor.autodiff.sheet import Sheet
from tutor.kinds.spec import Count, Draw, Exercise, refuse
from tutor.kinds.tree.entropy import add_entropy, add_gain
from tutor.lesson.worked import WorkedExercise

MAX_DRAWS = 40


def _as_word(raw: Any) -> Any:
    return str(raw).lower() if isinstance(raw, bool) else " ".join(raw.split()) if isinstance(raw, str) else raw


Word = Annotated[str, BeforeValidator(_as_word), Field(min_length=1, max_length=30)]
Row = list[str]


class Tree(Exercise):
    # The last is the class.
    columns: Annotated[list[Word], Field(min_length=2, max_length=8)]
    rows: Annotated[list[list[Word]], Field(min_length=2, max_length=30)]
    depth: Annotated[Count, Field(le=4)] = 4
    stages: list[Literal["entropy", "gain", "split"]] = ["entropy", "gain", "split"]
    ask: list[str] = []


@dataclass
class Node:
    # The column and the value of each branch on the way to it.
    path: tuple[tuple[str, str], ...]
    rows: list[Row]
    # Splits count from 1, level by level. A leaf has 0.
    number: int = 0
    # For each column that would part the rows: each of its values' class counts.
    candidates: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    # The columns with the highest gain. The tree goes on with the first.
    best: list[str] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)


@dataclass
class Growth:
    spec: Tree
    rows: list[Row]
    sheet: Sheet = field(default_factory=Sheet)
    splits: list[Node] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.classes = list(dict.fromkeys(row[-1] for row in self.spec.rows))
        pending = deque([Node((), self.rows)])
        while pending:
            self._split(node := pending.popleft())
            pending += node.children

    def counts(self, rows: list[Row]) -> list[int]:
        return [sum(row[-1] == name for row in rows) for name in self.classes]

    def commonest(self, rows: list[Row]) -> list[str]:
        counts = self.counts(rows)
        return [name for name, count in zip(self.classes, counts, strict=True) if count == max(counts)]

    def _partitioned(self, node: Node, column: str) -> dict[str, list[Row]]:
        at = self.spec.columns.index(column)
        return {
            value: [row for row in node.rows if row[at] == value]
            for value in dict.fromkeys(row[at] for row in node.rows)
        }

    def _split(self, node: Node) -> None:
        separated = {column: self._partitioned(node, column) for column in self.spec.columns[:-1]}
        separated = {column: branches for column, branches in separated.items() if len(branches) > 1}
        if not separated or len({row[-1] for row in node.rows}) == 1 or len(node.path) == self.spec.depth:
            return
        self.splits.append(node)
        node.number = len(self.splits)
        before = add_entropy(self.sheet, f"entropy/{node.number}", "H", self.counts(node.rows))
        gains: dict[str, Expr] = {}
        for column, branches in separated.items():
            node.candidates[column] = {value: self.counts(rows) for value, rows in branches.items()}
            gains[column] = add_gain(self.sheet, f"{node.number}/{column}", before, node.candidates[column])
        best = self.sheet.derive(
            f"best/{node.number}", "value", r"\text{gain}", reduce(partial(call, "max"), gains.values())
        )
        # Worked to 400 digits and then rounded, so gains that tie are the very same float.
        own = Sheet({cell.key: cell for cell in Sheet(dict(self.sheet.cells)).feeding([best.key])})
        numbers = WorkedExercise(own).solution.numbers
        node.best = [column for column in gains if numbers[f"gain/{node.number}/{column}"] == numbers[best.key]]
        chosen = node.best[0]
        node.children = [Node((*node.path, (chosen, value)), rows) for value, rows in separated[chosen].items()]


def grow(spec: Tree, draw: Draw) -> Growth:
    if len(set(spec.columns)) < len(spec.columns):
        raise refuse("Two columns have the same name.", "columns")
    for position, row in enumerate(spec.rows):
        if len(row) != len(spec.columns):
            raise refuse(
                f"This row has {len(row)} entries, and there are {len(spec.columns)} columns.", "rows", position
            )
    original = Growth(spec, spec.rows)
    if not original.splits:
        raise refuse("There is nothing to split: the rows need two classes, and a column that varies.", "rows")
    rng = draw.rng(f"rows/{spec.id}")
    for _ in range(MAX_DRAWS if draw.fresh else 0):
        # Each column is shuffled alone, and the draw is kept if its tree is about as much work.
        columns = [rng.sample(column, len(column)) for column in zip(*spec.rows, strict=True)]
        growth = Growth(spec, [list(row) for row in zip(*columns, strict=True)])
        if len(growth.splits) == len(original.splits):
            return growth
    return original


def work(spec: Tree, draw: Draw) -> WorkedExercise:
    return WorkedExercise(grow(spec, draw).sheet, figures=spec.precision)
