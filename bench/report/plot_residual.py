"""Residual against time."""

from functools import partial

from canvas import Canvas
from estimate import exactly
from model import BASELINE, Convergence, Machine, ResidualPoint
from section import Panel, Section, figure, joined, number, prose


def orders(record: Convergence) -> dict[str, list[ResidualPoint]]:
    return {record.variant: record.coloured, f"{BASELINE}/input/threads:1": record.in_input_order}


def draw(record: Convergence, canvas: Canvas) -> None:
    residuals = [point.residual or 0 for line in orders(record).values() for point in line]
    # A logarithmic axis has no place for a set that is solved exactly.
    axes = "xy" if residuals and min(residuals) > 1e-60 else "x"
    canvas.label("time of the whole solve (ms)", "residual (the set's unit of speed)", axes)
    canvas.left = 0.78
    for (variant, line), above in zip(orders(record).items(), [False, True], strict=True):
        known = [(point, point.residual) for point in line if point.residual is not None]
        points = [(point.seconds.times(1e3), exactly(residual)) for point, residual in known]
        canvas.series(variant.split("/")[0], points, variant)
        for point, residual in known[::3]:
            offset, side = ((4, 4), "left") if above else ((-4, -10), "right")
            canvas.note(str(point.sweeps), (1e3 * point.seconds.median, residual), offset, ha=side)
    canvas.axes.margins(0.1)
    canvas.shared = "xy" if axes == "xy" else "x"


def panel(record: Convergence, file: str) -> Panel:
    rows = [
        [
            variant,
            str(p.sweeps),
            number(p.residual),
            figure(p.seconds.times(1e3)),
        ]
        for variant, line in orders(record).items()
        for p in line
    ]
    ranged = any(point.seconds.low < point.seconds.high for point in record.coloured)
    note = (
        "Bars span the times of three solves."
        if ranged
        else "This file has no intervals for these times; `bench --convergence` records them."
    )
    if "/precision:" in record.set_name:
        note += " `plain` has only single precision."
    caption = joined([f"From {file}. ", prose(note)])
    header = ["Variant", "Sweeps", "Residual", "ms"]
    return Panel(record.set_name, record.set_name, partial(draw, record), caption, header, rows)


def panels(machine: Machine) -> list[Panel]:
    """Each variant that followed a set has its plot, from the latest file that has it."""
    latest: dict[tuple[str, str, str], Panel] = {}
    for results in machine.files:
        for record in results.convergence:
            key = (record.set_name, record.checksum, record.variant)
            latest.setdefault(key, panel(record, results.name))
    return list(latest.values())


SECTION = Section(
    "residual",
    "Residual against time",
    "The residual is the largest change of velocity that one more update would ask for. It is the "
    "same in every run, so only the time has an interval. Small numbers count the sweeps, and the "
    "coloured order's time includes its plan.",
    "carom bench pile:100k --filter solve/plain --convergence -o residual.json",
    panels,
    most_shown=12,
)
