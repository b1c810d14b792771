"""Throw mangled answers at the bundled lessons, and report any crash or any answer that takes too long.

.venv/bin/python scripts/fuzz_answers.py --seconds 600
"""

import argparse
import random
import time
import traceback

from tutor.authoring.building import build_lesson
from tutor.authoring.library import Library
from tutor.drawing.maths import mathml
from tutor.drawing.prose import to_html, to_text
from tutor.lesson.answers.base import Reading
from tutor.lesson.marking import Marker

SLOW_SECONDS = 2
PIECES = [
    *"()[]{}|‖^_*/+-,.;:'=<>@·⊙√Σ∂∇²ᵀ₁½σλŷ\\$& \t\n0123456789exyzwhpWVTHd",
    *(
        "exp(",
        "log",
        "relu'(",
        "sum(",
        "mean(",
        "softmax(",
        "max(",
        "outer(",
        "conv1d(",
        "maxpool1d(",
        "reshape(",
        "diag(",
    ),
    *(
        "spread(",
        "pick(",
        "place(",
        "join(",
        "resize(",
        "conv1d_input(",
        "count(",
        "floor(",
        "where(",
        "norm(",
        "index(",
    ),
    *(
        "axis=",
        "size=",
        "stride=",
        "padding=",
        "shape=",
        "at=",
        "keepdims=",
        "flip=",
        "True",
        "(1,2)",
        "()",
        "[0]",
        ".T",
    ),
    *(
        r"\frac",
        r"\hat",
        r"\left(",
        r"\sqrt",
        "dL/d",
        "1e300",
        "9^9^",
        "999999",
        "-1",
        "1/0",
        "0,5",
        "\0",
        "\u0301",
        "٣",
    ),
    *("_i", "_ij", "_{ij}", "Σ_i ", "Σ_j ", "[:, None]", "[None]", "[y]", "[i, j]", "δ_ij", "I", " * ", " .* ", "^2"),
    *(
        "einsum('i,j->ij', ",
        "onehot(",
        "ones(",
        "ones_like(",
        "eye(",
        "gather(",
        "scatter_add(",
        "expand_dims(",
        "keep=",
    ),
    *(
        " if ",
        " else ",
        " = ",
        "==",
        "//",
        "⌊",
        "⌋",
        ".grad",
        r"\bar",
        r"\begin{cases}",
        r"\end{cases}",
        "k",
        "tensor(",
    ),
    *("nn.Linear(3, 4)", "Dense(3, 'relu')", "padding='same'", "activation="),
    *("conv2d(50, 5)", "dense(3)", "kernel=", "weights=", "<b>", "$$"),
]


def mangled(rng: random.Random, answers: list[str], own: str) -> str:
    text = own if rng.random() < 0.7 else rng.choice(answers)
    for _ in range(rng.randint(1, 4)):
        start = rng.randint(0, len(text))
        end = min(start + rng.choice((0, 0, 1, 3, 12)), len(text))
        piece, inner = rng.choice(PIECES), text[start:end]
        times = rng.choice((2, 7, 45, 300))
        text = rng.choice(
            (
                text[:start] + piece + text[end:],
                text[:start] + rng.choice(answers) + text[end:],
                text[:start] + (piece + inner) * times + text[end:],
                f"{piece}{text}{rng.choice(('', ', ' + rng.choice(answers), ', ' + rng.choice(PIECES) + '2'))})",
                piece * times + text + ")" * times,
                f"({text}){rng.choice('+-*/^@')}({rng.choice(answers)})",
            )
        )[:2100]
    return text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, deadline = random.Random(options.seed), time.monotonic() + options.seconds
    lessons = [build_lesson(entry.sound()) for entry in Library().catalog().values()]
    keys = [{key: answer.model(part.worked) for key, (part, answer) in lesson.answers.items()} for lesson in lessons]
    tried, read, errors, slowest = 0, 0, set(), 0.0
    while time.monotonic() < deadline:
        lesson, answers = rng.choice(list(zip(lessons, keys, strict=True)))
        marker = Marker(lesson)
        for key in rng.choices(list(answers), k=8):
            text, start = mangled(rng, list(answers.values()), answers[key]), time.process_time()
            try:
                if isinstance(reading := marker.read(key, text), Reading):
                    read += bool(mathml(reading.latex))
                feedback = marker.mark(key, text).feedback
                to_html(feedback), to_text(feedback)
            except Exception as error:
                if (place := str(traceback.extract_tb(error.__traceback__)[-1])) not in errors:
                    errors.add(place)
                    print(f"CRASH {lesson.id} {key} {text[:300]!r}\n{traceback.format_exc(limit=-3)}", flush=True)
            tried, taken = tried + 1, time.process_time() - start
            slowest = max(slowest, taken)
            if taken > SLOW_SECONDS:
                errors.add(text)
                print(f"SLOW {taken:.1f} s {lesson.id} {key} {text[:300]!r}", flush=True)
    print(f"{tried:,} answers, {read:,} of them readable; {len(errors)} errors; the slowest took {slowest:.2f} s")
    return int(bool(errors))


if __name__ == "__main__":
    raise SystemExit(main())
