"""Quality against time: is a faster step also as good?"""

from functools import partial

from canvas import Canvas
from estimate import exactly, plural
from exhibits import Panel
from model import Case, Machine, TimedSet, grouped
from palette import rank_of
from tables import Table

UNITS = {"sinking": "mm", "overlap": "mm", "jitter": "mm/s"}
NIL = 1.0  # in those units


def fastest(timed_set: TimedSet) -> list[Case]:
    """Of each kernel, on the fewest threads and on the most."""
    cases = [case for case in timed_set.in_stage("step") if case.sinking is not None]
    counts = {case.threads for case in cases}
    ends = [case for case in cases if case.threads in (min(counts), max(counts))]
    groups = grouped(ends, lambda case: (rank_of(case.kernel), case.threads))
    return [min(groups[key], key=lambda case: case.real_time) for key in sorted(groups)]


def draw(cases: list[Case], measure: str, canvas: Canvas) -> None:
    canvas.label("time of a step (ms)", f"{measure} ({UNITS[measure]})", "xy")
    values = [max(NIL, 1e3 * abs(getattr(case, measure))) for case in cases]
    for case, value in zip(cases, values, strict=True):
        label = f"{case.kernel}, {plural(case.threads, 'thread')}"
        points = [(case.milliseconds, exactly(value))]
        canvas.series(case.kernel, points, label, hollow=case.threads > 1, linestyle="none")
    canvas.axes.margins(x=0.1)
    canvas.axes.set_ylim(min(values) / 2, max(values) * 2)


def panel(timed_set: TimedSet, measure: str) -> Panel:
    cases = fastest(timed_set)
    rows = [[case.variant, case.milliseconds, 1e3 * getattr(case, measure)] for case in cases]
    table = Table(f"{timed_set.name}: {measure}", ["Subject", "ms", UNITS[measure]], rows)
    return Panel(table, partial(draw, cases, measure), f"From {timed_set.file}.")


def panels(machine: Machine) -> list[Panel]:
    scenes = machine.best_timed_sets(lambda timed_set: len(fastest(timed_set)))
    return [panel(timed_set, measure) for timed_set in scenes for measure in UNITS]
