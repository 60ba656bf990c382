"""The roofline: how far is each kernel from what the machine allows?"""

from functools import partial

from canvas import Canvas
from estimate import Estimate, exactly, plural, short
from exhibits import Panel
from model import Case, Machine, TimedSet, grouped
from palette import INK, look_of, rank_of
from tables import Cell, Table


def limits(timed_set: TimedSet, kind: str, threads: int) -> list[Case]:
    return [c for c in timed_set.in_stage("limit") if (c.kernel, c.threads) == (kind, threads)]


def placed(timed_set: TimedSet, threads: int) -> list[Case]:
    if not limits(timed_set, "bandwidth", threads) or not limits(timed_set, "arithmetic", threads):
        return []
    cases = [case for case in timed_set.in_stage(timed_set.core_stage) if case.threads == threads]
    cases = [c for c in cases if c.operations_per_contact >= 1 and c.bytes_per_contact > 1e-9]
    return [case for case in cases if not case.is_pinned] or cases


def intensity(case: Case) -> float:
    return case.operations_per_contact / case.bytes_per_contact


def rate(case: Case) -> Estimate:
    return case.time.inverse().times(case.operations_per_contact)


def draw(timed_set: TimedSet, threads: int, canvas: Canvas) -> None:
    cases = sorted(placed(timed_set, threads), key=lambda case: rank_of(case.kernel))
    peaks = {c.size: 1 / c.time.median for c in limits(timed_set, "arithmetic", threads)}
    stream, top = 1 / limits(timed_set, "bandwidth", threads)[0].time.median, max(peaks.values())
    canvas.label("operations per byte", "Gop/s", logarithmic="xy")
    for kernel, own in grouped(cases, lambda case: case.kernel).items():
        for case in own:
            point = (exactly(intensity(case)), rate(case))
            canvas.series(kernel, [point], hollow=case.schedule == "colour", markersize=6.5)
        look = look_of(kernel)
        canvas.key_line(kernel, color=look.colour, marker=look.marker, linestyle="none")
    canvas.key_line(f"{short(stream)} GB/s", color=INK)
    across = [top / stream, *map(intensity, cases)]
    heights = [*peaks.values(), *(rate(case).median for case in cases)]
    canvas.axes.set_xlim(min(across) / 4, max(across) * 5)
    canvas.axes.set_ylim(min(heights) / 2, max(heights) * 2)

    def draw_roofs() -> None:
        left, right = canvas.axes.get_xlim()
        canvas.strokes([((left, left * stream), (top / stream, top))], color=INK, linewidth=1.3)
        for lanes, peak in peaks.items():
            canvas.strokes([((peak / stream, peak), (right, peak))], color=INK, linewidth=0.8)
            canvas.note(f"{lanes} at {short(peak)}", (right, peak), (0, 3), ha="right")

    canvas.finishing.append(draw_roofs)


def panel(timed_set: TimedSet, threads: int) -> Panel:
    rows: list[list[Cell]] = [
        [case.name, rate(case), intensity(case), f"{case.limit_share:.0%} of {case.limit}"]
        for case in placed(timed_set, threads)
    ]
    header = ["Case", "Gop/s", "Operations per byte", "Share of its limit"]
    table = Table(f"{timed_set.name}, {plural(threads, 'thread')}", header, rows)
    key = f"{timed_set.name} threads {threads}"
    return Panel(table, partial(draw, timed_set, threads), f"From {timed_set.file}.", key)


def panels(machine: Machine) -> list[Panel]:
    """The sets with most kernels come first, on each count of threads."""
    counts = sorted({case.threads for own in machine.timed_sets for case in own.cases})
    sets = machine.best_timed_sets(lambda s: len({c.kernel for n in counts for c in placed(s, n)}))
    return [panel(own, threads) for own in sets for threads in counts if placed(own, threads)]
