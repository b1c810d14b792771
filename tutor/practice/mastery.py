"""A simple estimate of how well each skill is known, worked out from a student's responses alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from tutor.practice.skills import SKILLS, Skill, step_skills
from tutor.store.history import history
from tutor.store.work import WorkStore

# Each step moves the estimate this share of the way to 1 or to 0. From nothing, five right in a row pass KNOWN.
PACE = 0.3
KNOWN = 0.8
# A mistake is recent while it is among this many latest steps, and makes its skill count as this much weaker.
RECENT_STEPS = 20
RECENT_WEIGHT = 0.1


@dataclass(frozen=True)
class Evidence:
    """The first thing that a student did at one step."""

    skills: frozenset[str]
    unaided: bool
    mistakes: tuple[str, ...] = ()


@dataclass
class Level:
    skill: Skill
    estimate: float = 0
    steps: int = 0
    unaided: int = 0
    # Where its latest step comes among all of the student's.
    latest: int = -1
    recent_mistakes: list[str] = field(default_factory=list)

    @property
    def known(self) -> bool:
        return self.estimate >= KNOWN


def mastery(evidence: Iterable[Evidence]) -> dict[str, Level]:
    levels, steps = {id: Level(skill) for id, skill in SKILLS.items()}, list(evidence)
    for position, step in enumerate(steps):
        # A mistake that was recognised counts against its own skill, and says nothing of the step's others.
        blamed = {id for id in step.skills if set(step.mistakes) & set(SKILLS[id].mistakes)}
        for level in (levels[id] for id in blamed or step.skills):
            level.estimate += PACE * (step.unaided - level.estimate)
            level.steps += 1
            level.unaided += step.unaided
            level.latest = position
            if position >= len(steps) - RECENT_STEPS:
                level.recent_mistakes += [id for id in step.mistakes if id in level.skill.mistakes]
    return levels


def weakest(levels: dict[str, Level]) -> Level:
    """A skill that was missed and is not yet known; or else one under way; a new one; the one left longest."""
    unknown = [level for level in levels.values() if not level.known]
    missed = [level for level in unknown if level.unaided < level.steps]
    if under_way := missed or [level for level in unknown if level.steps]:
        return min(
            under_way, key=lambda level: (level.estimate - RECENT_WEIGHT * len(level.recent_mistakes), -level.steps)
        )
    return unknown[0] if unknown else min(levels.values(), key=lambda level: level.latest)


def mastery_of(store: WorkStore, student: str) -> dict[str, Level]:
    return mastery(_evidence(store, student))


def _evidence(store: WorkStore, student: str) -> Iterator[Evidence]:
    """A step counts once for each set of numbers, so starting again to retype an answer changes nothing."""
    met: set[tuple[str, str]] = set()
    for snapshot, response in history(store.database, student):
        if response.verdict == "invalid" or (snapshot, response.step) in met:
            continue
        met.add((snapshot, response.step))
        if skills := _skills_in(store, snapshot).get(response.step):
            yield Evidence(
                skills, response.verdict in ("correct", "follows"), tuple(response.details.get("mistakes", ()))
            )


@lru_cache(maxsize=2_000)
def _skills_in(store: WorkStore, snapshot: str) -> dict[str, frozenset[str]]:
    return step_skills(store.lesson(snapshot))
