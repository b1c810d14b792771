"""The home page's list of problems, with the student's progress."""

from dataclasses import dataclass, field

from tutor.resources import PROBLEMS
from tutor.store.tables import Attempt
from tutor.web.context import Services


@dataclass
class Listing:
    id: str
    title: str
    blurb: str = ""
    faults: list[str] = field(default_factory=list)
    # Newest first, each with its count of finished steps.
    attempts: list[tuple[Attempt, int]] = field(default_factory=list)

    @property
    def latest(self) -> tuple[Attempt, int] | None:
        return next((pair for pair in self.attempts if pair[0].mode == "guided"), None)

    @property
    def finished(self) -> bool:
        return any(attempt.mode == "guided" and done >= attempt.step_count for attempt, done in self.attempts)


@dataclass
class Contents:
    units: dict[str, list[Listing]] = field(default_factory=dict)
    # The attempt to carry on with, and its count of finished steps.
    resume: tuple[Attempt, int] | None = None


def contents(services: Services, student: str) -> Contents:
    library, attempts = services.library, services.store.attempts(student)
    result, listings = Contents(), {}
    for id, shelved in library.shelves().items():
        problem, bundled = shelved.problem, shelved.path.is_relative_to(PROBLEMS)
        # A bundled unit is a folder named like 1-gradients-by-hand.
        unit = (
            shelved.path.parent.name.partition("-")[2].replace("-", " ").capitalize()
            if bundled
            else "From your instructor"
        )
        listings[id] = (
            Listing(id, problem.title, problem.text.strip().split("\n\n")[0])
            if problem
            else Listing(id, shelved.path.name)
        )
        listings[id].faults = (
            [message.at(shelved.path.name) for message in shelved.error.messages] if shelved.error else []
        )
        result.units.setdefault(unit, []).append(listings[id])
    for attempt, done in attempts:
        if attempt.problem not in listings:
            listings[attempt.problem] = Listing(attempt.problem, attempt.title)
            result.units.setdefault("Your own and shared", []).append(listings[attempt.problem])
        listings[attempt.problem].attempts.append((attempt, done))
    under_way = (
        pair for pair in attempts if pair == listings[pair[0].problem].latest and 0 < pair[1] < pair[0].step_count
    )
    result.resume = next(under_way, None)
    return result
