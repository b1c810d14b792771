"""Search the known mistakes for those that give a student's answer, the likeliest first."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from tutor.autodiff.sheet import Cell, Sheet
from tutor.lesson.worked import WorkedExercise
from tutor.mistakes import RULES, Trial, places_in, trials
from tutor.mistakes.mistake import Breadth, MistakeSite, Rule
from tutor.mistakes.paths import path_trials
from tutor.mistakes.trials import site_of
from tutor.solver.solution import sheet_work

# On a very large sheet, mistakes are looked for only in the cells nearest to the answer.
MAX_SITES = 160
MAX_CELLS = 700
MAX_WORK = 3_000_000
# The broad rules stop after this much work in all, counted in cells computed again and in operations on numbers.
MAX_BROAD_CELLS = 40_000
MAX_BROAD_WORK = 100_000_000
# These often give the same answer as a mistake that says more, which is then explained first.
VAGUE = ("activation-skipped", "upstream-dropped", "slope-of-another", "value-as-gradient", "added-not-multiplied")
# Someone who multiplies out a whole chain rarely makes these, and each is one more chance to fit a number by luck.
_UNLIKELY_IN_A_CHAIN = ("upstream-dropped", "slope-of-another", "value-as-gradient", "added-not-multiplied")


@dataclass(frozen=True)
class Diagnosis:
    trials: list[Trial]
    # The cells that the student is taken to have worked out, ending in the asked one.
    cells: list[Cell]


@dataclass(frozen=True)
class _Working:
    """One way in which the student may have worked the answer out."""

    cells: list[Cell]
    places: list[MistakeSite]
    trials: Callable[[list[Rule], list[MistakeSite]], Iterator[Trial]] = trials


def find_mistakes(
    worked: WorkedExercise,
    key: str,
    answered: Collection[str],
    fits: Callable[[Trial, list[Cell]], bool],
    mentioned: Collection[str] | None = None,
) -> Diagnosis | None:
    """`answered` are the cells that the student has given, and `mentioned` those that their formula names."""
    workings = _workings(worked, key, answered, mentioned)
    budget = _Budget(worked.sheet)

    def fitting(working: _Working, breadth: Breadth) -> list[Trial]:
        rules = [rule for rule in RULES if rule.breadth == breadth]
        if mentioned is None and working is not workings[0]:
            rules = [rule for rule in rules if rule.id not in _UNLIKELY_IN_A_CHAIN]
        places = working.places
        if breadth != Breadth.SPECIFIC:
            # A forward value that is put in wrongly is a mistake of the forward pass.
            is_forward = worked.sheet[key].role == "value"
            places = [place for place in places if (place.cell.role == "value") == is_forward]
        candidates = working.trials(rules, places)
        if breadth != Breadth.SPECIFIC or working.trials is path_trials:
            candidates = budget.within(candidates, working.cells)
        return [trial for trial in candidates if fits(trial, working.cells)]

    for working in workings:
        found = fitting(working, Breadth.SPECIFIC)
        # A number may fit two mistakes by chance. A formula does so only if they are the same one.
        if mentioned is None or all(trial.rule.id in _UNLIKELY_IN_A_CHAIN for trial in found):
            taken = {place.cell.key for trial in found for place in trial.places}
            broader = fitting(working, Breadth.ANY_FACTOR)
            found += [trial for trial in broader if trial.places[0].cell.key not in taken]
        if found:
            return Diagnosis(found, working.cells)
    for working in workings:
        if found := fitting(working, Breadth.ANY_VALUE):
            return Diagnosis(found, working.cells)
    return None


def _workings(
    worked: WorkedExercise, key: str, answered: Collection[str], mentioned: Collection[str] | None
) -> list[_Working]:
    """On from the last results that were found, or through the whole chain again, or along each path by itself."""
    sheet = worked.sheet
    # Whatever is typed as a symbol, such as dL/dz, stands for its true value.
    symbols = {each for each in mentioned or () if sheet[each].role in ("gradient", "local")}
    # Local derivatives are written out afresh in a chain, even when they have been answered.
    near = {each for each in answered if sheet[each].role != "local"} | symbols
    whole = {each for each in near if sheet[each].role != "gradient"} | symbols

    def working(known: set[str]) -> _Working:
        cells = _suspects(sheet, key, known - {key})
        return _Working(cells, places_in(sheet, cells, worked.graph, sheet[key], mentioned))

    workings = [working(near)]
    if not workings[0].cells:
        return []
    if sheet[key].role == "gradient":
        if whole != near and len((longer := working(whole)).cells) > len(workings[0].cells):
            workings.append(longer)
        workings.append(_Working(workings[-1].cells, workings[-1].places, path_trials))
    return workings


def _suspects(sheet: Sheet, key: str, known: Collection[str]) -> list[Cell]:
    """The asked cell, and the cells that feed it, short of the known ones."""
    cells: list[Cell] = []
    sites: set[str] = set()
    work = 0
    for cell in reversed(sheet.feeding([key], known=known)):
        if cell.formula is None:
            continue
        sites.add(site_of(cell.key))
        work += sheet_work(sheet, [cell])
        if cells and (len(sites) > MAX_SITES or len(cells) >= MAX_CELLS or work > MAX_WORK):
            break
        cells.append(cell)
    return cells[::-1]


@dataclass
class _Budget:
    sheet: Sheet
    cells: int = MAX_BROAD_CELLS
    work: int = MAX_BROAD_WORK

    def within(self, candidates: Iterable[Trial], cells: list[Cell]) -> Iterator[Trial]:
        work = None
        for trial in candidates:
            work = work or sheet_work(self.sheet, cells)
            self.cells -= len(cells)
            self.work -= work
            if self.cells < 0 or self.work < 0:
                return
            yield trial
