"""Record the numbers that each variant draws, in the folder of a release: see tests/released/README.md."""

import json
import re
import sys
from pathlib import Path

from tutor.authoring import building
from tutor.authoring.library import Library, load_problem
from tutor.authoring.problem import Problem
from tutor.authoring.starters import starter
from tutor.authoring.variants import read_variant
from tutor.kinds import KINDS
from tutor.kinds.spec import Draw, Exercise
from tutor.lesson.answers import ChoiceAnswer
from tutor.lesson.lesson import Part

PROBLEMS = Path(__file__).parent.parent / "tests" / "released" / "problems"
VARIANTS = ["0", "2", "F2"]
MORE_VARIANTS = ["1", "3", "4", "F5"]
# The small problems are quick to draw, and a new mistake may change only a few of their variants.
MANY_VARIANTS = [*map(str, range(12)), "F2"]


def drawn(problem: Problem, variant: str) -> dict[str, str]:
    """What a printed sheet depends on, by cell or step. It leaves out wording, which may change."""
    found = {}
    for entry, part in zip(problem.entries, read_variant(variant).of(problem).parts, strict=True):
        for key, text in (_given_numbers(part) | _drawn_answers(entry.spec, part)).items():
            found[part.full_key(key)] = text
    return found


def _given_numbers(part: Part) -> dict[str, str]:
    found = {}
    for key, cell in part.worked.sheet.cells.items():
        if cell.given and cell.given.numbers:
            found[key] = " ".join(f"{float(number):.10g}" for number in cell.given.numbers)
    return found


def _drawn_answers(spec: Exercise, part: Part) -> dict[str, str]:
    found = {}
    for step in part.steps:
        answer = step.answer
        if isinstance(answer, ChoiceAnswer):
            found[f"{step.key} right"] = answer.model(part.worked)
            texts = [option.text for option in answer.options]
            if step.stage == "find":
                found[f"{step.key} count"] = str(len(texts))
                # The number that the planted line ends in tells one mistake from another.
                planted = next(option.text for option in answer.options if option.right)
                found[f"{step.key} ends in"] = _result_of(planted)
            elif choices := getattr(spec, "choices", None):
                in_file = [choice.text for choice in choices]
                found[f"{step.key} order"] = " ".join(str(in_file.index(text) + 1) for text in texts)
            else:
                found[f"{step.key} order"] = " | ".join(text[:16] for text in texts)
        elif step.stage == "mend":
            found[f"{step.key} cell"] = step.cell
        elif answer and answer.kind in ("pairs", "best"):
            found[f"{step.key} right"] = answer.model(part.worked)
    return found


def _result_of(line: str) -> str:
    """The numbers after the last equals sign, without their LaTeX."""
    result = re.sub(r"\\cell\{.*?\}\{.*?\}", "", line.rpartition("= ")[2])
    return " ".join(re.findall(r"-?\d[\d.]*", result))


def _depends_on_mistakes(problem: Problem) -> bool:
    """Whether it plants a mistake, or one of the usual variants throws a draw away."""
    if any(entry.kind is KINDS["find-error"] for entry in problem.entries):
        return True
    for variant in map(read_variant, VARIANTS):
        draw, _ = building._best_draw(problem, Draw(variant.seed, variant.fresh, folder=problem.folder))
        if draw.attempt > 0:
            return True
    return False


def _table(problem: Problem) -> str:
    """A line for each cell or step, with an entry for each variant. Empty if it has no numbers and no choices."""
    variants = VARIANTS
    if problem.folder == PROBLEMS:
        variants = MANY_VARIANTS
    elif _depends_on_mistakes(problem):
        variants = VARIANTS + MORE_VARIANTS
    columns = [drawn(problem, variant) for variant in variants]
    rows = {key: [each.get(key) for each in columns] for column in columns for key in column}
    if not rows:
        return ""
    lines = [f"  {json.dumps(key)}: {json.dumps(row)}" for key, row in ({"variants": variants} | rows).items()]
    return ",\n".join(lines)


def main(release: Path) -> None:
    library, starters = Library(), release / "starters"
    starters.mkdir(parents=True)
    # An instructor's copy of a starter keeps the text that it had then.
    for kind in KINDS:
        (starters / f"{kind}.yaml").write_text(starter(kind, library) or "", encoding="utf-8")
    problems = {f"bundled/{id}": entry.sound() for id, entry in library.files().items()}
    for folder in (starters, PROBLEMS):
        for path in sorted(folder.glob("*.yaml")):
            problems[f"{folder.name}/{path.stem}"] = load_problem(path)
    tables = []
    for name, problem in problems.items():
        if table := _table(problem):
            tables.append(f' "{name}": {{\n{table}\n }}')
    (release / "variants.json").write_text("{\n" + ",\n".join(tables) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
