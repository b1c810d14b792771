"""Cut plain text into tokens."""

import re
from dataclasses import dataclass
from typing import Any

from tutor.algebra.errors import Unreadable
from tutor.algebra.expressions import Expr, Number
from tutor.algebra.operations import OPERATIONS
from tutor.algebra.reading.numerals import read_numeral
from tutor.algebra.reading.spelling import respell
from tutor.algebra.reading.vocabulary import Function, Vocabulary

_NAME = r"[^\W\d_]\w*"
_WORD = re.compile(_NAME)
_SIGN = re.compile(r">=|<=|[-+*/^@·⊙⊗⊤'(){}\[\],|‖<>=√Σ⟋.]")
_OPTION = re.compile(rf"({_NAME})\s*=(?!=)")
_INDEX = re.compile(r"\[\s*(-?[0-9]{1,9}(?:\s*,\s*-?[0-9]{1,9})*)\s*\]")
_DERIVATIVES = [
    re.compile(rf"⟋\s*\{{\s*[d∂]\s*(?P<of>{_NAME})\s*\}}\s*\{{\s*[d∂]\s*(?P<by>{_NAME})\s*\}}"),
    re.compile(rf"[d∂]\s*(?P<of>{_NAME})\s*/\s*\(\s*[d∂]\s*(?P<by>{_NAME})\s*\)"),
    re.compile(rf"[d∂]\s*(?P<of>{_NAME})\s*/\s*[d∂]\s*(?P<by>{_NAME})"),
    re.compile(rf"∇\s*_?(?P<by>{_NAME})\s+(?P<of>{_NAME})"),
    re.compile(rf"d(?P<of>{_NAME})d(?P<by>{_NAME})"),
]
_OPENING, _CLOSING = "([{", ")]}"


@dataclass(frozen=True)
class Token:
    # "number", "name", "function", "option", "truth", "index", "end", or the sign itself.
    kind: str
    column: int
    text: str = ""
    value: Any = None
    # True if nothing, not even a space, parts it from the token before.
    glued: bool = False


def tokenise(text: str, vocabulary: Vocabulary) -> list[Token]:
    return _Scanner(text, vocabulary).scan()


class _Scanner:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text, self.columns = respell(text)
        self.vocabulary = vocabulary
        self.at = 0
        self.tokens: list[Token] = []
        # For each open bracket: does a comma in it separate arguments, or mark decimals?
        self.lists = [False]

    def scan(self) -> list[Token]:
        while self.at < len(self.text):
            if self.text[self.at].isspace():
                self.at += 1
                continue
            try:
                self._next()
            except Unreadable as error:
                raise Unreadable(str(error), self.columns[self.at]) from None
        return [*self.tokens, Token("end", self.columns[-1])]

    def _emit(self, kind: str, end: int, value: Any = None) -> None:
        glued = self.at > 0 and not self.text[self.at - 1].isspace()
        self.tokens.append(Token(kind, self.columns[self.at], self.text[self.at : end], value, glued))
        self.at = end

    @property
    def _previous(self) -> Token:
        return self.tokens[-1] if self.tokens else Token("start", 0)

    def _next(self) -> None:
        text, at = self.text, self.at
        if numeral := read_numeral(text, at, self.lists[-1], self.vocabulary.thousands):
            self._number(*numeral)
        elif self._derivative():
            return
        elif self._previous.kind in ("name", ")", "index", "⊤") and (index := _INDEX.match(text, at)):
            self._emit("index", index.end(), tuple(int(part) for part in index[1].split(",")))
        elif self.lists[-1] and (option := _OPTION.match(text, at)):
            self._emit("option", option.end(), option[1])
        elif text[at] != "Σ" and (word := _WORD.match(text, at)):
            self._word(word[0].split("Σ")[0])
        elif sign := _SIGN.match(text, at):
            self._sign(sign[0])
        else:
            shown = text[at] if text[at].isprintable() else f"U+{ord(text[at]):04X}"
            raise Unreadable(f"“{shown}” has no meaning here.")

    def _number(self, value: Any, end: int) -> None:
        written = self.text[self.at : end]
        if (parts := re.fullmatch(r"([2-9])([eE])([+-][0-9])", written)) and self.vocabulary.declared(parts[2]):
            raise Unreadable(f"“{written}” could be {parts[1]}*10^{parts[3]} or {parts[1]}*{written[1:]}. Write one.")
        self._emit("number", end, Number(value))

    def _word(self, word: str) -> None:
        start, end = self.at, self.at + len(word)
        if self._previous.kind == "option" and word.lower() in ("true", "false"):
            self._emit("truth", end, word.lower() == "true")
            return
        if self._previous.kind == "^" and word[0] == "T" and (word == "T" or not self.vocabulary.declared(word)):
            # Whether ^T is a power or a transpose, where T is also a name, is for the shapes to settle.
            self.tokens.pop()
            self._emit("⊤", start + 1, self.vocabulary.declared("T"))
            return
        before_bracket = re.match(r"\s*'*\s*[(\[{]", self.text[end:]) is not None
        pieces = self.vocabulary.split(word, before_bracket)
        ends = [start + offset for offset, _ in pieces[1:]] + [end]
        for (_, piece), piece_end in zip(pieces, ends, strict=True):
            if isinstance(piece, Function):
                self._emit("function", piece_end, piece.name)
            else:
                self._emit("name", piece_end, piece)

    def _sign(self, sign: str) -> None:
        if sign in _OPENING:
            self.lists.append(self._opens_a_list())
        elif sign in _CLOSING and len(self.lists) > 1:
            self.lists.pop()
        self._emit(sign, self.at + len(sign))

    def _opens_a_list(self) -> bool:
        previous = self._previous
        if previous.kind != "function":
            return previous.kind == "option" or (previous.kind == "," and self.lists[-1])
        if gate := self.vocabulary.gates.get(previous.value):
            return len(gate.parameters) > 1
        if row := OPERATIONS.get(previous.value):
            return row.arity != (1, 1) or bool(row.options)
        return previous.value in ("where", "heaviside")

    def _derivative(self) -> bool:
        """Read dL/dw, in any of its spellings, as one name."""
        vocabulary = self.vocabulary
        if vocabulary.derivative is None or self.text[self.at] not in "d∂∇⟋":
            return False
        word = _WORD.match(self.text, self.at)
        if word and vocabulary.declared(word[0]):
            return False
        for pattern in _DERIVATIVES:
            match = pattern.match(self.text, self.at)
            if match is None:
                continue
            names: dict[str, Expr] = {}
            end = match.end()
            for part in ("of", "by"):
                # In dL/dzx the name is z, and the x is the next factor.
                last = match.end(part) == match.end()
                lengths = range(min(len(match[part]), 60), 0, -1) if last else [len(match[part])]
                for length in lengths:
                    if (name := vocabulary.declared(match[part][:length])) is not None:
                        names[part] = name
                        end = match.start(part) + length if last else end
                        break
            if len(names) == 2:
                self._emit("name", end, vocabulary.derivative(names["of"], names["by"]))
                return True
            if pattern is not _DERIVATIVES[-1] and not (self.text[self.at] == "d" and vocabulary.declared("d")):
                unknown = match["by"] if "of" in names else match["of"]
                raise Unreadable(f"“{unknown[:40]}”, in this derivative, is not a name in this problem.")
        return False
