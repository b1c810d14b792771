"""Choose which steps a lesson asks. What is not asked is shown as working."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from tutor.kinds.spec import refuse
from tutor.lesson.answers import AnyAnswer
from tutor.lesson.lesson import Step


@dataclass
class Script:
    stages: Sequence[str]
    # Step keys, in which * stands for anything. If there are any, just these are asked.
    patterns: Sequence[str] = ()
    steps: list[Step] = field(default_factory=list)
    unasked: dict[str, AnyAnswer] = field(default_factory=dict)
    _to_show: list[str] = field(default_factory=list)
    _matched: set[str] = field(default_factory=set)

    def offer(
        self,
        key: str,
        stage: str,
        answer: AnyAnswer | None,
        write: Callable[[Step], Step],
        earns: Iterable[str] = (),
        *,
        usual: bool = True,
        shown_otherwise: bool = True,
    ) -> bool:
        """`write` adds the step's words, and is called only if it is asked. `usual` steps are asked by default."""
        matching = {pattern for pattern in self.patterns if matches(pattern, key)}
        self._matched |= matching
        if stage not in self.stages or not (matching if self.patterns else usual):
            self.show(earns if shown_otherwise else ())
            if answer:
                self.unasked[key] = answer
            return False
        self.steps.append(write(Step(key, stage, answer, shows=tuple(self._to_show), earns=tuple(earns))))
        self._to_show = []
        return True

    def show(self, cells: Iterable[str]) -> None:
        self._to_show += cells

    def finish(self) -> tuple[Step, ...]:
        for position, pattern in enumerate(self.patterns):
            if pattern not in self._matched:
                raise refuse(f"No step is called “{pattern}”. Without ask, `solve` lists the steps.", "ask", position)
        if not self.steps:
            raise refuse("These stages leave nothing to ask.", "stages")
        last = self.steps[-1]
        return (*self.steps[:-1], replace(last, earns=(*last.earns, *self._to_show)))


def matches(pattern: str, key: str) -> bool:
    return re.fullmatch(".*".join(map(re.escape, pattern.split("*", 4))), key) is not None
