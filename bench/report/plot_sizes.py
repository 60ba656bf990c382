"""Time per contact against size."""

from functools import partial

from canvas import Canvas
from estimate import byte_size, exactly, plural
from model import Case, Machine, TimedSet, grouped
from palette import MUTED
from section import Panel, Section, figure, joined, prose

Point = tuple[TimedSet, Case]


def line_through(points: list[Point]) -> list[Point]:
    """One point a size. Files ran at different times, so a line keeps to the fullest one."""
    by_file = grouped(points, lambda point: point[0].file)
    sizes = {
        file: len({timed_set.contacts for timed_set, _ in own}) for file, own in by_file.items()
    }
    line = []
    for _, at_size in sorted(grouped(points, lambda point: point[0].contacts).items()):
        file = max((timed_set.file for timed_set, _ in at_size), key=lambda name: sizes[name])
        own = [(timed_set, case) for timed_set, case in at_size if timed_set.file == file]
        line.append(min(own, key=lambda point: (bool(point[1].placement), point[1].time.median)))
    return line


def mark_caches(canvas: Canvas, edges: list[tuple[str, float]]) -> None:
    low, high = canvas.axes.get_xlim()
    for name, contacts in edges:
        if low < contacts < high:
            canvas.axes.axvline(contacts, color=MUTED, linewidth=0.8, linestyle=":")
            at = (contacts, canvas.axes.get_ylim()[1])
            canvas.note(name, at, (0, 2), ha="center", annotation_clip=False, fontsize=7.5)


def draw(lines: dict[str, list[Point]], edges: list[tuple[str, float]], canvas: Canvas) -> None:
    timed_set = next(iter(lines.values()))[0][0]
    unit = "ns per impact" if timed_set.is_pairs else f"ns per contact per {timed_set.core_stage}"
    canvas.label("contacts", unit, logarithmic="xy")
    for kernel in sorted(lines, key=canvas.palette.rank):
        points = [(exactly(timed_set.contacts), case.time) for timed_set, case in lines[kernel]]
        is_peer = lines[kernel][0][1].is_peer
        canvas.series(kernel, points, kernel, linestyle="--" if is_peer else "-")
    sizes = [timed_set.contacts for line in lines.values() for timed_set, _ in line]
    room = 1.5 if max(sizes) > 10 * min(sizes) else 20
    near = [at for _, at in edges if min(sizes) / 4 < at < max(sizes) * 4]
    canvas.axes.set_xlim(
        min([min(sizes) / room, *(at / 1.6 for at in near)]),
        max([max(sizes) * room, *(at * 1.6 for at in near)]),
    )
    low, high = canvas.axes.get_ylim()
    canvas.axes.set_ylim(low / 1.15, high * 1.15)
    canvas.axes.grid(False, axis="x")
    canvas.finishing.append(partial(mark_caches, canvas, edges))


def panel(machine: Machine, family: str, threads: int, points: list[Point]) -> Panel:
    by_kernel = grouped(points, lambda point: point[1].kernel)
    lines = {kernel: line_through(own) for kernel, own in by_kernel.items()}
    timed_sets = [
        timed_set
        for timed_set in machine.timed_sets
        if timed_set.family == family and timed_set.footprint and not timed_set.is_step
    ]
    edges, notes = [], []
    if timed_sets:
        largest = max(timed_sets, key=lambda timed_set: timed_set.contacts)
        each = largest.footprint / largest.contacts
        edges = [(f"L{n} {byte_size(size)}", size / each) for n, size in machine.host.caches]
        notes.append(f"A contact takes {each:.0f} bytes, with its share of the bodies.")
    elif not points[0][0].is_step:
        notes.append("The caches are not marked: `carom bench` records the bytes that a set takes.")
    if len({timed_set.contacts for timed_set, _ in points}) == 1:
        notes.append("Only one size was timed; `carom run` with no input times several.")
    files = {timed_set.file for line in lines.values() for timed_set, _ in line}
    if len(files) > 1:
        notes.append(f"The points come from {len(files)} runs.")
    return Panel(
        f"{family} threads {threads}",
        f"{family}, {plural(threads, 'thread')}",
        partial(draw, lines, edges),
        joined(map(prose, notes), " "),
        ["Case", "ns", "File"],
        [
            [case.name, figure(case.time), timed_set.file]
            for own in lines.values()
            for timed_set, case in own
        ],
    )


def panels(machine: Machine) -> list[Panel]:
    points = [
        (timed_set, case)
        for timed_set in machine.timed_sets
        for case in timed_set.in_stage(timed_set.core_stage)
    ]
    groups = grouped(points, lambda point: (point[0].family, point[1].threads))
    sizes = {key: len({timed_set.contacts for timed_set, _ in own}) for key, own in groups.items()}
    widest = {family: max(n for (f, _), n in sizes.items() if f == family) for family, _ in sizes}
    order = sorted(groups, key=lambda key: (-widest[key[0]], key))
    curves = [key for key in order if sizes[key] > 1]
    return [panel(machine, *key, groups[key]) for key in curves or order]


SECTION = Section(
    "sizes",
    "Time against size",
    "Lower is faster. Each kernel has its faster schedule, and other engines are dashed. A dotted "
    "line marks the size at which a sweep fills one cache of that level.",
    "carom bench pile:1k pile:10k pile:100k pile:1M --filter /sweep/ -o sizes.json",
    panels,
    most_shown=6,
)
