"""The order of an architecture lesson's steps."""

from functools import partial

from tutor.algebra.shapes import dimensions
from tutor.kinds.architecture.schema import Architecture, network_of, order_of
from tutor.kinds.architecture.words import Words
from tutor.kinds.script import Script
from tutor.kinds.spec import Draw
from tutor.lesson.answers import NumberAnswer, SizesAnswer
from tutor.lesson.lesson import Part, Step
from tutor.lesson.worked import Worked


def teach(spec: Architecture, worked: Worked, draw: Draw) -> Part:
    network = network_of(spec)
    script, words, shapes = Script(spec.stages, spec.ask), Words(worked, network), network.shapes
    numbered = list(enumerate(network.layers, 1))

    def count(key: str, stage: str, write: partial[Step], usual: bool, also: tuple[str, ...] = ()) -> None:
        script.offer(key, stage, NumberAnswer(key, count=True), write, (key, *also), usual)

    for n, _ in numbered:
        answer = SizesAnswer(f"shape/{n}", order_of(len(shapes[n]), network.channels_last))
        script.offer(
            answer.cell, "shapes", answer, partial(words.shape, n), [answer.cell], shapes[n] != shapes[n - 1] or n == 1
        )
    for n, layer in numbered:
        if layer.units:
            answer_key = f"weights/{n}"
            script.offer(
                answer_key, "counts", NumberAnswer(answer_key, count=True), partial(words.count, n), usual=False
            )
            count(f"params/{n}", "counts", partial(words.count, n), True, (answer_key, f"biases/{n}"))
        else:
            script.unasked[f"params/{n}"] = NumberAnswer(f"params/{n}", count=True)
    count("params/total", "counts", partial(words.total), sum(bool(layer.units) for layer in network.layers) > 1)
    windows = [n for n, layer in numbered if layer.window]
    for n in windows:
        count(f"field/{n}", "field", partial(words.field, n), usual=n == windows[-1] and len(windows) > 1)
    conventions = [f"The input is {dimensions(tuple(spec.input))}: {order_of(len(spec.input), network.channels_last)}."]
    conventions += ["Padding is on each side, and a window that does not fit is dropped."] * bool(windows)
    return Part(
        worked,
        script.finish(),
        conventions=tuple(conventions),
        unasked=script.unasked,
        figures=("volumes",),
        network=network,
    )
