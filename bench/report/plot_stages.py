"""Where does the time go: to the plan, the load, the sweeps or the store?"""

from functools import partial
from typing import Any, NamedTuple

from canvas import LETTER, Canvas, clipped
from estimate import Estimate
from exhibits import Panel
from model import Machine, TimedSet, grouped
from palette import INK, MUTED, look_of
from tables import Cell, Table

# A kernel keeps its colour, so stages differ in how much of it they have.
FILLS = {"plan": 0.0, "load": 0.5, "sweep": 1.0, "store": 0.22}
MOST_BARS = 12


class Bar(NamedTuple):
    variant: str
    times: dict[str, Estimate]  # by stage, with all the sweeps together


def bars_of(timed_set: TimedSet) -> list[Bar]:
    """The shortest first."""
    bars = []
    for variant, own in grouped(timed_set.cases, lambda case: case.variant).items():
        times = {case.stage: case.time for case in own}
        if {"load", "sweep", "store"} <= set(times):
            times["sweep"] = times["sweep"].times(own[0].sweeps or timed_set.sweeps)
            bars.append(Bar(variant, times))
    return sorted(bars, key=lambda bar: sum(bar.times[s].median for s in FILLS if s in bar.times))


def fill(colour: str, stage: str) -> dict[str, Any]:
    return {"facecolor": f"{colour}{round(255 * FILLS[stage]):02x}", "edgecolor": colour}


def draw(bars: list[Bar], canvas: Canvas) -> None:
    canvas.label("ns per contact", "")
    for row, bar in enumerate(bars):
        colour, start = look_of(bar.variant.split("/")[0]).colour, 0.0
        for stage in filter(bar.times.get, FILLS):
            canvas.axes.barh(
                row, bar.times[stage].median, 0.66, start, linewidth=0.7, **fill(colour, stage)
            )
            start += bar.times[stage].median
    names = [clipped(bar.variant, 30) for bar in bars]
    canvas.axes.set_yticks(range(len(names)), names, color=INK)
    canvas.axes.set_ylim(len(names) - 0.4, -0.6)
    canvas.axes.grid(False, axis="y")
    canvas.left = 0.3 + LETTER * max(map(len, names))
    canvas.height, canvas.shared = 0.2 + 0.3 * len(names), "x"
    for stage in FILLS:
        canvas.key_patch(stage, **fill(MUTED, stage))


def panel(timed_set: TimedSet) -> Panel:
    bars = bars_of(timed_set)
    rows: list[list[Cell]] = [[bar.variant, *map(bar.times.get, [*FILLS, "total"])] for bar in bars]
    table = Table(timed_set.name, ["Variant", "plan", "load", "sweeps", "store", "total"], rows)
    shown, caption = bars[: MOST_BARS - 1] + bars[MOST_BARS - 1 :][-1:], f"From {timed_set.file}."
    caption += f" These are the fastest and the slowest of {len(bars)}." * (len(shown) < len(bars))
    return Panel(table, partial(draw, shown), caption)


def panels(machine: Machine) -> list[Panel]:
    return [panel(own) for own in machine.best_timed_sets(lambda own: len(bars_of(own)))]
