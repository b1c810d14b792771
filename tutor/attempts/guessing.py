"""Many steps have 0, 1 or 2 as their answer, so a number that is tried everywhere would be right now and then."""

import re
from collections import Counter
from collections.abc import Iterable

from tutor.attempts.progress import StepStatus

MIN_WRONG_STEPS = 3


def guessed_steps(statuses: dict[str, StepStatus]) -> set[str]:
    """The keys of the steps whose accepted answer is a number that was wrong at several other steps.

    A first try is given the benefit of the doubt. It is a guess only if that number, as a first try, was wrong at
    several steps, and at more of them than it was right. A retry that only follows from an error is given none: it is
    a guess if the number was wrong anywhere, since small numbers follow from each other so often.
    """
    accepted = {
        key: number
        for key, status in statuses.items()
        if status.verdict in ("correct", "follows") and (number := _number(status.text)) is not None
    }
    wrong = Counter(number for status in statuses.values() for number in _numbers(status.wrong))
    wrong_first = Counter(number for status in statuses.values() for number in _numbers([*status.wrong][:1]))
    right_first = Counter(number for key, number in accepted.items() if not statuses[key].wrong)
    guessed = set()
    for key, number in accepted.items():
        is_retry, follows = bool(statuses[key].wrong), statuses[key].verdict == "follows"
        if is_retry and follows:
            is_guess = wrong[number] > 0
        elif is_retry or follows:
            is_guess = wrong[number] >= MIN_WRONG_STEPS
        else:
            is_guess = wrong_first[number] >= max(MIN_WRONG_STEPS, right_first[number] + 1)
        if is_guess:
            guessed.add(key)
    return guessed


def _numbers(texts: Iterable[str]) -> set[float]:
    return {number for number in map(_number, texts) if number is not None}


def _number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"\s*[-+]?[0-9]{1,9}(\.[0-9]{0,9})?\s*", text) else None
