"""Error against time, on the way to a tolerance."""

import math
from dataclasses import dataclass
from functools import partial

from canvas import Canvas
from document import SMALLEST
from estimate import exactly, power_of_ten, short
from model import ErrorPoint, Machine, Problem, Solver
from palette import INK
from race import timings_of_each
from section import Panel, Section, figure, joined, number
from solver_lines import in_parts, line_styles, shared_by, titled

MARKS = 6  # on each line, at most


@dataclass
class Curve:
    points: list[ErrorPoint]
    file: str


def scale_of(curves: dict[Solver, Curve]) -> float:
    """What a relative residual is a share of, or 0 if the points do not say."""
    points = (point for curve in curves.values() for point in curve.points)
    return next((p.residual / p.relative for p in points if p.residual and p.relative), 0)


def draw(problem: Problem, curves: dict[Solver, Curve], canvas: Canvas) -> None:
    tolerance, scale = problem.tolerance, scale_of(curves)
    is_relative = scale > 0 and (tolerance.relative > 0 or not tolerance.absolute)
    # A solve stops at the first tolerance that it meets.
    goal = max(tolerance.absolute, tolerance.relative * scale) / (scale if is_relative else 1)
    unit = "relative residual" if is_relative else "residual (the set's unit of speed)"
    canvas.label("time of the whole solve (ms)", unit, "xy")
    canvas.tick_formats["y"] = power_of_ten
    canvas.left, canvas.key_length, canvas.detail = 0.72, 3.4, shared_by(list(curves))
    errors = {
        solver: [p.relative if is_relative else p.residual for p in curve.points]
        for solver, curve in curves.items()
    }
    values = [error for own in errors.values() for error in own if error is not None]
    floor = min((value for value in [*values, goal] if value > SMALLEST), default=1) / 10
    for solver, style in line_styles(list(curves), canvas.palette).items():
        points = [
            (point.seconds.times(1e3), exactly(math.nan if error is None else max(error, floor)))
            for point, error in zip(curves[solver].points, errors[solver], strict=True)
        ]
        marks = list(range(len(points) - 1, -1, -math.ceil(len(points) / MARKS)))
        canvas.series(solver.kernel, points, markevery=marks, markersize=4.5, **style)
    if goal > SMALLEST:
        canvas.level(
            goal, f"tolerance, {power_of_ten(float(short(goal)))}", color=INK, linewidth=0.8
        )
    if min(values, default=1) <= SMALLEST:
        canvas.level(floor, "a residual of 0", color=INK, linewidth=4, alpha=0.15)
    heights = [max(value, floor) for value in values] + [goal] * (goal > SMALLEST) or [1]
    canvas.axes.set_ylim(min(heights) / 3, max(heights) * 3)


def panels_of(timings: list[Problem]) -> list[Panel]:
    """Every solver's curve, from the latest file that has it."""
    curves: dict[Solver, Curve] = {}
    for problem in timings:
        for solver, points in problem.curves.items():
            curves.setdefault(solver, Curve(points, problem.file))
    times = {a.solver: a.seconds.median for p in timings[::-1] for a in p.attempts if a.seconds}
    parts = in_parts(sorted(curves, key=lambda solver: times.get(solver, math.inf)))
    header = ["Variant", "Method", "Precision", "Sweeps", "ms", "Residual", "Relative residual"]
    found = []
    for k, part in enumerate(parts):
        own = {solver: curves[solver] for solver in part}
        files = dict.fromkeys(curve.file for curve in own.values())
        caption = [f"From {', '.join(files)}."]
        caption += ["These are separate runs, so compare their times with care."] * (len(files) > 1)
        rows = [
            [*solver, str(p.sweeps), figure(p.seconds.times(1e3))]
            + [number(p.residual), number(p.relative)]
            for solver, curve in own.items()
            for p in curve.points
        ]
        name = f"{timings[0].name} {timings[0].tolerance}"
        key, title = titled(name, k, len(parts) if k else 1), titled(timings[0].name, k, len(parts))
        found.append(
            Panel(key, title, partial(draw, timings[0], own), joined(caption, " "), header, rows)
        )
    return found


def panels(machine: Machine) -> list[Panel]:
    found = [panels_of(timings) for timings in timings_of_each(machine.problems)]
    return [own[0] for own in found if own] + [panel for own in found for panel in own[1:]]


SECTION = Section(
    "error",
    "Error against time",
    "Each point is a whole solve, planning included, that was stopped after some sweeps. Lower and "
    "further left is better. The residual is the largest change of velocity that one more update "
    "would ask for, and a relative one is a share of the fastest approach at any contact.",
    "",
    panels,
    most_shown=12,
)
