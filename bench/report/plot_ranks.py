"""Strong and weak scaling over ranks and threads: what do they buy, and what do they send?"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from canvas import Canvas
from estimate import Estimate, exactly, plural
from exhibits import Panel
from model import Case, Machine, grouped, with_solver
from palette import INK, MUTED, SPARE_MARKERS, look_of
from tables import Cell, Table


class Measure(NamedTuple):
    name: str
    axis: str
    of: Callable[[Case], Estimate | None]
    is_logarithmic: bool = False
    ideal: Callable[[float], float] | None = None  # for so many times the fewest processors


SPEED_UP = Measure("speed-up", "speed-up (×)", lambda case: case.scaled, True, lambda more: more)
EFFICIENCY = Measure(
    "efficiency",
    "efficiency (%)",
    lambda case: case.scaled.times(100 * case.efficiency / case.scaling),
    ideal=lambda _: 100,
)
WAITING = Measure("waiting", "time spent waiting (%)", lambda c: exactly(100 * (c.waiting or 0)))
BYTES = Measure(
    "bytes",
    "most bytes sent by a rank",
    lambda case: exactly(case.bytes_sent) if case.bytes_sent else None,
    True,
)


def draw(cases: list[Case], measure: Measure, name: str, canvas: Canvas) -> None:
    """A colour for each stage, and a marker for each count of threads in a rank."""
    counts = sorted({case.processors for case in cases})
    points = [(case, value) for case in cases if (value := measure.of(case))]
    threads = sorted({case.threads for case, _ in points})
    markers = {count: SPARE_MARKERS[k % len(SPARE_MARKERS)] for k, count in enumerate(threads)}
    canvas.title, canvas.detail = name, "weak scaling" if cases[0].weak else "strong scaling"
    canvas.label("ranks × threads", measure.axis, "y" * measure.is_logarithmic)
    canvas.axes.set_xscale("log")
    stages = grouped(points, lambda point: point[0].stage)
    for index, (stage, of_stage) in enumerate(stages.items()):
        shift = (counts[-1] / counts[0]) ** (0.02 * (index - (len(stages) - 1) / 2))
        for count, line in grouped(of_stage, lambda point: point[0].threads).items():
            style: dict[str, Any] = {"marker": markers[count], "markersize": 5.5}
            places = [(exactly(shift * case.processors), value) for case, value in line]
            canvas.series(stage, places, linestyle="-" if count == threads[0] else "--", **style)
            crowded = [at for at, (c, _) in zip(places, line, strict=True) if c.oversubscribed]
            canvas.series(stage, crowded, hollow=True, linestyle="none", **style)
        canvas.key_line(stage, color=look_of(stage).colour)
    for count, marker in markers.items():
        canvas.key_line(
            f"{plural(count, 'thread')} a rank", color=MUTED, marker=marker, linestyle="none"
        )
    if any(case.oversubscribed for case in cases):
        canvas.key_line("too few cores", color=MUTED, marker="o", fillstyle="none", linewidth=0)
    if ideal := measure.ideal:
        ends = [(count, ideal(count / counts[0])) for count in (counts[0], counts[-1])]
        canvas.strokes([(ends[0], ends[1])], color=INK, linestyle=":")
        canvas.key_line("ideal", color=INK, linestyle=":")
    if not measure.is_logarithmic:
        canvas.axes.set_ylim(bottom=0)
    canvas.axes.set_xlim(counts[0] / 1.2, counts[-1] * 1.2)
    ticks = counts if len(counts) <= 8 else [count for count in counts if count.bit_count() == 1]
    canvas.axes.set_xticks(ticks, [str(count) for count in ticks])
    canvas.axes.minorticks_off()
    canvas.shared = "y"


def cells_of(case: Case, measure: Measure) -> dict[str, Cell]:
    if measure is WAITING:
        return {"Waiting": f"{case.waiting or 0:.0%}"}
    if measure is BYTES:
        sent = {"Bytes": case.bytes_sent, "Messages": case.messages}
        return {**sent, "Collectives": case.collectives, "Solver's bytes": case.solver_bytes}
    gains: dict[str, Cell] = {"Speed-up": case.scaled, "Efficiency": f"{case.efficiency:.0%}"}
    return gains | {"Over threads": case.against_threads, "ns": case.time}


def panel(name: str, file: str, cases: list[Case], measure: Measure) -> Panel:
    rows: list[list[Cell]] = [[case.name, *cells_of(case, measure).values()] for case in cases]
    title = f"{name}{', weak' * bool(cases[0].weak)}: {measure.name}"
    table = Table(title, ["Case", *cells_of(cases[0], measure)], rows)
    return Panel(table, partial(draw, cases, measure, name), f"From {file}.")


def panels(machine: Machine) -> list[Panel]:
    """Each set's come from the file with most points for it, or else from the latest."""
    points = [
        (with_solver(case.weak, case.method, case.precision) if case.weak else own.name, own, case)
        for own in machine.timed_sets
        for case in own.cases
        if case.scaling and case.efficiency
    ]
    found = []
    for name, of_name in grouped(points, lambda point: point[0]).items():
        fullest = max(grouped(of_name, lambda point: point[1].file).values(), key=len)
        cases = sorted((case for _, _, case in fullest), key=lambda case: case.processors)
        measures = [EFFICIENCY if cases[0].weak else SPEED_UP, WAITING]
        measures += [BYTES] * any(case.bytes_sent for case in cases)
        if cases[0].processors < cases[-1].processors:
            found += [panel(name, fullest[0][1].file, cases, measure) for measure in measures]
    return found
