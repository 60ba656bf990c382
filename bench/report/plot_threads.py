"""Speed-up against threads and placement."""

from functools import partial

from canvas import Canvas
from estimate import Estimate, exactly
from model import Case, Machine, TimedSet, grouped
from palette import INK, MUTED
from section import Panel, Section, figure, joined, prose

Gain = tuple[Case, Estimate]
PLACEMENT_MARKERS = {"compact": "s", "spread": "^"}


def gains(timed_set: TimedSet) -> list[Gain]:
    """Each over the same kernel and schedule on one thread, unpinned if that was timed."""
    found = []
    for own in grouped(
        timed_set.in_stage(timed_set.core_stage), lambda c: (c.kernel, c.schedule)
    ).values():
        singles = sorted((case for case in own if case.threads == 1), key=lambda c: c.placement)
        found += [
            (case, case.speed_over(singles[0])) for case in own if singles and case.threads > 1
        ]
    return found


def lines_of(timed_set: TimedSet) -> list[list[Gain]]:
    """The fastest kernel among the most studied in full; the others in their fastest form."""
    by_kernel = grouped(gains(timed_set), lambda gain: gain[0].kernel)

    def least_time(own: list[Gain]) -> float:
        return min(case.time.median for case, _ in own)

    lines: list[list[Gain]] = []
    for own in sorted(by_kernel.values(), key=lambda own: (-len(own), least_time(own))):
        forms = list(grouped(own, lambda gain: (gain[0].schedule, gain[0].placement)).values())
        fastest = min(forms, key=lambda form: (bool(form[0][0].placement), least_time(form)))
        lines += [fastest] if lines else forms
    return [sorted(line, key=lambda gain: gain[0].threads) for line in lines]


def draw(lines: list[list[Gain]], canvas: Canvas) -> None:
    """Each count of threads is a group of markers, under the level of a perfect speed-up."""
    counts = sorted({case.threads for line in lines for case, _ in line})
    canvas.label("threads", "speed-up over one thread (×)")
    for index, line in enumerate(lines):
        first, shift = line[0][0], 0.6 * ((index + 0.5) / len(lines) - 0.5)
        canvas.series(
            first.kernel,
            [(exactly(counts.index(case.threads) + shift), gain) for case, gain in line],
            " ".join(filter(None, [first.kernel, first.schedule, first.placement])),
            first.schedule == "colour",
            marker=PLACEMENT_MARKERS.get(first.placement, "o"),
            markersize=6,
            linewidth=0.6 if len(line) > 1 else 0,
        )
    ideal = [((k - 0.38, threads), (k + 0.38, threads)) for k, threads in enumerate(counts)]
    canvas.strokes(ideal, color=INK, linestyle=":")
    canvas.key_line("ideal", color=INK, linestyle=":")
    canvas.axes.axhline(1, color=MUTED, linewidth=0.8)
    highest = max(gain.high for line in lines for _, gain in line)
    canvas.axes.set_ylim(0, 1.08 * max(highest, counts[0], min(counts[-1], 1.5 * highest)))
    canvas.axes.set_xlim(-0.45, len(counts) - 0.55)
    canvas.axes.set_xticks(range(len(counts)), [str(threads) for threads in counts])
    canvas.axes.grid(False, axis="x")
    canvas.shared = "y"


def panel(timed_set: TimedSet) -> Panel:
    found = gains(timed_set)
    caption = [f"From {timed_set.file}."]
    if not any(case.placement for case, _ in found):
        caption.append(prose("To compare placements, give `--placement none,compact,spread`."))
    rows = [
        [
            case.name,
            figure(gain),
            figure(case.time),
            "–" if case.waiting is None else f"{case.waiting:.0%}",
        ]
        for case, gain in found
    ]
    header = ["Case", "Speed-up", "ns", "Waiting"]
    return Panel(
        timed_set.name,
        timed_set.name,
        partial(draw, lines_of(timed_set)),
        joined(caption, " "),
        header,
        rows,
    )


def panels(machine: Machine) -> list[Panel]:
    def settings(timed_set: TimedSet) -> int:
        return len({(case.threads, case.placement) for case, _ in gains(timed_set)})

    return [panel(timed_set) for timed_set in machine.best_timed_sets(settings)]


SECTION = Section(
    "threads",
    "Threads and placement",
    "Sweeps on several threads, against the same kernel and schedule on one. `compact` and "
    "`spread` pin the threads. One kernel is shown in full, and the others in their fastest form.",
    "carom bench pile:1M --filter /sweep/ --threads 1,2,4 --placement none,compact,spread "
    "-o threads.json",
    panels,
)
