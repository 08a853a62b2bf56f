"""Telling the student where to look. A report quotes their own line, and never the mended one."""

from typing import NamedTuple

from hoge_np.exercises.locator.program import Place, Program
from hoge_np.exercises.locator.trying import Change, Workbench
from hoge_np.exercises.report import Finding, listed

MOST_PLACES, MOST_LINES = 3, 5  # to name more than this would be no help
NOT_ALL = "One small change there is not enough."


class Cure(NamedTuple):
    """The best changes for one mistake."""

    changes: list[Change]
    places: list[Place]  # theirs, and for a transplant those of the doubtful lines that feed it
    clean: bool  # there are no such doubtful lines


def one_mistake(bench: Workbench, cure: Cure, right_before: frozenset[str]) -> list[Finding]:
    change = cure.changes[0]
    labels = [label for label in bench.trials[0].truth if label in change.right - right_before]
    result = "the whole answer is" if change.right == bench.labels else listed(labels)
    condition = "With the right value there" if change.is_transplant else "Once that is mended"
    return findings(bench.program, cure, labels, f"{condition}, {result} right.")


def two_changes(bench: Workbench, first: Cure, second: Cure, separate: bool) -> list[Finding]:
    """One mistake may take two changes to mend. They are `separate` if the first makes a result right by itself."""
    own = first.changes[0].repair.place
    if second.places == [own]:
        return findings(bench.program, Cure(first.changes, [own], True), [], NOT_ALL)
    separate = separate and set(first.places).isdisjoint(second.places)
    first = first._replace(places=[p for p in first.places if p == own or p not in second.places])
    cures = sorted((first, second), key=lambda cure: cure.places)
    endings = (
        "There is a second mistake too." if separate else NOT_ALL,
        "Once both are mended, the whole answer is right.",
    )
    if any(are_too_many(cure.places) for cure in cures):
        endings = NOT_ALL, NOT_ALL
    return [
        f for cure, end in zip(cures, endings, strict=True) for f in findings(bench.program, cure, [], end)
    ]


def stretches(places: list[Place]) -> list[Place]:
    """Without those that lie inside others. If that leaves too many, neighbours are joined."""
    places = [p for p in places if not any(p != other and p.holds(other) for other in places)]
    if len(places) <= MOST_PLACES:
        return places
    joined: list[Place] = []
    for place in places:
        if joined and joined[-1].function == place.function and joined[-1].last + 1 == place.first:
            place = joined.pop()._replace(last=place.last)
        joined.append(place)
    return joined if sum(p.last + 1 - p.first for p in joined) <= MOST_LINES else places


def are_too_many(places: list[Place]) -> bool:
    return len(stretches(places)) > MOST_PLACES


def findings(program: Program, cure: Cure, labels: list[str], ending: str) -> list[Finding]:
    """One finding, or none if the cure is too vague."""
    places = stretches(cure.places)
    if not 0 < len(places) <= MOST_PLACES:
        return []
    where = " or ".join(quoted(program, place) for place in places)
    # Of the repairs to one line, the first is the simplest.
    slips = {change.repair.place: change.repair.slip for change in reversed(cure.changes)}
    if advice := list(dict.fromkeys(slip for _, slip in sorted(slips.items()) if slip)):
        sentence = f"Look at {where}. Suspect {', or '.join(advice)}."
    elif cure.clean:
        sentence = f"The first wrong value appears in {where}. Check what is read there, and that no step is missing."
    else:
        sentence = f"The values go wrong in {where}, or in a line that leads there."
    lines = sorted({n for place in places for n in range(place.first, place.last + 1)})
    return [Finding("line", labels, f"{sentence} {ending}", tuple(lines))]


def quoted(program: Program, place: Place) -> str:
    first_line = program.lines[place.function][place.first - 1]
    code = first_line.split("  #")[0].strip() + " …" * (place.last > place.first)
    numbers = f"line {place.first}" if place.first == place.last else f"lines {place.first} to {place.last}"
    inside = "" if place.function == program.name else f" of `{place.function}`'s code"
    return f"{numbers}{inside} (`{code if len(code) <= 100 else code[:99] + '…'}`)"
