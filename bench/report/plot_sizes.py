"""Time against size: which kernel is fastest at each, and where do the caches run out?"""

from functools import partial

from canvas import Canvas
from estimate import exactly, plural
from exhibits import Panel
from model import Case, Machine, TimedSet, grouped
from palette import MUTED, rank_of
from tables import Cell, Table

Point = tuple[TimedSet, Case]


def count_sizes(points: list[Point]) -> int:
    return len({timed_set.contacts for timed_set, _ in points})


def line_through(points: list[Point]) -> list[Point]:
    """One point a size. Files ran at different times, so a line keeps to the fullest one."""
    files = sorted(
        grouped(points, lambda point: point[0].file).values(), key=count_sizes, reverse=True
    )
    line: dict[int, Point] = {}
    for own in files:
        for point in sorted(own, key=lambda point: (point[1].is_pinned, point[1].time.median)):
            line.setdefault(point[0].contacts, point)
    return [line[size] for size in sorted(line)]


def draw(lines: list[list[Point]], edges: dict[str, float], canvas: Canvas) -> None:
    canvas.label("contacts", f"ns per contact per {lines[0][0][1].stage}", logarithmic="xy")
    for line in lines:
        first, points = line[0][1], [(exactly(own.contacts), case.time) for own, case in line]
        canvas.series(first.kernel, points, first.kernel, linestyle="--" if first.contacts else "-")
    sizes = [timed_set.contacts for line in lines for timed_set, _ in line]
    near = {name: at for name, at in edges.items() if min(sizes) / 4 < at < max(sizes) * 4}
    room, places = 1.6 if max(sizes) > 10 * min(sizes) else 20, [*sizes, *near.values()]
    canvas.axes.set_xlim(min(places) / room, max(places) * room)
    canvas.axes.margins(y=0.1)
    canvas.axes.grid(False, axis="x")
    for name, at in near.items():
        canvas.axes.axvline(at, color=MUTED, linewidth=0.8, linestyle=":")
        canvas.note(
            name, (at, 1), (0, 2), xycoords=("data", "axes fraction"), ha="center", fontsize=7.5
        )


def panel(machine: Machine, family: str, threads: int, points: list[Point]) -> Panel:
    by_kernel = grouped(points, lambda point: point[1].kernel)
    lines = [line_through(by_kernel[kernel]) for kernel in sorted(by_kernel, key=rank_of)]
    edges, caption = {}, ""
    if sized := [own for own, _ in points if own.footprint_bytes and not own.dt]:
        largest = max(sized, key=lambda timed_set: timed_set.contacts)
        each = largest.footprint_bytes / largest.contacts
        edges = {name: size / each for name, size in machine.files[0].context.data_caches.items()}
        caption = f"A contact takes {each:.0f} bytes, with its share of the bodies."
    rows: list[list[Cell]] = [[c.name, c.time, own.file] for line in lines for own, c in line]
    if len(files := {row[-1] for row in rows}) > 1:
        caption += f" The points come from {len(files)} runs."
    table = Table(f"{family}, {plural(threads, 'thread')}", ["Case", "ns", "File"], rows)
    return Panel(table, partial(draw, lines, edges), caption, f"{family} threads {threads}")


def panels(machine: Machine) -> list[Panel]:
    """Those with most sizes come first. A single size is drawn only if there is nothing else."""
    points = [(s, c) for s in machine.timed_sets if s.contacts for c in s.in_stage(s.core_stage)]
    groups = grouped(points, lambda point: (point[0].family, point[1].threads))
    order = sorted(groups, key=lambda key: (-count_sizes(groups[key]), key))
    curves = [key for key in order if count_sizes(groups[key]) > 1]
    return [panel(machine, *key, groups[key]) for key in curves or order]
