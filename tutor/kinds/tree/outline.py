"""A tree lesson's steps: at each node its entropy, every column's gain, and the choice of split."""

from dataclasses import replace
from functools import partial
from typing import Any

from tutor.kinds.script import Script
from tutor.kinds.spec import Draw
from tutor.kinds.tree.entropy import CONVENTION, entropy_step, split_step
from tutor.kinds.tree.growing import Growth, Node, Tree, grow
from tutor.kinds.wording import as_maths, listed, table
from tutor.lesson.answers import BestAnswer, NumberAnswer
from tutor.lesson.answers.choice import Option
from tutor.lesson.lesson import Part, Step
from tutor.lesson.marks import literal
from tutor.lesson.worked import WorkedExercise


def teach(spec: Tree, worked: WorkedExercise, draw: Draw) -> Part:
    growth, script = grow(spec, draw), Script(spec.stages, spec.ask)
    for node in growth.splits:
        _node_steps(script, worked, growth, node)
    steps = [replace(step, stage=f"split {step.key.split('/')[1]}") for step in script.finish()]
    return Part(
        worked,
        tuple(steps),
        text=table(
            [*map(literal, spec.columns[:-1]), f"→ {literal(spec.columns[-1])}"],
            (list(map(literal, row)) for row in growth.rows),
        ),
        conventions=(CONVENTION,),
        unasked=script.unasked,
        figures=("tree",),
        data={"varies": True, "tree": _drawn(growth, growth.splits[0])},
    )


def _node_steps(script: Script, worked: WorkedExercise, growth: Growth, node: Node) -> None:
    where = listed([f"{literal(column)} is “{literal(value)}”" for column, value in node.path] or [""])
    rows = f"the rows where {where}" if where else "all the rows"
    key, prompt = f"entropy/{node.number}", f"What is the entropy of {literal(growth.spec.columns[-1])} over {rows}?"
    write = partial(entropy_step, worked, prompt, growth.classes, growth.counts(node.rows))
    script.offer(key, "entropy", NumberAnswer(key), write, [key])
    for position, (column, branches) in enumerate(node.candidates.items()):
        for what, question in (
            ("remainder", "How much entropy is left, on average?"),
            ("gain", "What is the information gain?"),
        ):
            key, prompt = f"{what}/{node.number}/{column}", f"Split {rows} by **{literal(column)}**. {question}"
            write = partial(split_step, worked, prompt, column, growth.classes, branches)
            # The very first gain is taken in two steps.
            script.offer(
                key, "gain", NumberAnswer(key), write, [key], usual=what == "gain" or (node.number, position) == (1, 0)
            )
    why = "Another column has a higher gain, so it leaves its branches less mixed."
    answer = BestAnswer(
        tuple(Option(literal(column), column in node.best, why) for column in node.candidates),
        cells=tuple(f"gain/{node.number}/{column}" for column in node.candidates),
    )
    script.offer(
        f"split/{node.number}",
        "split",
        answer,
        partial(_choice, worked, growth, node, rows),
        [f"best/{node.number}"],
        usual=len(answer.options) > 1,
    )


def _choice(worked: WorkedExercise, growth: Growth, node: Node, rows: str, step: Step) -> Step:
    best, gain = [f"**{literal(column)}**" for column in node.best], worked.notation.text(f"best/{node.number}")
    working = f"The highest gain, {gain} bits, is that of {best[0]}."
    if len(best) > 1:
        working = (
            f"There is a tie at {gain} bits between {listed(best)}, and each is right. The tree goes on with {best[0]}."
        )
    goes_on = any(child.number for child in node.children)
    if not worked.solution.numbers[f"best/{node.number}"]:
        working += " It gains nothing: each branch is as mixed as before."
        if goes_on:
            working += " But it may let a later split part the classes."
    if not goes_on:
        working += " No branch of it is split again: each is a leaf, and predicts its commonest class."
        if any(len(growth.commonest(child.rows)) > 1 for child in node.children):
            working += " Where classes tie in a leaf, it can only guess between them."
    return replace(
        step,
        prompt=f"Which column should split {rows}?",
        hints=("The tree is greedy. It takes the highest gain, and never looks further ahead.",),
        working=working,
        told_later=goes_on,
        summary=rf"\text{{split by }}{as_maths(node.best[0])}",
    )


def _drawn(growth: Growth, node: Node) -> dict[str, Any]:
    counts = growth.counts(node.rows)
    return {
        "branch": node.path[-1][1] if node.path else "",
        "title": f"{node.best[0]}?" if node.number else " or ".join(growth.commonest(node.rows)),
        "note": ", ".join(f"{count} {name}" for name, count in zip(growth.classes, counts, strict=True)),
        # The split stays hidden until this cell may be seen.
        "cell": f"best/{node.number}" if node.number else "",
        "children": [_drawn(growth, child) for child in node.children],
    }
