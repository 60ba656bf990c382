"""The quality of a scene against the time of its step."""

from functools import partial

from canvas import Canvas
from estimate import exactly, plural, short
from model import Case, Machine, TimedSet, grouped
from section import Panel, Section, figure

UNITS = {"sinking": "mm", "overlap": "mm", "jitter": "mm/s"}
NIL = 1.0  # in those units


def fastest(timed_set: TimedSet) -> list[Case]:
    """Of each kernel, on the fewest threads and on the most."""
    cases = [case for case in timed_set.in_stage("step") if case.quality]
    counts = {case.threads for case in cases}
    ends = [case for case in cases if case.threads in (min(counts), max(counts))]
    groups = grouped(ends, lambda case: (case.kernel, case.threads))
    return [min(own, key=lambda case: case.time.median) for own in groups.values()]


def draw(timed_set: TimedSet, measure: str, canvas: Canvas) -> None:
    canvas.label("time of a step (ms)", f"{measure} ({UNITS[measure]})", "xy")
    cases = sorted(fastest(timed_set), key=lambda c: (canvas.palette.rank(c.kernel), c.threads))
    values = [max(NIL, 1e3 * abs(case.quality[measure])) for case in cases]
    for case, value in zip(cases, values, strict=True):
        point = (case.time.times(1e-6 * timed_set.contacts), exactly(value))
        label = f"{case.kernel}, {plural(case.threads, 'thread')}"
        canvas.series(case.kernel, [point], label, hollow=case.threads > 1, linestyle="none")
    canvas.axes.margins(x=0.1)
    canvas.axes.set_ylim(min(values) / 2, max(values) * 2)


def panel(timed_set: TimedSet, measure: str) -> Panel:
    rows = [
        [
            case.variant,
            figure(case.time.times(1e-6 * timed_set.contacts)),
            short(1e3 * case.quality[measure]),
        ]
        for case in fastest(timed_set)
    ]
    title = f"{timed_set.name}: {measure}"
    header = ["Subject", "ms", UNITS[measure]]
    return Panel(
        title, title, partial(draw, timed_set, measure), f"From {timed_set.file}.", header, rows
    )


def panels(machine: Machine) -> list[Panel]:
    scenes = machine.best_timed_sets(lambda timed_set: len(fastest(timed_set)))
    return [panel(timed_set, measure) for timed_set in scenes for measure in UNITS]


SECTION = Section(
    "quality",
    "Quality against time",
    "Each engine has run the same scene for the same number of steps. Sinking is how far the top "
    "has come down, overlap is the deepest, and jitter is the largest speed in the last steps. "
    "Lower and further left is better. A measure under 1 counts as nil, and is drawn at 1.",
    "",
    panels,
    most_shown=6,
)
