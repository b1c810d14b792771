"""`kind: sequence`: one-hot vectors, embeddings and training pairs, from a sentence."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from tutor.algebra.expressions import Ref, call, number
from tutor.autodiff.sheet import Cell, CellOrigin, Given, Sheet
from tutor.kinds.script import Script
from tutor.kinds.spec import Count, Draw, Exercise, Kind, refuse
from tutor.kinds.values import Value
from tutor.kinds.wording import as_maths, calculation
from tutor.lesson.answers import NumberAnswer, PairsAnswer, TensorAnswer
from tutor.lesson.answers.pairs import Pair, Words, spelt, words_of
from tutor.lesson.lesson import AnticipatedAnswer, Part, Step
from tutor.lesson.marks import literal
from tutor.lesson.notation import display, inline
from tutor.lesson.worked import WorkedExercise

MAX_WORDS = 16
MAX_VOCABULARY = 8
WORDS_ASKED = 2


def _as_list(raw: Any) -> Any:
    return raw if isinstance(raw, list) else [raw]


class Sequence(Exercise):
    # The first is the default. The others are for "New numbers".
    sentence: Annotated[
        list[Annotated[str, Field(max_length=300)]], BeforeValidator(_as_list), Field(min_length=1, max_length=50)
    ]
    embedding: Value | None = None
    window: Count = 2
    stages: list[Literal["encode", "embed", "window", "recurrent"]] = ["encode", "embed", "window", "recurrent"]
    ask: list[str] = []


@dataclass(frozen=True)
class _Text:
    words: Words
    vocabulary: list[str]
    # The words to encode.
    asked: list[str]


def _text(spec: Sequence, draw: Draw) -> _Text:
    for position, sentence in enumerate(spec.sentence):
        _check(spec, words_of(sentence), position)
    rng = draw.rng("sentence")
    words = words_of(rng.choice(spec.sentence) if draw.fresh else spec.sentence[0])
    vocabulary = sorted(set(words))
    return _Text(words, vocabulary, rng.sample(vocabulary, min(WORDS_ASKED, len(vocabulary))))


def _check(spec: Sequence, words: Words, position: int) -> None:
    size = len(set(words))
    if not spec.window < len(words) <= MAX_WORDS:
        raise refuse(f"A sentence needs more words than the window, and at most {MAX_WORDS}.", "sentence", position)
    if {"encode", "embed"} & set(spec.stages) and not 2 <= size <= MAX_VOCABULARY:
        raise refuse(f"To be encoded, a sentence needs 2 to {MAX_VOCABULARY} different words.", "sentence", position)
    matrix = spec.embedding
    if matrix and (len(matrix.shape) != 2 or matrix.shape[0] != size or not (matrix.numbers or matrix.range)):
        raise refuse(f"The embedding needs a row of numbers for each of the {size} different words.", "embedding")
    if matrix and int(matrix.shape[1]) > MAX_VOCABULARY:
        raise refuse(f"A word's vector is past the limit of {MAX_VOCABULARY} numbers.", "embedding")


def work(spec: Sequence, draw: Draw) -> WorkedExercise:
    text, sheet = _text(spec, draw), Sheet()

    def size(key: str, label: str, value: int) -> Ref:
        return sheet.add(Cell(key, "setting", label, given=Given((Fraction(value),), pinned=True)))

    for n, word in enumerate(text.asked, 1):
        entries = (number(int(each == word)) for each in text.vocabulary)
        sheet.derive(f"onehot/{n}", "value", f"x_{{{as_maths(word)}}}", call("join", *entries))
    if spec.embedding:
        matrix = sheet.add(
            Cell("value/E", "value", "E", spec.embedding.shape, None, spec.embedding.given("E", draw), "E")
        )
        for n, word in enumerate(text.asked, 1):
            product = call("matmul", call("transpose", matrix), Ref(f"onehot/{n}"))
            site = CellOrigin("forward", {"gate": product})
            sheet.derive(f"embedding/{n}", "value", f"e_{{{as_maths(word)}}}", product, site=site)
        sizes = size("words", "V", len(text.vocabulary)), size("width", "d", int(spec.embedding.shape[1]))
        sheet.derive("parameters", "update", r"\text{parameters}", call("multiply", *sizes))
    count = call("subtract", size("length", "n", len(text.words)), size("window", "k", spec.window))
    sheet.derive("count", "value", r"\text{pairs}", count)
    return WorkedExercise(sheet, figures=spec.precision)


def teach(spec: Sequence, worked: WorkedExercise, draw: Draw) -> Part:
    text, script = _text(spec, draw), Script(spec.stages, spec.ask)
    words, k = text.words, spec.window
    for n, word in enumerate(text.asked, 1):
        key = f"onehot/{n}"
        script.offer(key, "encode", TensorAnswer(key), partial(_one_hot, worked, text, word), [key])
    if spec.embedding:
        _embedding_steps(script, worked, text)
    idea = "Each pair needs a full window, and one more word after it to be the target."
    prompt = (
        f"A network reads a window of {k} and predicts the next word. How many training pairs does the sentence give?"
    )
    one_over = AnticipatedAnswer(str(len(words) - k + 1), "That counts the windows. The last one has no word after it.")
    script.offer(
        "count",
        "window",
        NumberAnswer("count", count=True),
        lambda step: replace(calculation(worked, prompt, idea, step), foreseen=(one_over,)),
        ["count"],
    )
    windows = tuple((words[n : n + k], (words[n + k],)) for n in range(len(words) - k))
    prompt_all = (
        f"Write out every training pair. Each input is a window of {k} from the sentence, "
        "and its target is the next word."
    )
    slide = "Start at the first word, and move the window on by one word at a time."
    script.offer("pairs/window", "window", PairsAnswer(windows, words), partial(_pairs, windows, prompt_all, slide))
    shifted = ((words[:-1], words[1:]),)
    prompt_one = (
        "A recurrent network reads one word at a time, and predicts the next at every step. "
        "Write the sequence of its inputs and the sequence of its targets."
    )
    shift = "The targets are the inputs moved on by one. The last word is never an input, nor the first a target."
    script.offer(
        "pairs/recurrent", "recurrent", PairsAnswer(shifted, words), partial(_pairs, shifted, prompt_one, shift)
    )
    given = f"The sentence is **{literal(' '.join(words))}**."
    if {"encode", "embed"} & set(spec.stages):
        given += f" Its vocabulary, in alphabetical order, is: {literal(', '.join(text.vocabulary))}."
    return Part(
        worked,
        script.finish(),
        text=given,
        conventions=("Words are taken in lower case, with no punctuation and no marks for the start or the end.",),
        unasked=script.unasked,
        data={"varies": len(spec.sentence) > 1},
    )


def _one_hot(worked: WorkedExercise, text: _Text, word: str, step: Step) -> Step:
    label, place = worked.notation.label(step.cell), text.vocabulary.index(word) + 1
    idea = "A one-hot vector has an entry for each word of the vocabulary: 1 for this word, and 0 for every other."
    where = f"“{literal(word)}” is word {place} of the {len(text.vocabulary)} in the vocabulary."
    vector = worked.notation.symbols(worked.sheet.formula(step.cell))
    return replace(
        step,
        prompt=f"Write “{literal(word)}” as a one-hot vector.",
        label=label,
        hints=(idea, where),
        graded_hints=1,
        working=f"{where}\n\n{display(label, vector)}",
        summary=inline(label, vector),
    )


def _embedding_steps(script: Script, worked: WorkedExercise, text: _Text) -> None:
    idea = "The zeros wipe out every row of $E$ but one, so the product just looks up that word's row."
    for n, word in enumerate(text.asked, 1):
        key, prompt = f"embedding/{n}", rf"Embed “{literal(word)}”: work out $E^\top x$ for its one-hot vector $x$."
        script.offer(key, "embed", TensorAnswer(key), partial(calculation, worked, prompt, idea), [key])
    count = partial(
        calculation,
        worked,
        "How many parameters has this embedding?",
        "There is a row for each of the $V$ words, with $d$ numbers in it, and there is no bias.",
    )
    script.offer("parameters", "embed", NumberAnswer("parameters", count=True), count, ["parameters"])


def _pairs(pairs: tuple[Pair, ...], prompt: str, idea: str, step: Step) -> Step:
    lines = "\n".join(f"- {literal(spelt(pair))}" for pair in pairs)
    start = literal(spelt((pairs[0][0][:3], pairs[0][1][:3]) if len(pairs) == 1 else pairs[0]))
    return replace(step, prompt=prompt, hints=(idea, f"It starts like this: {start}"), working=f"{idea}\n\n{lines}")


KIND = Kind(Sequence, work, teach)
