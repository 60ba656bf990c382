"""Error against time: which solver gets closest soonest?"""

import math
from collections.abc import Sequence
from functools import partial

from canvas import Canvas
from estimate import exactly, power_of_ten, short
from exhibits import Panel
from model import ErrorPoint, Machine, Problem, Solver, Tolerance
from palette import INK
from race import cap_in_brief, caps_in_words, timings_of_each
from solver_lines import in_parts, line_styles, shared_by, titled
from tables import Cell, Table
from typed import SMALLEST

MARKS = 6  # on each line, at most
HEADER = ["Variant", "Method", "Precision", "Sweeps", "ms", "Residual", "Relative residual"]


def draw(
    tolerance: Tolerance, cap: str, curves: dict[Solver, Sequence[ErrorPoint]], canvas: Canvas
) -> None:
    every = [point for points in curves.values() for point in points]
    # What a relative residual is a share of, or 0 if the points do not say.
    scale = next(
        (p.residual / p.relative_residual for p in every if p.residual and p.relative_residual), 0
    )
    is_relative = scale > 0 and (tolerance.relative > 0 or not tolerance.absolute)
    # A solve stops at the first tolerance that it meets.
    goal = max(tolerance.absolute, tolerance.relative * scale) / (scale if is_relative else 1)
    unit = "relative residual" if is_relative else "residual (the set's unit of speed)"
    canvas.label("time of the whole solve (ms)", unit, "xy")
    canvas.tick_formats["y"] = lambda tick: f"{tick:g}" if 0.01 <= tick < 1 else power_of_ten(tick)
    canvas.left, canvas.key_length, canvas.detail = 0.72, 3.4, shared_by(list(curves), cap)

    def error_of(point: ErrorPoint) -> float:
        error = point.relative_residual if is_relative else point.residual
        return math.nan if error is None else error

    errors = [error for error in map(error_of, every) if not math.isnan(error)]
    floor = min((error for error in [*errors, goal] if error > SMALLEST), default=1) / 10
    for solver, style in line_styles(list(curves)).items():
        points = [(p.milliseconds, exactly(max(error_of(p), floor))) for p in curves[solver]]
        marks = list(range(len(points) - 1, -1, -math.ceil(len(points) / MARKS)))
        canvas.series(solver.kernel, points, markevery=marks, markersize=4.5, **style)
    if goal > SMALLEST:
        label = f"tolerance, {power_of_ten(float(short(goal)))}"
        canvas.level(goal, label, color=INK, linewidth=0.8)
    if min(errors, default=1) <= SMALLEST:
        canvas.level(floor, "a residual of 0", color=INK, linewidth=4, alpha=0.15)
    heights = [max(error, floor) for error in errors] + [goal] * (goal > SMALLEST) or [1]
    canvas.axes.set_ylim(min(heights) / 3, max(heights) * 3)


def panels_of(timings: list[Problem]) -> list[Panel]:
    """Every solver's curve, from the latest file that has it."""
    curves = {c.solver: (c.points, p.file) for p in timings[::-1] for c in p.curves if c.points}
    times = {a.solver: a.real_time for p in timings[::-1] for a in p.attempts}
    name, tolerance, found = timings[0].name, timings[0].tolerance, []
    for k, part in enumerate(in_parts(sorted(curves, key=lambda s: times.get(s) or math.inf))):
        own = {solver: curves[solver][0] for solver in part}
        files = dict.fromkeys(curves[solver][1] for solver in part)
        caption = f"From {', '.join(files)}. {caps_in_words(timings)}".strip()
        caption += " These are separate runs, so compare their times with care." * (len(files) > 1)
        rows: list[list[Cell]] = [
            [*solver, p.sweeps, p.milliseconds, p.residual, p.relative_residual]
            for solver, points in own.items()
            for p in points
        ]
        table, key = Table(titled(name, k), HEADER, rows), titled(f"{name} {tolerance}", k)
        found.append(
            Panel(table, partial(draw, tolerance, cap_in_brief(timings), own), caption, key)
        )
    return found


def panels(machine: Machine) -> list[Panel]:
    return [panel for timings in timings_of_each(machine.problems) for panel in panels_of(timings)]
