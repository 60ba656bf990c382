"""Results of many commits, as lines that each hold only what can be compared."""

import contextlib
import math
import re
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import NamedTuple

from changes import Change, Course, course_of_counts, course_of_times
from estimate import Estimate, exactly
from model import Results, grouped
from typed import must_be

FEWEST_COMMITS = 3
TIME, INSTRUCTIONS = "time", "instructions"
DIRTY = "-dirty"
DATE_FORMS = ["%Y-%m-%d %H:%M:%S%z", "%Y-%m-%d %H:%M:%S.%f%z", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d"]


class Revision(NamedTuple):
    """What places a file among the commits. A part is 0 if the file lacks it."""

    committed: float  # in seconds since 1970
    number: int  # of commits that lead to it
    measured: float


class Sample(NamedTuple):
    """One case in one file."""

    case: str
    unit: str
    value: Estimate
    place: int  # of its commit
    file: Results
    set_checksum: str
    instructions: float

    @property
    def is_dirty(self) -> bool:
        return self.file.context.commit.endswith(DIRTY)


@dataclass
class Point:
    """One case at one commit."""

    place: int
    runs: list[Sample]

    @property
    def value(self) -> Estimate:
        """Of several runs, the median and the range of their medians."""
        medians = [run.value.median for run in self.runs]
        whole = Estimate(statistics.median(medians), min(medians), max(medians))
        return whole if len(medians) > 1 else self.runs[0].value


@dataclass
class Line:
    case: str
    measure: str
    unit: str
    machine: str
    points: list[Point]
    dirty: list[Point]  # drawn, but not judged
    course: Course

    def changes(self) -> list[tuple[str, Change]]:
        found = [("step", step) for step in self.course.steps]
        others = [("creep", self.course.creep), ("unconfirmed", self.course.unconfirmed)]
        return found + [(kind, change) for kind, change in others if change]

    def other_causes(self, change: Change) -> list[str]:
        """What else was steady before the change, and is different after it."""
        traits: dict[str, Callable[[Sample], str]] = {
            "set": lambda run: run.set_checksum,
            "compiler's flags": lambda run: run.file.context.flags,
            "host": lambda run: run.file.context.host_name * (self.measure == TIME),
        }
        before = self.points[max(0, change.before - 1) : change.before + 1]
        return [
            name
            for name, trait in traits.items()
            if len(held := {trait(run) for point in before for run in point.runs}) == 1
            and held.isdisjoint(map(trait, self.points[change.after].runs))
        ]


class Finding(NamedTuple):
    line: Line
    kind: str
    change: Change

    @property
    def places(self) -> tuple[int, int]:
        return self.line.points[self.change.before].place, self.line.points[self.change.after].place

    def as_json(self, commits: list[str]) -> dict[str, object]:
        return {
            "name": self.line.case,
            "kind": self.kind,
            "ratio": self.change.ratio,
            "from": commits[self.places[0]],
            "to": commits[self.places[1]],
            "measure": self.line.measure,
            "machine": self.line.machine,
            "also_changed": self.line.other_causes(self.change),
        }


def findings_in(lines: list[Line]) -> list[Finding]:
    """The largest first, and those that may be noise last."""
    found = [Finding(line, *change) for line in lines for change in line.changes()]
    return sorted(found, key=lambda f: (f.kind == "unconfirmed", -abs(math.log(f.change.ratio))))


@dataclass
class History:
    files: list[Results]
    current: list[Results]  # for the rest of the page: those that no later commit's replace
    commits: list[str] = field(default_factory=list)  # in order
    lines: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def whole_in(value: object) -> int | None:
    """Google Benchmark writes all of a user's context as text."""
    text = str(value).strip()
    return int(text) if re.fullmatch(r"[0-9]{1,18}", text) else None


def seconds_in(value: object) -> float | None:
    text = re.sub(r" (?=[-+])", "", str(value).strip().replace("T", " "))
    for form in DATE_FORMS:
        with contextlib.suppress(ValueError):
            moment = datetime.strptime(text, form)
            return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()
    return whole_in(value)


def revision_of(file: Results) -> Revision:
    date, number = file.context.commit_date, file.context.commit_number
    if date and seconds_in(date) is None:
        form = "a date as `git log -1 --format=%cI` prints it"
        raise must_be(form, date, f"{file.name}: context.commit_date")
    if number and whole_in(number) is None:
        form = "a whole number, as `git rev-list --count HEAD` prints it"
        raise must_be(form, number, f"{file.name}: context.commit_number")
    return Revision(
        seconds_in(date) or 0, whole_in(number) or 0, seconds_in(file.context.date) or 0
    )


def commit_of(file: Results) -> str:
    """The hash alone if it is in the form of `git describe`, which changes when a tag is made."""
    name = file.context.commit.strip().removesuffix(DIRTY)
    found = re.fullmatch(r"(?:.*-\d+-g)?([0-9a-fA-F]{7,64})", name)
    return found[1].lower() if found else "" if name == "unknown" else name


def by_commit(files: list[Results]) -> dict[str, list[Results]]:
    """A hash may be cut to several lengths, and goes by the shortest."""
    found: dict[str, list[Results]] = {}
    name = ""
    for file in sorted(files, key=commit_of):
        own = commit_of(file)
        name = name if re.fullmatch("[0-9a-f]{7,}", name) and own.startswith(name) else own
        found.setdefault(name, []).append(file)
    return found


def in_order(commits: dict[str, list[Results]]) -> tuple[list[str], list[str]]:
    """The commits, and what the reader should know of their order."""
    known = {name: list(map(revision_of, own)) for name, own in commits.items()}
    numbers = {name: max(r.number for r in own) for name, own in known.items()}
    if all(numbers.values()) and len(set(numbers.values())) == len(numbers):
        return sorted(numbers, key=lambda name: numbers[name]), []
    dates = {name: max(r.committed for r in own) for name, own in known.items()}
    runs = {name: min(r.measured for r in own) for name, own in known.items()}
    keys = {name: (dates[name] or runs[name], numbers[name]) for name in commits}
    notes = []
    if undated := sum(not date for date in dates.values()):
        notes.append(
            f"The files of {undated} of the commits have no commit_date, so those stand in the "
            "order in which they were first measured."
        )
    elif len(set(keys.values())) < len(keys):
        notes.append(
            "Some commits share their date, as after a rebase, and stand in the order in which "
            "they were first measured. The key commit_number would order them."
        )
    return sorted(keys, key=lambda n: (keys[n], runs[n], commits[n][0].name)), notes


def times_in(file: Results, place: int) -> list[Sample]:
    checksums = {case.name: own.checksum for own in file.timed_sets for case in own.cases}
    unit = "per contact" if file.timed_sets else "per iteration"
    return [
        Sample(
            case.name, unit, case.time, place, file, checksums.get(case.name, ""), case.instructions
        )
        for case in file.cases
    ]


def name_machines(places: dict[Results, int], measure: str) -> dict[Results, str]:
    """Takes each file's place among the commits. Files of one name may share a line."""

    def kind_of(file: Results) -> tuple[str, ...]:
        architecture = file.context.architecture
        if measure == INSTRUCTIONS and architecture:
            return architecture, "", "", "", file.context.compiler
        return *file.context.hardware, file.context.compiler

    def commits_in(own: list[Results]) -> set[int]:
        return {places[file] for file in own}

    traits: dict[Results, tuple[str, ...]] = {}
    for kind, alike in grouped(places, kind_of).items():
        # A hosted runner has a new name for each job, and its processor is all that lasts.
        hosts = grouped(alike, lambda file: file.context.host_name)
        stay = statistics.median(len(commits_in(own)) for own in hosts.values()) >= FEWEST_COMMITS
        apart = len(hosts) == 1 or (measure == TIME and stay and not alike[0].context.processor)
        # Flags that change with a commit are that commit's doing, unless both were kept up.
        builds = [commits_in(own) for own in grouped(alike, lambda f: f.context.flags).values()]
        overlap = sum(map(len, builds)) > len(commits_in(alike))
        for file in alike:
            host = file.context.host_name if apart else f"{len(hosts)} hosts of one kind"
            traits[file] = (kind[0], host, *kind[1:], file.context.flags * overlap)
    columns = list(zip(*traits.values(), strict=True))
    shown = [k for k, column in enumerate(columns) if k < 2 or len(set(column)) > 1]
    return {
        key: ", ".join(own[k] for k in shown if own[k]) or "one machine"
        for key, own in traits.items()
    }


def line_of(measure: str, machine: str, samples: list[Sample]) -> Line:
    def points(dirty: bool) -> list[Point]:
        runs = grouped((s for s in samples if s.is_dirty == dirty), lambda s: s.place)
        return [Point(place, runs[place]) for place in sorted(runs)]

    clean = points(False)
    judge = course_of_times if measure == TIME else course_of_counts
    course = judge([point.value.median for point in clean])
    return Line(samples[0].case, measure, samples[0].unit, machine, clean, points(True), course)


def history_of(files: list[Results]) -> History:
    """It has no lines unless one machine measured some case at several commits."""
    commits = by_commit(files)
    strays = commits.pop("", [])
    order, notes = in_order(commits)
    places = {file: k for k, name in enumerate(order) for file in commits[name]}
    times = [sample for file, place in places.items() for sample in times_in(file, place)]
    counts = [
        sample._replace(unit="per iteration", value=exactly(sample.instructions))
        for sample in times
        if sample.instructions > 0
    ]
    lines = []
    for measure, samples in [(INSTRUCTIONS, counts), (TIME, times)]:
        names = name_machines({sample.file: sample.place for sample in samples}, measure)
        for own in grouped(samples, lambda sample: (sample.case, sample.unit)).values():
            named = grouped([(names[s.file], s) for s in own], lambda pair: pair[0])
            if any(len({s.place for _, s in pairs}) >= FEWEST_COMMITS for pairs in named.values()):
                lines += [line_of(measure, n, [s for _, s in pairs]) for n, pairs in named.items()]
    if not lines:
        return History(files, files)
    if strays:
        notes.append(f"This section leaves out {len(strays)} of the files, which name no commit.")
    machines = name_machines(places, TIME)
    last = {machines[file]: place for file, place in places.items()}
    latest = {(machines[sample.file], sample.case): sample.file for sample in times}
    replaced = {file for file in places if places[file] < last[machines[file]]} - {*latest.values()}
    current = [file for file in files if file not in replaced]
    return History(files, current, order, lines, notes)
