"""Speed-up against threads and placement: what does another core buy?"""

from functools import partial

from canvas import Canvas
from estimate import exactly
from exhibits import Panel
from model import Case, Machine, TimedSet, grouped
from palette import INK, MUTED
from tables import Cell, Table

PLACEMENT_MARKERS = {"compact": "s", "spread": "^"}


def threaded(timed_set: TimedSet) -> list[Case]:
    return [case for case in timed_set.in_stage(timed_set.core_stage) if case.over_one_thread]


def lines_of(cases: list[Case]) -> list[list[Case]]:
    """The fastest kernel among the most studied in full; the others in their fastest form."""

    def least_time(own: list[Case]) -> float:
        return min(case.time.median for case in own)

    lines: list[list[Case]] = []
    by_kernel = grouped(cases, lambda case: case.kernel).values()
    for own in sorted(by_kernel, key=lambda own: (-len(own), least_time(own))):
        forms = list(grouped(own, lambda case: (case.schedule, case.placement)).values())
        fastest = min(forms, key=lambda form: (form[0].is_pinned, least_time(form)))
        lines += [fastest] if lines else forms
    return [sorted(line, key=lambda case: case.threads) for line in lines]


def draw(lines: list[list[Case]], canvas: Canvas) -> None:
    """Each count of threads is a group of markers, under the level of a perfect speed-up."""
    counts = sorted({case.threads for line in lines for case in line})
    canvas.label("threads", "speed-up over one thread (×)")
    for index, line in enumerate(lines):
        first, shift = line[0], 0.6 * ((index + 0.5) / len(lines) - 0.5)
        canvas.series(
            first.kernel,
            [(exactly(counts.index(case.threads) + shift), case.gain) for case in line],
            f"{first.kernel} {first.schedule} {first.placement * first.is_pinned}".strip(),
            first.schedule == "colour",
            marker=PLACEMENT_MARKERS.get(first.placement, "o"),
            markersize=6,
            linewidth=0.6 if len(line) > 1 else 0,
        )
    ideal = [((k - 0.38, threads), (k + 0.38, threads)) for k, threads in enumerate(counts)]
    canvas.strokes(ideal, color=INK, linestyle=":")
    canvas.key_line("ideal", color=INK, linestyle=":")
    canvas.axes.axhline(1, color=MUTED, linewidth=0.8)
    highest = max(case.gain.high for line in lines for case in line)
    canvas.axes.set_ylim(0, 1.08 * max(highest, counts[0], min(counts[-1], 1.5 * highest)))
    canvas.axes.set_xlim(-0.45, len(counts) - 0.55)
    canvas.axes.set_xticks(range(len(counts)), [str(threads) for threads in counts])
    canvas.axes.grid(False, axis="x")
    canvas.shared = "y"


def panel(timed_set: TimedSet) -> Panel:
    cases = threaded(timed_set)
    rows: list[list[Cell]] = [
        [case.name, case.gain, case.time, None if case.waiting is None else f"{case.waiting:.0%}"]
        for case in cases
    ]
    table = Table(timed_set.name, ["Case", "Speed-up", "ns", "Waiting"], rows)
    return Panel(table, partial(draw, lines_of(cases)), f"From {timed_set.file}.")


def panels(machine: Machine) -> list[Panel]:
    sets = machine.best_timed_sets(lambda s: len({(c.threads, c.placement) for c in threaded(s)}))
    return [panel(timed_set) for timed_set in sets]
